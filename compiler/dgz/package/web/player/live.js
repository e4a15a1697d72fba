// Where a page from `dgz play -t web` starts. After an edit it loads the new build and gives it the same answers.

import { openPage } from "./page.js";
import { notify, readStoryData } from "./story.js";

const REPLAY_KEY = "dgz:replay";

const liveData = readStoryData();
const liveGame = await openPage(liveData);
liveGame.seed = liveData.live?.seed;
// Each run of the server has a seed of its own, unless one is given, and so begins at the start.
const replay = JSON.parse(sessionStorage.getItem(REPLAY_KEY) ?? "{}");
liveGame.restart(replay.seed === liveGame.seed ? replay.answers : []);
window.addEventListener("pagehide", () => {
  sessionStorage.setItem(REPLAY_KEY, JSON.stringify({ seed: liveGame.seed, answers: liveGame.answers }));
});

// The server says which page it has, and what is wrong with the sources if it could not build a newer one.
new EventSource("/builds").onmessage = (event) => {
  const { edition, errors } = JSON.parse(event.data);
  if (edition === liveData.live?.edition) notify(errors, { isCode: true });
  else location.reload();
};
