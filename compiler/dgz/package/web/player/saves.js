// The dialogs that save a game and restore one, in the browser's storage or as a file.

import { BadSave } from "../machine/quetzal.js";
import { byId, create, download, fromBase64, notify, toBase64 } from "./story.js";

const LARGEST_SAVE = 8 << 20;

/** @typedef {{name: string, time: number, file: string}} KeptSave */

export class Saves {
  #shelf;
  #title;

  /** @param {import("./storage.js").Shelf} shelf @param {string} title */
  constructor(shelf, title) {
    this.#shelf = shelf;
    this.#title = title;
  }

  /** Returns whether the player saved it. @param {Uint8Array<ArrayBuffer>} file */
  save(file) {
    const dialog = byId("save-dialog", HTMLDialogElement);
    const field = byId("save-name", HTMLInputElement);
    const taken = new Set(this.#kept().map(({ name }) => name));
    let number = taken.size + 1;
    while (taken.has(`Game ${number}`)) number++;
    field.value = `Game ${number}`;
    const chosenName = () => field.value.trim() || `Game ${number}`;
    byId("save-form", HTMLFormElement).onsubmit = (event) => {
      event.preventDefault();
      const name = chosenName();
      const others = this.#kept().filter((save) => save.name !== name);
      if (this.#shelf.write("saves", [{ name, time: Date.now(), file: toBase64(file) }, ...others]))
        dialog.close("done");
      else complain(dialog, "This browser's storage is full or blocked. Download the game as a file instead.");
    };
    byId("save-file", HTMLElement).onclick = () => {
      download(`${this.#title} - ${chosenName()}.qzl`, file);
      dialog.close("done");
    };
    const done = converse(dialog);
    field.select();
    return done;
  }

  /** Returns whether a game was restored. @param {(file: Uint8Array) => void} load Throws BadSave to refuse one. */
  restore(load) {
    const dialog = byId("restore-dialog", HTMLDialogElement);
    const attempt = async (/** @type {() => Promise<Uint8Array> | Uint8Array} */ read) => {
      try {
        load(await read());
        notify();
        dialog.close("done");
      } catch (problem) {
        const reason = problem instanceof BadSave ? problem.message : "it cannot be read";
        complain(dialog, `That cannot be restored: ${reason}.`);
      }
    };
    const picker = byId("restore-file", HTMLInputElement);
    picker.onchange = async () => {
      const file = picker.files?.[0];
      if (file) await attempt(async () => new Uint8Array(await file.slice(0, LARGEST_SAVE).arrayBuffer()));
      picker.value = "";
    };
    this.#list((save) => attempt(() => fromBase64(save.file)));
    return converse(dialog);
  }

  /** @returns {KeptSave[]} */
  #kept() {
    const saves = this.#shelf.read("saves");
    return Array.isArray(saves) ? saves.filter((save) => typeof save?.name === "string") : [];
  }

  /** @param {(save: KeptSave) => unknown} choose */
  #list(choose) {
    const rows = this.#kept().map((save) => {
      const date = new Date(save.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
      const restore = create("button", { textContent: save.name, onclick: () => choose(save) });
      restore.append(" ", create("small", { textContent: date }));
      const remove = create("button", { textContent: "Delete", ariaLabel: `Delete ${save.name}` });
      remove.onclick = () => {
        if (!confirm(`Delete “${save.name}”?`)) return;
        const others = this.#kept().filter(({ name }) => name !== save.name);
        this.#shelf.write("saves", others);
        this.#list(choose);
      };
      const row = create("li");
      row.append(restore, remove);
      return row;
    });
    const none = create("li", { textContent: "No game is saved in this browser." });
    byId("restore-list", HTMLElement).replaceChildren(...(rows.length > 0 ? rows : [none]));
  }
}

/** Shows a dialog, and returns whether it was closed as "done". @param {HTMLDialogElement} dialog @returns {Promise<boolean>} */
function converse(dialog) {
  complain(dialog, "");
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "done");
  });
}

/** @param {HTMLDialogElement} dialog @param {string} text */
function complain(dialog, text) {
  dialog.querySelector(".problem")?.replaceChildren(text);
}
