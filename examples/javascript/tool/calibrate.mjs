// What calibrate runs. It builds each level from the request, never from the exported table.

import { PROFILES, playTrial } from "../game/bot.mjs";
import { LEVEL_COUNT, Tower } from "../game/tower.mjs";
import { serve } from "./calibrate_protocol.mjs";

await serve({
  describe: () => ({
    name: "tower",
    profiles: Object.keys(PROFILES),
    levels: Array.from({ length: LEVEL_COUNT }, (_, index) => ({ level: index + 1, verb: "stack" })),
  }),
  play: (request, seed) => playTrial(new Tower(request.level, request), request.profile, seed),
});
