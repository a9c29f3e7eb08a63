import base64
import gzip
import re

import numpy as np
import pytest

import mfdemo
from mfdemo import publish
from mfdemo.lessons import lambda_effects, limits
from mfdemo.lessons.trials import finished
from mfdemo.render.lecture.material import Material
from tests.samples import awkward_plays, class_survey, from_rows


def everything_in(path):
    """The page, and its packs unpacked."""
    page = path.read_text(encoding="utf-8")
    packs = re.findall(r'data-pack="(?!plotly)[^"]+">([^<]+)', page)
    shell = re.sub(r'(data-pack="[^"]+">)[^<]+', r"\1", page)
    return shell + "".join(gzip.decompress(base64.b64decode(text)).decode() for text in packs)


def test_the_lecture_is_small_and_says_what_it_is(published):
    assert (published / "lecture.html").stat().st_size < 5_000_000
    text = everything_in(published / "lecture.html")
    assert "computed ahead" in text and "The listening is simulated" in text


@pytest.mark.parametrize("flags", [[], ["--pitch"]])
def test_ids_and_file_names_are_replaced_unless_they_are_asked_for(tmp_path, capsys, flags):
    class_survey().to_csv(tmp_path / "room-101.csv", index=False)
    command = [str(tmp_path / "a.html"), str(tmp_path / "room-101.csv"), *flags]
    publish.main([*command, "--credit", "Shared under CC <BY>."])
    text = everything_in(tmp_path / "a.html")
    assert "student-" not in text and "room-101" not in text and tmp_path.name not in text
    assert "Listener A" in text and "Shared under CC &lt;BY&gt;." in text
    assert "Ids are replaced" in capsys.readouterr().out
    publish.main([*command, "--keep-ids"])
    text = everything_in(tmp_path / "a.html")
    assert "student-" in text and tmp_path.name not in text
    assert "ids and your files' names are included" in capsys.readouterr().out


def test_a_public_sets_licence_travels_with_it(lastfm_archive, tmp_path):
    publish.main([str(tmp_path / "a.html"), str(lastfm_archive), "--pitch"])
    assert "non-commercial use" in everything_in(tmp_path / "a.html")


@pytest.mark.parametrize("columns", [3, 2], ids=["plays", "all ones"])
@pytest.mark.parametrize("flags", [[], ["--pitch"]])
def test_awkward_names_stay_text(tmp_path, columns, flags):
    awkward_plays().iloc[:, :columns].to_csv(tmp_path / "a.csv", index=False)
    publish.main([str(tmp_path / "a.html"), str(tmp_path / "a.csv"), "--keep-ids", *flags])
    text = everything_in(tmp_path / "a.html")
    assert "&lt;b&gt;x&lt;/b&gt;" in text and "<b>x</b></" not in text
    assert "<img src=x>" not in (tmp_path / "a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["one.csv"], "must end in .html"),
        (["nowhere/a.html"], "no folder"),
        (["a.html", "missing.csv"], "can't be opened"),
        (["a.html", "one.csv"], "No pair of this data can be held out"),
        (["a.html", "--lastfm"], "not downloaded"),
    ],
)
def test_a_bad_command_names_its_cause_and_writes_nothing(
    tmp_path, monkeypatch, capsys, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MFDEMO_CACHE", str(tmp_path))
    (tmp_path / "one.csv").write_text("user,item\na,x\n")
    with pytest.raises(SystemExit) as stop:
        publish.main(arguments)
    assert cause in f"{stop.value} {capsys.readouterr().err}"
    assert [path.read_text() for path in tmp_path.iterdir()] == ["user,item\na,x\n"]


def test_large_data_is_sampled_and_says_so():
    rng = np.random.default_rng(0)
    data = Material.of(from_rows(rng.integers(1, 4000, (150_000, 3)))).data
    assert (
        90_000 < len(data) <= 100_000 and len(data.items) <= 3000 and "sample" in data.about.title
    )


def test_bias_and_variance_add_up_to_the_error_against_the_truth():
    for found in finished(lambda_effects.repeats([0.01, 1])):
        error = np.mean((found.predictions - found.truth) ** 2)
        assert found.bias_squared + found.variance == pytest.approx(error, rel=1e-5)


def test_one_play_is_enough_where_it_gives_the_whole_taste_away():
    rng = np.random.default_rng(0)
    rows = [(u, i, 1) for u in range(400) for i in range(u % 10, 120, 10) if rng.random() < 0.8]
    found = finished(
        limits.newcomers(mfdemo.train(from_rows(rows), "implicit", k=10, lam=1), "predicted")
    )
    assert found.enough == 1 and found.hit_rates[1] > 0.9 > 0.4 > found.popular
