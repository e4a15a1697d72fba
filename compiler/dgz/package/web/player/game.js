// Runs the story from prompt to prompt, and keeps what the player can go back to.

import { Machine } from "../machine/machine.js";
import { readSave, writeSave } from "../machine/quetzal.js";
import { byId, fromBase64, notify, toBase64 } from "./story.js";

const INSTRUCTIONS_BETWEEN_PAUSES = 2_000_000;
const MOMENTS_KEPT = 50;
const UNDO_STATES_STORED = 8;
const TRANSCRIPT_STORED = 200_000; // characters

/**
 * @typedef {import("../machine/machine.js").Snapshot} Snapshot
 * @typedef {import("./screen.js").Shown} Shown
 */

/**
 * The machine and the screen at one prompt.
 * @typedef {{snapshot: Snapshot, shown: Shown, undoStates: Snapshot[], answerCount: number}} Moment
 */

/**
 * @typedef {object} Parts
 * @property {import("./screen.js").PageScreen} screen
 * @property {import("./prompt.js").Prompt} prompt
 * @property {import("./saves.js").Saves} saves
 * @property {import("./storage.js").Shelf} shelf
 */

export class Game {
  /** The lines and keys that led here from the start. @type {string[]} */
  answers = [];
  /** If it is set, the same answers always give the same game. @type {number | undefined} */
  seed;
  /** Oldest first. The last is the present, unless the story is running. @type {Moment[]} */
  #moments = [];
  /** Answers that are given without asking the player. @type {string[]} */
  #script = [];
  /** Grows whenever the story is taken elsewhere, which ends a run that is pausing. */
  #runs = 0;
  #hasWarnedOfStorage = false;
  /** @type {WeakMap<Snapshot, string>} */
  #encoded = new WeakMap();
  #story;
  #build;
  #parts;
  #machine;

  /** @param {Uint8Array} story @param {string} build @param {Parts} parts */
  constructor(story, build, parts) {
    this.#story = story;
    this.#build = build;
    this.#parts = parts;
    this.#machine = new Machine(story, parts.screen);
    parts.prompt.onAnswer = (answer) => {
      notify();
      this.#answer(answer);
      this.#run();
    };
  }

  get transcript() {
    return this.#machine.output.transcript.replace(/\n{3,}/g, "\n\n").trimStart();
  }

  get canSave() {
    return this.#machine.wait?.kind === "line" || this.#machine.wait?.kind === "key";
  }

  get canUndo() {
    return this.#moments.length > (this.#isAtMoment() ? 1 : 0);
  }

  /** Goes on from where the page was last closed, or else from the start. */
  begin() {
    const session = this.#parts.shelf.read("session");
    if (!session) {
      this.restart();
      return;
    }
    try {
      this.#resume(session);
    } catch {
      notify("Your last game cannot go on, as the story has changed or the stored game is damaged.");
      this.restart();
    }
  }

  /** @param {string[]} [script] Answers to give at once. */
  restart(script = []) {
    const { screen } = this.#parts;
    screen.load({ text: [], status: [], breaks: 0, emphasis: 0, body: 0, loops: [] });
    this.#machine = new Machine(this.#story, screen, this.seed);
    this.answers = [];
    this.#moments = [];
    this.#script = [...script];
    this.#run();
  }

  /** Turns the page back to the last prompt, whether or not the story has an UNDO of its own. */
  undo() {
    if (!this.canUndo) return;
    if (this.#isAtMoment()) this.#moments.pop();
    const moment = /** @type {Moment} */ (this.#moments.pop());
    this.#goTo(moment.snapshot, moment.shown);
    this.#machine.undoStates = moment.undoStates;
    this.#machine.output.transcript += "[undone]\n";
    this.answers.length = moment.answerCount;
    this.#runFromEnd();
  }

  async save() {
    const { snapshot, shown } = this.#moments[this.#moments.length - 1];
    if (await this.#parts.saves.save(writeSave(this.#story, snapshot, shown))) notify("The game is saved.");
  }

  async restore() {
    await this.#parts.saves.restore((file) => {
      this.#load(file);
      this.#runFromEnd();
    });
  }

  /** @param {string} answer */
  #answer(answer) {
    const isLine = this.#machine.wait?.kind === "line";
    this.answers.push(answer);
    this.#parts.screen.answered(isLine ? answer : null);
    if (isLine) this.#machine.enterLine(answer);
    else this.#machine.pressKey(answer);
  }

  #isAtMoment() {
    return this.canSave || this.#machine.wait?.kind === "nothing";
  }

  /** An ordinary turn is over before this returns. A long one pauses, so that the page stays alive. */
  async #run() {
    const run = ++this.#runs;
    byId("ending", HTMLElement).hidden = true;
    try {
      while (run === this.#runs) {
        const kind = this.#machine.run(INSTRUCTIONS_BETWEEN_PAUSES)?.kind;
        byId("page", HTMLElement).classList.toggle("busy", !kind);
        if (!kind) await new Promise((resolve) => setTimeout(resolve));
        else if (kind === "save" || kind === "restore") await this.#useFile(kind);
        else if (kind !== "nothing" && this.#script.length > 0) this.#answer(this.#script.shift() ?? "");
        else return this.#pause(kind);
      }
    } catch (fault) {
      notify(`The story has stopped: ${fault instanceof Error ? fault.message : fault}.`);
      this.#showEnding();
    }
  }

  #runFromEnd() {
    this.#run();
    this.#parts.prompt.scrollToEnd();
  }

  /** The story's own (save $) or (restore). @param {"save" | "restore"} kind */
  async #useFile(kind) {
    const { saves, prompt } = this.#parts;
    prompt.withdraw();
    if (this.#script.length > 0) {
      this.#machine.finishFile(false);
    } else if (kind === "save") {
      this.#machine.finishFile(await saves.save(writeSave(this.#story, this.#machine.snapshot())));
    } else if (await saves.restore((file) => this.#load(file))) {
      this.#runFromEnd();
    } else {
      this.#machine.finishFile(false);
    }
  }

  /** @param {"line" | "key" | "nothing"} kind */
  #pause(kind) {
    const { screen, prompt } = this.#parts;
    const { undoStates } = this.#machine;
    const moment = {
      snapshot: this.#machine.snapshot(),
      shown: screen.store(),
      undoStates,
      answerCount: this.answers.length,
    };
    this.#moments = [...this.#moments.slice(-MOMENTS_KEPT), moment];
    if (kind === "nothing") this.#showEnding();
    else prompt.ask(kind);
    this.#storeSession(moment);
  }

  #showEnding() {
    this.#parts.prompt.withdraw();
    byId("ending", HTMLElement).hidden = false;
    byId("ending-undo", HTMLElement).hidden = !this.canUndo;
    this.#parts.prompt.scrollToNewText();
  }

  /** @param {Uint8Array} file */
  #load(file) {
    const { snapshot, extra } = readSave(this.#story, file);
    this.#goTo(snapshot, /** @type {Shown | undefined} */ (extra));
  }

  /** A game that the story saved has no screen, and goes on under the present text. @param {Snapshot} snapshot @param {Shown} [shown] */
  #goTo(snapshot, shown) {
    if (!shown && this.canSave) {
      this.#parts.prompt.withdraw();
      this.#parts.screen.answered("");
    }
    this.#machine.restore(snapshot);
    if (shown) this.#parts.screen.load(shown);
  }

  /** @param {Moment} moment */
  #storeSession({ snapshot, shown, undoStates }) {
    const session = {
      build: this.#build,
      game: this.#encode(snapshot),
      shown,
      undoStates: undoStates.slice(-UNDO_STATES_STORED).map((state) => this.#encode(state)),
      transcript: this.#machine.output.transcript.slice(-TRANSCRIPT_STORED),
      history: this.#parts.prompt.history,
    };
    // A story that has ended starts afresh the next time.
    const isStored = this.#parts.shelf.write("session", snapshot.wait.kind === "nothing" ? null : session);
    if (!isStored && !this.#hasWarnedOfStorage) {
      notify(
        "This browser's storage is full or blocked, so closing the page loses your game. You can save it as a file.",
      );
    }
    this.#hasWarnedOfStorage = !isStored;
  }

  /** @param {Snapshot} state */
  #encode(state) {
    const text = this.#encoded.get(state) ?? toBase64(writeSave(this.#story, state));
    this.#encoded.set(state, text);
    return text;
  }

  /** @param {string} text */
  #decode(text) {
    return readSave(this.#story, fromBase64(text)).snapshot;
  }

  /** @param {{build: string, game: string, shown: Shown, undoStates: string[], transcript: string, history: string[]}} session */
  #resume(session) {
    if (session.build !== this.#build) throw new Error("the session is of another build");
    this.#goTo(this.#decode(session.game), session.shown);
    this.#machine.undoStates = session.undoStates.map((text) => this.#decode(text));
    this.#machine.output.transcript = String(session.transcript);
    this.#parts.prompt.history = session.history.map(String);
    this.#runFromEnd();
  }
}
