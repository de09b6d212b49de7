"""People, Ask, Export, several clips and the first look in Chromium, on stand-ins for the models."""

import csv
import hashlib
import shutil
from zipfile import ZipFile

import av
import pysubs2
import pytest
import webvtt
from playwright.sync_api import expect

from roadscribe.core import public as core

RECORD = """(part) => {
    window.texts = new Set();
    const record = () => texts.add(document.querySelector(part)?.textContent);
    new MutationObserver(record).observe(document.body, { subtree: true, childList: true, characterData: true });
}"""


@pytest.fixture
def named(video, tmp_path):
    return lambda name: shutil.copy(video, tmp_path / name)


def type_in(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def pictures_in(path):
    with av.open(path) as container:
        return container.format.name, [frame.to_ndarray(format="gray") for frame in container.decode(video=0)]


def test_naming_and_asking(page, caption):
    page.get_by_role("tab", name="Ask").click()
    reply = page.locator(".replies li").first
    page.get_by_role("button", name="Who is closest to the camera?").click()
    expect(reply.locator(".answer")).to_have_text("UNIDENTIFIED")
    expect(reply.locator(".id")).to_have_text("P1")
    expect(reply.locator(".pointed img")).to_have_js_property("naturalWidth", 160)
    type_in(page, "Give P1 a name", "<i>Ada")
    expect(reply.locator(".answer")).to_have_text("<i>Ada")
    expect(caption).to_contain_text("<i>Ada")
    page.locator(".events .time").last.click()
    expect(page.locator("#player .cue")).to_contain_text("<i>Ada")

    type_in(page, "Question", "Who wears a hat?")
    expect(reply.locator(".answer")).to_have_text("NOBODY")
    type_in(page, "Question", "Who is to blame?")
    expect(reply).to_contain_text("Pictures cannot show blame.")
    type_in(page, "Question", "Is it endless?")
    expect(growing := page.locator(".replies .active .answer")).to_contain_text("The road is very")
    expect(growing).to_contain_text(f"{growing.inner_text()} very")
    page.get_by_role("button", name="Stop").click()
    expect(reply).to_contain_text("Stopped.")


def test_photos_suggestions_and_mending(page, caption, choose_file, named, folder, stored, until):
    page.get_by_role("tab", name="People").click()
    expect(page.locator("[data-card=V1] img")).to_have_js_property("naturalWidth", 160)
    type_in(page, "Name of V1", "our van")
    expect(page.locator("#timeline")).to_contain_text("our van")
    for name, photos in (("Bo", ["bo.jpg", "crowd.jpg"]), ("Ada", ["ada.jpg"])):
        page.get_by_label("Who is in them").fill(name)
        choose_file("Add photos", [named(photo) for photo in photos])
        expect(page.locator(".gallery li").last).to_contain_text(f"{name} 1 photo May be P1.")
        if name == "Bo":
            expect(page.locator("#gallery")).to_contain_text("crowd.jpg shows 3 faces.")
            page.get_by_label("No to the suggestions for P1").click()
            expect(page.locator(".suggestions")).to_have_count(0)
    expect(page.locator(".suggestions .primary")).to_have_text(["Ada?"])
    expect(caption).not_to_contain_text("Ada")
    page.get_by_label("Yes, P1 is Ada").click()
    expect(caption).to_contain_text("Ada")

    page.get_by_label("Merge or split P1").click()
    page.locator(".events .time").first.click()
    page.get_by_role("button", name="Use the player’s time").click()
    page.get_by_role("button", name="Split", exact=True).click()
    expect(page.locator(".undo")).to_contain_text("From 0.5 s on, P1 is now P2.")
    expect(caption).not_to_contain_text("Ada")
    page.get_by_label("Merge or split P1").click()
    expect(page.locator(".mend .pick")).to_have_text(["P2"])
    page.get_by_label("Merge P2 into P1").click()
    expect(caption).to_contain_text("Ada")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("[data-card]")).to_have_count(3)

    type_in(page, "Place", "Leeds")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete my data").click()
    expect(page.locator("#footer .tag")).to_have_text("Deleted")
    expect(page.get_by_label("Place", exact=True)).to_have_value("")
    assert "Ada" not in page.locator("#desk").inner_text()
    until(lambda: not stored(folder, "*.jpg"), seconds=10)


def test_each_export_downloads_and_parses(page, caption, download, video):
    page.get_by_role("button", name="Export…").click()
    assert "crosses" in " ".join(line.text for line in pysubs2.load(download("Download SRT")))
    assert "crosses" in " ".join(cue.text for cue in webvtt.read(str(download("Download WebVTT"))))
    assert core.load_caption(download("Download the caption as JSON")).text == caption.inner_text()
    assert hashlib.sha256(video.read_bytes()).hexdigest() in download("Download the incident report").read_text()
    assert {"ui/visitor.py", "roadscribe/__init__.py", "app.py"} < set(ZipFile(download("Source code")).namelist())

    stale = page.locator("#export").get_by_text("From before your last change")

    def clip(suffix, *choices):
        for choice in choices:
            (button := page.locator("#export").get_by_role("button", name=choice, exact=True)).click()
            expect(button).to_have_attribute("aria-pressed", "true")
        expect(stale).to_have_count(1 if choices else 0)
        page.get_by_role("button", name="Make the clip").click()
        expect(stale).to_have_count(0)
        return pictures_in(download(f"Download {suffix}", "link"))

    expect(page.get_by_role("switch", name="Blur heads")).to_be_checked()
    (kind, blurred), (_, sharp) = clip("MP4"), clip("MP4", "Keep P1 sharp")
    assert "mp4" in kind and len(blurred) == len(sharp) == 20
    head = slice(66, 84), slice(78, 102)  # P1's, in a picture enlarged three times.
    assert max(one[head].std() for one in blurred) < min(one[head].std() for one in sharp) / 4
    assert sharp[0].shape[0] > 3 * 96, "The caption goes below the picture."
    kind, panes = clip("GIF", "GIF", "FVB beside PVB")
    assert kind == "gif" and len(panes) == 20 and panes[0].shape[1] > 1.5 * sharp[0].shape[1]


def test_the_first_look_emerges_while_the_analysis_runs(page, named):
    page.evaluate(RECORD, "#glance .noisy .sentence")
    page.set_input_files("#upload input[type=file]", named("endless.mp4"))
    sentences = page.locator("#glance .final .sentence")
    expect(sentences).to_have_text(["Shot 0, sample 0.", "Shot 1, sample 0."])
    assert page.evaluate("[...texts].some((text) => text?.includes('a '))")
    expect(page.locator("#glance")).to_contain_text("A rough guess")
    page.get_by_role("button", name="Another sample").click()
    expect(sentences).to_have_text(["Shot 0, sample 1.", "Shot 1, sample 1."])
    page.locator("#glance .dot").first.focus()
    expect(page.locator("#glance .draft:visible")).to_have_text("cooking a a guitar")
    expect(page.locator("#player")).to_contain_text("Watching the clip")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#status .stage")).to_have_text("Stopped")


def test_several_clips_on_a_phone(page, choose_file, download, named, tmp_path):
    page.set_viewport_size({"width": 390, "height": 844})
    (tmp_path / "a note.mp4").write_text("Not a video.")
    choose_file("Several clips", [tmp_path / "a note.mp4", named("calm.mp4"), named("crash.mp4")])
    expect(page.locator(".rows h3")).to_have_text(["crash.mp4 incident", "calm.mp4 routine", "a note.mp4 failed"])
    expect(page.locator("#batch h2")).to_be_in_viewport()
    table = ZipFile(download("Download results")).read("results.csv").decode("utf-8-sig").splitlines()
    assert [row["file"] for row in csv.DictReader(table)] == ["crash.mp4", "calm.mp4", "a note.mp4"]
    page.get_by_label("Open crash.mp4").click()
    expect(page.locator("#player video")).to_be_in_viewport()
    for tab in ("People", "Ask", "Export"):
        page.get_by_role("tab", name=tab).click()
        expect(page.locator(f"#{tab.lower()} button").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 390
