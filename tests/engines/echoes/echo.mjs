import { serve } from "./calibrate_protocol.mjs";

// A game's own timer must not keep it alive.
setInterval(() => {}, 1000);

await serve({
  describe: () => ({ name: "echo", levels: [{ level: 3 }] }),
  inspect: ({ width, knobs }) => ({ width, knobs }),
  async play(request, seed) {
    if (request.level === 13) throw new Error("unlucky");
    return {
      outcome: seed === 1 ? "cleared" : "died",
      cause: seed === 1 ? null : request.profile,
      seconds: request.intensity,
      place: [1.5, -2],
      progress: request.parameters.aim,
      digest: `${request.level}/${request.salt}/${seed}`,
      events: request.record ? [{ name: "score", seconds: 0.25 }] : undefined,
    };
  },
});
