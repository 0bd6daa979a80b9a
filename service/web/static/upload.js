// Refuses too large an upload before it is sent, and shows the progress of one that is being read.
import { counted } from "./keys.js";

const form = document.getElementById("upload");
form?.files.addEventListener("change", ({ target }) => {
  const bytes = [...target.files].reduce((sum, file) => sum + file.size + 500, 1000);
  const advice = `This is over ${form.dataset.most / 1e6} MB. Choose fewer files, zip them, or use pathkg ingest.`;
  target.setCustomValidity(bytes > form.dataset.most ? advice : "");
  target.reportValidity();
});

const panel = document.getElementById("progress");
while (panel) {
  const response = await fetch(panel.dataset.url);
  const { read, total, finished } = await response.json();
  if (finished || !response.ok) {
    location.reload();
    break;
  }
  if (total) Object.assign(panel.querySelector("progress"), { max: total, value: read });
  panel.querySelector("p").textContent =
    `Read ${total ? `${read.toLocaleString("en")} of ` : ""}${counted(total ?? read, "report")}. This goes on if you leave the page.`;
  await new Promise((resume) => setTimeout(resume, 300));
}
