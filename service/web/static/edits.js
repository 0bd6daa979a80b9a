// Undoing and importing edits.
import { ask, call } from "./curation.js";

function posting(dialog, url, body = () => undefined) {
  ask(document.getElementById(dialog), {
    preview: async (form) => call("POST", `${url}?dry_run=true`, await body(form)),
    apply: async (form) => call("POST", url, await body(form)),
  });
}

for (const button of document.querySelectorAll("[data-undo]")) {
  button.addEventListener("click", () => posting("undo", `/api/vocabulary/edits/${button.dataset.undo}/undo`));
}
document.querySelector("[data-opens=import]").addEventListener("click", () => {
  posting("import", "/api/vocabulary/import", async (form) => (await form.file.files[0].text()) || " ");
});
