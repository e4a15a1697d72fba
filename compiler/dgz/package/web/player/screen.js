// Lays the story's output out as paragraphs, divs and spans.
//
// The story has settled all spacing already. Its line breaks are held back until it is known what follows:
// one becomes a <br>, and more end the paragraph.

import { BLOCKS_STORED, EMPHASES } from "./elements.js";
import { classNameOf } from "./resources.js";
import { byId, create } from "./story.js";

const BLOCK_KINDS = ["div", "status", "inline status"];
const LINK_KINDS = ["link", "self link", "resource link"];

/**
 * @typedef {import("../machine/output.js").Screen} Screen
 * @typedef {import("./elements.js").Stored} Stored
 * @typedef {{text: Stored[], status: Stored[], breaks: number, emphasis: number, body: number, loops: number[]}} Shown
 */

/** @implements {Screen} */
export class PageScreen {
  /** An empty element where the player last answered. What follows it is new. */
  lastAnswer = create("span");
  #text = byId("story", HTMLElement);
  #status = byId("status", HTMLElement);
  /** The areas and paragraphs that text is going into, outermost first. @type {HTMLElement[]} */
  #open = [];
  #breaks = 0;
  #emphasis = 0;
  #bodyStyle = 0;
  #data;
  #elements;
  #sounds;

  /** @param {import("./story.js").StoryData} data @param {import("./elements.js").Elements} elements @param {import("./sound.js").Sounds} sounds */
  constructor(data, elements, sounds) {
    this.#data = data;
    this.#elements = elements;
    this.#sounds = sounds;
  }

  /** @param {string} text */
  print(text) {
    for (const piece of text.split(/(\n| {2,})/)) {
      if (piece === "\n") this.#breaks++;
      else if (piece.startsWith("  ")) this.#addText(this.#holding("spaces", piece.length, piece));
      else if (piece) this.#addText(piece);
    }
  }

  /** @param {number} bits */
  addEmphasis(bits) {
    this.#emphasis = bits && this.#emphasis | bits;
  }

  setRoman() {
    this.#emphasis = EMPHASES.roman;
  }

  /** @type {Screen["open"]} */
  open(area, detail) {
    const isInLink = LINK_KINDS.includes(area) && this.#innermost(LINK_KINDS);
    const element = isInLink ? this.#elements.make("span", 0) : this.#elements.make(area, detail);
    if (area === "inline status") this.#removeInlineStatus();
    if (area === "status") {
      this.#endParagraph();
      this.#status.replaceChildren(element);
    } else if (BLOCK_KINDS.includes(area)) {
      this.#endParagraph().append(element);
    } else {
      this.#line().append(element);
    }
    this.#open.push(element);
    if (!LINK_KINDS.includes(area)) this.#emphasis = 0;
  }

  close() {
    if (this.#isInParagraph()) this.#open.pop();
    const kind = this.#elements.kindOf(this.#open.pop()) ?? "";
    if (BLOCK_KINDS.includes(kind)) this.#breaks = kind === "div" ? Math.max(this.#breaks, 1) : 2;
    if (!LINK_KINDS.includes(kind)) this.#emphasis = 0;
  }

  /** @type {Screen["clear"]} */
  clear(part) {
    if (part === "text" || part === "all") {
      this.#text.replaceChildren();
      this.#open = [];
      this.#breaks = 0;
      this.#emphasis = 0;
    }
    if (part === "status" || part === "all") {
      this.#status.replaceChildren();
      this.#removeInlineStatus();
    }
    if (part === "links") for (const link of this.#text.querySelectorAll(".link")) this.#disableUnlessInStatus(link);
    if (part === "old") this.#removeOldText();
    if (part === "div") this.#foldDiv();
  }

  /** @param {number} number */
  setBodyStyle(number) {
    const style = this.#data.styles[number - 1];
    this.#bodyStyle = number;
    document.body.className = style ? classNameOf(style) : "";
  }

  /** @param {number} number */
  embed(number) {
    if (this.#data.resources[number].kind === "image") this.#line().append(this.#elements.make("image", number));
    if (this.#data.resources[number].kind === "sound") this.#sounds.play(number);
  }

  /** @param {number} done @param {number} total */
  showProgress(done, total) {
    const bar = this.#elements.make("progress", done < total ? done / total : 1);
    (this.#isInSpan() ? this.#line() : this.#endParagraph()).append(bar);
    this.#breaks = this.#isInSpan() ? 0 : 1;
  }

  measure() {
    const area = this.#innermost(BLOCK_KINDS);
    const block = area ?? this.#text;
    const ruler = block.appendChild(create("span", { className: "ruler" }));
    const unit = ruler.getBoundingClientRect();
    ruler.remove();
    const style = getComputedStyle(block);
    const width = block.clientWidth - Number.parseFloat(style.paddingLeft) - Number.parseFloat(style.paddingRight);
    const height = area ? area.clientHeight : window.innerHeight;
    const count = (/** @type {number} */ size, /** @type {number} */ one) => (one > 0 ? Math.floor(size / one) : 0);
    return { columns: count(width + 1, unit.width), lines: count(height + 1, unit.height) };
  }

  /** Puts an element where the player's input belongs. It is not stored. @param {HTMLElement} caret */
  placeCaret(caret) {
    (this.#innermost(["status"]) ? this.#text : this.#line()).append(caret);
  }

  /** Shows a line that the player has entered, or only notes that a key was pressed. @param {string | null} line */
  answered(line) {
    if (line?.trim()) this.#line().append(this.#holding("command", undefined, line));
    this.placeCaret(this.lastAnswer);
    if (line === null) return;
    if (this.#isInParagraph()) this.#open.pop()?.classList.add("asked");
    this.#breaks = 1;
  }

  /** @returns {Shown} */
  store() {
    return {
      text: this.#elements.store([...this.#text.children].slice(-BLOCKS_STORED), this.#open),
      status: this.#elements.store(this.#status.children, this.#open),
      breaks: this.#breaks,
      emphasis: this.#emphasis,
      body: this.#bodyStyle,
      loops: this.#sounds.loops(),
    };
  }

  /** @param {Shown} shown */
  load(shown) {
    this.#open = [];
    this.#text.replaceChildren(...this.#elements.load(shown.text, this.#open));
    this.#status.replaceChildren(...this.#elements.load(shown.status, this.#open));
    this.#breaks = shown.breaks;
    this.#emphasis = shown.emphasis;
    this.setBodyStyle(shown.body);
    this.#sounds.playOnly(shown.loops);
  }

  /** @param {Node | string} text */
  #addText(text) {
    this.#line().append(this.#emphasis ? this.#holding("emphasis", this.#emphasis, text) : text);
  }

  /** @param {import("./elements.js").Kind} kind @param {number | undefined} detail @param {Node | string} content */
  #holding(kind, detail, content) {
    const element = this.#elements.make(kind, detail);
    element.append(content);
    return element;
  }

  /** @param {string[]} kinds */
  #innermost(kinds) {
    return this.#open.findLast((element) => kinds.includes(this.#elements.kindOf(element) ?? ""));
  }

  #isInParagraph() {
    return this.#elements.kindOf(this.#open.at(-1)) === "paragraph";
  }

  #isInSpan() {
    return this.#open.at(-1) !== this.#innermost([...BLOCK_KINDS, "paragraph"]);
  }

  /** The element that text goes into, after the line breaks that are owed. */
  #line() {
    if (!this.#isInSpan() && (this.#breaks > 1 || !this.#isInParagraph())) {
      const block = this.#endParagraph();
      this.#open.push(block.appendChild(this.#elements.make("paragraph")));
    }
    const line = this.#open[this.#open.length - 1];
    for (; this.#breaks > 0; this.#breaks--) line.append(this.#elements.make("break"));
    return line;
  }

  /** Returns the element that the next block goes into. */
  #endParagraph() {
    if (this.#isInParagraph()) this.#open.pop();
    const block = this.#open.at(-1) ?? this.#text;
    if (this.#breaks > 1) block.lastElementChild?.classList.add("spaced");
    this.#breaks = 0;
    return block;
  }

  #removeInlineStatus() {
    this.#text.querySelector(".inline-status")?.remove();
  }

  /** @param {Element} link */
  #disableUnlessInStatus(link) {
    if (!link.closest(".inline-status")) this.#elements.disable(link);
  }

  #removeOldText() {
    if (!this.#text.contains(this.lastAnswer)) return;
    const old = new Range();
    old.setStart(this.#text, 0);
    old.setEndAfter(this.lastAnswer);
    old.deleteContents();
  }

  #foldDiv() {
    const div = this.#innermost(["div"]);
    if (!div || div.classList.contains("folded") || this.#innermost(["status", "inline status"])) return;
    div.classList.add("folded");
    div.before(this.#elements.make("fold"));
  }
}
