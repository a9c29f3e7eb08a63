"""The published files, from disk, and the lecture inside the app."""

import re
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import mfdemo
from mfdemo.render.lecture import by_hand
from mfdemo.render.lecture.contents import SCENES
from tests.browser.actions import holdout, open_page, wait_for

ADDRESSES = [scene.address for scene in SCENES]
CUT_OFF = """() => [document.documentElement, ...document.querySelectorAll(
  'section:not([hidden]):not(.mf-appendix) :is(.mf-stage, .mf-verdict, .mf-list-foot, footer)')]
  .filter(box => box.scrollWidth > box.clientWidth + 2
    || (box.scrollHeight > box.clientHeight + 4 && (innerWidth > 720 || box.className)))
  .map(box => box.className || box.tagName)"""


@pytest.fixture
def from_disk(browser, published):
    """Any script error, and any request but the one for the file, fails the test."""
    contexts, faults = [], []

    def open_file(name="lecture.html", size=(1366, 768), **options):
        viewport = {"width": size[0], "height": size[1]}
        contexts.append(browser.new_context(viewport=viewport, offline=True, **options))
        page, address = contexts[-1].new_page(), f"{published.as_uri()}/{name}"
        page.on("pageerror", lambda error: faults.append(error.message))
        own = (address.split("#")[0], "data:", "blob:")
        page.on(
            "request", lambda request: request.url.startswith(own) or faults.append(request.url)
        )
        page.goto(address)
        return page

    yield open_file
    for context in contexts:
        context.close()
    assert not faults


def at(page, address):
    scene = page.locator(f"#{address}[data-state=ready]")
    expect(scene).to_be_visible()
    return scene


def onward(page, address):
    page.keyboard.press("PageDown")
    return at(page, address)


def slide(scene, label, value):
    """Move a slider to the stop with this value."""
    slider = scene.get_by_label(label, exact=True)
    for stop in range(int(slider.get_attribute("max")) + 1):
        slider.fill(str(stop))
        if float(slider.get_attribute("aria-valuetext")) == value:
            return
    raise AssertionError(f"{label} has no stop at {value}")


def drawn(scene, trace, chart=".mf-plot, .mf-figure"):
    return scene.locator(chart).first.evaluate(f"box => box.data[{trace}].y")


def numbers(locator):
    return [float(x.replace("−", "-")) for x in re.findall(r"−?\d+\.\d+", locator.inner_text())]


def test_the_small_scenes_agree_with_numpy(from_disk):
    page, V = from_disk(), by_hand.ARTISTS
    scene = at(page, "guess")
    expect(scene.locator(".mf-told")).to_be_hidden()
    scene.get_by_role("button", name="5").click()
    expect(scene).to_contain_text("It was 7. You missed by 2.")

    scene = onward(page, "vectors")
    handle, dot = (
        scene.locator(part).bounding_box() for part in (".mf-handle", ".mf-artist >> nth=2")
    )
    page.mouse.move(handle["x"] + handle["width"] / 2, handle["y"] + handle["height"] / 2)
    page.mouse.down()
    page.mouse.move(dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2, steps=3)
    otter = by_hand.TABLE.loc["Otter"].to_numpy()
    seen = ~np.isnan(otter)
    solved = np.linalg.lstsq(V[seen], otter[seen])[0].round(1)  # the sliders move in tenths
    misses = [otter[seen] - V[seen] @ u for u in (V[2], solved)]
    assert numbers(scene.locator(".mf-miss-meter")) == pytest.approx(
        [np.sqrt(np.mean(m**2)) for m in misses], abs=0.006
    )
    page.mouse.up()
    scene.get_by_label("Otter and ABBA").click()
    expect(scene.locator(".mf-worked")).to_have_text(
        "Otter · ABBA = 2.0 × 0.5 + 1.5 × 3.0 = 5.50, really 2"
    )

    scene = onward(page, "objective")
    for algorithm in ("als", "sgd"):
        scene.get_by_role("button", name=algorithm.upper()).click()
        scene.get_by_label("Step", exact=True).press("End")
        settings = by_hand.SOLVING.but(algorithm=algorithm)
        step = mfdemo.train(by_hand.inside.toy_data(by_hand.TABLE), **settings).step
        assert numbers(scene.locator(".mf-formula"))[:3] == pytest.approx(
            [step.fit, step.penalty, step.objective], abs=0.11
        )

    scene, errors = onward(page, "holdout"), {}
    for k in by_hand.HIDING_KS:
        slide(scene, "Numbers for each listener and artist", k)
        cells = np.array(
            [
                numbers(cell)[0] - int(cell.locator("b").inner_text())
                for cell in scene.locator(".mf-hidden").all()
            ]
        )
        [errors[k]] = numbers(scene.locator(".mf-on-holdout"))
        assert errors[k] == pytest.approx(np.sqrt(np.mean(cells**2)), abs=0.05)
    assert min(errors, key=errors.get) == 2

    scene = onward(page, "flight")
    for lam in (0, 0.5):
        slide(scene, "Regularisation λ", lam)
        u = np.linalg.solve(V[:2].T @ V[:2] + 2 * lam * np.eye(2), V[:2].T @ [9, 4])
        assert numbers(scene.locator(".mf-bars")) == pytest.approx(V @ u, abs=0.051)


def shows_the_run(scene, run, listener):
    assert drawn(scene, 1) == pytest.approx(run.history.iloc[:, 2].tolist(), rel=1e-4)
    expected = run.recommend(listener, held_out=True)
    assert scene.locator(".mf-top li b").all_inner_texts() == expected["name"].tolist()
    assert scene.locator(".mf-top .mf-hit").count() == expected["hit"].sum()
    expect(scene.locator(".mf-verdict p")).to_have_text(
        f"{run.verdict.headline}: {run.verdict.rest}"
    )


def test_the_full_size_scenes_agree_with_the_python_api(from_disk, bundled):
    page = from_disk("lecture.html#overfitting")
    scene = at(page, "overfitting")
    for lam in (0.001, 0.1, 1):
        slide(scene, "Regularisation λ", lam)
        shows_the_run(scene, mfdemo.train(bundled, lam=lam), "humble-alpaca")

    scene = onward(page, "lambda")
    assert scene.locator(".mf-figure").evaluate("box => box.data.length") == 1
    scene.get_by_role("button", name="Show the holdout").click()
    lams = scene.locator(".mf-figure").evaluate("box => box.data[1].x")
    assert drawn(scene, 1) == pytest.approx(
        mfdemo.sweep(bundled, "lam", lams)["holdout_rmse"].tolist(), rel=1e-4
    )

    scene = onward(page, "stopping")
    scene.get_by_role("button", name="Explain").click()
    stopped = mfdemo.train(bundled, "sgd", lam=0, iterations=100, patience=5).step
    expect(scene).to_contain_text(
        f"best at step {stopped.iteration}, with error {stopped.holdout_rmse:.3f}"
    )

    scene, run = onward(page, "test"), mfdemo.train(bundled, lam=0.1)
    assert len(numbers(scene.locator(".mf-cards"))) == 2
    scene.get_by_role("button", name="Open the seal").click()
    assert numbers(scene.locator(".mf-cards")) == pytest.approx(
        [run.step.train_rmse, run.step.holdout_rmse, run.test_rmse()], abs=6e-4
    )

    scene = onward(page, "factors")
    slide(scene, "Regularisation λ", 0.1)
    table = run.model.factors.U.astype(float) @ run.model.factors.V.T
    assert drawn(scene, 0) == pytest.approx(
        np.linalg.svdvals(table)[:16] / table.size**0.5, rel=1e-3
    )

    scene = onward(page, "variance")
    scene.get_by_role("button", name="Explain").click()
    bias, variance, both = (np.array(drawn(scene, n, ".mf-figure >> nth=1")) for n in range(3))
    assert (
        (np.diff(variance) < 0).all()
        and bias[-1] > 5 * bias.min()
        and 0 < both.argmin() < len(both) - 1
    )

    scene = onward(page, "descent")
    scene.get_by_role("button", name="Explain").click()
    ks = scene.locator(".mf-figure").evaluate("box => box.data[1].x.map(Math.round)")
    assert drawn(scene, 1) == pytest.approx(
        mfdemo.sweep(bundled, "k", ks, lam=0.001)["holdout_rmse"].tolist(), rel=1e-4
    )

    scene = onward(page, "whether")
    whether = mfdemo.train(bundled, "implicit", lam=50, iterations=8).recommend(
        "humble-alpaca", held_out=True
    )
    assert scene.locator("ol").last.locator("b").all_inner_texts() == whether["name"].tolist()

    scene = onward(page, "play")
    scene.get_by_label("Listener").select_option(index=3)
    listener = scene.get_by_label("Listener").input_value().split(" · ")[0]
    labels = {
        "k": "Factors k",
        "lam": "Regularisation λ",
        "eta": "Learning rate η",
        "iterations": "Iterations",
    }
    expect(scene).to_have_attribute("data-complete", "true")
    for name, settings in {
        "ALS": {"k": 4, "lam": 0.3, "iterations": 5},
        "Implicit": {"k": 32, "lam": 5, "iterations": 4},
        "SGD": {"k": 64, "lam": 0, "eta": 0.05, "iterations": 50},
    }.items():
        scene.get_by_role("button", name=name, exact=True).click()
        for setting, value in settings.items():
            slide(scene, labels[setting], value)
        shows_the_run(scene, mfdemo.train(bundled, name.lower(), **settings), listener)
    scene.locator(".mf-advice").click()
    expect(scene.locator(".mf-verdict")).to_contain_text("Well fitted")
    slide(scene, "Learning rate η", 0.2)
    expect(scene.locator(".mf-verdict")).to_contain_text("Diverged")


@pytest.mark.parametrize(
    ("size", "theme"), [((390, 844), "light"), ((1024, 768), "dark"), ((1920, 1080), "light")]
)
@pytest.mark.parametrize("name", ["lecture.html", "pitch.html"])
def test_every_screen_fits_and_axe_finds_nothing_serious(from_disk, name, size, theme):
    page = from_disk(name, size, color_scheme=theme)
    for address in page.evaluate("screens.map(screen => screen.id)"):
        scene = at(page, address)
        assert page.evaluate(CUT_OFF) == [], address
        for button in scene.locator(".mf-tell").all():
            button.click()
        assert page.evaluate(CUT_OFF) == [], address
        findings = Axe().run(page).response["violations"]
        serious = [
            (f["id"], f["nodes"][0]["html"])
            for f in findings
            if f["impact"] in ("serious", "critical")
        ]
        assert serious == [], address
        page.keyboard.press("PageDown")
    assert address in ("play", "appendix")


def test_a_clicker_turns_the_page_whatever_was_touched_and_the_keyboard_does_the_rest(from_disk):
    page = from_disk("lecture.html#play")
    for control in ("input", "select", ".mf-main", ".mf-transport select"):
        at(page, "play").locator(control).first.focus()
        page.keyboard.press("PageUp")
        at(page, "whether")
        assert page.url.endswith("#whether")
        page.keyboard.press("PageDown")
    page.goto(page.url.replace("#play", "#flight"))
    scene = at(page, "flight")
    scene.locator("h1").focus()
    for key in ("Tab", "ArrowRight", "ArrowRight", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(scene.locator(".mf-slider output")).to_have_text("0.005")
    expect(scene.locator(".mf-told")).to_be_visible()
    page.keyboard.press("ArrowRight")
    at(page, "overfitting")
    page.keyboard.press("Space")
    expect(page.locator("#overfitting .mf-player")).to_have_attribute("data-state", "playing")


def test_by_touch_the_arrow_moves_and_a_chart_lets_the_page_scroll(from_disk):
    page = from_disk("lecture.html#vectors", (390, 700), has_touch=True, is_mobile=True)
    scene = at(page, "vectors")
    scene.locator(".mf-artist").nth(3).tap(force=True)
    expect(scene.locator(".mf-worked")).to_contain_text("= 0.5 × 2.5 + 3.0 × 0.0")
    for _ in range(4):
        page.get_by_label("Next screen").tap()
    box, session = (
        at(page, "overfitting").locator(".nsewdrag").bounding_box(),
        page.context.new_cdp_session(page),
    )
    for kind, up in [("touchStart", 0), *(("touchMove", n) for n in range(20, 200, 20))]:
        points = [{"x": box["x"] + 50, "y": box["y"] + 100 - up}]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.wait_for_function("() => scrollY > 50")


def test_it_works_in_a_course_pages_sandboxed_frame_on_a_static_host(browser, published):
    frame = (
        '<iframe sandbox="allow-scripts" width=1000 height=700 src="lecture.html#lambda"></iframe>'
    )
    (published / "course.html").write_text(frame)
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=published)
    ) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{host.server_port}/course.html")
        inside = page.frame_locator("iframe")
        at(inside, "lambda").get_by_role("button", name="Show the holdout").click()
        expect(inside.locator("#lambda .mf-figure")).to_contain_text("best: λ = 0.1")
        page.keyboard.press("PageDown")
        at(inside, "stopping")
        page.close()
        host.shutdown()


def test_the_pitch_has_the_runs_numbers_no_jargon_and_prints_whole(from_disk, bundled):
    page, run = from_disk("pitch.html"), mfdemo.train(bundled, lam=0.1)
    tested = bundled.listeners[run.split.holdout.listener_counts > 0]
    hit_rate = np.mean([run.recommend(who, held_out=True)["hit"].any() for who in tested])
    expect(at(page, "result").locator("h1")).to_contain_text(f"{hit_rate:.0%} of listeners")
    expect(onward(page, "reasons")).to_contain_text(run.recommend("humble-alpaca")["name"][0])
    listed = pd.concat(run.recommend(who)["item"] for who in bundled.listeners)
    stars = bundled.items[np.argsort(-run.split.train.item_counts, kind="stable")[:30]]
    expect(page.locator("#limits")).to_contain_text(
        re.compile(rf"Suggested\s*{listed.isin(stars).mean():.0%}")
    )
    for screen in page.locator("section:not(#appendix)").all():
        assert not re.search("RMSE|NDCG|λ|holdout", screen.text_content())
    page.emulate_media(media="print")
    expect(page.locator("section:visible")).to_have_count(5)
    expect(page.locator(".mf-figure .cartesianlayer")).to_have_count(3)


def test_the_app_shows_the_same_lecture_and_leads_on_to_train(visit, bundled):
    page = visit("/?iterations=2")
    open_page(page, "Lecture")
    inside = page.frame_locator(".mf-frame")
    at(inside, "guess")
    page.get_by_test_id("stHeader").click(position={"x": 900, "y": 20})
    for _ in range(6):
        page.keyboard.press("PageDown")
    at(inside, "lambda")
    page.wait_for_url("**/lecture?view=lambda&**")
    page.reload()
    at(inside, "lambda")
    inside.get_by_role("button", name="10", exact=True).click()
    scene = at(inside, "play")
    slide(scene, "Factors k", 4)
    scene.get_by_role("button", name="Go on in the live Train page").click()
    wait_for(page, "finished")
    assert holdout(page) == pytest.approx(
        mfdemo.train(bundled, k=4, lam=0.1).history["holdout_rmse"].tolist(), rel=1e-4
    )
    open_page(page, "Lecture")
    at(inside, "guess")


def test_a_view_that_became_a_scene_keeps_its_link(visit):
    at(visit("/why?view=sizes&lam=0.1").frame_locator(".mf-frame"), "factors")


def test_space_runs_the_solver_and_page_down_reads_the_appendix(from_disk):
    page = from_disk("lecture.html#vectors")
    at(page, "vectors")
    scene = onward(page, "objective")
    page.keyboard.press("Space")
    expect(scene.locator(".mf-run")).to_have_text("Pause")

    page = from_disk("pitch.html#appendix")
    stage = at(page, "appendix").locator(".mf-stage")
    page.keyboard.press("PageDown")
    assert stage.evaluate("box => box.scrollTop") > 300
    for _ in range(2):
        page.keyboard.press("PageUp")
    at(page, "limits")


def test_the_address_follows_the_scene_after_a_short_link_and_back_from_train(visit):
    page = visit("/lecture?view=whether")
    frame = page.frame_locator(".mf-frame")
    at(frame, "whether")
    page.keyboard.press("PageDown")
    expect(page).to_have_url(re.compile("view=play"))
    at(frame, "play").get_by_role("button", name="Go on in the live Train page").click()
    expect(page).not_to_have_url(re.compile("/lecture"))
    wait_for(page, "finished")
    page.go_back()
    at(frame, "play")
