// What the browser keeps for one story. Storage may be full or blocked, and play goes on regardless.

export class Shelf {
  #prefix;

  /** @param {string} name */
  constructor(name) {
    this.#prefix = `dgz:${name}:`;
  }

  /** Undefined if there is no such value, or it cannot be read. @param {string} key */
  read(key) {
    try {
      return JSON.parse(localStorage.getItem(this.#prefix + key) ?? "") ?? undefined;
    } catch {
      return undefined;
    }
  }

  /** Returns whether it worked. If not, the old value is still there. @param {string} key @param {unknown} value */
  write(key, value) {
    try {
      localStorage.setItem(this.#prefix + key, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  }
}
