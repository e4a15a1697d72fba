// Plays stories on the page's interpreter without a browser: `node headless.js < games.json > results.json`.
// A game is {story: path, seed, lines, limit, can_save}. As in dgzvm, a prompt for a key takes a line's first character.

import { readFileSync } from "node:fs";
import { Machine } from "../../compiler/dgz/package/web/machine/machine.js";
import { readSave, writeSave } from "../../compiler/dgz/package/web/machine/quetzal.js";

function ignore() {}

/** Keeps the text of the status bar, and the command of every link that is made. */
class PlainScreen {
  status = "";
  commands = [];
  #open = [];
  addEmphasis = ignore;
  setRoman = ignore;
  setBodyStyle = ignore;
  embed = ignore;
  showProgress = ignore;

  print(text) {
    for (const each of this.#open) if (each.area !== "div") each.text += text;
  }

  open(area, detail) {
    const isInLink = this.#open.some((each) => each.area.endsWith("link"));
    this.#open.push({ area: isInLink ? "span" : area, detail, text: "" });
  }

  close() {
    const { area, detail, text } = this.#open.pop();
    if (area === "status") this.status = text;
    if (area === "link" || area === "self link") this.commands.push(area === "link" ? detail : text.toLowerCase());
  }

  clear(part) {
    if (part === "status" || part === "all") this.status = "";
  }

  measure() {
    return { columns: 80, lines: 255 };
  }
}

function play({ story: path, seed, lines, limit, can_save: canSave }) {
  const started = process.cpuUsage();
  const story = new Uint8Array(readFileSync(path));
  const screen = new PlainScreen();
  const machine = new Machine(story, screen, seed);
  let saved = null;
  let kind;
  for (;;) {
    kind = machine.run(limit)?.kind;
    if (kind === "save") {
      saved = canSave ? writeSave(story, machine.snapshot()) : null;
      machine.finishFile(canSave);
    } else if (kind === "restore") {
      if (saved) machine.restore(readSave(story, saved).snapshot);
      else machine.finishFile(false);
      saved = null;
    } else if (kind === "line" && lines.length > 0) {
      machine.enterLine(lines.shift());
    } else if (kind === "key" && lines.length > 0) {
      const line = lines.shift();
      machine.output.transcript += `${line}\n`;
      machine.pressKey([...line][0] ?? "Enter");
    } else {
      break;
    }
  }
  const { user, system } = process.cpuUsage(started);
  const { status, commands } = screen;
  return { transcript: machine.output.transcript, status, commands, waiting: kind, seconds: (user + system) / 1e6 };
}

process.stdout.write(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(play)));
