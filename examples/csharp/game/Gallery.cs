// Balloons: pop them all before the darts run out. A dart pops every balloon that it lands on.

using System;
using System.Collections.Generic;
using Calibrate;

namespace Balloons
{
    public sealed class Balloon
    {
        public double X, Y, Radius;

        public bool Covers(double x, double y) =>
            (x - X) * (x - X) + (y - Y) * (y - Y) <= Radius * Radius;
    }

    public sealed class Gallery
    {
        public const int LevelCount = 10;
        public const int UntunedDarts = 25;

        public readonly List<Balloon> Afloat = new List<Balloon>();
        public readonly int Dealt;

        public Gallery(int level, int salt, int darts)
        {
            if (level < 1 || level > LevelCount) throw new ArgumentException("no level " + level);
            var stream = RandomStream.ForLevel(level, salt).Fork("balloons");
            Darts = darts;
            Dealt = 10 + level / 2;
            for (int index = 0; index < Dealt; index++)
            {
                Afloat.Add(new Balloon
                {
                    X = stream.Uniform(0, 300),
                    Y = stream.Uniform(0, 200),
                    Radius = stream.Uniform(9, 18),
                });
            }
        }

        public int Darts { get; private set; }
        public bool IsOver => Afloat.Count == 0 || Darts == 0;

        /// <summary>One turn, whether the dart comes from a player or from a bot.</summary>
        public void Throw(double x, double y)
        {
            Darts--;
            Afloat.RemoveAll(balloon => balloon.Covers(x, y));
        }
    }
}
