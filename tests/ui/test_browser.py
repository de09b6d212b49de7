"""The main job in Chromium, on the real models, from `python app.py`."""

import re
import time
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from roadscribe.core import public as core

# The first run fetches and converts the models.
MODELS_MS, WORK_MS = 900_000, 240_000
RECORD_DRAFTS = """() => {
    window.drafts = new Set();
    const panel = document.querySelector("#drafts");
    const record = () => drafts.add(panel.querySelector(".active p")?.textContent);
    new MutationObserver(record).observe(panel, { subtree: true, childList: true, characterData: true });
}"""
STOP_WHILE_WRITING = """() => {
    if (!document.querySelector("#status .stage")?.textContent.includes("Writing the")) return false;
    [...document.querySelectorAll("#status button")].find((button) => button.textContent.includes("Stop")).click();
    return true;
}"""
PICTURE = """async (video) => {
    while (video.readyState < 2) await new Promise((wake) => setTimeout(wake, 50));
    const canvas = Object.assign(document.createElement("canvas"), { width: 320, height: 240 });
    canvas.getContext("2d").drawImage(video, 0, 0, 320, 240);
    return canvas.toDataURL();
}"""


@pytest.fixture(scope="module")
def server(serving, tmp_path_factory):
    with serving(Path(__file__).parents[2] / "app.py", tmp_path_factory.mktemp("server")) as started:
        yield started


@pytest.fixture
def url(server):
    return server[0]


@pytest.mark.timeout(1800)
def test_from_upload_to_a_caption_in_another_voice(page, server, tmp_path):
    video, caption = page.locator("#player video"), page.locator("#caption [data-phase=ready] .words")
    stage = page.locator("#status .stage")

    def finished(timeout=WORK_MS):
        expect(stage).to_have_text(re.compile("^(Ready|Stopped|)$"), timeout=timeout)
        assert not page.locator(".problem").all_inner_texts()

    page.set_input_files("#upload input[type=file]", core.example_clip(tmp_path))
    expect(page.locator(".about")).to_contain_text("street.mp4")
    finished(MODELS_MS)
    expect(video).to_have_js_property("videoWidth", 960)
    assert len(caption.inner_text().split()) >= core.MIN_WORDS

    pictures = []
    for grounding in ("FVB", "PVB"):
        page.get_by_label(grounding, exact=True).check()
        expect(video).to_have_attribute("src", re.compile(f"overlay-{grounding.lower()}.mp4"), timeout=WORK_MS)
        expect(page.get_by_text("No face is visible")).to_have_count(0)
        pictures.append(video.evaluate(PICTURE))
    assert pictures[0] != pictures[1]
    finished()

    before = caption.inner_text()
    page.evaluate(RECORD_DRAFTS)
    slider = page.get_by_label("range slider for Length in words")
    slider.click(position={"x": slider.bounding_box()["width"] * 0.2, "y": 14})
    expect(caption).not_to_have_text(before, timeout=WORK_MS)
    expect(caption).to_be_in_viewport(ratio=1)
    assert page.evaluate("drafts.size") >= 5
    expect(page.locator("#drafts .done")).to_have_count(4)

    expect(page.locator("#glance .final .sentence").first).to_have_text(re.compile(r"\w+ \w+ .*\."))

    page.get_by_role("tab", name="Ask").click()
    reply = page.locator(".replies .answered").first

    def ask(question):
        page.get_by_label("Question").fill(question)
        page.keyboard.press("Enter")
        expect(reply).to_contain_text(question, timeout=WORK_MS)
        return reply.locator(".answer").inner_text(), reply.locator(".id").inner_text()

    word, left = ask("Who is on the left?")
    assert word == core.UNIDENTIFIED
    page.get_by_role("tab", name="People").click()
    expect(page.locator(f"[data-card={left}] img")).to_have_js_property("naturalWidth", 160)
    page.get_by_label(f"Name of {left}", exact=True).fill("Ada")
    page.keyboard.press("Enter")
    expect(caption).to_contain_text("Ada", timeout=WORK_MS)
    page.get_by_role("tab", name="Ask").click()
    assert ask("Who is furthest left?") == ("Ada", left)
    word, right = ask("Who is on the right?")
    assert word == core.UNIDENTIFIED and right != left
    expect(reply.locator(".pointed img")).to_be_visible()

    page.get_by_role("tab", name="Facts").click()
    page.get_by_label("Fact 1", exact=True).fill("A dog waits beside a bus.")
    page.keyboard.press("Enter")
    expect(page.locator("#drafts li").first).to_contain_text("A dog waits beside a bus.")
    expect(caption).to_contain_text("dog", ignore_case=True, timeout=WORK_MS)

    # A short caption can be finished before a click lands.
    page.get_by_label("number input for Length in words").fill(str(core.MAX_WORDS))
    page.keyboard.press("Tab")
    expect(caption).to_have_text(re.compile(r"(\S+\s+){60}"), timeout=WORK_MS)
    finished()
    page.get_by_role("button", name="Another take").click()
    page.wait_for_function(STOP_WHILE_WRITING)
    expect(stage).to_have_text("Stopped")
    time.sleep(1)
    assert psutil.Process(server[1]).cpu_percent(interval=1) < 20
    expect(page.locator("#caption")).to_contain_text("seed 0")
