// Editing the concept that the page shows.
import { ask, call, onPageKey } from "./curation.js";

const { revision, concept } = document.getElementById("page").dataset;
const several = (field) => field.value.split("|").map((each) => each.trim()).filter(Boolean);
const given = (field) => field.value.trim() || null;
const termPage = (term) => `/vocabulary?${new URLSearchParams(term ? { term } : {})}`;
const up = document.querySelector("a[rel=up]");

const CHANGES = {
  add: (f) => [{ label: f.label.value, parents: several(f.parents), spellings: several(f.spellings), codes: several(f.codes), behavior: given(f.behavior), site: given(f.site) }],
  spell: (f) => several(f.spelling).map((spelling) => ({ concept, spelling })),
  code: (f) => several(f.code).map((code) => ({ concept, code })),
  move: (f) => [{ concept, parents: several(f.parents) }],
  rename: (f) => [{ concept, label: f.label.value }],
  merge: (f) => [{ concept, into: f.into.value }],
  retire: () => [{ concept }],
  phrase: (f) => [{ phrase: f.phrase.value, relation: f.relation.value, anchor: given(f.anchor) }],
  cue: (f) => [{ phrase: f.phrase.value, tag: f.tag.value, value: given(f.value) }],
  heading: (f) => [{ phrase: f.phrase.value, section: f.section.value }],
};
const NEXT = { add: (form) => termPage(form.label.value), retire: () => up.href };

function edit(name, changes) {
  const body = (form) => ({ changes: changes(form.elements), base: Number(revision) });
  ask(document.getElementById(name), {
    preview: (form) => call("POST", "/api/vocabulary/preview", body(form)),
    apply: (form) => call("POST", "/api/vocabulary/edits", body(form)),
    next: NEXT[name] ?? (() => termPage(concept)),
  });
}

const keys = { b: () => up?.click() };
for (const button of document.querySelectorAll("[data-opens]")) {
  const name = button.dataset.opens;
  button.addEventListener("click", () => edit(name, (fields) => CHANGES[name](fields).map((each) => ({ do: name, ...each }))));
  keys[button.ariaKeyShortcuts] = () => button.click();
}
onPageKey(keys);

for (const button of document.querySelectorAll("[data-remove]")) {
  button.addEventListener("click", () => edit("remove", () => [JSON.parse(button.dataset.remove)]));
}

const cue = document.querySelector("#cue form")?.elements;
function offerValues() {
  const values = JSON.parse(cue.tag.selectedOptions[0].dataset.values);
  cue.value.replaceChildren(...values.map((value) => new Option(value || "none", value)));
  cue.value.parentElement.classList.toggle("d-none", values.join("") === "");
}
cue?.tag.addEventListener("change", offerValues);
if (cue) offerValues();
