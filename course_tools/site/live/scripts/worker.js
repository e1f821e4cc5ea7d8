// Python, off the page's thread. It answers each message with progress reports, then a result.
// The build gives PACKS its value: the address and size of each packed file.

import { unzipSync } from "fflate";
import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import lock from "pyodide/pyodide-lock.json";
import { fetchPacked } from "./fetching.js";

const NOT_HERE_YET = 29; // Emscripten's EIO
const wanted = new Set();
let python, browser;

// Starts every download, and returns a promise for each.
function download(what, packs) {
  const total = packs.reduce((sum, pack) => sum + pack.size, 0);
  let done = 0;
  const report = (bytes) => postMessage({ progress: { what, done: (done += bytes), total } });
  report(0);
  return packs.map((pack) => fetchPacked(pack.url, report));
}

function write(path, content) {
  python.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
  if (python.FS.analyzePath(path).exists) python.FS.unlink(path);
  python.FS.writeFile(path, content);
}

function unpack(zip, folder) {
  for (const [name, content] of Object.entries(unzipSync(zip))) write(`${folder}/${name}`, content);
}

// Python cannot wait for a download. So each file of a data set begins as a placeholder, and opening
// one fails and notes the pack in `wanted`. `answer` then fetches it, and makes the call again.
function fetchWhenOpened(pack) {
  for (const path of pack.paths) {
    write(`/course/${path}`, "?");
    const { node } = python.FS.lookupPath(`/course/${path}`);
    const open = () => {
      wanted.add(pack);
      throw new python.FS.ErrnoError(NOT_HERE_YET);
    };
    node.stream_ops = { ...node.stream_ops, open };
  }
}

async function start() {
  const packs = [PACKS.python, PACKS.stdlib, PACKS.numpy, PACKS.course];
  const [wasm, stdlib, numpy, course] = await Promise.all(download("Python", packs));
  // Pyodide fetches its two large files itself, and would never report a failure. Hand them over.
  const ready = { "pyodide.asm.wasm": wasm, "python_stdlib.zip": stdlib };
  const headers = { "Content-Type": "application/wasm" };
  const realFetch = self.fetch;
  self.fetch = async (url) => new Response(ready[String(url).split("/").pop()], { headers });
  python = await loadPyodide({
    indexURL: new URL(".", location).href,
    lockFileContents: { info: lock.info, packages: {} },
    createPyodideModule,
    stdin: () => null,
  });
  self.fetch = realFetch;
  unpack(numpy, "/course");
  unpack(course, "/course");
  PACKS.data.forEach(fetchWhenOpened);
  python.FS.mkdirTree("/course/work");
  python.FS.chdir("/course/work");
  python.runPython("import sys; sys.path.insert(1, '/course')");
  browser = python.pyimport("course_tools.site.live.browser");
}

async function answer({ method, request, pack }) {
  if (!browser) await start();
  const extra = pack ? await Promise.all(download("the lab", [pack])) : [];
  for (;;) {
    if (method !== "answer") postMessage({ progress: null });
    try {
      const result = browser.handle(method, JSON.stringify(request), ...extra);
      if (!wanted.size) return result;
    } catch (error) {
      if (!wanted.size) throw error;
    }
    const packs = [...wanted];
    wanted.clear();
    for (const zip of await Promise.all(download("the data", packs))) unpack(zip, "/course");
  }
}

onmessage = ({ data }) =>
  answer(data).then(
    (result) => postMessage({ result }),
    (error) => postMessage({ error: String(error.message).trim().split("\n").pop() }),
  );
