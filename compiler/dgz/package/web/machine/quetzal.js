// Saved games, in the Quetzal format (version 1.4).
//
// Quetzal has no checksum and no place for a page's open areas, so both go in a chunk of our own, which comes last:
// a CRC-32 of the other chunks and of the JSON that follows it.

import { Header } from "./memory.js";
import { DISCARDS_RESULT, Frame } from "./processor.js";

const OWN_CHUNK = "IntD";
const OWN_PREFIX = "    \0\0\0\0dgzW"; // any system, no flags, and our name
const FORM_HEAD_SIZE = 12;
const DISCARD_FLAG = 0x10;

/** @typedef {import("./machine.js").Snapshot} Snapshot */

/** Why a file cannot be restored, as the end of a sentence. */
export class BadSave extends Error {}

/**
 * @param {Uint8Array} story @param {Snapshot} snapshot
 * @param {unknown} [extra] Anything that JSON can hold, which `readSave` gives back.
 */
export function writeSave(story, snapshot, extra) {
  const standard = [
    ...iffChunk("IFhd", [...storyIdentity(story), ...bigEndian(snapshot.pc, 3)]),
    ...iffChunk("CMem", compressMemory(story, snapshot.memory)),
    ...iffChunk("Stks", writeFrames(snapshot)),
  ];
  const json = new TextEncoder().encode(JSON.stringify({ areas: snapshot.areas, wait: snapshot.wait, extra }));
  const own = [...asciiBytes(OWN_PREFIX), ...bigEndian(crc32(standard, json), 4), ...json];
  return Uint8Array.from(iffChunk("FORM", [...asciiBytes("IFZS"), ...standard, ...iffChunk(OWN_CHUNK, own)]));
}

/** @param {Uint8Array} story @param {Uint8Array} file @returns {{snapshot: Snapshot, extra: unknown}} */
export function readSave(story, file) {
  if (asciiText(file.subarray(0, 4)) !== "FORM" || asciiText(file.subarray(8, 12)) !== "IFZS") {
    throw new BadSave("it is not a saved game");
  }
  const chunks = readChunks(file);
  const [head, changes, stacks, own] = ["IFhd", "CMem", "Stks", OWN_CHUNK].map((name) => chunks.get(name));
  if (head && String(head.subarray(0, -3)) !== String(storyIdentity(story))) {
    throw new BadSave("it was saved from another story, or another release of this one");
  }
  if (!head || !changes || !stacks || !own) throw new BadSave("it is damaged");
  const standard = file.subarray(FORM_HEAD_SIZE, own.byteOffset - file.byteOffset - 8);
  const json = own.subarray(OWN_PREFIX.length + 4);
  if (numberAt(own, OWN_PREFIX.length, 4) !== crc32(standard, json)) throw new BadSave("it is damaged");
  const { areas, wait, extra } = JSON.parse(new TextDecoder().decode(json));
  const memory = expandMemory(story, changes);
  return { snapshot: { pc: numberAt(head, head.length - 3, 3), ...readFrames(stacks), memory, areas, wait }, extra };
}

/** @param {Uint8Array} story */
function storyIdentity(story) {
  const field = (/** @type {number} */ start, /** @type {number} */ size) => story.subarray(start, start + size);
  return [...field(Header.RELEASE, 2), ...field(Header.SERIAL, 6), ...field(Header.CHECKSUM, 2)];
}

/** The bytes that differ from the story's, with each run of equal ones counted. @param {Uint8Array} story @param {Uint8Array} memory */
function compressMemory(story, memory) {
  const changes = [];
  let run = 0;
  for (let at = 0; at < memory.length; at++) {
    if (memory[at] === story[at]) {
      run++;
      continue;
    }
    for (; run > 0; run -= Math.min(run, 256)) changes.push(0, Math.min(run, 256) - 1);
    changes.push(memory[at] ^ story[at]);
  }
  return changes;
}

/** @param {Uint8Array} story @param {Uint8Array} changes */
function expandMemory(story, changes) {
  const memory = Uint8Array.from(story.subarray(0, numberAt(story, Header.STATIC_BASE, 2)));
  for (let from = 0, to = 0; from < changes.length; from++) {
    if (changes[from] === 0) to += changes[++from] + 1;
    else memory[to++] ^= changes[from];
  }
  return memory;
}

/** @param {Snapshot} snapshot */
function writeFrames({ stack, frames }) {
  const bytes = [];
  for (let at = 0; at < frames.length; at += Frame.SIZE) {
    const [returnPc, store, base, locals, argumentCount] = frames.subarray(at, at + Frame.SIZE);
    const words = stack.subarray(base, frames[at + Frame.SIZE + Frame.BASE]);
    const flags = locals | (at > 0 && store === DISCARDS_RESULT ? DISCARD_FLAG : 0);
    bytes.push(...bigEndian(returnPc, 3), flags, Math.max(store, 0), (1 << argumentCount) - 1);
    for (const word of [words.length - locals, ...words]) bytes.push(...bigEndian(word, 2));
  }
  return bytes;
}

/** @param {Uint8Array} bytes */
function readFrames(bytes) {
  const frames = [];
  const stack = [];
  for (let at = 0; at < bytes.length; ) {
    const [flags, store, supplied] = bytes.subarray(at + 3, at + 6);
    const locals = flags & 15;
    const result = flags & DISCARD_FLAG ? DISCARDS_RESULT : store;
    frames.push(numberAt(bytes, at, 3), result, stack.length, locals, 32 - Math.clz32(supplied));
    const end = at + 8 + 2 * (locals + numberAt(bytes, at + 6, 2));
    for (at += 8; at < end; at += 2) stack.push(numberAt(bytes, at, 2));
  }
  return { frames: Int32Array.from(frames), stack: Uint16Array.from(stack) };
}

/** @param {string} name @param {number[]} body */
function iffChunk(name, body) {
  return [...asciiBytes(name), ...bigEndian(body.length, 4), ...body, ...(body.length % 2 ? [0] : [])];
}

/** @param {Uint8Array} file */
function readChunks(file) {
  /** @type {Map<string, Uint8Array>} */
  const chunks = new Map();
  for (let at = FORM_HEAD_SIZE; at + 8 <= file.length && !chunks.has(OWN_CHUNK); ) {
    const size = numberAt(file, at + 4, 4);
    chunks.set(asciiText(file.subarray(at, at + 4)), file.subarray(at + 8, at + 8 + size));
    at += 8 + size + (size % 2);
  }
  return chunks;
}

/** @param {Iterable<number>[]} parts */
function crc32(...parts) {
  let crc = -1;
  for (const part of parts) {
    for (const byte of part) {
      crc ^= byte;
      for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (0xedb88320 & -(crc & 1));
    }
  }
  return ~crc >>> 0;
}

/** @param {number} value @param {number} size */
function bigEndian(value, size) {
  return Array.from({ length: size }, (_, at) => (value >>> (8 * (size - 1 - at))) & 0xff);
}

/** @param {Uint8Array} bytes @param {number} at @param {number} size */
function numberAt(bytes, at, size) {
  return bytes.subarray(at, at + size).reduce((value, byte) => value * 256 + byte, 0);
}

/** @param {string} text */
function asciiBytes(text) {
  return new TextEncoder().encode(text);
}

/** @param {Uint8Array} bytes */
function asciiText(bytes) {
  return String.fromCharCode(...bytes);
}
