// Plays sounds, one at a time on each channel.

import { urlOf } from "./resources.js";

const FADE_STEPS = 10;
const FADE_STEP_MS = 50;

export class Sounds {
  /** @type {Map<string, {number: number, audio: HTMLAudioElement}>} */
  #channels = new Map();
  #resources;
  #isMuted = false;

  /** @param {import("./story.js").Resource[]} resources */
  constructor(resources) {
    this.#resources = resources;
    // A browser refuses to play until the player has done something, so try again then.
    for (const gesture of ["click", "keydown"]) {
      document.addEventListener(gesture, () => {
        for (const { audio } of this.#channels.values()) if (audio.paused && !audio.ended) tryToPlay(audio);
      });
    }
  }

  /** A sound that is playing goes on, rather than starting again. @param {number} number */
  play(number) {
    const resource = this.#resources[number];
    const channel = resource.options.channel ?? "main";
    const playing = this.#channels.get(channel);
    if (playing?.number === number && !playing.audio.ended) return;
    if (playing) fadeOut(playing.audio);
    const audio = Object.assign(new Audio(urlOf(resource)), { loop: "loop" in resource.options, muted: this.#isMuted });
    this.#channels.set(channel, { number, audio });
    tryToPlay(audio);
  }

  /** The sounds that would play for ever. */
  loops() {
    return [...this.#channels.values()].filter(({ audio }) => audio.loop).map(({ number }) => number);
  }

  /** @param {number[]} numbers */
  playOnly(numbers) {
    for (const [channel, { number, audio }] of this.#channels) {
      if (numbers.includes(number)) continue;
      fadeOut(audio);
      this.#channels.delete(channel);
    }
    for (const number of numbers) this.play(number);
  }

  /** @param {boolean} isMuted */
  mute(isMuted) {
    this.#isMuted = isMuted;
    for (const { audio } of this.#channels.values()) audio.muted = isMuted;
  }
}

/** A sound that cannot be played never stops the story. @param {HTMLAudioElement} audio */
function tryToPlay(audio) {
  audio.play().catch(() => undefined);
}

/** @param {HTMLAudioElement} audio @param {number} [stepsLeft] */
function fadeOut(audio, stepsLeft = FADE_STEPS) {
  audio.volume = stepsLeft / FADE_STEPS;
  if (stepsLeft === 0) audio.pause();
  else setTimeout(() => fadeOut(audio, stepsLeft - 1), FADE_STEP_MS);
}
