// Where a page from `dgz play -t web` starts. After an edit it loads the new build and gives it the same answers.

import { openPage } from "./page.js";
import { notify } from "./story.js";

const REPLAY_KEY = "dgz:replay";

const liveGame = await openPage();
const { seed, answers } = JSON.parse(sessionStorage.getItem(REPLAY_KEY) ?? "{}");
liveGame.restart(seed, answers);
window.addEventListener("pagehide", () => {
  sessionStorage.setItem(REPLAY_KEY, JSON.stringify({ seed: liveGame.seed, answers: liveGame.answers }));
});

// The server says which page it has, and what is wrong with the sources if it could not build a newer one.
const loadedPage = document.documentElement.dataset.page;
new EventSource("/builds").onmessage = (event) => {
  const { page, errors } = JSON.parse(event.data);
  if (page === loadedPage) notify(errors);
  else location.reload();
};
