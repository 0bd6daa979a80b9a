// From hit to hit on the report's page, with a decision on each.
import { onKey } from "./keys.js";

onKey({ n: () => document.getElementById("next").click(), p: () => document.getElementById("previous").click() });

const form = document.getElementById("decision");
if (form) {
  const button = (state) => form.querySelector(`[value=${state}]`);
  onKey({ i: () => button("included").click(), x: () => form.reason.select() });
  form.reason.addEventListener("keydown", (event) => event.key === "Escape" && form.reason.blur());
  form.addEventListener("submit", (event) => {
    const { value, ariaPressed } = event.submitter;
    if (value === "excluded" && !form.reason.value.trim()) return event.preventDefault(), form.reason.focus();
    // The reason for an exclusion is none for its opposite.
    if (value === "included" && ariaPressed !== "true" && form.reason.value === form.reason.defaultValue) {
      form.reason.value = "";
    }
  });
}
