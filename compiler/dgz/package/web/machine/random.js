// SplitMix64, as in dgzvm, so that a seed gives the same game in both.

export class Random {
  #seed;
  #state;

  /** @param {number} [seed] */
  constructor(seed) {
    this.#seed = seed;
    this.#state = this.#firstState();
  }

  /** From 1 to `bound`. A negative bound is a seed, and 0 starts afresh. @param {number} bound */
  next(bound) {
    if (bound <= 0) {
      this.#state = bound ? BigInt(-bound) : this.#firstState();
      return 0;
    }
    this.#state = BigInt.asUintN(64, this.#state + 0x9e3779b97f4a7c15n);
    let mixed = BigInt.asUintN(64, (this.#state ^ (this.#state >> 30n)) * 0xbf58476d1ce4e5b9n);
    mixed = BigInt.asUintN(64, (mixed ^ (mixed >> 27n)) * 0x94d049bb133111ebn);
    return 1 + Number((mixed ^ (mixed >> 31n)) % BigInt(bound));
  }

  #firstState() {
    return BigInt(this.#seed ?? Math.floor(Math.random() * Number.MAX_SAFE_INTEGER));
  }
}
