import pytest
from playwright.sync_api import expect

import mfdemo
from tests.browser.actions import (
    choose,
    click_slider,
    holdout,
    idle,
    open_page,
    retrain,
    top_ten,
    wait_for,
)

WATCH = """() => {
  const plot = document.querySelector('.mf-plot'), layer = plot.querySelector('.main-svg');
  window.seen = { blank: 0, places: new Set() };
  (function look() {
    if (!layer.isConnected || !plot.querySelector('.scatterlayer .trace')) seen.blank++;
    for (const part of ['.mf-plot', '.mf-top'])
      seen.places.add(JSON.stringify(document.querySelector(part).getBoundingClientRect()));
    requestAnimationFrame(look);
  })();
}"""

HEADLINES = """() => {
  window.headlines = [];
  (function look() {
    const now = document.querySelector('.mf-verdict b').textContent;
    if (now !== headlines.at(-1)) headlines.push(now);
    requestAnimationFrame(look);
  })();
}"""


def test_the_curve_grows_and_lambda_changes_the_curve_and_the_list(visit, bundled):
    page = visit()
    wait_for(page, "playing")
    early = holdout(page)
    wait_for(page, "finished")
    curve, names = holdout(page), top_ten(page)
    assert len(early) < len(curve) and curve[: len(early)] == early
    run = mfdemo.train(bundled, lam=0.1)
    assert curve == pytest.approx(run.history["holdout_rmse"].tolist(), rel=1e-4)
    assert names == run.recommend("humble-alpaca", held_out=True)["name"].tolist()

    page.evaluate(WATCH)
    retrain(page, lambda: click_slider(page, "lam", 0.15))
    wait_for(page, "finished")
    assert holdout(page)[-1] > 1.3 * curve[-1] and top_ten(page) != names
    expect(page.locator(".mf-verdict")).to_contain_text("Overfitting")
    assert page.evaluate("[seen.blank, seen.places.size]") == [0, 2]


def test_pause_step_scrub_restart_and_speed(visit, bundled):
    page = visit("/?algorithm=sgd&iterations=40")
    wait_for(page, "playing")
    page.get_by_role("button", name="Pause").click()
    idle(page)
    page.get_by_label("Step shown").fill("3")
    page.get_by_role("button", name="Step", exact=True).click()
    page.wait_for_timeout(400)
    assert len(holdout(page)) == 5
    assert (
        top_ten(page)
        == mfdemo.train(bundled, "sgd", iterations=4)
        .recommend("humble-alpaca", held_out=True)["name"]
        .tolist()
    )

    choose(page, "Listener", "hazy-ferret")
    expect(page.locator(".mf-top")).to_have_attribute("data-listener", "hazy-ferret")
    assert len(holdout(page)) == 5
    page.get_by_label("Speed").select_option("5")
    page.get_by_role("button", name="Restart").click()
    wait_for(page, "finished")
    assert len(holdout(page)) == 41


def test_hover_and_zoom_survive_new_steps_and_new_runs(visit):
    page = visit("/?iterations=200&k=8")
    page.wait_for_function("document.querySelector('.mf-player')?.dataset.position > 0")
    page.get_by_label("Speed").select_option("0.25")
    box = page.locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(box["x"] + 200, box["y"] + 250, steps=4)
    page.mouse.up()
    zoom = "document.querySelector('.mf-plot')._fullLayout.xaxis.range[1]"
    page.wait_for_function(f"{zoom} < 150")
    zoomed = page.evaluate(zoom)
    page.mouse.move(box["x"] + 10, box["y"] + 100, steps=3)
    shown = len(holdout(page))
    page.wait_for_function(f"document.querySelector('.mf-player').dataset.position > {shown + 4}")
    expect(page.locator(".hoverlayer")).to_contain_text("Holdout")
    retrain(page, lambda: click_slider(page, "lam", 0.3))
    assert page.evaluate(zoom) == zoomed


def test_a_slider_moved_mid_run_replaces_that_run(visit, bundled):
    page = visit("/?k=64&iterations=200&seed=5")
    wait_for(page, "playing")
    retrain(page, lambda: click_slider(page, "iterations", 0))
    wait_for(page, "finished")
    expected = mfdemo.train(bundled, k=64, seed=5, iterations=len(holdout(page)) - 1)
    assert len(holdout(page)) < 10
    assert holdout(page) == pytest.approx(expected.history["holdout_rmse"].tolist(), rel=1e-4)


def test_the_address_is_a_link_and_pages_share_the_run(visit, server):
    page = visit("/?seed=3")
    retrain(page, lambda: click_slider(page, "k", 0.1))
    wait_for(page, "finished")
    curve = holdout(page)
    open_page(page, "Tune")
    page.wait_for_url("**/tune?view=lam*seed=3*")
    open_page(page, "Train")
    page.wait_for_url(f"{server.address}/?data=*")
    fresh = visit(page.url.removeprefix(server.address))
    wait_for(fresh, "finished")
    assert holdout(fresh) == curve and top_ten(fresh) == top_ten(page)


def test_controls_show_the_shared_state_on_every_page_and_back_goes_back(visit):
    page = visit("/?lam=0.01&order=expected&listener=hazy-ferret")
    for title in ("Recommend", "Train", "Take away", "Recommend"):
        open_page(page, title)
        page.wait_for_timeout(700)
        idle(page)
        assert page.get_by_role("combobox", name="Listener").input_value().startswith("hazy-ferret")
    expect(page.get_by_text("This order uses a second model")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("button", name="Download the report")).to_be_visible()
    open_page(page, "Present")
    page.get_by_role("link", name="Exit").click()
    expect(page.get_by_test_id("stSidebar").locator(".st-key-lam")).to_contain_text("0.01")


def test_a_toy_rating_can_be_edited(visit):
    page = visit("/inside")
    page.get_by_text("Edit ratings").click()
    grid = page.locator(".st-key-toy_editor")
    expect(grid.locator("canvas").first).to_be_visible()
    idle(page)
    grid.click(position={"x": 110, "y": 50})
    page.wait_for_timeout(300)
    page.keyboard.press("Enter")
    page.locator(".gdg-input").fill("2")
    page.keyboard.press("Enter")
    page.wait_for_function(
        "document.querySelector('.st-key-matrices .mf-chart').data[0].z[0][0] === 2"
    )
    idle(page)
    grid.click(position={"x": 110, "y": 50})
    page.wait_for_timeout(300)
    page.keyboard.press("Enter")
    page.locator(".gdg-input").fill("99")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("99 is too large")
    page.get_by_text("Edit ratings").click()
    expect(page.get_by_text("the artists are frozen")).to_be_visible()
    assert (
        page.evaluate("document.querySelector('.st-key-matrices .mf-chart').data[0].z[0][0]") == 2
    )
    page.get_by_text("Edit ratings").click()
    page.get_by_role("button", name="Reset", exact=True).click()
    page.wait_for_function(
        "document.querySelector('.st-key-matrices .mf-chart').data[0].z[0][0] === 5"
    )


def test_an_idle_page_sends_nothing(visit):
    page, frames = visit(), []
    page.on("websocket", lambda socket: socket.on("framesent", frames.append))
    page.reload()
    wait_for(page, "finished")
    idle(page)
    before = len(frames)
    page.wait_for_timeout(1500)
    assert len(frames) == before > 0


def test_the_presenter_view_has_keys_and_little_else(visit):
    page = visit("/present")
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    retrain(page, page.get_by_role("button", name="Overfit").click)
    page.keyboard.press("Space")
    wait_for(page, "paused")
    idle(page)
    shown = len(holdout(page))
    page.keyboard.press("ArrowRight")
    assert len(holdout(page)) == shown + 1
    page.keyboard.press("Space")
    wait_for(page, "playing")
    page.get_by_role("link", name="Exit").click()
    expect(page.get_by_test_id("stSidebar")).to_be_visible()


def test_advice_is_a_button_that_keeps_its_promise_and_the_headline_changes_once(visit):
    page = visit("/?algorithm=sgd&lam=0.2&iterations=100")
    page.wait_for_selector(".mf-verdict b")
    page.evaluate(HEADLINES)
    wait_for(page, "finished")
    assert page.evaluate("headlines") in (["Training: ", "Underfitting: "], ["Underfitting: "])
    button = page.locator(".mf-advice")
    promised = float(button.inner_text().split("→")[1])
    retrain(page, button.click)
    wait_for(page, "finished")
    assert holdout(page)[-1] == pytest.approx(promised, abs=6e-4)
    expect(page.locator(".mf-verdict")).to_contain_text("Well fitted")


def test_a_losing_list_offers_the_switch(visit):
    page = visit("/?lam=0.001")
    switch = page.locator(".mf-switch")
    promised = switch.inner_text().split("→ ")[1]
    retrain(page, switch.click)
    wait_for(page, "finished")
    expect(page.locator(".mf-share")).to_contain_text(f"{promised} of all listeners")
    expect(page.locator(".mf-plot")).to_contain_text("List quality")


@pytest.mark.parametrize("path", ["/", "/present"])
def test_the_playback_keys_work_after_any_control_was_clicked(visit, path):
    page = visit(f"{path}?iterations=200&k=4")
    wait_for(page, "playing")
    speed = page.get_by_label("Speed")
    for use in (
        lambda: retrain(page, lambda: click_slider(page, "lam", 0.4)),
        lambda: page.get_by_label("Step shown").click(position={"x": 20, "y": 5}),
        lambda: (speed.click(), page.keyboard.press("Escape"), speed.select_option("0.25")),
    ):
        use()
        idle(page)
        address, pace = page.url, speed.input_value()
        page.keyboard.press("r")
        wait_for(page, "playing")
        page.keyboard.press("Space")
        wait_for(page, "paused")
        shown = len(holdout(page))
        page.keyboard.press("ArrowRight")
        page.keyboard.press("PageDown")
        assert len(holdout(page)) == shown + 2
        assert (page.url, speed.input_value()) == (address, pace)


def test_a_short_link_is_one_step_of_the_history(visit):
    page = visit("/?lam=0.01")
    wait_for(page, "finished")
    retrain(page, lambda: click_slider(page, "k", 0.1))
    page.wait_for_url("**k=*")
    page.go_back()
    assert page.url == "about:blank"
