"""Things that a visitor does."""

from playwright.sync_api import expect


def wait_for(page, state):
    expect(page.locator(".mf-player")).to_have_attribute("data-state", state)


def holdout(page):
    return page.evaluate("document.querySelector('.mf-plot').data[1].y")


def top_ten(page):
    return page.locator(".mf-top li b").all_inner_texts()


def retrain(page, action):
    """Do something that starts a new run, and wait until that run is on the chart."""
    player = page.locator(".mf-player[data-run]")
    before = player.get_attribute("data-run")
    action()
    expect(player).not_to_have_attribute("data-run", before)


def click_slider(page, key, share):
    box = page.locator(f".st-key-{key}").bounding_box()
    thumb = page.locator(
        f".st-key-{key} input[type=range], .st-key-{key} [role=slider]"
    ).first.bounding_box()
    page.mouse.click(box["x"] + 8 + share * (box["width"] - 16), thumb["y"] + thumb["height"] / 2)


def open_page(page, title):
    header = page.get_by_test_id("stHeader")
    if title == "Present":
        open_page(page, "Train")
        page.locator(".st-key-present button:visible").click()
    elif title in ("Tune", "Why it overfits", "Inside a step"):
        header.get_by_role("button", name="Look deeper").click()
        page.get_by_role("menuitem", name=title, exact=True).click()
    else:
        header.get_by_role("link", name=title, exact=True).click()


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.keyboard.type(option)
    page.get_by_role("option").filter(has_text=option).first.click()


def drop(page, name, content):
    page.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": content.encode()}
    )


def idle(page):
    page.wait_for_selector(
        "[data-test-script-state=notRunning]:not(:has(.st-key-pulse)):has(.st-key-page)"
    )
