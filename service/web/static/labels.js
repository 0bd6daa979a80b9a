// Reviewing a label by keyboard. The server retrains on each answer and mark, and sends the next page.
import { onKey } from "./keys.js";

const [reading, answers, marks] = ["reading", "answers", "marks"].map((id) => document.getElementById(id));
let sent = false; // a second key must not answer a report that is already on its way out

/** The offset of a place in the text, in code points as the server counts them. */
function offset(node, within) {
  const before = new Range();
  before.setStart(reading, 0);
  before.setEnd(node, within);
  return [...before.toString()].length;
}

/** The selected words, or else the sentence that has the focus. */
function chosen() {
  const range = getSelection().rangeCount && getSelection().getRangeAt(0);
  if (range && !range.collapsed && reading.contains(range.commonAncestorContainer)) {
    return { start: offset(range.startContainer, range.startOffset), end: offset(range.endContainer, range.endOffset) };
  }
  return document.activeElement.closest(".sentence")?.dataset;
}

function update() {
  if (!marks || marks.contains(document.activeElement)) return;
  const span = chosen();
  marks.elements.start.value = span?.start ?? "";
  marks.elements.end.value = span?.end ?? "";
  for (const button of marks.elements.answer) button.disabled = !span;
  marks.elements.reject.value = span?.answer ?? "";
  marks.elements.reject.disabled = !span?.answer;
  arm(false);
}

function arm(armed) {
  marks?.classList.toggle("armed", armed);
  if (marks) document.getElementById("prompt").textContent = armed
    ? "Press the number of the answer that this shows:"
    : marks.elements.start.value ? "Mark this as" : "Choose a sentence or select words, to mark them as";
}

function nextHighlight() {
  const at = Number(document.activeElement.dataset.start ?? -1);
  const all = [...document.querySelectorAll(".highlight")];
  (all.find((each) => Number(each.dataset.start) > at) ?? all[0])?.focus();
}

const press = (element) => void (sent || element?.click());
const byNumber = (event) =>
  event.repeat || press((marks?.matches(".armed") ? marks : answers)?.elements.answer[event.key - 1]);

onKey({
  ...Object.fromEntries([..."123456789"].map((key) => [key, byNumber])),
  Enter: (event) =>
    !event.target.closest("a, button, summary") && (event.repeat || press(document.querySelector("[data-accepted]"))),
  s: () => press(document.getElementById("skip")),
  h: nextHighlight,
  m: () => (update(), arm(Boolean(marks?.elements.start.value))),
  x: () => (update(), press(marks?.elements.reject)),
  u: (event) => event.repeat || press(document.querySelector("[data-mine]")),
  Escape: () => (arm(false), false),
});

document.addEventListener("submit", (event) => (sent ? event.preventDefault() : (sent = true)));
window.addEventListener("pageshow", () => (sent = false));
document.addEventListener("focusin", update);
document.addEventListener("selectionchange", () => marks?.matches(".armed") || update());
marks?.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the selection

const at = new URLSearchParams(location.search).get("at");
const sentences = [...document.querySelectorAll(".sentence")];
if (at) sentences.find((each) => Number(each.dataset.end) > Number(at))?.focus();
else document.querySelector(".highlight")?.scrollIntoView({ block: "nearest" });
