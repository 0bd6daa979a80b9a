// The search box: completion, and counts while the criteria are typed.
import { counted } from "./keys.js";

const form = document.getElementById("search");
const box = document.getElementById("criteria");
const list = document.getElementById("completions");
const readback = document.getElementById("readback");
let offers = [];
let active = -1;

/** A function that asks after a pause, and drops the answer to any earlier question. */
function latest(url, pause, show) {
  let timer, asking;
  const ask = (values) => {
    clearTimeout(timer);
    asking?.abort();
    if (!values) return;
    timer = setTimeout(async () => {
      asking = new AbortController();
      try {
        const response = await fetch(`${url}?${new URLSearchParams(values)}`, { signal: asking.signal });
        if (response.ok) show(await response.json());
      } catch {} // dropped or offline; pressing Enter gives the page with its errors
    }, pause);
  };
  return ask;
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function offer(found) {
  offers = found;
  list.replaceChildren(
    ...found.map((each, index) => {
      const item = element("li", "");
      item.id = `completion-${index}`;
      item.role = "option";
      item.append(element("span", each.label), element("small", each.spelling ?? ""), element("small", each.kind));
      item.addEventListener("mousedown", (event) => (event.preventDefault(), take(each)));
      return item;
    }),
  );
  list.hidden = !found.length;
  box.ariaExpanded = String(!list.hidden);
  choose(-1);
}

function choose(index) {
  active = index;
  [...list.children].forEach((item, at) => (item.ariaSelected = String(at === index)));
  box.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
}

function take(completion) {
  const rest = box.value.slice(box.selectionStart).replace(/^[^\s()]*/, "");
  box.value = completion.criteria + rest;
  box.setSelectionRange(completion.criteria.length, completion.criteria.length);
  close();
  recount();
}

function close() {
  askOffers(null);
  offer([]);
}

function recount() {
  readback.classList.add("waiting");
  askCount(box.value.trim() ? { q: box.value, per: form.per.value } : null);
  if (!box.value.trim()) readback.replaceChildren();
}

const askOffers = latest(form.dataset.completions, 60, offer);
const askCount = latest(form.dataset.count, 250, (found) => {
  readback.classList.toggle("waiting", Boolean(found.error));
  if (found.error && offers.length) return readback.replaceChildren(); // the term is only unfinished
  if (found.error) return readback.replaceChildren(found.error[0].toUpperCase() + found.error.slice(1));
  const counts = `${counted(found.reports, "report")}, ${counted(found.patients, "patient")}.`;
  readback.replaceChildren(element("strong", counts), ` ${found.words} `, element("em", "Enter shows them."));
});

box.addEventListener("input", () => {
  box.classList.remove("is-invalid");
  choose(-1);
  askOffers({ q: box.value.slice(0, box.selectionStart) });
  recount();
});
box.addEventListener("blur", close);
box.addEventListener("keydown", (event) => {
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (move && offers.length) choose(((active + 1 + move + offers.length + 1) % (offers.length + 1)) - 1);
  else if (["Enter", "Tab"].includes(event.key) && active >= 0) take(offers[active]);
  else if (event.key === "Escape") offers.length ? close() : box.blur();
  else return;
  event.preventDefault();
});
form.per.addEventListener("change", recount);
