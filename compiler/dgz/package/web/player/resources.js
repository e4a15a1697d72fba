// Gives the story's resources their URLs, and its style classes, fonts and stylesheets to the browser.

import { create, fromBase64 } from "./story.js";

/** @typedef {import("./story.js").Resource} Resource */

/** @type {Map<Resource, string>} */
const resourceUrls = new Map();

/** @param {Resource} resource */
export function urlOf(resource) {
  const url =
    resource.url ??
    resourceUrls.get(resource) ??
    URL.createObjectURL(new Blob([fromBase64(resource.data ?? "")], { type: resource.type }));
  resourceUrls.set(resource, url);
  return url;
}

/** @param {import("./story.js").StyleClass} style */
export function classNameOf(style) {
  return `style-${style.name.replace(/\s/g, "-")}`;
}

/** The page's own stylesheet comes first, then the style classes, and last the author's. @param {import("./story.js").StoryData} data */
export function installStyles({ styles, resources }) {
  const sheet = /** @type {CSSStyleSheet} */ (document.head.appendChild(create("style")).sheet);
  // Declarations are handed over one by one, so a mistake in one cannot spoil any other.
  const addRule = (/** @type {string} */ selector, /** @type {[string, string][]} */ declarations) => {
    const rule = /** @type {CSSStyleRule} */ (
      sheet.cssRules[sheet.insertRule(`${selector} {}`, sheet.cssRules.length)]
    );
    for (const [name, value] of declarations) {
      const [plain, important] = value.split(/!\s*(?=important)/i);
      rule.style.setProperty(name, withResourceUrls(plain, resources), important?.trim());
    }
  };
  for (const style of styles) addRule(`.${CSS.escape(classNameOf(style))}`, style.declarations.flatMap(standardCss));
  for (const resource of resources) {
    if (resource.kind === "font") {
      const family = JSON.stringify(resource.name.replace(/\.[^.]*$/, ""));
      const source = `url(${JSON.stringify(urlOf(resource))})`;
      addRule("@font-face", [["font-family", family], ...Object.entries(resource.options), ["src", source]]);
    } else if (resource.kind === "stylesheet" && resource.url) {
      document.head.append(create("link", { rel: "stylesheet", href: resource.url }));
    } else if (resource.kind === "stylesheet") {
      const css = new TextDecoder().decode(fromBase64(resource.data ?? ""));
      document.head.append(create("style", { textContent: withResourceUrls(css, resources) }));
    }
  }
}

/** @param {[string, string]} declaration @returns {[string, string][]} */
function standardCss([written, value]) {
  const name = written.startsWith("--") ? written : written.toLowerCase();
  // On a background of the author's, the colours of the page must be those that can be read against it.
  const scheme = (name === "background-color" || name === "background") && colourSchemeOn(value);
  if (scheme)
    return [
      ["color-scheme", scheme],
      [name, value],
    ];
  // `text-decoration: reverse` is Dialog's own.
  if (name !== "text-decoration" || !/reverse/i.test(value)) return [[name, value]];
  return [
    ["color", "var(--paper)"],
    ["background-color", "var(--ink)"],
  ];
}

/** Undefined unless it is a plain, opaque colour. @param {string} colour */
function colourSchemeOn(colour) {
  const pen = create("canvas").getContext("2d");
  if (!pen || /var\(|light-dark\(|currentcolor/i.test(colour)) return undefined;
  pen.fillStyle = "transparent";
  pen.fillStyle = colour; // it is ignored if it is no colour, and otherwise reads back in one form
  const [red, green, blue] = pen.fillStyle.match(/(?<=^#(?:..)*)../g)?.map((part) => Number.parseInt(part, 16)) ?? [];
  if (blue === undefined) return undefined;
  return 0.3 * red + 0.59 * green + 0.11 * blue < 128 ? "dark" : "light";
}

/** Points each url() that ends in the name of a resource's file at that resource. @param {string} css @param {Resource[]} resources */
function withResourceUrls(css, resources) {
  return css.replace(/url\(\s*["']?(?:[^"'():]*\/)?([^"'()/]+?)["']?\s*\)/gi, (whole, name) => {
    const resource = resources.find((each) => each.name === name && !each.url);
    return resource ? `url("${urlOf(resource)}")` : whole;
  });
}
