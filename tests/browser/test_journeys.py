import subprocess
import sys
import zipfile
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from mfdemo.paths import ROOT
from tests.browser.actions import choose, drop, idle, open_page, top_ten, wait_for
from tests.samples import AWKWARD_NAMES, awkward_plays, class_survey
from tests.server import serving
from tests.views import VIEWS

FITS = """() => {
  const main = document.querySelector('[data-testid=stMain]');
  return main.scrollHeight <= main.clientHeight && main.scrollWidth <= main.clientWidth;
}"""

SHORT_GRACE = "--server.disconnectedSessionTTL=2"


def test_lambda_is_chosen_on_its_curve_and_reported_on_the_sealed_test(visit):
    page = visit("/tune?view=lam&lam=1")
    expect(page.locator(".st-key-page")).to_contain_text("best: λ = 0.1")
    idle(page)
    point = (
        page.locator(".st-key-curve_lam .scatterlayer .trace").last.locator(".point").bounding_box()
    )
    page.mouse.click(point["x"] + point["width"] / 2, point["y"] + point["height"] / 2, delay=80)
    page.wait_for_url("**lam=0.1&**")
    page.get_by_role("radio", name="Sealed test").click()
    page.get_by_role("button", name="Reveal the test score").click()
    expect(page.get_by_text("On the same sealed pairs")).to_be_visible()


def test_every_view_fits_the_screen(visit, server):
    page = visit(color_scheme="dark")
    for path in VIEWS:
        page.goto(f"{server.address}{path}&algorithm=sgd&iterations=3")
        idle(page)
        page.wait_for_function(
            "[...document.querySelectorAll('.mf-chart, .mf-plot')].every(c => c.layout)"
        )
        # Streamlit loads some elements late, behind placeholders of another size.
        expect(page.get_by_test_id("stSkeleton")).to_have_count(0)
        page.wait_for_function(FITS)
        expect(page.get_by_test_id("stException")).to_have_count(0)


@pytest.mark.parametrize("size", [(1366, 768), (1920, 1080)])
def test_the_algorithms_share_a_row_and_a_notice_leaves_room_for_the_charts(visit, size):
    page = visit("/why?view=fit&algorithm=sgd&eta=1")
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    expect(page.get_by_text("This run diverged")).to_be_visible()
    idle(page)
    page.wait_for_function(FITS)
    expect(page.get_by_role("radio", name="More", exact=True)).to_be_visible()
    page.wait_for_function(
        "new Set([...document.querySelectorAll('.st-key-algorithm [role=radio]')]"
        ".map(button => button.getBoundingClientRect().top)).size === 1"
    )


def download_report(page, folder):
    open_page(page, "Take away")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the report").click()
    download.value.save_as(folder / "report.html")
    page.context.set_offline(True)
    page.goto((folder / "report.html").as_uri() + "#appendix")


def test_a_stakeholder_adds_themselves_reads_a_reason_and_opens_the_report(visit, tmp_path):
    page = visit("/recommend?view=you&algorithm=implicit&lam=50")
    expect(page.get_by_text("most popular list")).to_be_visible()
    choose(page, "I play these a lot", "Slayer")
    first = page.locator(".mf-reasons tbody tr").first
    expect(first).to_contain_text("Metal")
    expect(first.locator("td").nth(2)).to_contain_text("Slayer")
    page.keyboard.press("Escape")

    download_report(page, tmp_path)
    expect(page.locator(".mf-verdict")).to_contain_text("Well fitted")
    expect(page.locator(".mf-figure .cartesianlayer")).to_have_count(3)
    expect(page.locator("body")).to_contain_text("The listening is simulated")
    expect(page.locator(".mf-reasons tbody tr")).to_have_count(10)


def test_awkward_names_stay_text_everywhere(visit, tmp_path):
    page = visit("/data?view=own")
    drop(page, "*bad* ![a](b).csv", "user,item,plays\na,x,:red[<b>x</b>]\n")
    expect(page.get_by_role("alert")).to_contain_text(
        "*bad* ![a](b).csv, row 2: the value “:red[<b>x</b>]”"
    )
    drop(page, "names.csv", awkward_plays().to_csv(index=False))
    page.get_by_role("button", name="Train on it").click()
    wait_for(page, "finished")
    assert set(top_ten(page)) <= set(AWKWARD_NAMES)
    open_page(page, "Recommend")
    page.get_by_text("Taste map").click()
    page.wait_for_function("document.querySelector('.st-key-taste_map .mf-chart')?.layout")
    labels = set()
    for point in range(len(AWKWARD_NAMES)):
        page.evaluate(
            "Plotly.Fx.hover(document.querySelector('.mf-chart'), "
            f"[{{curveNumber: 0, pointNumber: {point}}}])"
        )
        page.wait_for_timeout(80)
        labels.add(page.locator(".hovertext").text_content())
    assert labels == set(AWKWARD_NAMES)
    page.get_by_text("Reasons").click()
    for _ in ("the page", "the report"):
        expect(page.locator(".mf-reasons")).to_be_visible()
        text = page.locator("body").inner_text()
        assert sum(name in text for name in AWKWARD_NAMES) >= 7
        assert page.locator(".mf-table img, .mf-history img").count() == 0
        if page.url.startswith("http"):
            download_report(page, tmp_path)


def test_an_upload_is_private_stays_off_disk_and_is_released(visit, tmp_path):
    # The server reports each temporary file that it opens, and when an upload is freed.
    watched = """
import sys, weakref
from mfdemo.data.upload import Upload
from mfdemo.launcher import main
sys.addaudithook(lambda event, args: event == "tempfile.mkstemp" and print("TEMPORARY", flush=True))
Upload.__del__ = lambda self: print("RELEASED", len(self.data), flush=True)
main()
"""
    log = tmp_path / "log"
    rows = "".join(f"secret-{n % 900},private-{n % 701},{1 + n % 50}\n" for n in range(90_000))
    with serving(log, (sys.executable, "-c", watched), flags=[SHORT_GRACE]) as (address, _):
        owner, other = visit("/data?view=own", address), visit("/data?view=own", address)
        before = log.read_text().count("TEMPORARY")
        drop(owner, "mine.csv", "user,item,plays\n" + rows)
        owner.get_by_role("button", name="Train on it").click()
        expect(owner.locator(".mf-top")).to_contain_text("private-")
        assert len(rows) > 2**20 and log.read_text().count("TEMPORARY") == before
        assert "secret" not in owner.url and "mine" not in owner.url

        other.goto(owner.url)
        expect(other.locator(".mf-top li")).to_have_count(10)
        other.get_by_role("combobox", name="Data").click()
        expect(other.get_by_role("option")).to_have_count(3)
        assert "private-" not in other.content() and "secret-" not in other.content()

        assert "RELEASED 90000" not in log.read_text()
        owner.close()
        for _ in range(100):
            other.wait_for_timeout(100)
            if "RELEASED 90000" in log.read_text():
                break
        assert "RELEASED 90000" in log.read_text()
    assert not any(
        word in log.read_text() for word in ("secret", "private-", "mine.csv", "Traceback")
    )


def listening_on(process):
    connections = psutil.Process(process.pid).net_connections()
    return {c.laddr.ip for c in connections if c.status == psutil.CONN_LISTEN}


@pytest.mark.parametrize("way", ["streamlit run", "wheel"])
def test_other_ways_to_start(visit, tmp_path, way):
    command, environment = (sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")), {}
    if way == "wheel":
        subprocess.run(
            [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
            cwd=ROOT,
            check=True,
        )
        with zipfile.ZipFile(next(Path(tmp_path).glob("*.whl"))) as wheel:
            wheel.extractall(tmp_path / "site")
            assert (
                "mfdemo = mfdemo.launcher:main"
                in next(tmp_path.glob("site/*/entry_points.txt")).read_text()
            )
        command, environment = (
            (sys.executable, "-m", "mfdemo"),
            {"PYTHONPATH": str(tmp_path / "site")},
        )
    with serving(tmp_path / "log", command, cwd=tmp_path, **environment) as (address, process):
        assert listening_on(process) == {"127.0.0.1"}
        page = visit("/?iterations=3", address)
        wait_for(page, "finished")
        assert len(top_ten(page)) == 10
        expect(page.locator(".mf-main")).to_have_css("background-color", "rgb(106, 72, 215)")


def test_the_lecture_is_built_with_progress_from_an_upload(visit, tmp_path):
    page = visit("/data?view=own")
    drop(page, "class.csv", class_survey().to_csv(index=False))
    page.get_by_role("button", name="Train on it").click()
    wait_for(page, "finished")
    open_page(page, "Take away")
    expect(page.get_by_text("The file reveals")).to_be_visible()
    page.get_by_role("button", name="Build the lecture").click()
    expect(page.get_by_role("progressbar", name="Building the lecture")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the lecture").click()
    download.value.save_as(tmp_path / "lecture.html")
    page.goto((tmp_path / "lecture.html").as_uri() + "#play")
    expect(page.locator("#play .mf-top")).to_contain_text("Song")
    expect(page.locator("#play select").last).to_contain_text("Listener A")


@pytest.mark.parametrize("path", ["/?lam=0.001", "/present?data=lab"])
def test_a_small_projector_has_room_for_everything(visit, path):
    page = visit(path)
    page.set_viewport_size({"width": 1024, "height": 768})
    wait_for(page, "finished")
    idle(page)
    page.wait_for_function(FITS)
    assert page.get_by_label("Step shown").bounding_box()["width"] > 150
    for part in (".mf-verdict", ".mf-list-foot", ".st-key-presets"):
        assert page.locator(part).evaluate(
            "e => e.scrollHeight <= e.clientHeight + 2 && e.scrollWidth <= e.clientWidth + 2"
        ), part
    if "present" in path:
        assert page.evaluate("parseFloat(getComputedStyle(document.documentElement).fontSize)") > 20
        expect(page.get_by_text("Laboratory · ALS, k = 16")).to_be_visible()
