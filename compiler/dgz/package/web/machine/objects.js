// The object tree, attributes and properties (section 12 of the Standard).

import { Fault, Header } from "./memory.js";

const DEFAULTS_SIZE = 126;
const OBJECT_SIZE = 14;
const PARENT = 6;
const SIBLING = 8;
const CHILD = 10;
const PROPERTIES = 12;
const NUMBER_BITS = 0x3f; // of a property's size byte

export class Objects {
  #memory;
  #base;

  /** @param {import("./memory.js").Memory} memory */
  constructor(memory) {
    this.#memory = memory;
    this.#base = memory.word(Header.OBJECTS) + DEFAULTS_SIZE - OBJECT_SIZE;
  }

  /** @param {number} object */
  parent(object) {
    return this.#relative(object, PARENT);
  }

  /** @param {number} object */
  sibling(object) {
    return this.#relative(object, SIBLING);
  }

  /** @param {number} object */
  child(object) {
    return this.#relative(object, CHILD);
  }

  /** @param {number} object @param {number} attribute */
  hasAttribute(object, attribute) {
    return (this.#memory.bytes[this.#field(object, attribute >> 3)] & (0x80 >> (attribute & 7))) !== 0;
  }

  /** @param {number} object @param {number} attribute @param {boolean} on */
  setAttribute(object, attribute, on) {
    const address = this.#field(object, attribute >> 3);
    const bit = 0x80 >> (attribute & 7);
    const flags = this.#memory.bytes[address];
    this.#memory.setByte(address, on ? flags | bit : flags & ~bit);
  }

  /** @param {number} object */
  remove(object) {
    const memory = this.#memory;
    const parent = this.parent(object);
    if (parent === 0) return;
    let link = this.#field(parent, CHILD);
    while (memory.word(link) !== object && memory.word(link) !== 0) link = this.#field(memory.word(link), SIBLING);
    memory.setWord(link, this.sibling(object));
    memory.setWord(this.#field(object, PARENT), 0);
    memory.setWord(this.#field(object, SIBLING), 0);
  }

  /** @param {number} object @param {number} parent */
  insert(object, parent) {
    this.remove(object);
    this.#memory.setWord(this.#field(object, PARENT), parent);
    this.#memory.setWord(this.#field(object, SIBLING), this.child(parent));
    this.#memory.setWord(this.#field(parent, CHILD), object);
  }

  /** @param {number} object */
  nameAddress(object) {
    return this.#relative(object, PROPERTIES) + 1;
  }

  /** The address of a property's data, or 0 if the object lacks it. @param {number} object @param {number} property */
  propertyAddress(object, property) {
    const bytes = this.#memory.bytes;
    for (let at = this.#firstProperty(object); bytes[at] !== 0; ) {
      const data = at + (bytes[at] & 0x80 ? 2 : 1);
      if ((bytes[at] & NUMBER_BITS) === property) return data;
      at = data + this.propertyLength(data);
    }
    return 0;
  }

  /** @param {number} data */
  propertyLength(data) {
    if (data === 0) return 0;
    const size = this.#memory.bytes[data - 1];
    if (size & 0x80) return size & NUMBER_BITS || 64;
    return size & 0x40 ? 2 : 1;
  }

  /** @param {number} object @param {number} property */
  property(object, property) {
    const memory = this.#memory;
    const data = this.propertyAddress(object, property);
    if (data === 0) return memory.word(memory.word(Header.OBJECTS) + 2 * (property - 1));
    return this.propertyLength(data) === 1 ? memory.bytes[data] : memory.word(data);
  }

  /** @param {number} object @param {number} property @param {number} value */
  setProperty(object, property, value) {
    const data = this.propertyAddress(object, property);
    if (data === 0) throw new Fault(`object ${object} has no property ${property}`);
    if (this.propertyLength(data) === 1) this.#memory.setByte(data, value);
    else this.#memory.setWord(data, value);
  }

  /** After property 0 comes the first. @param {number} object @param {number} property */
  nextProperty(object, property) {
    const data = this.propertyAddress(object, property);
    const next = property === 0 ? this.#firstProperty(object) : data + this.propertyLength(data);
    return this.#memory.bytes[next] & NUMBER_BITS;
  }

  /** @param {number} object */
  #firstProperty(object) {
    const name = this.nameAddress(object);
    return name + 2 * this.#memory.bytes[name - 1];
  }

  /** @param {number} object @param {number} offset */
  #field(object, offset) {
    return this.#base + OBJECT_SIZE * object + offset;
  }

  /** @param {number} object @param {number} offset */
  #relative(object, offset) {
    return object === 0 ? 0 : this.#memory.word(this.#field(object, offset));
  }
}
