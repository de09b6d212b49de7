// The browser's half of ui/wiring.py. Gradio runs this once, and provides `trigger`.

const TYPING_PAUSE_MS = 700;
const COPIED_MS = 1500;
const TAB_OPENS_MS = 100;

window.roadscribe = {
  wake: () => trigger("tick"),
  release: () => trigger("release"),
  download(url) {
    if (url) Object.assign(document.createElement("a"), { href: url, download: "" }).click();
  },
};

// Capturing, since media events do not bubble.
function on(type, selector, handler) {
  const listener = (event) => {
    const target = event.target.closest?.(selector);
    if (target) handler(target, event);
  };
  document.addEventListener(type, listener, true);
}

// Actions: an element's data-* attributes and value go to the handler that its data-act names.

const act = (source, more) => trigger("submit", { fields: { ...source.dataset, ...more } });

const declined = (button) => "confirm" in button.dataset && !confirm(button.dataset.confirm);

on("click", "button[data-act]", (button) => declined(button) || act(button));
on("click", "[data-delete]", (button) => declined(button) || trigger("clear"));
on("change", ":is(input, textarea, select)[data-act]", (field) => act(field, { value: field.value }));
on("submit", "form[data-act]", (form, event) => {
  event.preventDefault();
  act(form, Object.fromEntries(new FormData(form)));
  if ("clears" in form.dataset) form.reset();
});
on("keydown", "textarea[data-act]", (field, event) => {
  if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  if (event.key === "Escape") field.value = field.defaultValue;
  // Leaving the field is what saves it.
  field.blur();
  field.focus();
});

// Sliders: the native change event comes on release, on each key press, and on Enter in the number box.

let typing;

function slide({ value, validity }) {
  if (value !== "" && !validity.rangeOverflow && !validity.rangeUnderflow) roadscribe.release();
}

on("change", ".level input", (input) => setTimeout(slide, 0, input));
on("input", ".level input[type=number]", (input) => {
  clearTimeout(typing);
  typing = setTimeout(slide, TYPING_PAUSE_MS, input);
});

// The player keeps its place when one overlay replaces another of the same clip.

let place = { time: 0 };

function remember(video) {
  if (!video.readyState) return;
  place = { clip: video.dataset.clip, time: video.currentTime, playing: !video.paused };
  document.querySelector("#timeline").style.setProperty("--played", video.currentTime / video.duration);
}

for (const type of ["timeupdate", "play", "pause"]) on(type, "#player video", remember);
on("loadedmetadata", "#player video", (video) => {
  if (place.clip === video.dataset.clip) {
    video.currentTime = place.time;
    if (place.playing) video.play();
  }
  remember(video);
});
on("click", "[data-seek]", (button) => {
  const video = document.querySelector("#player video");
  if (!video) return;
  video.currentTime = Number(button.dataset.seek);
  // A new overlay may take this video's place before it has moved, or may still be loading.
  place = { ...place, clip: video.dataset.clip, time: Number(button.dataset.seek) };
  video.scrollIntoView({ block: "nearest" });
});

on("click", "[data-now]", (button) => {
  remember(document.querySelector("#player video"));
  button.form.elements.at.value = place.time.toFixed(1);
});

function showCue() {
  const [video, strip] = ["#player video", "#player [data-cue]"].map((part) => document.querySelector(part));
  const track = video?.textTracks[0];
  if (!track || !strip) return;
  if (track.mode === "disabled") track.mode = "hidden"; // Or it would not load.
  const now = video.currentTime;
  const cue = [...(track.cues ?? [])].find((one) => one.startTime <= now && now < one.endTime);
  const text = cue?.getCueAsHTML().textContent ?? "";
  if (strip.textContent !== text) strip.textContent = text;
}

on("timeupdate", "#player video", showCue);
on("load", "#player track", showCue);

// While it is paused, its buttons cover the caption.
on("loadedmetadata", "#export video", (video) => {
  if (!matchMedia("(prefers-reduced-motion)").matches) Object.assign(video, { muted: true, autoplay: true });
});

// The whole player takes dropped files too. One goes to the upload box, and more to the batch.

const uploadBox = () => document.querySelector("#upload input[type=file]");
const batchBox = () => document.querySelector("#uploads > input[type=file]");

on("click", "[data-choose]", () => uploadBox()?.click());
on("dragover", "#player", (_, event) => event.preventDefault());
on("drop", "#player, #upload", (_, event) => {
  event.preventDefault();
  event.stopPropagation();
  const { files } = event.dataTransfer;
  const box = files.length > 1 ? batchBox() : uploadBox();
  if (!box || !files.length) return;
  box.files = files;
  box.dispatchEvent(new Event("change", { bubbles: true }));
});

// Photos need their name first.

on("click", "#add-photos", (_, event) => {
  const name = document.querySelector("#photo-form input:not([type=file])");
  name.setCustomValidity(name.value.trim() ? "" : "Type the person’s name first.");
  if (!name.reportValidity()) event.stopPropagation();
  name.addEventListener("input", () => name.setCustomValidity(""), { once: true });
});

// Getting about the page.

on("click", "[data-show]", (button) => document.querySelector(button.dataset.show).scrollIntoView({ block: "center" }));
on("click", "[data-tab]", (button) => {
  // A tab that does not fit is in Gradio's overflow menu.
  const tabs = document.querySelectorAll("#tabs :is([role=tab], .overflow-dropdown button)");
  const tab = [...tabs].find((one) => one.textContent.trim() === button.dataset.tab);
  tab.click();
  tab.focus({ preventScroll: true });
  setTimeout(() => document.querySelector("#tabs").scrollIntoView(), TAB_OPENS_MS);
});

// What the server has just made: a file is saved, and a batch is brought into view. Each only once.

const seen = new Set();
const isNew = (key) => !seen.has(key) && seen.add(key);

new MutationObserver(() => {
  for (const { dataset } of document.querySelectorAll("#footer [data-download]")) {
    if (isNew(dataset.download)) roadscribe.download(dataset.download);
  }
  const batch = document.querySelector("#batch [data-reveal]");
  if (batch && isNew(batch.dataset.reveal)) batch.scrollIntoView();
  showCue(); // An update of the player empties its strip.
}).observe(document.body, { subtree: true, childList: true, attributeFilter: ["data-download", "data-reveal"] });

on("click", "[data-copy]", async (button) => {
  const text = button.closest("[data-post]").querySelector("[data-text]");
  try {
    await navigator.clipboard.writeText(text.textContent);
  } catch {
    // Plain HTTP on a local network has no clipboard API.
    getSelection().selectAllChildren(text);
    if (!document.execCommand("copy")) return;
  }
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), COPIED_MS);
});
