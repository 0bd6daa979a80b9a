// Shows why the finding that has the focus was made.
const why = document.getElementById("why");

document.getElementById("text").addEventListener("focusin", ({ target }) => {
  document.querySelector(".chosen")?.classList.remove("chosen");
  target.classList.add("chosen");
  why.replaceChildren(document.getElementById(`why-${target.id}`).content.cloneNode(true));
});

const first = document.getElementById(location.hash.slice(1) || "none") ?? document.querySelector("#text .cited");
first?.blur();
first?.focus();
