// Fixing, adding and rejecting findings on the report page.
import { call, onPageKey } from "./curation.js";

const reading = JSON.parse(document.getElementById("reading").textContent);
const characters = [...reading.text]; // offsets count code points
const [text, dialog, refusal] = ["text", "finding", "refusal"].map((id) => document.getElementById(id));
const form = dialog.querySelector("form");
const fields = form.elements;
const TERMLESS = ["size", "nodes", "margin", "stage", "grade"];
const EXAMPLES = { size: "25 (mm)", nodes: "2/12", stage: "T2a", grade: "G2", marker: "2+" };
let chosen = null; // the index of the finding that was last in focus
let fixing = null;
let termKind = "term";
let shown = {}; // the form as it was opened

const oneLine = (from, to) => characters.slice(Math.max(0, from), to).join("").replace(/\s+/g, " ");
const pattern = (words) => new RegExp(words.trim().split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("\\s+"), "giu");

/** Lists the places at which the words stand. */
function offerPlaces() {
  const found = fields.words.value.trim() ? [...reading.text.matchAll(pattern(fields.words.value))].slice(0, 200) : [];
  const before = fields.place.value.split(" ").map(Number);
  fields.place.replaceChildren(
    ...found.map((match) => {
      const start = [...reading.text.slice(0, match.index)].length;
      const end = start + [...match[0]].length;
      const label = `${oneLine(start - 30, start)}[${oneLine(start, end)}]${oneLine(end, end + 30)}`;
      return new Option(label, `${start} ${end}`, false, start < before[1] && before[0] < end);
    }),
  );
  fields.words.setCustomValidity(found.length ? "" : "The text doesn't have these words.");
  fields.place.parentElement.classList.toggle("d-none", found.length < 2);
}

function showFields() {
  const kind = fields.kind.value || termKind;
  for (const part of form.querySelectorAll("[data-for]")) {
    part.hidden = !part.dataset.for.split(" ").includes(kind);
    for (const field of part.querySelectorAll("input, select")) field.disabled = part.hidden;
  }
  fields.value.placeholder = EXAMPLES[kind] ?? "";
}

const kindOfTerm = (kind) => (["marker", "diagnosis"].includes(kind) ? kind : "term");
const entered = () => Object.fromEntries(new FormData(form));

function open(index, words, occurrence) {
  const finding = reading.findings[index] ?? { assertion: "present" };
  fixing = index;
  form.reset();
  dialog.querySelector("h2").textContent = index === null ? "Add a finding" : "Fix this finding";
  form.querySelector("[role=alert]").textContent = "";
  const values = { ...finding, role: finding.subject?.role, kind: TERMLESS.includes(finding.kind) ? finding.kind : "" };
  for (const [name, value] of Object.entries(values)) if (fields[name] && value != null) fields[name].value = value;
  if (finding.status === "rejected") fields.status.value = "";
  fields.words.value = (finding.text ?? words).trim().replace(/\s+/g, " ");
  if (index === null) fields.concept.value = fields.words.value;
  termKind = kindOfTerm(finding.kind);
  fields.place.replaceChildren(new Option("", `${finding.start} ${finding.end}`));
  offerPlaces();
  if (occurrence) fields.place.selectedIndex = occurrence;
  showFields();
  shown = index === null ? {} : entered();
  dialog.showModal();
  if (index !== null) fields.assertion.focus();
  else (words ? fields.concept : fields.words).select();
}

function add() {
  const selection = getSelection();
  const words = selection.rangeCount && text.contains(selection.anchorNode) ? selection.toString().trim() : "";
  if (!words) return open(null, "");
  const before = new Range();
  before.setStart(text, 0);
  before.setEnd(selection.getRangeAt(0).startContainer, selection.getRangeAt(0).startOffset);
  open(null, words, [...before.toString().matchAll(pattern(words))].length);
}

async function send(method, url, body, problem = refusal) {
  try {
    const made = await call(method, url, body);
    sessionStorage.correctedAt = made?.start ?? reading.findings[chosen]?.start ?? -1;
    location.reload();
  } catch (error) {
    problem.textContent = error.message;
  }
}

const correct = (finding, changed, problem) =>
  send("POST", "/api/corrections", { report: reading.id, stamp: reading.stamp, finding, fields: changed }, problem);
const undo = (number) => send("DELETE", `/api/corrections/${number}`);

function reject() {
  if (chosen === null) return;
  const { correction, status } = reading.findings[chosen];
  if (status !== "rejected") correct(chosen, null);
  else undo(correction);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const changed = Object.entries(entered()).filter(([name, value]) => value !== (shown[name] ?? ""));
  const { words, place, percent, ...rest } = Object.fromEntries(changed.map(([name, value]) => [name, value || null]));
  if (rest.kind === null) delete rest.kind;
  if (rest.assertion) rest.status = fields.status.value || null;
  if (percent !== undefined) rest.percent = percent && (Number.isNaN(parseFloat(percent)) ? -1 : parseFloat(percent));
  if (place) [rest.start, rest.end] = place.split(" ").map(Number);
  correct(fixing, rest, form.querySelector("[role=alert]"));
});
fields.words.addEventListener("input", offerPlaces);
fields.kind.addEventListener("change", showFields);
fields.assertion.addEventListener("change", () => (fields.status.value = ""));
fields.concept.addEventListener("change", async () => {
  const found = await call("GET", `/api/vocabulary?${new URLSearchParams({ term: fields.concept.value })}`).catch(() => null);
  termKind = kindOfTerm(found?.concept?.kind);
  showFields();
});

function choose(mark) {
  if (!mark?.matches("mark")) return;
  chosen = Number(mark.id.slice(1)) - 1;
  for (const id of ["fix", "reject"]) document.getElementById(id).disabled = false;
}

const fix = () => chosen !== null && open(chosen);
const undoChosen = () => reading.findings[chosen]?.correction && undo(reading.findings[chosen].correction);
text.addEventListener("focusin", ({ target }) => choose(target));
for (const [id, act] of Object.entries({ fix, reject, add })) document.getElementById(id).addEventListener("click", act);
for (const button of document.querySelectorAll("[data-undo]")) button.addEventListener("click", () => undo(button.dataset.undo));
onPageKey({ f: fix, r: reject, a: add, u: undoChosen });

// After a correction the page is loaded again, with the focus where it was.
addEventListener("load", () => {
  const index = reading.findings.findIndex((each) => each.start === Number(sessionStorage.correctedAt ?? -1));
  delete sessionStorage.correctedAt;
  if (index >= 0) document.getElementById(`f${index + 1}`).focus();
  else choose(document.activeElement);
});
