// What page.py puts into the page, and small helpers for the elements of page.html.

/**
 * @typedef {object} StyleClass
 * @property {string} name
 * @property {[string, string][]} declarations
 */

/**
 * @typedef {object} Resource
 * @property {"image" | "sound" | "font" | "stylesheet" | "other"} kind
 * @property {string} name  The file's name, without its folders.
 * @property {string} alt
 * @property {Record<string, string>} options
 * @property {string} [url]  For one that is not in the page.
 * @property {string} [data]  For one that is, in base 64.
 * @property {string} [type]  Its media type.
 */

/**
 * @typedef {object} StoryData
 * @property {string} title
 * @property {string} ifid
 * @property {string} build  A digest that differs between any two builds that cannot share a game in progress.
 * @property {string} story  The Z-code, deflated and in base 64.
 * @property {StyleClass[]} styles  The story numbers them from 1.
 * @property {Resource[]} resources
 * @property {[string, string][]} wholeWords  Long words as the dictionary cuts them, and as they were written.
 * @property {{edition: string, seed: number} | null} live  Only from `dgz play`.
 */

/** @returns {StoryData} */
export function readStoryData() {
  return JSON.parse(byId("story-data", HTMLScriptElement).text);
}

/** @param {StoryData} data */
export async function unpackStory(data) {
  const inflated = new Blob([fromBase64(data.story)]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(inflated).arrayBuffer());
}

/** @param {string} text */
export function fromBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/** @param {Uint8Array} bytes */
export function toBase64(bytes) {
  let binary = "";
  for (const byte of bytes) binary += String.fromCharCode(byte);
  return btoa(binary);
}

/** @template {HTMLElement} T @param {string} id @param {new () => T} type @returns {T} */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 */
export function create(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

/** @param {string} id @param {() => unknown} action */
export function onClick(id, action) {
  byId(id, HTMLElement).addEventListener("click", action);
}

/** Shows a message from the page rather than from the story. Without one, it takes the last away. */
export function notify(text = "", { isCode = false } = {}) {
  byId("notice-text", HTMLElement).classList.toggle("fixed", isCode);
  byId("notice-text", HTMLElement).textContent = text;
  byId("notice-close", HTMLElement).hidden = !text;
}

/** @param {string} name @param {BlobPart} contents */
export function download(name, contents) {
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  create("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
