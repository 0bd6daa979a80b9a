// Accepting and rejecting phrases, one key each, without waiting for the server.
import { call, element, onPageKey, showPreview, showProblem } from "./curation.js";
import { counted, step } from "./keys.js";

let base = Number(document.getElementById("page").dataset.revision);
let sending = Promise.resolve(); // decisions reach the server in the order in which they were made
let unsent = 0;
let lastDecided, resting;

function changesOf(card) {
  const { phrase, does, term } = card.querySelector("form").elements;
  const variants = [...card.querySelectorAll("[name=variant]:checked")].map((box) => box.value);
  if (does.value === "add") return [{ do: "add", label: phrase.value, parents: [term.value], spellings: variants }];
  const about = (words) => (does.value === "spell" ? { concept: term.value, spelling: words } : { phrase: words, relation: term.value });
  return [phrase.value, ...variants].map((words) => ({ do: does.value, ...about(words) }));
}

function show(card, state, ...words) {
  card.dataset.state = state;
  card.querySelector("fieldset").disabled = state !== "waiting";
  card.querySelector(".outcome").replaceChildren(...words);
}

/** Shows the new state at once, and the old one again if the server refuses. */
function send(card, state, request) {
  const before = card.dataset.state;
  show(card, state, "Saving…");
  unsent += 1;
  sending = sending.then(async () => {
    try {
      const words = await request();
      if (card.dataset.state === state) show(card, state, ...words);
    } catch (error) {
      show(card, before);
      showProblem(card.querySelector(".outcome"), error);
    }
    unsent -= 1;
  });
}

async function edited(url, body) {
  const applied = await call("POST", url, body);
  if (applied.edit.number === base + 1) base += 1; // or else someone else's edit is still unseen
  return applied;
}

function accept(card) {
  const form = card.querySelector("form");
  if (card.dataset.state !== "waiting" || !form.reportValidity()) return;
  const changes = changesOf(card);
  card.focus();
  send(card, "accepted", async () => {
    const { edit, reports } = await edited(`/api/queue/${card.dataset.id}/accept`, { changes, base });
    card.dataset.edit = edit.number;
    const term = changes[0].label ?? changes[0].concept;
    const link = term ? element("a", { href: `/vocabulary?${new URLSearchParams({ term })}` }, "See the term") : "";
    return [`Accepted. ${counted(reports, "report")} refreshed. `, link];
  });
  lastDecided = card;
  step(1);
}

function reject(card) {
  if (card.dataset.state !== "waiting") return;
  card.focus();
  send(card, "rejected", async () => (await call("POST", `/api/queue/${card.dataset.id}/reject`), ["Rejected."]));
  lastDecided = card;
  step(1);
}

/** On a phrase that still waits, it undoes the last decision. */
function undo(card) {
  if (!card || card.dataset.state === "waiting") card = lastDecided;
  const was = card?.dataset.state;
  if (!card || was === "waiting") return;
  card.focus();
  send(card, "waiting", async () => {
    if (was === "rejected") await call("POST", `/api/queue/${card.dataset.id}/restore`);
    else await edited(`/api/vocabulary/edits/${card.dataset.edit}/undo`);
    return ["Undone."];
  });
}

/** What accepting would do, once the curator has rested on a phrase. */
function previewSoon(card) {
  clearTimeout(resting);
  resting = setTimeout(() => {
    sending = sending.then(async () => {
      const [changes, place] = [changesOf(card), card.querySelector(".preview")];
      const asked = JSON.stringify([changes, base]);
      if (card.dataset.state !== "waiting" || !card.contains(document.activeElement) || place.asked === asked) return;
      place.asked = asked;
      place.textContent = "Trying it on the reports…";
      await call("POST", "/api/vocabulary/preview", { changes, base }).then(
        (preview) => showPreview(place, preview, 1),
        (error) => showProblem(place, error),
      );
    });
  }, 900);
}

function retarget(card, does) {
  const form = card.querySelector("form");
  if (does) form.does.value = does;
  form.term.setAttribute("list", form.does.value === "phrase" ? "relations" : "terms");
  form.term.select();
}

const cardOf = (event) => event.target.closest(".phrase");
const onCard = (act) => (event) => (cardOf(event) ? act(cardOf(event)) : false);
onPageKey({
  a: onCard(accept),
  x: onCard(reject),
  u: (event) => undo(cardOf(event)),
  e: onCard((card) => retarget(card, "add")),
  s: onCard((card) => retarget(card, "spell")),
});

for (const card of document.querySelectorAll(".phrase")) {
  const form = card.querySelector("form");
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    ({ accept, reject, undo })[event.submitter?.value ?? "accept"](card);
  });
  form.addEventListener("keydown", (event) => event.key === "Escape" && card.focus());
  form.addEventListener("change", () => previewSoon(card));
  form.addEventListener("input", () => (clearTimeout(resting), card.querySelector(".preview").replaceChildren()));
  form.does.addEventListener("change", () => form.term.setAttribute("list", form.does.value === "phrase" ? "relations" : "terms"));
  card.addEventListener("focus", () => previewSoon(card));
}

// Decided phrases leave their list, so the next ones come after only those that were passed over.
document.querySelector("a[rel=next]")?.addEventListener("click", async (event) => {
  event.preventDefault();
  const link = event.currentTarget;
  link.textContent = "Loading…";
  await sending;
  const next = new URL(link.href);
  const listed = next.searchParams.get("show") ?? "waiting";
  next.searchParams.set("offset", Number(link.dataset.offset) + document.querySelectorAll(`[data-state=${listed}]`).length);
  location.assign(next);
});

addEventListener("beforeunload", (event) => unsent && event.preventDefault());
document.querySelector(".phrase")?.focus({ preventScroll: true });
