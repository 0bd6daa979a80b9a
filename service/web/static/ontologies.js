// Previews an import, lets the curator allow held spellings, and applies it. The file stays in its field meanwhile.
import { call } from "./api.js";
import { counted, onKey } from "./keys.js";

const byId = (id) => document.getElementById(id);
const form = byId("import");
let revision = null;

function element(name, children, properties = {}) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function fill(id, items, make) {
  byId(id).replaceChildren(...items.map(make));
  byId(`${id}-count`)?.replaceChildren(items.length.toLocaleString("en"));
}

function heldRow({ spelling, term, why }) {
  const box = element("input", [], { type: "checkbox", name: "allow", value: spelling, className: "form-check-input me-2", tabIndex: -1 });
  const row = element("tr", [element("label", [box, spelling]), term, why].map((cell) => element("td", [cell])), { tabIndex: 0 });
  row.dataset.step = "";
  return row;
}

function showPlan(plan) {
  const { preview } = plan;
  revision = preview?.revision ?? null;
  byId("counts").textContent =
    `${counted(plan.terms, "term")}, ${plan.known.toLocaleString("en")} of them known. It adds ${counted(plan.concepts, "concept")}, ` +
    `${counted(plan.spellings, "spelling")} and ${counted(plan.codes, "code")}, and gives ${counted(plan.parents, "concept")} a new parent.`;
  const untried = preview?.unread ? `, and perhaps up to ${preview.unread.toLocaleString("en")} more` : "";
  const cohorts = preview?.cohorts.length ? ` Saved cohorts that change: ${preview.cohorts.map((each) => each.name).join(", ")}.` : "";
  byId("effects").textContent = `It changes ${counted(preview?.reports ?? 0, "report")}${untried}.${cohorts}`;
  fill("examples", preview?.examples ?? [], (each) =>
    element("li", [`${each.report}: ${each.lost.join("; ") || "nothing"} → ${each.gained.join("; ") || "nothing"}`]));
  fill("changes", plan.changes, (change) => element("li", [change]));
  fill("refused", plan.refused, (each) => element("li", [`“${each.spelling}” of “${each.term}”: ${each.why}`]));
  fill("held", plan.held, heldRow);
  byId("plan").hidden = false;
  byId("apply").focus();
}

async function attempt(status, doing, act) {
  if (status.dataset.busy) return;
  [status.textContent, status.dataset.busy] = [doing, "yes"];
  byId("problem").hidden = true;
  let said = "";
  try {
    said = (await act()) ?? "";
  } catch (error) {
    Object.assign(byId("problem"), { hidden: false, textContent: error.message });
  }
  [status.textContent, status.dataset.busy] = [said, ""];
}

function forgetPlan() {
  byId("plan").hidden = byId("outcome").hidden = true;
  byId("held").replaceChildren();
}

form.addEventListener("input", (event) => event.target.name === "allow" || forgetPlan());

form.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(byId("working"), "Reading…", async () => {
    forgetPlan();
    if (form.file.files[0].size > form.dataset.most - 100_000) throw new Error("This file is too large for the page; use pathkg vocab import.");
    showPlan(await call("POST", "/api/ontology/preview", new FormData(form)));
  });
});

byId("apply").addEventListener("click", () =>
  attempt(byId("working"), "Importing…", async () => {
    const { applied } = await call("POST", `/api/ontology/import${revision === null ? "" : `?base=${revision}`}`, new FormData(form));
    forgetPlan();
    const said = applied
      ? [`Imported as edit ${applied.edit.number}; ${counted(applied.reports, "report")} refreshed. It can be undone under `, element("a", ["Edits"], { href: "/edits" }), "."]
      : ["There is nothing to import."];
    byId("outcome").replaceChildren(...said);
    byId("outcome").hidden = false;
    byId("outcome").focus();
  }));

byId("check").addEventListener("click", () =>
  attempt(byId("verdict"), "Reasoning…", async () => `It is ${(await call("POST", "/api/ontology/check")).summary}.`));

const allow = (event) => (event.target.matches("tr") ? event.target.querySelector("input").click() : false);
onKey({ a: allow, " ": allow, i: () => byId("apply").focus() });
