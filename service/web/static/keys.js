// Keys and buttons that all the pages share.

/** Calls the handler for a key that is pressed outside any field. */
export function onKey(handlers) {
  document.addEventListener("keydown", (event) => {
    const handler = handlers[event.key];
    if (!handler || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.closest("input, textarea, select")) return;
    if (handler(event) !== false) event.preventDefault();
  });
}

/** Moves the focus among the hits or findings, and past the last one to the next page. */
export function step(by) {
  const items = [...document.querySelectorAll("[data-step]")];
  const at = items.indexOf(document.activeElement.closest("[data-step]"));
  const next = items[at < 0 ? 0 : at + by];
  if (next) next.focus();
  else document.querySelector(by > 0 ? "a[rel=next]" : "a[rel=prev]")?.focus();
}

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

onKey({
  j: () => step(1),
  k: () => step(-1),
  "/": () => (document.getElementById("criteria") ? document.getElementById("criteria").focus() : location.assign("/")),
  Enter: (event) => event.target.matches(".hit") && event.target.querySelector(".report-link").click(),
});

document.addEventListener("keydown", (event) => {
  const menu = event.key === "Escape" && document.querySelector(".menu[open]");
  if (!menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

document.addEventListener("click", async (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(event.target);
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source); // over plain HTTP there is no clipboard, and Ctrl-C then does it
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  }
});
