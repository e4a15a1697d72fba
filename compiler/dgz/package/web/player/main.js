// Where a published page starts.

import { openPage } from "./page.js";

(await openPage()).begin();
