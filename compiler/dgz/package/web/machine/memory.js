// The story's memory and its header (sections 1 and 11 of the Z-Machine Standard 1.1).

/** The addresses of the header's fields. */
export const Header = Object.freeze({
  VERSION: 0x00,
  FLAGS_1: 0x01,
  RELEASE: 0x02,
  START: 0x06,
  DICTIONARY: 0x08,
  OBJECTS: 0x0a,
  GLOBALS: 0x0c,
  STATIC_BASE: 0x0e,
  FLAGS_2: 0x11,
  SERIAL: 0x12,
  ABBREVIATIONS: 0x18,
  CHECKSUM: 0x1c,
  STANDARD: 0x32,
  ALPHABET: 0x34,
  EXTENSION: 0x36,
});

/** The story did something that no story built by dgz should. */
export class Fault extends Error {}

/** @param {number} word */
export function signed(word) {
  return (word << 16) >> 16;
}

export class Memory {
  /** @param {Uint8Array} story */
  constructor(story) {
    this.original = story;
    this.bytes = Uint8Array.from(story);
    this.staticBase = this.word(Header.STATIC_BASE);
    /** What a packed address is multiplied by. A story too large for version 8 is linked with twice its units. */
    this.packing = story.length > 0xffff * 8 ? 16 : story[Header.VERSION] === 8 ? 8 : 4;
  }

  /** @param {number} address */
  word(address) {
    return (this.bytes[address] << 8) | this.bytes[address + 1];
  }

  /** @param {number} address @param {number} value */
  setByte(address, value) {
    this.#checkWritable(address + 1);
    this.bytes[address] = value;
  }

  /** @param {number} address @param {number} value */
  setWord(address, value) {
    this.#checkWritable(address + 2);
    this.bytes[address] = value >> 8;
    this.bytes[address + 1] = value;
  }

  /**
   * The address of the first field that holds `wanted`, or 0.
   * @param {number} wanted @param {number} table @param {number} length @param {number} form
   */
  scanTable(wanted, table, length, form) {
    const step = form & 0x7f;
    for (let index = 0, address = table; index < length; index++, address += step) {
      if ((form & 0x80 ? this.word(address) : this.bytes[address]) === wanted) return address & 0xffff;
    }
    return 0;
  }

  /**
   * A target of 0 clears the source. A negative size copies forwards, even over the source.
   * @param {number} source @param {number} target @param {number} size
   */
  copyTable(source, target, size) {
    const length = Math.abs(size);
    if (length === 0) return;
    this.#checkWritable((target || source) + length);
    if (target === 0) this.bytes.fill(0, source, source + length);
    else if (size > 0) this.bytes.copyWithin(target, source, source + length);
    else for (let at = 0; at < length; at++) this.bytes[target + at] = this.bytes[source + at];
  }

  /** @param {number} end */
  #checkWritable(end) {
    if (end > this.staticBase) throw new Fault(`a write to address ${end - 1} is outside dynamic memory`);
  }
}
