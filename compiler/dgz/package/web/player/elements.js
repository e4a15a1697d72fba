// Makes every element of the story's text, and remembers how, so that the text can be stored and made again.
// What is stored is a tree of such recipes. It is never HTML, so nothing that is loaded can become markup.

import { classNameOf, urlOf } from "./resources.js";
import { create } from "./story.js";

/** The bits of set_text_style, and one for (roman). */
export const EMPHASES = Object.freeze({ reverse: 1, bold: 2, italic: 4, fixed: 8, roman: 16 });
/** How much of the text is stored, in paragraphs and divs. */
export const BLOCKS_STORED = 300;
/** The classes that an element may gain after it has been made. */
const LATER_CLASSES = ["spaced", "folded", "asked"];
/** The media types that browsers show. A link to any other file downloads it. */
const SHOWN_TYPES = /^(image|audio|video|text)\/|^application\/pdf$/;

/**
 * @typedef {import("../machine/output.js").Area | "paragraph" | "break" | "spaces" | "emphasis" | "command"
 *   | "image" | "progress" | "fold"} Kind
 * @typedef {{kind: Kind, detail?: number | string}} Recipe
 * @typedef {string | Recipe & {classes?: string[], isOpen?: boolean, children?: Stored[]}} Stored
 */

export class Elements {
  /** @type {WeakMap<Node, Recipe>} */
  #recipes = new WeakMap();
  #data;
  #wholeWords;

  /** @param {import("./story.js").StoryData} data */
  constructor(data) {
    this.#data = data;
    this.#wholeWords = new Map(data.wholeWords);
  }

  /** @param {Kind} kind @param {number | string} [detail] */
  make(kind, detail) {
    const element = this.#create(kind, Number(detail));
    this.#recipes.set(element, { kind, detail });
    return element;
  }

  /** @param {Node | undefined} element */
  kindOf(element) {
    return element && this.#recipes.get(element)?.kind;
  }

  /** The words that a click on a link types. @param {HTMLElement} link */
  commandOf(link) {
    const recipe = this.#recipes.get(link);
    if (recipe?.kind === "link")
      return wordsOf(String(recipe.detail))
        .map((word) => this.#wholeWords.get(word) ?? word)
        .join(" ");
    // biome-ignore lint/performance/useDomNodeTextContent: a line break in a link must part its words
    return wordsOf(link.innerText.toLowerCase()).join(" ");
  }

  /** Leaves the text of a link as it is. @param {Element} link */
  disable(link) {
    link.removeAttribute("href");
    link.removeAttribute("class");
    this.#recipes.set(link, { kind: "span", detail: 0 });
  }

  /** @param {Iterable<Node>} nodes @param {Node[]} open @returns {Stored[]} */
  store(nodes, open) {
    return [...nodes].flatMap((node) => {
      if (node instanceof Text) return /** @type {Stored[]} */ ([node.data]);
      const recipe = this.#recipes.get(node);
      if (!recipe || !(node instanceof Element)) return [];
      const classes = LATER_CLASSES.filter((name) => node.classList.contains(name));
      // A whole game may be played inside one div.
      const inside = recipe.kind === "div" ? [...node.childNodes].slice(-BLOCKS_STORED) : node.childNodes;
      const children = this.store(inside, open);
      return {
        ...recipe,
        classes: classes.length > 0 ? classes : undefined,
        isOpen: open.includes(node) || undefined,
        children: children.length > 0 ? children : undefined,
      };
    });
  }

  /** Adds the elements that were open to `open`. @param {Stored[]} stored @param {HTMLElement[]} open @returns {(Node | string)[]} */
  load(stored, open) {
    return stored.map((each) => {
      if (typeof each === "string") return each;
      const element = this.make(each.kind, each.detail);
      element.classList.add(...LATER_CLASSES.filter((name) => each.classes?.includes(name)));
      if (each.isOpen) open.push(element);
      element.append(...this.load(each.children ?? [], open));
      return element;
    });
  }

  /** @param {Kind} kind @param {number} number @returns {HTMLElement} */
  #create(kind, number) {
    switch (kind) {
      case "div":
      case "status":
        return this.#styled(create("div"), number);
      case "inline status":
        return this.#styled(create("div", { className: "inline-status" }), number);
      case "span":
        return this.#styled(create("span"), number);
      case "link":
      case "self link":
        return create("a", { className: "link", href: "#" });
      case "resource link":
        return resourceLink(this.#data.resources[number]);
      case "paragraph":
        return create("p");
      case "break":
        return create("br");
      case "spaces": {
        const spaces = create("span", { className: "spaces" });
        spaces.style.width = `${number}ch`;
        return spaces;
      }
      case "emphasis": {
        const names = Object.entries(EMPHASES).flatMap(([name, bit]) => (number & bit ? name : []));
        return create("span", { className: names.join(" ") });
      }
      case "command":
        // As a heading, it lets a screen reader jump from turn to turn.
        return create("span", { className: "command", role: "heading", ariaLevel: "2" });
      case "image":
        return create("img", { src: urlOf(this.#data.resources[number]), alt: this.#data.resources[number].alt });
      case "progress":
        return create("progress", { value: number, ariaLabel: "Progress" });
      case "fold":
        return create("button", { className: "fold", type: "button", ariaLabel: "Show the hidden text" });
    }
  }

  /** @param {HTMLElement} element @param {number} number */
  #styled(element, number) {
    const style = this.#data.styles[number - 1];
    if (!style) return element;
    element.classList.add(classNameOf(style));
    for (const [name, value] of style.declarations) {
      if (/^aria-[a-z]+$/.test(name)) element.setAttribute(name === "aria-role" ? "role" : name, value);
    }
    return element;
  }
}

/** @param {string} text */
function wordsOf(text) {
  return text.trim().split(/\s+/);
}

/** @param {import("./story.js").Resource} resource */
function resourceLink(resource) {
  const link = create("a", { className: "resource", href: urlOf(resource), target: "_blank", rel: "noopener" });
  if (resource.type && !SHOWN_TYPES.test(resource.type)) link.download = resource.name;
  return link;
}
