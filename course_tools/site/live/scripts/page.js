// Brings a page of the live edition to life, from the description that the build left in it.

import { download } from "./download.js";
import { Status, add, button } from "./elements.js";
import { mountExercise } from "./exercise.js";
import { mountLab } from "./lab.js";
import { Store } from "./store.js";

const MARKS = { passed: "✓ passed", wrong: "✗ not right yet", changed: "○ changed: check it again" };
const AFTER_DOWNLOAD =
  "Keep this zip as your copy. To go on in Jupyter, unzip it in your clone of the course, " +
  "beside course.py, and run: python course.py start my-answers";
const all = (selector) => document.querySelectorAll(selector);
const lesson = JSON.parse(document.getElementById("lesson").textContent);
const store = new Store(lesson.scope ?? new URL("..", import.meta.url).pathname);

// The lesson's code cells, with the learner's answers in them.
lesson.current = () => {
  const cells = [...lesson.cells];
  for (const { cell, names } of lesson.exercises) {
    cells[cell] = store.read("answer", names[0]) ?? cells[cell];
  }
  return cells;
};

function mountDownload(parent) {
  const save = () =>
    download(store).then(
      () => status.say(AFTER_DOWNLOAD),
      (error) => status.failed("The notebooks could not be loaded", error, save),
    );
  button(parent, "Download my notebooks", save);
  const status = new Status(parent);
}

function mountWarning() {
  const warning = document.createElement("div");
  Object.assign(warning, { className: "storage-warning", role: "alert", hidden: true });
  add(warning, "p", {
    textContent:
      "This browser will not store your answers: storage is blocked or full. " +
      "Download them before you leave or reload this page.",
  });
  mountDownload(warning);
  document.querySelector("article").prepend(warning);
  store.watch(() => (warning.hidden = !store.refused));
  addEventListener("beforeunload", (event) => store.unsaved.size && event.preventDefault());
}

function showProgress() {
  const status = (name) => {
    const verdict = store.read("verdict", name);
    const answer = store.read("answer", name);
    return verdict && answer !== null && answer !== verdict.code ? "changed" : verdict?.status;
  };
  for (const count of all("[data-count]")) {
    const names = count.dataset.count.split(" ");
    const passed = names.filter((name) => status(name) === "passed").length;
    count.textContent = `${passed} of ${names.length} passed`;
    count.style.setProperty("--share", `${(100 * passed) / names.length}%`);
  }
  for (const mark of all("[data-mark]")) {
    mark.dataset.status = status(mark.dataset.mark) ?? "";
    mark.textContent = MARKS[mark.dataset.status] ?? "○ to do";
  }
}

const place = ({ cell }) => document.querySelector(`[data-cell="${cell}"]`);
mountWarning();
all(".download").forEach(mountDownload);
lesson.exercises.forEach((exercise) => mountExercise(place(exercise), exercise, lesson, store));
lesson.labs.forEach((lab) => mountLab(place(lab), lab, lesson, store));
store.watch(showProgress);
