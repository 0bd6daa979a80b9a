// Line numbers for the editor, with the cursor at an error.
const form = document.getElementById("query");
const editor = form.query;
const numbers = document.getElementById("lines");

function number(wrong) {
  const lines = editor.value.split("\n");
  editor.rows = Math.max(8, lines.length + 1);
  numbers.replaceChildren(
    ...lines.map((_, at) =>
      Object.assign(document.createElement("div"), { textContent: at + 1, className: at + 1 === wrong ? "wrong" : "" }),
    ),
  );
  return lines;
}

const line = Number(editor.dataset.line);
const lines = number(line);
if (line) {
  const place = lines.slice(0, line - 1).join("\n").length + (line > 1) + Number(editor.dataset.column) - 1;
  editor.focus();
  editor.setSelectionRange(place, place);
}
editor.addEventListener("input", () => number());
editor.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
