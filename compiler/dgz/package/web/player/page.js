// Puts the parts of the player together.

import { Elements } from "./elements.js";
import { Game } from "./game.js";
import { connectMenu, connectSettings } from "./menu.js";
import { Prompt } from "./prompt.js";
import { installStyles } from "./resources.js";
import { Saves } from "./saves.js";
import { PageScreen } from "./screen.js";
import { Sounds } from "./sound.js";
import { Shelf } from "./storage.js";
import { byId, unpackStory } from "./story.js";

/** Returns the game, which has not begun. @param {import("./story.js").StoryData} data */
export async function openPage(data) {
  installStyles(data);
  const sounds = new Sounds(data.resources);
  connectSettings(sounds);
  byId("sound-setting", HTMLElement).hidden = !data.resources.some(({ kind }) => kind === "sound");

  const elements = new Elements(data);
  const screen = new PageScreen(data, elements, sounds);
  const prompt = new Prompt(screen);
  const shelf = new Shelf(data.ifid || location.pathname);
  const game = new Game(await unpackStory(data), data.build, {
    screen,
    prompt,
    shelf,
    saves: new Saves(shelf, data.title),
  });
  connectMenu(game, data.title);

  history.scrollRestoration = "manual";
  document.addEventListener("click", (event) => {
    const control = event.target instanceof Element ? event.target.closest(".link, .fold") : null;
    if (control instanceof HTMLAnchorElement) {
      event.preventDefault();
      prompt.follow(elements.commandOf(control));
    } else if (control) {
      control.nextElementSibling?.classList.remove("folded");
      control.remove();
    }
  });
  return game;
}
