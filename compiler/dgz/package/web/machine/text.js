// Z-characters, ZSCII and the dictionary (sections 3 and 13 of the Standard).
// ZSCII text is held in strings whose code units are ZSCII codes.

import { Header } from "./memory.js";

export const ZSCII_NEWLINE = 13;
const ZSCII_UNKNOWN = 63;
const FIRST_EXTRA = 155;
const DEFAULT_EXTRAS = "äöüÄÖÜß»«ëïÿËÏáéíóúýÁÉÍÓÚÝàèìòùÀÈÌÒÙâêîôûÂÊÎÔÛåÅøØãñõÃÑÕæÆçÇþðÞÐ£œŒ¡¿";
const DEFAULT_ALPHABET = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ \r0123456789.,!?_#'\"/\\-:()";
const ALPHABET_ESCAPE = 52; // the place in the alphabet that starts a ten-bit code
const UNICODE_TABLE = 3; // its place in the header extension
const KEY_LENGTH = 9; // the Z-characters of a dictionary entry
const PADDING = 5;

export class ZText {
  #memory;
  #alphabet = DEFAULT_ALPHABET;
  /** By ZSCII code. @type {string[]} */
  #characters = [""];
  /** @type {Map<string, number>} */
  #codes = new Map();
  /** The strings in static memory, by address. @type {Map<number, string>} */
  #decoded = new Map();
  /** The address of each dictionary entry, by its six bytes as a number. @type {Map<number, number>} */
  #entries = new Map();
  #separators;

  /** @param {import("./memory.js").Memory} memory */
  constructor(memory) {
    this.#memory = memory;
    const alphabet = memory.word(Header.ALPHABET);
    if (alphabet) {
      const custom = this.table(alphabet, DEFAULT_ALPHABET.length);
      this.#alphabet = `${custom.slice(0, ALPHABET_ESCAPE)} \r${custom.slice(ALPHABET_ESCAPE + 2)}`;
    }
    this.#characters[ZSCII_NEWLINE] = "\n";
    for (let code = 32; code < 127; code++) this.#characters[code] = String.fromCharCode(code);
    for (const [at, extra] of this.#extras().entries()) this.#characters[FIRST_EXTRA + at] = extra;
    this.#characters.forEach((character, code) => {
      if (!this.#codes.has(character)) this.#codes.set(character, code);
    });

    const dictionary = memory.word(Header.DICTIONARY);
    this.#separators = this.table(dictionary + 1, memory.bytes[dictionary]);
    const head = dictionary + 1 + this.#separators.length;
    for (let index = 0, entry = head + 3; index < memory.word(head + 1); index++, entry += memory.bytes[head]) {
      this.#entries.set(dictionaryKey([0, 2, 4].map((offset) => memory.word(entry + offset))), entry);
    }
  }

  /** ZSCII that is stored a byte to a character. @param {number} address @param {number} length */
  table(address, length) {
    return String.fromCharCode(...this.#memory.bytes.subarray(address, address + length));
  }

  /** The ZSCII of the Z-characters at an address. @param {number} address @returns {string} */
  decode(address) {
    let zscii = this.#decoded.get(address);
    if (zscii === undefined) {
      zscii = this.#spell(this.#zCharacters(address));
      if (address >= this.#memory.staticBase) this.#decoded.set(address, zscii);
    }
    return zscii;
  }

  /** The address after the Z-characters that begin at `address`. @param {number} address */
  end(address) {
    let last = address;
    while (this.#memory.bytes[last] < 0x80) last += 2;
    return last + 2;
  }

  /** @param {string} zscii */
  toUnicode(zscii) {
    return zscii.replace(/[^ -~]/g, (code) => this.#characters[code.charCodeAt(0)] ?? "?");
  }

  /** @param {string} character */
  code(character) {
    return this.#codes.get(character) ?? ZSCII_UNKNOWN;
  }

  /** @param {string} character */
  has(character) {
    return this.#codes.has(character);
  }

  /** A line as the story receives it: composed, and in lower case where the story has the letter. @param {string} line */
  typed(line) {
    const characters = [...line.replace(/[\t\n]/g, " ").normalize("NFC")];
    return characters.map((character) => this.#codes.get(character.toLowerCase()) ?? this.code(character));
  }

  /** Splits the line in `buffer` into words, and looks each one up. @param {number} buffer @param {number} parse */
  tokenise(buffer, parse) {
    const memory = this.#memory;
    const line = this.table(buffer + 2, memory.bytes[buffer + 1]);
    const endsWord = (/** @type {number} */ at) => line[at] === " " || this.#separators.includes(line[at]);
    let count = 0;
    for (let start = 0, end = 1; start < line.length && count < memory.bytes[parse]; start = end++) {
      if (line[start] === " ") continue;
      if (!endsWord(start)) while (end < line.length && !endsWord(end)) end++;
      const token = parse + 2 + 4 * count++;
      memory.setWord(token, this.#entries.get(dictionaryKey(this.#encode(line.slice(start, end)))) ?? 0);
      memory.setByte(token + 2, end - start);
      memory.setByte(token + 3, start + 2);
    }
    memory.setByte(parse + 1, count);
  }

  /** @param {number} address @param {number} length @param {number} target */
  encodeText(address, length, target) {
    for (const [at, word] of this.#encode(this.table(address, length)).entries()) {
      this.#memory.setWord(target + 2 * at, at === 2 ? word | 0x8000 : word);
    }
  }

  #extras() {
    const memory = this.#memory;
    const extension = memory.word(Header.EXTENSION);
    const hasTable = extension && memory.word(extension) >= UNICODE_TABLE;
    const table = hasTable ? memory.word(extension + 2 * UNICODE_TABLE) : 0;
    if (!table) return [...DEFAULT_EXTRAS];
    return Array.from({ length: memory.bytes[table] }, (_, at) => String.fromCharCode(memory.word(table + 1 + 2 * at)));
  }

  /** @param {number} address */
  #zCharacters(address) {
    const codes = [];
    for (let at = address, end = this.end(address); at < end; at += 2) {
      const word = this.#memory.word(at);
      codes.push((word >> 10) & 31, (word >> 5) & 31, word & 31);
    }
    return codes;
  }

  /** @param {number[]} codes */
  #spell(codes) {
    let zscii = "";
    for (let at = 0, row = 0; at < codes.length; at++) {
      const code = codes[at];
      const place = 26 * row + code - 6;
      row = code === 4 || code === 5 ? code - 3 : 0;
      if (code === 0) {
        zscii += " ";
      } else if (code < 4) {
        if (++at < codes.length) zscii += this.#abbreviation(32 * (code - 1) + codes[at]);
      } else if (code >= 6 && place !== ALPHABET_ESCAPE) {
        zscii += this.#alphabet[place];
      } else if (code >= 6) {
        at += 2;
        if (at < codes.length) zscii += String.fromCharCode((codes[at - 1] << 5) | codes[at]);
      }
    }
    return zscii;
  }

  /** @param {number} number */
  #abbreviation(number) {
    return this.decode(2 * this.#memory.word(this.#memory.word(Header.ABBREVIATIONS) + 2 * number));
  }

  /** @param {string} word */
  #encode(word) {
    const codes = [...word.slice(0, KEY_LENGTH)].flatMap((character) => {
      const place = this.#alphabet.indexOf(character);
      if (place < 0) return [5, 6, character.charCodeAt(0) >> 5, character.charCodeAt(0) & 31];
      return place < 26 ? [6 + place] : [3 + Math.floor(place / 26), 6 + (place % 26)];
    });
    while (codes.length < KEY_LENGTH) codes.push(PADDING);
    return [0, 3, 6].map((at) => (codes[at] << 10) | (codes[at + 1] << 5) | codes[at + 2]);
  }
}

/** @param {number[]} words */
function dictionaryKey(words) {
  return words.reduce((key, word) => key * 0x8000 + (word & 0x7fff), 0);
}
