// Where a published page starts.

import { openPage } from "./page.js";
import { readStoryData } from "./story.js";

(await openPage(readStoryData())).begin();
