// What the curator's pages share: the API, completion of terms, and a dialog that previews an edit before it makes it.
import { counted, onKey } from "./keys.js";

export async function call(method, url, body) {
  const headers = { Accept: "application/json", "X-CSRFToken": document.querySelector("[name=csrf-token]").content };
  if (body) headers["Content-Type"] = "application/json";
  const response = await fetch(url, { method, headers, body: typeof body === "object" ? JSON.stringify(body) : body });
  const answer = response.status === 204 ? null : await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Error(answer.error[0].toUpperCase() + answer.error.slice(1));
  return answer;
}

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const reportLink = (id) => element("a", { href: `/report?${new URLSearchParams({ id })}`, target: "_blank" }, id);

/** Like `onKey`, but silent while a dialog is open. */
export function onPageKey(handlers) {
  const guarded = (handler) => (event) => (document.querySelector("dialog[open]") ? false : handler(event));
  onKey(Object.fromEntries(Object.entries(handlers).map(([key, handler]) => [key, guarded(handler)])));
}

const listed = (nodes) => nodes.flatMap((node, index) => (index ? [", ", node] : [node]));

export function showPreview(place, preview, most = 3) {
  const untried = preview.unread ? ` ${preview.unread.toLocaleString("en")} more were not tried, and may change too.` : "";
  const head = element("strong", {}, preview.reports ? `${counted(preview.reports, "report")} would change.` : "No report would change.");
  const examples = preview.examples.slice(0, most).map((each) => {
    const effects = [...each.lost.map((what) => element("del", {}, what)), ...each.gained.map((what) => element("ins", {}, what))];
    const outcome = element("div", {}, ...(effects.length ? effects : ["Only details of its findings change."]));
    return element("li", {}, reportLink(each.report), " ", each.before, element("b", {}, each.quote), each.after, outcome);
  });
  const cohorts = preview.cohorts.map((each) => {
    const name = element("b", {}, `Saved cohort “${each.name}”`);
    if (each.error) return element("li", { className: "text-danger" }, name, ` would stop working: ${each.error}`);
    const counts = ` would gain ${each.gained} and lose ${each.lost} of its ${counted(each.hits, "hit")}: `;
    return element("li", {}, name, counts, ...listed(each.examples.map(reportLink)));
  });
  const all = element("details", {}, element("summary", {}, "All of them"), ...listed(preview.ids.map(reportLink)));
  place.replaceChildren(
    element("p", {}, head, untried, cohorts.length ? "" : " No saved cohort would."),
    element("ul", {}, ...cohorts, ...examples),
    ...(preview.reports > most ? [all] : []),
  );
}

export const showProblem = (place, error) =>
  place.replaceChildren(element("p", { className: "text-danger text-pre-wrap", role: "alert" }, error.message));

/** Opens a dialog. Its button first shows `preview(form)`, and once that is seen calls `apply(form, preview)`. */
export function ask(dialog, { preview, apply, next = () => location.href }) {
  const [form, place, button] = ["form", ".preview", "[data-verb]"].map((part) => dialog.querySelector(part));
  let seen = null;
  let turn = 0;
  const forget = () => {
    [seen, button.textContent, button.ariaBusy] = [null, "Preview", null];
    turn += 1;
    place.replaceChildren();
  };
  const act = async () => {
    if (button.ariaBusy) return;
    const mine = turn;
    button.ariaBusy = "true";
    try {
      if (seen) {
        button.textContent = "Refreshing the reports…";
        sessionStorage.applied = JSON.stringify(await apply(form, seen));
        return location.assign(next(form));
      }
      place.textContent = "Trying it on the reports…";
      const found = await preview(form);
      if (mine !== turn) return;
      showPreview(place, (seen = found));
      place.prepend(element("p", { className: "text-body-secondary" }, `This will ${found.summary}.`));
      [button.textContent, button.ariaBusy] = [button.dataset.verb, null];
    } catch (error) {
      if (mine !== turn) return;
      forget();
      showProblem(place, error);
    }
  };
  form.oninput = forget;
  form.onsubmit = (event) => (event.preventDefault(), act());
  forget();
  dialog.showModal();
  const first = form.querySelector("input");
  first ? first.select() : act();
}

/** Says what the edit before this page's load did, and offers its undo. */
function announce({ edit, reports }) {
  const undo = element("button", { className: "btn btn-sm btn-outline-success ms-auto text-nowrap" }, "Undo");
  const words = element("span", { className: "text-break" }, `Edit ${edit.number}: ${edit.summary}. ${counted(reports, "report")} refreshed.`);
  undo.addEventListener("click", async () => {
    undo.disabled = true;
    try {
      sessionStorage.applied = JSON.stringify(await call("POST", `/api/vocabulary/edits/${edit.number}/undo`));
      location.assign("/edits");
    } catch (error) {
      showProblem(words, error);
    }
  });
  document.getElementById("notice")?.append(element("div", { className: "alert alert-success d-flex gap-3 align-items-center py-2" }, words, undo));
}

if (sessionStorage.applied) announce(JSON.parse(sessionStorage.applied));
delete sessionStorage.applied;

document.addEventListener("click", ({ target }) => target.closest("[data-close]")?.closest("dialog").close());

// Enter in a list of choices saves, as it does in a text field.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("dialog select, .phrase select")) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});

let typing;
document.addEventListener("input", ({ target, inputType }) => {
  if (target.list?.id !== "terms" || inputType === "insertReplacementText") return;
  const [, before, part] = target.value.match(/^(.*\|\s*|)(.*)$/);
  clearTimeout(typing);
  typing = setTimeout(async () => {
    const found = await call("GET", `/api/vocabulary/terms?${new URLSearchParams({ q: part })}`).catch(() => []);
    target.list.replaceChildren(...found.map((each) => new Option([each.spelling, each.kind].filter(Boolean).join(" · "), before + each.label)));
  }, 120);
});
