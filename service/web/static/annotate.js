// Serves sentences to mark. The model is retrained behind the page while the curator goes on.
import { call } from "./api.js";
import { drawCurve } from "./curve.js";
import { counted, onKey } from "./keys.js";
import { Sentence } from "./sentence.js";

const RETRAIN_AFTER = 10; // marks
const AHEAD = 25; // sentences in hand, which last while it trains
const API = "/api/recogniser";

const byId = (id) => document.getElementById(id);
const place = (task) => `${task.version} ${task.start} ${task.report}`;
const sentence = new Sentence(byId("sentence"), byId("chosen"));
const done = [];
let waiting = [];
let untaught = 0;
let refilling = null;
let sending = Promise.resolve(); // marks reach the server in the order in which they were made

function complain(error) {
  Object.assign(byId("problem"), { hidden: !error, textContent: error?.message ?? "" });
}

function show(task, otherwise) {
  sentence.task = null;
  if (task) sentence.show(task);
  else byId("sentence").textContent = otherwise;
  byId("before").textContent = task?.before.trim() ? `…${task.before}` : "";
  byId("after").textContent = /\w/.test(task?.after ?? "") ? `${task.after.replace(/^[\s.]+/, "")}…` : "";
  byId("purpose").textContent = task?.check ? "Drawn at random, to measure the model" : "";
  Object.assign(byId("source"), { textContent: task?.report ?? "", href: `/reports/${encodeURIComponent(task?.report ?? "")}` });
  byId("task").focus();
}

async function showStatus() {
  const status = await call("GET", API);
  drawCurve(byId("curve"), status.curve);
  const last = status.curve.at(-1);
  const measured = last?.checks
    ? `F1 ${last.f1.toFixed(2)} on ${counted(last.checks, "random sentence")} that it has not learned${last.checks < 30 ? ", which is too few to trust" : ""}.`
    : `The curve begins after ${RETRAIN_AFTER} sentences.`;
  byId("standing").textContent = `${counted(status.marked, "sentence")} marked. ${measured}`;
  return status;
}

function refill(retrain) {
  refilling ??= (async () => {
    await sending;
    if (retrain) {
      untaught = 0;
      await call("POST", `${API}/train`);
    }
    const { sentences } = await call("GET", `${API}/sentences?count=${AHEAD}`);
    const seen = new Set([...done, sentence.task].filter(Boolean).map(place));
    waiting = sentences.filter((task) => !seen.has(place(task)));
    if (!sentence.task) show(waiting.shift(), "There is no sentence left to mark.");
    await showStatus();
  })()
    .catch(complain)
    .finally(() => (refilling = null));
  return refilling;
}

function finish(skipped) {
  const { task } = sentence;
  if (!task) return;
  complain(null);
  done.push(task);
  show(waiting.shift(), "Choosing a sentence…");
  const { report, version, start, end, entities, check } = task;
  sending = sending
    .then(() => call("POST", `${API}/marks`, { report, version, start, end, check, entities: skipped ? null : entities }))
    .then(showStatus, (error) => {
      complain(new Error(`Not saved: ${error.message}`));
      comeBackTo(task);
    })
    .catch(complain);
  untaught += !skipped;
  if (untaught >= RETRAIN_AFTER || !sentence.task) refill(untaught > 0);
}

function comeBackTo(task) {
  if (done.includes(task)) done.splice(done.indexOf(task), 1);
  if (sentence.task && sentence.task !== task) waiting.unshift(sentence.task);
  show(task);
}

function undo() {
  const task = done.at(-1);
  if (!task) return;
  comeBackTo(task);
  const { report, version, start, end } = task;
  const query = new URLSearchParams({ report, version, start, end });
  sending = sending.then(() => call("DELETE", `${API}/marks?${query}`)).then(showStatus).catch(complain);
}

async function update() {
  const [button, progress] = [byId("update"), byId("progress")];
  button.disabled = true;
  byId("task").focus();
  try {
    progress.textContent = "Training…";
    await refilling;
    await refill(true);
    for (let unread = (await showStatus()).unread; unread; ) {
      progress.textContent = `${counted(unread, "report")} to read. Keep this page open.`;
      ({ unread } = await call("POST", `${API}/scan`));
    }
    progress.textContent = "All reports are read: new phrases are in the queue, and new names are masked.";
  } catch (error) {
    progress.textContent = "";
    complain(error);
  }
  button.disabled = false;
}

const onTask = (act) => (event) => (sentence.task ? act(event) : false);
const labels = [...document.querySelectorAll("button[data-key]")];
const labelAs = (button) => onTask(() => (sentence.label(button.dataset.category), byId("task").focus()));

onKey({
  ...Object.fromEntries(labels.map((button) => [button.dataset.key, labelAs(button)])),
  Backspace: onTask(() => sentence.label("")),
  Delete: onTask(() => sentence.label("")),
  ArrowLeft: onTask((event) => sentence.move(-1, event.shiftKey)),
  ArrowRight: onTask((event) => sentence.move(1, event.shiftKey)),
  ArrowUp: onTask(() => sentence.jump(-1)),
  ArrowDown: onTask(() => sentence.jump(1)),
  // A key that is held down must not pass sentences unseen.
  Enter: (event) => (event.target.closest("a, button") ? false : void (event.repeat || finish(false))),
  n: (event) => void (event.repeat || finish(true)),
  u: undo,
});
for (const button of labels) button.addEventListener("click", labelAs(button));
byId("save").addEventListener("click", () => finish(false));
byId("skip").addEventListener("click", () => finish(true));
byId("back").addEventListener("click", undo);
byId("update").addEventListener("click", update);

showStatus().then((status) => refill(status.trained && !status.current), complain);
