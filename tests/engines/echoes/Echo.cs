using System;
using System.Collections.Generic;
using Calibrate;

static class Echo
{
    static void Main() => Protocol.Serve(
        new Json { ["name"] = 0.5.ToString(), ["levels"] = new[] { new Json { ["level"] = 3 } } },
        Play,
        request => new Json { ["width"] = request.Width, ["knobs"] = request.Knobs });

    static Trial Play(Request request, int seed)
    {
        if (request.Level == 13) throw new Exception("unlucky");
        var score = new Json { ["name"] = "score", ["seconds"] = 0.25f };
        return new Trial(seed == 1 ? Outcome.Cleared : Outcome.Died)
        {
            Cause = seed == 1 ? null : request.Profile,
            Seconds = request.Intensity,
            Place = new[] { 1.5, -2 },
            Progress = request.Parameters["aim"],
            Digest = $"{request.Level}/{request.Salt}/{seed}",
            Events = request.Record ? new List<Json> { score } : null,
        };
    }
}
