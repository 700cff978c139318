// A player whose hand shakes, more so on the last darts, and who learns to correct a lean.

using System;
using Calibrate;

namespace Balloons
{
    public static class Bot
    {
        // Each error is a standard deviation, in the units of the board.
        const double AimError = 10;
        const double LeanError = 8;
        const double LeanKeptAThrow = 0.8;
        const int NervousDarts = 3;
        const double Nerves = 1.25;

        public static Trial Play(Gallery gallery, string profile, int seed)
        {
            if (profile == "median") ThrowEveryDart(gallery, new RandomStream((uint)seed).Fork("bot"));
            else if (profile != "idle") throw new ArgumentException("no profile " + profile);
            var outcome = gallery.Afloat.Count == 0 ? Outcome.Cleared
                : gallery.IsOver ? Outcome.Died
                : Outcome.Stalled;
            return new Trial(outcome)
            {
                Progress = 1 - (double)gallery.Afloat.Count / gallery.Dealt,
                Cause = outcome == Outcome.Died ? "out of darts" : null,
            };
        }

        static void ThrowEveryDart(Gallery gallery, RandomStream noise)
        {
            double lean = LeanError * noise.Normal();
            while (!gallery.IsOver)
            {
                Balloon target = gallery.Afloat[noise.Below(gallery.Afloat.Count)];
                double shake = AimError * (gallery.Darts <= NervousDarts ? Nerves : 1);
                gallery.Throw(target.X + lean + shake * noise.Normal(), target.Y + shake * noise.Normal());
                lean *= LeanKeptAThrow;
            }
        }
    }
}
