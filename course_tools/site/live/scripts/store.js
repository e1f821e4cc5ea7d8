// The learner's work, in localStorage. Each answer and each verdict has a key of its own, named
// after the exercise, so tabs never write over one another and new versions of the site find it.

export class Store extends EventTarget {
  // What the browser would not take. It lasts only as long as this page.
  unsaved = new Map();
  refused = false;
  #protecting;

  constructor(scope) {
    super();
    this.prefix = `how-a-network-learns:${scope}:`;
    this.write("probe", "", "?".repeat(5000));
    this.write("probe", "", null);
    this.unsaved.clear();
    // A tab that the browser had frozen or put away has missed the storage events.
    const changed = () => this.dispatchEvent(new Event("change"));
    for (const event of ["storage", "pageshow", "focus"]) addEventListener(event, changed);
    document.addEventListener("visibilitychange", changed);
  }

  read(kind, name) {
    const key = `${this.prefix}${kind}:${name}`;
    try {
      return this.unsaved.has(key) ? this.unsaved.get(key) : JSON.parse(localStorage.getItem(key));
    } catch {
      return null;
    }
  }

  write(kind, name, value) {
    const key = `${this.prefix}${kind}:${name}`;
    try {
      if (value === null) localStorage.removeItem(key);
      else localStorage.setItem(key, JSON.stringify(value));
      if (value !== null && localStorage.getItem(key) === null) throw new Error("not kept");
      this.unsaved.delete(key);
    } catch {
      this.unsaved.set(key, value);
      this.refused = true;
    }
    this.dispatchEvent(new Event("change"));
  }

  // Asks the browser not to clear the answers of its own accord. Firefox asks the learner.
  protect() {
    this.#protecting ??= navigator.storage?.persist?.().catch(() => false);
  }

  // Every answer by the name of its exercise, including those of lessons that this site lacks.
  answers() {
    const keys = [...this.unsaved.keys()];
    try {
      keys.push(...Object.keys(localStorage));
    } catch {
      // Storage is blocked, and the page has said so.
    }
    const start = `${this.prefix}answer:`;
    const names = keys.filter((key) => key.startsWith(start)).map((key) => key.slice(start.length));
    return new Map(names.map((name) => [name, this.read("answer", name)]));
  }

  // Calls `show` now, and whenever this tab or another changes anything.
  watch(show) {
    this.addEventListener("change", show);
    show();
  }
}
