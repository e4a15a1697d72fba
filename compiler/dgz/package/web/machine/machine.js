// A Z-machine for the stories that `dgz build -t web` makes. It knows nothing of browsers.

import { Fault, Header, Memory, signed } from "./memory.js";
import { Output } from "./output.js";
import { DISCARDS_RESULT, Processor } from "./processor.js";
import { Random } from "./random.js";
import { ZSCII_NEWLINE, ZText } from "./text.js";

const UNDO_LEVELS = 64;
const HAS_COLOUR_AND_EMPHASIS = 0x1d;
const STANDARD_1_1 = 0x0101;
const Outcome = Object.freeze({ FAILED: 0, SAVED: 1, RESTORED: 2 });

/** The ZSCII codes of the special keys, by the names that browsers give them. */
export const KEY_CODES = new Map([
  ["Enter", ZSCII_NEWLINE],
  ["Backspace", 8],
  ["ArrowUp", 129],
  ["ArrowDown", 130],
  ["ArrowLeft", 131],
  ["ArrowRight", 132],
]);

/**
 * What a story that has stopped is waiting for.
 * @typedef {{kind: "line", buffer: number, parse: number} | {kind: "key" | "save" | "restore" | "nothing"}} Wait
 */

/**
 * All that a story needs to go on from an instruction that has yet to store its result. It is never changed.
 * @typedef {import("./processor.js").Registers & {memory: Uint8Array, areas: Areas, wait: Wait}} Snapshot
 * @typedef {readonly import("./output.js").OpenArea[]} Areas
 */

export class Machine {
  /** Null while the story can run, and "nothing" once it has ended. @type {Wait | null} */
  wait = null;
  /** What the story has saved for (undo), oldest first. @type {Snapshot[]} */
  undoStates = [];
  #memory;
  #text;
  #random;
  #processor;

  /** @param {Uint8Array} story @param {import("./output.js").Screen} screen @param {number} [seed] */
  constructor(story, screen, seed) {
    this.#memory = new Memory(story);
    this.#text = new ZText(this.#memory);
    this.#random = new Random(seed);
    this.output = new Output(this.#memory, this.#text, screen);
    this.#processor = new Processor(this.#memory, (opcode, operands) => this.#execute(opcode, operands));
    this.#start();
  }

  /** Runs until the story waits, or for `budget` instructions. @param {number} budget */
  run(budget) {
    try {
      if (!this.wait) this.#processor.run(budget);
    } finally {
      this.output.flushed();
    }
    return this.wait;
  }

  /** @param {string} line */
  enterLine(line) {
    if (this.wait?.kind !== "line") return;
    const { buffer, parse } = this.wait;
    const codes = this.#text.typed(line).slice(0, this.#memory.bytes[buffer]);
    this.#memory.bytes.set([codes.length, ...codes], buffer + 1);
    this.#text.tokenise(buffer, parse);
    this.output.transcript += `${line}\n`;
    this.#answer(ZSCII_NEWLINE);
  }

  /** @param {string} key A character, or a name in KEY_CODES. */
  pressKey(key) {
    if (this.wait?.kind === "key") this.#answer(KEY_CODES.get(key) ?? this.#text.code(key));
  }

  /** Ends a wait for "save" or "restore" without going back to another state. @param {boolean} wasSaved */
  finishFile(wasSaved) {
    this.#answer(wasSaved ? Outcome.SAVED : Outcome.FAILED);
  }

  /** @returns {Snapshot} */
  snapshot() {
    const memory = this.#memory.bytes.slice(0, this.#memory.staticBase);
    return { ...this.#processor.registers(), memory, areas: this.output.areas, wait: this.wait ?? { kind: "save" } };
  }

  /** If the story took the snapshot itself, it learns that it has come back. @param {Snapshot} snapshot */
  restore(snapshot) {
    this.#load(snapshot.memory, snapshot, snapshot.areas);
    this.wait = snapshot.wait;
    if (snapshot.wait.kind === "save") this.#answer(Outcome.RESTORED);
  }

  #start() {
    const { original, staticBase } = this.#memory;
    const frames = Int32Array.of(0, DISCARDS_RESULT, 0, 0, 0);
    const registers = { pc: this.#memory.word(Header.START), stack: new Uint16Array(), frames };
    this.#load(original.subarray(0, staticBase), registers, []);
  }

  /** @param {Uint8Array} dynamic @param {import("./processor.js").Registers} registers @param {Areas} areas */
  #load(dynamic, registers, areas) {
    const bytes = this.#memory.bytes;
    const flags = bytes[Header.FLAGS_2];
    bytes.set(dynamic);
    bytes[Header.FLAGS_1] = HAS_COLOUR_AND_EMPHASIS;
    bytes[Header.FLAGS_2] = flags;
    this.#memory.setWord(Header.STANDARD, STANDARD_1_1);
    this.#processor.load(registers);
    this.output.reopen(areas);
  }

  /** @param {number} result */
  #answer(result) {
    this.wait = null;
    this.#processor.store(result);
  }

  /** @type {import("./processor.js").System} */
  // biome-ignore format: an instruction to a line
  #execute(opcode, operands) {
    const output = this.output;
    const text = this.#text;
    const a = operands[0];
    const b = operands[1];
    switch (opcode) {
      /* print_addr */ case 135: output.print(text.decode(a)); break;
      /* print_obj */ case 138: output.print(text.decode(this.#processor.objects.nameAddress(a))); break;
      /* print_paddr */ case 141: output.print(text.decode(a * this.#memory.packing)); break;
      /* print */ case 178: this.#printInline(); break;
      /* print_ret */ case 179: this.#printInline(); output.print("\r"); this.#processor.leave(1); break;
      /* restart */ case 183: this.#restart(); break;
      /* quit */ case 186: this.wait = { kind: "nothing" }; break;
      /* new_line */ case 187: output.print("\r"); break;
      /* read */ case 228: this.wait = { kind: "line", buffer: a, parse: b }; break;
      /* print_char */ case 229: output.print(String.fromCharCode(a)); break;
      /* print_num */ case 230: output.print(String(signed(a))); break;
      /* random */ case 231: this.#processor.store(this.#random.next(signed(a))); break;
      /* set_text_style */ case 241: output.flushed().addEmphasis(a); break;
      /* output_stream */ case 243: output.selectStream(signed(a), b); break;
      /* read_char */ case 246: this.wait = { kind: "key" }; break;
      /* tokenise */ case 251: text.tokenise(a, b); break;
      /* encode_text */ case 252: text.encodeText(a + operands[2], b, operands[3]); break;
      /* print_table */ case 254: output.print(text.table(a, b)); break;
      /* save */ case 256: this.wait = { kind: "save" }; break;
      /* restore */ case 257: this.wait = { kind: "restore" }; break;
      /* save_undo */ case 265: this.#saveUndo(); break;
      /* restore_undo */ case 266: this.#restoreUndo(); break;
      /* print_unicode */ case 267: output.printUnicode(String.fromCharCode(a)); break;
      /* check_unicode */ case 268: this.#processor.store(text.has(String.fromCharCode(a)) ? 3 : 1); break;
      /* open_area */ case 384: output.open(a, b); break;
      /* close_area */ case 385: output.close(); break;
      /* close_areas */ case 386: output.reopen([]); break;
      /* clear_part */ case 387: output.clear(a); break;
      /* set_body_class */ case 388: output.flushed().setBodyStyle(a); break;
      /* embed */ case 389: output.flushed().embed(a); break;
      /* show_progress */ case 390: output.flushed().showProgress(a, b); break;
      /* measure_area */ case 391: this.#processor.store(output.measure(a)); break;
      /* drop_emphasis */ case 392: output.flushed().setRoman(); break;
      /* begin_target */ case 393: output.beginTarget(); break;
      /* print_astral */ case 394: output.printUnicode(String.fromCodePoint((a << 16) | b)); break;
      default: throw new Fault(`the opcode ${opcode} before address ${this.#processor.pc} is unknown`);
    }
    return this.wait === null;
  }

  #printInline() {
    const processor = this.#processor;
    this.output.print(this.#text.decode(processor.pc));
    processor.pc = this.#text.end(processor.pc);
  }

  #restart() {
    this.#start();
    const screen = this.output.flushed();
    screen.clear("all");
    screen.setBodyStyle(0);
  }

  #saveUndo() {
    this.undoStates = [...this.undoStates.slice(1 - UNDO_LEVELS), this.snapshot()];
    this.#answer(Outcome.SAVED);
  }

  #restoreUndo() {
    const state = this.undoStates.at(-1);
    this.undoStates = this.undoStates.slice(0, -1);
    if (state) this.restore(state);
    else this.#answer(Outcome.FAILED);
  }
}
