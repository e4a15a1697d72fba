// Sends what the story prints to the screen, the transcript or a table, and keeps track of the open areas.
// The numbers here are those of dgzvm/formats/page.py.

import { Header } from "./memory.js";

const AREAS = /** @type {const} */ (["div", "span", "status", "inline status", "link", "self link", "resource link"]);
const PARTS = /** @type {const} */ (["text", "all", "status", "links", "old", "div"]);
const LARGEST_NUMBER = 16383; // in Dialog

/** @typedef {typeof AREAS[number]} Area */
/** @typedef {typeof PARTS[number]} Part */
/** @typedef {{area: Area, detail: number | string}} OpenArea */

/**
 * @typedef {object} Screen
 * @property {(text: string) => void} print  One line break ends a line, and more end a paragraph.
 * @property {(bits: number) => void} addEmphasis  As for set_text_style: 0 ends all emphasis.
 * @property {() => void} setRoman  Overrides the emphasis of the enclosing areas too.
 * @property {(area: Area, detail: number | string) => void} open  With a style class, a resource or a link's target.
 * @property {() => void} close
 * @property {(part: Part) => void} clear
 * @property {(style: number) => void} setBodyStyle
 * @property {(resource: number) => void} embed
 * @property {(done: number, total: number) => void} showProgress
 * @property {() => {columns: number, lines: number}} measure  The size of the innermost div.
 */

export class Output {
  /** The main text so far. The owner may take it away. */
  transcript = "";
  /** Outermost first. They belong to a saved game, which goes on inside them. @type {readonly OpenArea[]} */
  areas = [];
  #memory;
  #text;
  #screen;
  #unshown = "";
  /** Not null while the target of the next link is being printed. @type {string | null} */
  #target = null;
  #isInStatus = false;
  #table = 0;

  /** @param {import("./memory.js").Memory} memory @param {import("./text.js").ZText} text @param {Screen} screen */
  constructor(memory, text, screen) {
    this.#memory = memory;
    this.#text = text;
    this.#screen = screen;
  }

  /** The screen, once it has all the text so far. */
  flushed() {
    if (this.#unshown) this.#screen.print(this.#unshown);
    this.#unshown = "";
    return this.#screen;
  }

  /** @param {string} zscii */
  print(zscii) {
    if (!this.#table) {
      this.#show(this.#text.toUnicode(zscii));
      return;
    }
    const length = this.#memory.word(this.#table);
    for (let at = 0; at < zscii.length; at++) this.#memory.setByte(this.#table + 2 + length + at, zscii.charCodeAt(at));
    this.#memory.setWord(this.#table, length + zscii.length);
  }

  /** @param {string} character */
  printUnicode(character) {
    if (this.#table) this.print(String.fromCharCode(this.#text.code(character)));
    else this.#show(character);
  }

  /** A negative stream is turned off. @param {number} stream @param {number} table */
  selectStream(stream, table) {
    const isOn = stream > 0;
    const bytes = this.#memory.bytes;
    // The transcript is always kept, so its flag only answers (transcript active).
    if (Math.abs(stream) === 2) bytes[Header.FLAGS_2] = (bytes[Header.FLAGS_2] & ~1) | Number(isOn);
    if (Math.abs(stream) === 3) this.#table = isOn ? table : 0;
    if (stream === 3) this.#memory.setWord(table, 0);
  }

  beginTarget() {
    this.#target = "";
  }

  /** @param {number} kind @param {number} number */
  open(kind, number) {
    const area = AREAS[kind];
    const detail = this.#target ?? number;
    this.#setAreas([...this.areas, { area, detail }]);
    this.flushed().open(area, detail);
  }

  close() {
    this.#setAreas(this.areas.slice(0, -1));
    this.flushed().close();
  }

  /** Closes the open areas and opens these, unless they are the same. @param {readonly OpenArea[]} areas */
  reopen(areas) {
    if (JSON.stringify(areas) !== JSON.stringify(this.areas)) {
      while (this.areas.length > 0) this.close();
      for (const { area, detail } of areas) this.flushed().open(area, detail);
    }
    this.#setAreas(areas);
    this.#table = 0;
  }

  /** @param {number} number */
  clear(number) {
    const part = PARTS[number];
    const areas = this.areas;
    if (part === "text" || part === "all") this.reopen([]);
    this.flushed().clear(part);
    this.reopen(areas);
  }

  /** The width of the innermost div, or its height; 0 if it is not known. @param {number} dimension */
  measure(dimension) {
    const { columns, lines } = this.flushed().measure();
    return Math.min(dimension === 0 ? columns : lines, LARGEST_NUMBER);
  }

  /** @param {readonly OpenArea[]} areas */
  #setAreas(areas) {
    this.areas = areas;
    this.#isInStatus = areas.some(({ area }) => area === "status" || area === "inline status");
    this.#target = null;
  }

  /** @param {string} text */
  #show(text) {
    if (this.#target !== null) {
      this.#target += text;
      return;
    }
    this.#unshown += text;
    if (!this.#isInStatus) this.transcript += text;
  }
}
