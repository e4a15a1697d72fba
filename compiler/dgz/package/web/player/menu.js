// The menu, the player's settings and the transcript.

import { Shelf } from "./storage.js";
import { byId, download, notify, onClick } from "./story.js";

/** @param {import("./game.js").Game} game @param {string} title */
export function connectMenu(game, title) {
  const menu = byId("menu", HTMLDialogElement);
  onClick("menu-open", () => {
    byId("menu-undo", HTMLButtonElement).disabled = !game.canUndo;
    byId("menu-save", HTMLButtonElement).disabled = !game.canSave;
    menu.showModal();
  });
  /** @param {string} id @param {() => unknown} action */
  const onChoice = (id, action) =>
    onClick(id, () => {
      menu.close();
      action();
    });
  onChoice("menu-undo", () => game.undo());
  onChoice("menu-save", () => game.save());
  onChoice("menu-restore", () => game.restore());
  onChoice("menu-restart", () => confirm("Start again from the beginning?") && game.restart());
  onChoice("menu-transcript", () => {
    const text = byId("transcript-text", HTMLTextAreaElement);
    text.value = game.transcript;
    byId("transcript", HTMLDialogElement).showModal();
    text.scrollTop = text.scrollHeight;
  });
  onClick("transcript-file", () => download(`${title}.txt`, game.transcript));
  onClick("ending-undo", () => game.undo());
  onClick("ending-restart", () => game.restart());
  onClick("notice-close", () => notify());
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.querySelector(".close")?.addEventListener("click", () => dialog.close());
  }
  // Only the backdrop belongs to the dialog itself.
  menu.addEventListener("click", ({ target }) => target === menu && menu.close());
}

/** Each setting becomes a data- attribute of the root element. They hold for every story. @param {import("./sound.js").Sounds} sounds */
export function connectSettings(sounds) {
  const shelf = new Shelf("player");
  const settings = document.documentElement.dataset;
  for (const choice of byId("settings", HTMLElement).querySelectorAll("input")) {
    const apply = () => {
      settings[choice.name] = choice.value;
      sounds.mute(settings.sound === "off");
    };
    choice.addEventListener("change", () => {
      apply();
      shelf.write(choice.name, choice.value);
    });
    if (shelf.read(choice.name) === choice.value) {
      choice.checked = true;
      apply();
    }
  }
}
