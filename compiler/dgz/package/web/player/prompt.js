// Takes the player's lines and keys.
//
// The field stays in one place in the document, and is only laid over the end of the text. Moving it would take the
// focus away, which closes a phone's keyboard and interrupts a screen reader.

import { KEY_CODES } from "../machine/machine.js";
import { byId, create } from "./story.js";

const COMMANDS_KEPT = 100;
const SCROLL_MARGIN = 16; // in pixels

export class Prompt {
  /** Earlier commands, oldest first. @type {string[]} */
  history = [];
  /** Receives a line, or a key as a character or a name in KEY_CODES. @type {(answer: string) => void} */
  onAnswer = () => undefined;
  #form = byId("prompt", HTMLFormElement);
  #field = byId("command", HTMLInputElement);
  #keys = byId("keys", HTMLElement);
  #caret = create("span", { className: "caret" });
  /** @type {"line" | "key" | null} */
  #wanted = null;
  #recalled = 0;
  #draft = "";
  #screen;

  /** @param {import("./screen.js").PageScreen} screen */
  constructor(screen) {
    this.#screen = screen;
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#send(this.#wanted === "key" ? "Enter" : this.#field.value);
    });
    // A phone's keyboard does not say which key was pressed, so look at what it typed.
    this.#field.addEventListener("input", () => {
      const key = [...this.#field.value].at(-1);
      if (this.#wanted === "key" && key) this.#send(key);
    });
    this.#keys.addEventListener("click", ({ target }) => {
      if (target instanceof HTMLButtonElement) this.#send(target.value);
    });
    document.addEventListener("keydown", (event) => this.#onKey(event));
    const text = byId("story", HTMLElement);
    new ResizeObserver(() => this.#followCaret()).observe(text);
    text.addEventListener("load", () => this.scrollToNewText(), { capture: true });
  }

  /** @param {"line" | "key"} wanted */
  ask(wanted) {
    this.#wanted = wanted;
    this.#recalled = this.history.length;
    this.#screen.placeCaret(this.#caret);
    this.#field.ariaLabel = wanted === "line" ? "Your command" : "Press a key";
    this.#form.hidden = false;
    this.#keys.hidden = wanted !== "key";
    this.#followCaret();
    // On a touch screen the focus would bring up a keyboard that the player has not asked for.
    if (matchMedia("(pointer: fine)").matches && !document.querySelector("dialog[open]")) this.#focus();
    this.scrollToNewText();
  }

  withdraw() {
    this.#wanted = null;
    this.#caret.remove();
    this.#form.hidden = true;
    this.#keys.hidden = true;
  }

  /** A link completes what has been typed so far. Where a key is wanted, it presses its first. @param {string} command */
  follow(command) {
    if (this.#wanted === "key") this.#send([...command][0] ?? "Enter");
    else this.#send(`${this.#field.value.trim()} ${command}`.trim());
  }

  /** Goes to the end, but no further than keeps the start of the new text in view. */
  scrollToNewText() {
    const answer = this.#screen.lastAnswer;
    const covered = byId("top", HTMLElement).offsetHeight + SCROLL_MARGIN;
    window.scrollTo(0, answer.isConnected ? window.scrollY + answer.getBoundingClientRect().top - covered : 0);
  }

  scrollToEnd() {
    window.scrollTo(0, document.documentElement.scrollHeight);
  }

  /** @param {string} answer */
  #send(answer) {
    if (!this.#wanted) return;
    if (this.#wanted === "line" && answer.trim() && answer !== this.history.at(-1)) {
      this.history = [...this.history.slice(1 - COMMANDS_KEPT), answer];
    }
    this.#wanted = null;
    this.#caret.remove();
    this.#field.value = "";
    this.onAnswer(answer);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey); // Windows reports AltGr as both
    if (!this.#wanted || isShortcut || event.isComposing || document.querySelector("dialog[open]")) return;
    const isControl = event.target instanceof Element && event.target.closest("a, button");
    if (isControl && (event.key === "Enter" || event.key === " ")) return;
    const isCharacter = [...event.key].length === 1;
    if (this.#wanted === "key" && (isCharacter || KEY_CODES.has(event.key))) {
      event.preventDefault();
      this.#send(event.key);
    } else if (isCharacter) {
      this.#field.focus();
    } else if (event.target === this.#field && (event.key === "ArrowUp" || event.key === "ArrowDown")) {
      event.preventDefault();
      this.#recall(event.key === "ArrowUp" ? -1 : 1);
    }
  }

  /** @param {number} step */
  #recall(step) {
    if (this.#recalled === this.history.length) this.#draft = this.#field.value;
    this.#recalled = Math.max(0, Math.min(this.#recalled + step, this.history.length));
    this.#field.value = this.history[this.#recalled] ?? this.#draft;
  }

  #focus() {
    this.#field.focus({ preventScroll: true });
  }

  #followCaret() {
    if (!this.#caret.isConnected) return;
    const caret = this.#caret.getBoundingClientRect();
    const page = byId("page", HTMLElement).getBoundingClientRect();
    const { font, color } = getComputedStyle(this.#caret);
    // In a div that is not displayed the caret has no place, and the field goes after the text.
    const place = caret.height > 0 ? { left: `${caret.left - page.left}px`, top: `${caret.top - page.top}px` } : {};
    Object.assign(this.#form.style, { font, color, left: "0", top: "auto" }, place);
  }
}
