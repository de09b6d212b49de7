"""Every control in Chromium, on stand-ins for the models."""

import json

from playwright.sync_api import expect

CAPTION = "#caption [data-phase=ready] .words"


def test_sliders_by_key_and_number_box_and_the_last_change_wins(page, caption):
    page.get_by_label("range slider for Length in words").focus()
    for _ in range(7):
        page.keyboard.press("ArrowRight")
    expect(caption).to_contain_text("words=35")
    page.get_by_label("number input for Length in words").fill("500")
    page.keyboard.press("Tab")
    expect(caption).to_contain_text("words=80")
    page.get_by_label("range slider for Advisory").click()
    expect(caption).to_contain_text("advisory=0.5")
    page.get_by_label("number input for Caring").fill("0.2")
    expect(caption).to_contain_text("caring=0.2")
    expect(page.locator("#presets .selected")).to_have_count(0)
    page.get_by_label("Emoji").check()
    page.get_by_label("Place", exact=True).fill("<b>Leeds</b>")
    page.keyboard.press("Enter")
    expect(caption).to_contain_text("emoji=True <b>Leeds</b>")
    page.get_by_role("button", name="Another take").click()
    expect(caption).to_contain_text("seed=1")
    page.locator("#caption [data-copy]").first.click()
    expect(page.locator("#caption [data-copy]").first).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == caption.inner_text()


def test_pickers_presets_and_matching(page, caption, download, choose_file):
    page.locator("#personality input").fill("sarcas")
    page.get_by_role("option", name="Sarcastic").click()
    page.keyboard.press("Escape")
    page.get_by_label("number input for Sarcastic").fill("0.9")
    expect(caption).to_contain_text("caring=0.5 sarcastic=0.9")
    page.locator("#personality .token .token-remove").first.click()
    expect(caption).to_contain_text(". sarcastic=0.9 advisory")
    expect(page.get_by_label("range slider for Caring")).to_have_count(0)

    mine = download("Save preset")
    page.get_by_label("Neutral report").check()
    expect(caption).to_contain_text("objective=0.5 factual=0.9 words=35")
    expect(page.get_by_label("number input for Factual")).to_have_value("0.9")
    choose_file("Load preset", mine)
    expect(caption).to_contain_text("sarcastic=0.9 advisory=0.7 words=28")

    page.get_by_role("button", name="Match this post").click()
    page.get_by_label("Post to match").fill("Oh great, another genius who thinks red lights are decoration 🙄")
    page.get_by_role("button", name="Set the controls from it").click()
    expect(caption).to_contain_text("words=10 emoji=True")
    expect(page.get_by_label("Emoji")).to_be_checked()


def test_timeline_toggle_and_names(page, caption):
    video = page.locator("#player video")
    page.locator(".events .time").last.click()
    expect(video).to_have_js_property("currentTime", 1.5)
    page.get_by_label("FVB beside PVB").check()
    expect(video).to_have_js_property("videoWidth", 320)
    page.get_by_label("FVB", exact=True).check()
    expect(video).to_have_js_property("videoWidth", 160)
    expect(video).to_have_js_property("currentTime", 1.5)
    expect(page.get_by_text("No face is visible in this clip; try PVB")).to_be_visible()
    page.get_by_role("button", name="Caption all 2").click()
    expect(page.locator(".events .aside")).to_have_count(2)

    page.get_by_role("tab", name="People").click()
    page.get_by_label("Name of P1").fill("Ada")
    page.keyboard.press("Enter")
    expect(caption).to_contain_text("Ada")
    page.get_by_role("tab", name="What the model saw").click()
    expect(page.locator(".look img").first).to_have_js_property("naturalWidth", 160)


def test_facts_scene_files_and_leaving(page, caption, download, choose_file, folder, stored, until):
    page.get_by_role("textbox", name="Note").fill("It was ${loud} {{and}} close.")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Fact 2", exact=True)).to_have_value("It was ${loud} {{and}} close.")
    page.get_by_label("Drop fact 1").click()
    expect(caption).not_to_contain_text("crosses")
    page.get_by_role("button", name="Bring back dropped facts").click()
    expect(caption).to_contain_text("crosses")
    page.get_by_label("Drop fact 1").click()
    expect(caption).not_to_contain_text("crosses")
    page.get_by_label("Fact 1", exact=True).fill("A fox runs out.")
    page.keyboard.press("Enter")
    expect(caption).to_contain_text("A fox runs out.")
    saved = download("Download scene")
    assert json.loads(saved.read_text())["clip"]["path"] == "ride.mp4"

    assert stored(folder, "*.mp4")
    page.reload()
    until(lambda: not stored(folder, "*.mp4"), seconds=10)
    choose_file("Load a scene", saved)
    expect(caption).to_contain_text("A fox runs out.")
    expect(page.locator("#player")).to_contain_text("Captions only")


def test_a_file_that_is_no_video_gets_a_sentence_and_the_next_one_works(page, video, tmp_path, choose_file):
    (tmp_path / "notes.mp4").write_text("Not a video.")
    choose_file("Choose a clip", tmp_path / "notes.mp4")
    expect(page.locator(".problem")).to_contain_text("notes.mp4")
    choose_file("Choose a clip", video)
    expect(page.locator(CAPTION)).to_be_visible()
    expect(page.locator(".problem")).to_have_count(0)
    page.get_by_label("Trim from").fill("0:01")
    page.keyboard.press("Enter")
    expect(page.locator(".about")).to_contain_text("1.0 s from 0:01")
