using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Calibrate;

namespace Balloons
{
    static class ShippingTest
    {
        static void Main()
        {
            foreach (Json vector in VectorsIn("generated_tables/vectors.json")) Replay(vector);
            foreach (Json vector in VectorsIn("../streams.json")) Draw(vector);
            Console.WriteLine("The shipping build plays what was measured, and its streams match the kit's.");
        }

        static void Replay(Json vector)
        {
            int level = Whole(vector["level"]);
            var seeds = Items(vector["seeds"]).Select(Whole).ToList();
            for (int index = 0; index < seeds.Count; index++)
            {
                Trial trial = Bot.Play(Shipped.StartLevel(level), (string)vector["profile"], seeds[index]);
                if (trial.Outcome.ToString().ToLowerInvariant() != (string)Items(vector["outcomes"])[index]
                    || trial.Progress != (double)Items(vector["progress"])[index])
                {
                    throw new Exception($"level {level}, seed {seeds[index]}, differs from what was measured");
                }
            }
        }

        static void Draw(Json vector)
        {
            var name = (string)vector["name"];
            var stream = RandomStream.ForLevel(Whole(vector["level"]), Whole(vector["salt"])).Fork(name);
            double[] draws =
            {
                stream.Seed, stream.Bits(), stream.Below(1000), stream.Chance(0.5) ? 1 : 0,
                Math.Floor(stream.Uniform(-2, 3) * 1e12), Math.Floor(stream.Normal() * 1e12),
            };
            if (!draws.SequenceEqual(Items(vector["draws"]).Cast<double>()))
            {
                throw new Exception($"the stream {name} differs from the kit's");
            }
        }

        static List<object> VectorsIn(string path) => Items(Json.Parse(File.ReadAllText(path))["vectors"]);

        static List<object> Items(object json) => (List<object>)json;

        static int Whole(object json) => (int)(double)json;
    }
}
