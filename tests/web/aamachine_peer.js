// Plays a story on the Å-machine's own JavaScript engine: `node aamachine_peer.js ENGINE STORY < lines.json`.
// The engine is told that it has all that its web player has. The result has the form of one from headless.js.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const RETURN_KEY = 13;

const [enginePath, storyPath] = process.argv.slice(2);
const lines = JSON.parse(readFileSync(0, "utf8"));
const engine = createRequire(import.meta.url)(enginePath);

let transcript = "";
let isInStatus = false;
let linkText = null;
const commands = [];

function print(text) {
  if (!isInStatus) transcript += text;
  if (linkText !== null) linkText += text;
}

function setInStatus(isNowInStatus) {
  print("\n");
  isInStatus = isNowInStatus;
}

const screen = {
  print,
  space: () => print(" "),
  nbsp: () => print("\u00a0"),
  space_n: (count) => print(" ".repeat(count)),
  enter_status: () => setInStatus(true),
  leave_status: () => setInStatus(false),
  leave_all: () => setInStatus(false),
  enter_link: (command) => commands.push(command),
  enter_self_link: () => {
    linkText = "";
  },
  leave_self_link: () => {
    commands.push(linkText.toLowerCase());
    linkText = null;
  },
  measure_dims: (which) => (which === 0 ? 80 : 255),
  restore: () => undefined,
};
for (const name of ["line", "par", "enter_div", "leave_div", "clear", "clear_all", "progressbar"]) {
  screen[name] = () => print("\n");
}
for (const name of ["have_links", "have_styles", "have_color", "have_align", "can_embed_res", "script_on"]) {
  screen[name] = () => true;
}
for (const name of [
  ...["flush", "reset", "trace", "save", "script_off", "script_active", "embed_res", "set_body"],
  ...["clear_links", "clear_old", "clear_div", "clear_status", "setstyle", "resetstyle", "unstyle"],
  ...["enter_span", "leave_span", "leave_link", "enter_link_res", "leave_link_res"],
]) {
  screen[name] = () => false;
}

const started = process.cpuUsage();
engine.prepare_story(readFileSync(storyPath), screen, 1, false, true, true);
let status = engine.vm_start();
for (const line of lines) {
  if (status === engine.status.quit) break;
  transcript += `${line}\n`;
  if (status === engine.status.get_input) status = engine.vm_proceed_with_input(line);
  else status = engine.vm_proceed_with_key(line.codePointAt(0) ?? RETURN_KEY);
}
const { user, system } = process.cpuUsage(started);
process.stdout.write(JSON.stringify({ transcript, commands, seconds: (user + system) / 1e6 }));
