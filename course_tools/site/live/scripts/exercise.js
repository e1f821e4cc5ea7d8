// An exercise: its editor, its buttons and its verdict.

import { makeEditor } from "./editor.js";
import { Status, add, button } from "./elements.js";
import { fetchPacked, fromJson, text } from "./fetching.js";
import { Python, Stopped } from "./python.js";

const LONG_MS = 8000;
const KEYS = "Shift+Enter checks. Escape, then Tab, leaves the editor.";
const python = new Python(); // not the labs' worker, so that stopping a check spares them

// `names` are the exercises of one cell: nearly always one. The cell is stored under the first.
export function mountExercise(root, { cell, names, hints, solved, missing }, lesson, store) {
  const [name] = names;
  const stub = lesson.cells[cell];
  const saved = () => store.read("answer", name) ?? stub;
  root.replaceChildren();
  const editor = makeEditor(root, {
    code: saved(),
    label: `Your answer to ${name}. ${KEYS}`,
    onEdit: (code) => store.write("answer", name, code),
    onRun: check,
  });
  const actions = add(root, "div", { className: "actions" });
  const checkButton = button(actions, "Check", check);
  Object.assign(checkButton, { className: "primary", hidden: Boolean(missing) });
  const hintButton = button(actions, "Hint", showHint);
  hintButton.hidden = !hints.length;
  const solutionButton = button(actions, "Solution", toggleSolution);
  Object.assign(solutionButton, { hidden: !solved, ariaExpanded: false });
  button(actions, "Start again", startAgain);
  const stopButton = button(actions, "Stop", () => python.stop());
  stopButton.hidden = true;
  add(actions, "small", { textContent: KEYS });
  const status = new Status(root);
  const verdict = add(root, "div", { className: "result", ariaLive: "polite" });
  const hintList = add(root, "ol", { className: "hints", ariaLive: "polite" });
  const solution = add(root, "div", { className: "solution", hidden: true });
  if (missing) {
    const words = `Checking this needs ${missing}, and so the installed course.`;
    add(root, "p", { className: "note", textContent: `${words} Your answer is in the download.` });
  }

  let shown = "";
  store.watch(() => {
    editor.code = saved();
    const last = store.read("verdict", name);
    if (shown !== (last?.html ?? "")) verdict.innerHTML = shown = last?.html ?? "";
    root.dataset.status = last?.status ?? "";
    verdict.classList.toggle("stale", Boolean(last) && last.code !== editor.code);
  });

  let checks = 0;
  let running = false;
  async function check() {
    if (missing) return;
    const cells = lesson.current();
    if (root.ariaBusy === "true" && running) python.stop(); // That was for an earlier text.
    const number = ++checks;
    let timer;
    const onProgress = (progress) => {
      clearTimeout(timer);
      running = !progress;
      if (progress) return status.loading(progress);
      status.say("Checking…");
      const words = "Still running. Training takes a while here, but if it is an endless loop, Stop.";
      timer = setTimeout(() => status.say(words), LONG_MS);
    };
    root.ariaBusy = true;
    stopButton.hidden = false;
    status.say("Waiting for another check…");
    try {
      const request = { cells, original: lesson.cells, cell, names };
      const results = await python.call("check", request, onProgress);
      status.say("");
      store.protect();
      for (const each of names) store.write("verdict", each, { code: cells[cell], ...results[each] });
    } catch (error) {
      if (number !== checks) return;
      if (error instanceof Stopped) status.say("Stopped. Your answer is as you left it.");
      else if (running) status.say(`Python gave up on this answer (${error.message}).`);
      else status.failed("Python could not be loaded", error, check);
    } finally {
      clearTimeout(timer);
      if (number === checks) [root.ariaBusy, stopButton.hidden, running] = [false, true, false];
    }
  }

  function showHint() {
    add(hintList, "li", { innerHTML: hints[hintList.children.length] });
    const left = hints.length - hintList.children.length;
    hintButton.textContent = left ? `Next hint (${left} left)` : "No more hints";
    hintButton.disabled = !left;
  }

  async function toggleSolution() {
    try {
      solution.innerHTML ||= fromJson(text(await fetchPacked(lesson.solutions)))[name];
      solutionButton.ariaExpanded = !(solution.hidden = !solution.hidden);
      if (root.ariaBusy !== "true") status.say("");
    } catch (error) {
      status.failed("The solution could not be loaded", error, toggleSolution);
    }
  }

  function startAgain() {
    if (editor.code === stub || !confirm(`Discard your answer to ${name}?`)) return;
    store.write("answer", name, null);
    for (const each of names) store.write("verdict", each, null);
  }
}
