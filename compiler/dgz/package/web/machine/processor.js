// Decodes and runs instructions (sections 4 to 6 and 15 of the Standard).
//
// An opcode is numbered as in the Standard's table: 2OP from 0, 1OP from 128, 0OP from 176, VAR from 224,
// and EXT from 256. Those that reach outside memory and the stack go to the `system`.

import { Fault, Header, signed } from "./memory.js";
import { Objects } from "./objects.js";

export const STACK_WORDS = 0x10000;
export const MOST_FRAMES = 0x4000;

/** The fields of a frame. The locals lie on the stack from BASE, under the values that the routine pushes. */
export const Frame = Object.freeze({ RETURN_PC: 0, STORE: 1, BASE: 2, LOCALS: 3, ARGUMENTS: 4, SIZE: 5 });
export const DISCARDS_RESULT = -1;

const LARGE_CONSTANT = 0;
const SMALL_CONSTANT = 1;
const OMITTED = 3;

/** @typedef {{pc: number, stack: Uint16Array, frames: Int32Array}} Registers */
/** Returns whether to go on. @typedef {(opcode: number, operands: Uint16Array) => boolean} System */

export class Processor {
  pc = 0;
  #stack = new Uint16Array(STACK_WORDS);
  #top = 0;
  #frames = new Int32Array(MOST_FRAMES * Frame.SIZE);
  #frame = 0;
  #base = 0;
  #operands = new Uint16Array(8);
  #count = 0;
  #memory;
  #bytes;
  #globals;
  #system;

  /** @param {import("./memory.js").Memory} memory @param {System} system */
  constructor(memory, system) {
    this.#memory = memory;
    this.#bytes = memory.bytes;
    this.#globals = memory.word(Header.GLOBALS) - 2 * 16;
    this.objects = new Objects(memory);
    this.#system = system;
  }

  /** @returns {Registers} */
  registers() {
    const frames = this.#frames.slice(0, this.#frame + Frame.SIZE);
    return { pc: this.pc, stack: this.#stack.slice(0, this.#top), frames };
  }

  /** @param {Registers} registers */
  load({ pc, stack, frames }) {
    this.pc = pc;
    this.#stack.set(stack);
    this.#top = stack.length;
    this.#frames.set(frames);
    this.#frame = frames.length - Frame.SIZE;
    this.#base = frames[this.#frame + Frame.BASE];
  }

  /** Runs until the system says to stop, or for `budget` instructions. @param {number} budget */
  run(budget) {
    for (let left = budget; left > 0; left--) {
      const opcode = this.#decode();
      if (!this.#execute(opcode) && !this.#system(opcode, this.#operands)) return;
    }
  }

  /** Finishes an instruction that has a result. @param {number} value */
  store(value) {
    this.#write(this.#bytes[this.pc++], value);
  }

  /** @param {number} value */
  leave(value) {
    const frames = this.#frames;
    const frame = this.#frame;
    if (frame === 0) throw new Fault("the main routine returned");
    this.pc = frames[frame + Frame.RETURN_PC];
    this.#top = this.#base;
    this.#frame -= Frame.SIZE;
    this.#base = frames[this.#frame + Frame.BASE];
    if (frames[frame + Frame.STORE] !== DISCARDS_RESULT) this.#write(frames[frame + Frame.STORE], value);
  }

  /** Reads an instruction up to the end of its operands, and returns its opcode. */
  #decode() {
    const bytes = this.#bytes;
    const first = bytes[this.pc++];
    if (first < 0x80) {
      this.#operands[0] = first & 0x40 ? this.#read(bytes[this.pc++]) : bytes[this.pc++];
      this.#operands[1] = first & 0x20 ? this.#read(bytes[this.pc++]) : bytes[this.pc++];
      this.#count = 2;
      return first & 0x1f;
    }
    if (first < 0xb0) {
      this.#operands[0] = this.#operand((first >> 4) & 3);
      this.#count = 1;
      return first & 0x8f;
    }
    if (first < 0xc0 && first !== 0xbe) return first;
    const opcode = first === 0xbe ? 256 + bytes[this.pc++] : first < 0xe0 ? first & 0x1f : first;
    const isWideCall = opcode === 236 || opcode === 250;
    const types = (bytes[this.pc++] << 8) | (isWideCall ? bytes[this.pc++] : 0xff);
    let count = 0;
    for (let shift = 14; shift >= 0 && ((types >> shift) & 3) !== OMITTED; shift -= 2) {
      this.#operands[count++] = this.#operand((types >> shift) & 3);
    }
    this.#count = count;
    return opcode;
  }

  /** Returns false for an opcode that is the system's. @param {number} opcode */
  // biome-ignore format: an instruction to a line
  #execute(opcode) {
    const memory = this.#memory;
    const objects = this.objects;
    const operands = this.#operands;
    const a = operands[0];
    const b = operands[1];
    switch (opcode) {
      /* je */ case 1: this.#branch(a === b || (this.#count > 2 && a === operands[2]) || (this.#count > 3 && a === operands[3])); break;
      /* jl */ case 2: this.#branch(signed(a) < signed(b)); break;
      /* jg */ case 3: this.#branch(signed(a) > signed(b)); break;
      /* dec_chk */ case 4: this.#branch(this.#increase(a, -1) < signed(b)); break;
      /* inc_chk */ case 5: this.#branch(this.#increase(a, 1) > signed(b)); break;
      /* jin */ case 6: this.#branch(objects.parent(a) === b); break;
      /* test */ case 7: this.#branch((a & b) === b); break;
      /* or */ case 8: this.store(a | b); break;
      /* and */ case 9: this.store(a & b); break;
      /* test_attr */ case 10: this.#branch(objects.hasAttribute(a, b)); break;
      /* set_attr */ case 11: objects.setAttribute(a, b, true); break;
      /* clear_attr */ case 12: objects.setAttribute(a, b, false); break;
      /* store */ case 13: this.#replace(a, b); break;
      /* insert_obj */ case 14: objects.insert(a, b); break;
      /* loadw */ case 15: this.store(memory.word((a + 2 * b) & 0xffff)); break;
      /* loadb */ case 16: this.store(this.#bytes[(a + b) & 0xffff]); break;
      /* get_prop */ case 17: this.store(objects.property(a, b)); break;
      /* get_prop_addr */ case 18: this.store(objects.propertyAddress(a, b)); break;
      /* get_next_prop */ case 19: this.store(objects.nextProperty(a, b)); break;
      /* add */ case 20: this.store(a + b); break;
      /* sub */ case 21: this.store(a - b); break;
      /* mul */ case 22: this.store(Math.imul(a, b)); break;
      /* div */ case 23: this.store((signed(a) / divisor(b)) | 0); break;
      /* mod */ case 24: this.store((signed(a) % divisor(b)) | 0); break;
      /* call_2s, call_1s, call_vs, call_vs2 */ case 25: case 136: case 224: case 236: this.#call(this.#bytes[this.pc++]); break;
      /* call_2n, call_1n, call_vn, call_vn2 */ case 26: case 143: case 249: case 250: this.#call(DISCARDS_RESULT); break;
      /* throw */ case 28: this.#throw(a, b); break;
      /* jz */ case 128: this.#branch(a === 0); break;
      /* get_sibling */ case 129: this.#found(objects.sibling(a)); break;
      /* get_child */ case 130: this.#found(objects.child(a)); break;
      /* get_parent */ case 131: this.store(objects.parent(a)); break;
      /* get_prop_len */ case 132: this.store(objects.propertyLength(a)); break;
      /* inc */ case 133: this.#increase(a, 1); break;
      /* dec */ case 134: this.#increase(a, -1); break;
      /* remove_obj */ case 137: objects.remove(a); break;
      /* ret */ case 139: this.leave(a); break;
      /* jump */ case 140: this.pc += signed(a) - 2; break;
      /* load */ case 142: this.store(a === 0 ? this.#stack[this.#top - 1] : this.#read(a)); break;
      /* rtrue */ case 176: this.leave(1); break;
      /* rfalse */ case 177: this.leave(0); break;
      /* nop */ case 180: break;
      /* ret_popped */ case 184: this.leave(this.#read(0)); break;
      /* catch */ case 185: this.store(this.#frame / Frame.SIZE + 1); break;
      /* verify, piracy */ case 189: case 191: this.#branch(true); break;
      /* storew */ case 225: memory.setWord((a + 2 * b) & 0xffff, operands[2]); break;
      /* storeb */ case 226: memory.setByte((a + b) & 0xffff, operands[2]); break;
      /* put_prop */ case 227: objects.setProperty(a, b, operands[2]); break;
      /* push */ case 232: this.#write(0, a); break;
      /* pull */ case 233: this.#replace(a, this.#read(0)); break;
      /* scan_table */ case 247: this.#found(memory.scanTable(a, b, operands[2], this.#count > 3 ? operands[3] : 0x82)); break;
      /* not */ case 248: this.store(~a); break;
      /* copy_table */ case 253: memory.copyTable(a, b, signed(operands[2])); break;
      /* check_arg_count */ case 255: this.#branch(a <= this.#frames[this.#frame + Frame.ARGUMENTS]); break;
      /* log_shift */ case 258: this.store(signed(b) < 0 ? a >> -signed(b) : a << b); break;
      /* art_shift */ case 259: this.store(signed(b) < 0 ? signed(a) >> -signed(b) : a << b); break;
      default: return false;
    }
    return true;
  }

  /** @param {number} type */
  #operand(type) {
    const byte = this.#bytes[this.pc++];
    if (type === LARGE_CONSTANT) return (byte << 8) | this.#bytes[this.pc++];
    return type === SMALL_CONSTANT ? byte : this.#read(byte);
  }

  /** @param {number} variable */
  #read(variable) {
    if (variable === 0) return this.#stack[--this.#top];
    if (variable < 16) return this.#stack[this.#base + variable - 1];
    return this.#memory.word(this.#globals + 2 * variable);
  }

  /** Keeps the low 16 bits of the value. @param {number} variable @param {number} value */
  #write(variable, value) {
    if (variable === 0) this.#stack[this.#top++] = value;
    else if (variable < 16) this.#stack[this.#base + variable - 1] = value;
    else this.#memory.setWord(this.#globals + 2 * variable, value);
  }

  /** Writes a variable that an operand names: the stack's top changes in place. @param {number} variable @param {number} value */
  #replace(variable, value) {
    if (variable === 0) this.#top--;
    this.#write(variable, value);
  }

  /** @param {number} variable @param {number} step */
  #increase(variable, step) {
    const value = signed(this.#read(variable) + step);
    this.#write(variable, value);
    return value;
  }

  /** @param {number} result */
  #found(result) {
    this.store(result);
    this.#branch(result !== 0);
  }

  /** @param {boolean} condition */
  #branch(condition) {
    const first = this.#bytes[this.pc++];
    const offset = first & 0x40 ? first & 0x3f : (((first << 8) | this.#bytes[this.pc++]) << 18) >> 18;
    if (condition !== first >= 0x80) return;
    if (offset === 0 || offset === 1) this.leave(offset);
    else this.pc += offset - 2;
  }

  /** @param {number} store */
  #call(store) {
    const address = this.#operands[0] * this.#memory.packing;
    if (address === 0) {
      if (store !== DISCARDS_RESULT) this.#write(store, 0);
      return;
    }
    const frames = this.#frames;
    const frame = this.#frame + Frame.SIZE;
    const locals = this.#bytes[address];
    if (frame >= frames.length || this.#top + locals >= STACK_WORDS) throw new Fault("the stack is full");
    frames[frame + Frame.RETURN_PC] = this.pc;
    frames[frame + Frame.STORE] = store;
    frames[frame + Frame.BASE] = this.#top;
    frames[frame + Frame.LOCALS] = locals;
    frames[frame + Frame.ARGUMENTS] = this.#count - 1;
    this.#frame = frame;
    this.#base = this.#top;
    for (let local = 1; local <= locals; local++) {
      this.#stack[this.#top++] = local < this.#count ? this.#operands[local] : 0;
    }
    this.pc = address + 1;
  }

  /** @param {number} value @param {number} depth */
  #throw(value, depth) {
    const frame = (depth - 1) * Frame.SIZE;
    if (frame <= 0 || frame > this.#frame) throw new Fault("a throw has no catch");
    this.#frame = frame;
    this.#base = this.#frames[frame + Frame.BASE];
    this.leave(value);
  }
}

/** @param {number} word */
function divisor(word) {
  if (word === 0) throw new Fault("division by zero");
  return signed(word);
}
