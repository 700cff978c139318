// What calibrate runs. It builds each level from the request, never from the exported table.

using System.Linq;
using Calibrate;

namespace Balloons
{
    static class Program
    {
        static void Main()
        {
            var description = new Json
            {
                ["name"] = "balloons",
                ["profiles"] = new[] { "median", "idle" },
                ["levels"] = Enumerable.Range(1, Gallery.LevelCount).Select(Describe),
            };
            Protocol.Serve(description, Play);
        }

        static Json Describe(int level) => new Json
        {
            ["level"] = level,
            ["verb"] = "throw",
            ["lever"] = new Json
            {
                ["name"] = "darts",
                ["min"] = 10,
                ["max"] = 60,
                ["step"] = 1,
                ["default"] = Gallery.UntunedDarts,
            },
        };

        static Trial Play(Request request, int seed)
        {
            var gallery = new Gallery(request.Level, request.Salt, (int)request.Knobs["darts"]);
            return Bot.Play(gallery, request.Profile, seed);
        }
    }
}
