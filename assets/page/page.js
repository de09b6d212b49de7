// The browser's half of ui/wiring.py. Gradio runs this once, and provides `trigger`.

const TYPING_PAUSE_MS = 700;
const COPIED_MS = 1500;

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

on("click", "button[data-act]", (button) => act(button));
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

let place = {};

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
  video.scrollIntoView({ block: "nearest" });
});

// The whole player takes a dropped file, and hands it to the upload box.

const uploadBox = () => document.querySelector("#upload input[type=file]");

on("click", "[data-choose]", () => uploadBox()?.click());
on("dragover", "#player", (_, event) => event.preventDefault());
on("drop", "#player", (_, event) => {
  event.preventDefault();
  const box = uploadBox();
  if (!box || !event.dataTransfer.files.length) return;
  box.files = event.dataTransfer.files;
  box.dispatchEvent(new Event("change", { bubbles: true }));
});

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
