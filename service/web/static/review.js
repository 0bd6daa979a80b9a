// Including and excluding hits without leaving the page.
import { counted, onKey, step } from "./keys.js";

let sending = Promise.resolve(); // decisions reach the server in the order in which they were made

function decide(hit, state) {
  const form = hit.querySelector("form");
  if (state === "excluded" && !form.reason.value.trim()) return form.reason.focus();
  // The reason for an exclusion is none for its opposite.
  const isOld = form.reason.value === form.reason.defaultValue && state !== hit.dataset.state;
  if (state === "unreviewed" || (state === "included" && isOld)) form.reason.value = "";
  const body = new URLSearchParams(new FormData(form));
  body.set("state", state);
  hit.focus();
  if (state !== "unreviewed") step(1);
  sending = sending.then(() => send(hit, form, body));
}

async function send(hit, form, body) {
  const problem = form.querySelector("[role=alert]");
  try {
    const response = await fetch(form.action, { method: "POST", body, headers: { Accept: "application/json" } });
    const answer = await response.json();
    if (!response.ok) throw new Error(answer.error);
    hit.dataset.state = body.get("state");
    form.reason.defaultValue = body.get("reason");
    problem.textContent = "";
    for (const button of form.querySelectorAll("[aria-pressed]")) {
      button.ariaPressed = String(button.value === hit.dataset.state);
    }
    for (const place of document.querySelectorAll("[data-count]")) {
      const [count, noun] = [answer[place.dataset.count], place.dataset.noun];
      place.textContent = noun ? counted(count, noun) : count.toLocaleString("en");
    }
    const reasons = document.getElementById("reasons");
    if (![...reasons.options].some((each) => each.value === body.get("reason"))) {
      reasons.append(new Option("", body.get("reason")));
    }
  } catch (error) {
    problem.textContent = `Not saved: ${error.message}`;
    hit.focus();
  }
}

const onHit = (act) => (event) => {
  const hit = event.target.closest(".hit");
  return hit ? act(hit) : step(1);
};

onKey({
  i: onHit((hit) => decide(hit, "included")),
  x: onHit((hit) => hit.querySelector("form").reason.select()),
  u: onHit((hit) => decide(hit, "unreviewed")),
});

for (const form of document.querySelectorAll("form.decision")) {
  const hit = form.closest(".hit");
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    decide(hit, event.submitter.value); // Enter in the reason presses the first button, which excludes
  });
  form.reason.addEventListener("keydown", (event) => event.key === "Escape" && hit.focus());
}

// Unreviewed hits leave their list as they are decided, so the next of them are on this same page.
if (new URLSearchParams(location.search).get("show") === "unreviewed") {
  document.querySelector("a[rel=next]")?.addEventListener("click", async (event) => {
    event.preventDefault();
    await sending;
    const decided = document.querySelector(".hit:not([data-state=unreviewed])");
    decided ? location.reload() : location.assign(event.target.href);
  });
}
