// Forked xorshift32 streams that match calibrate.kit.streams bit for bit.

using System.Text;

namespace Calibrate
{
    public sealed class RandomStream
    {
        const uint Golden = 0x9E3779B9;
        const double FourBytesSpread = 147.80054127099805;

        public readonly uint Seed;
        uint state;

        public RandomStream(uint seed) { Seed = state = seed; }

        public static RandomStream ForLevel(int level, int salt) =>
            new RandomStream(ChildSeed((uint)level, (uint)salt));

        /// <summary>A child stream, which depends on this one's seed and not on what has been drawn.</summary>
        public RandomStream Fork(string name)
        {
            uint label = 5381;
            foreach (byte unit in Encoding.UTF8.GetBytes(name)) label = unchecked(label * 33 + unit);
            return new RandomStream(ChildSeed(Seed, label));
        }

        public uint Bits()
        {
            state ^= state << 13;
            state ^= state >> 17;
            return state ^= state << 5;
        }

        public double Uniform(double low = 0, double high = 1) =>
            low + (high - low) * (Bits() / 4294967296.0);

        public int Below(int count) => (int)(Uniform() * count);

        public bool Chance(double probability) => Uniform() < probability;

        /// <summary>Mean 0 and variance 1, nearly normal, and never past 3.5.</summary>
        public double Normal()
        {
            uint bits = Bits();
            uint total = (bits & 255) + ((bits >> 8) & 255) + ((bits >> 16) & 255) + (bits >> 24);
            return (total - 510.0) * (1 / FourBytesSpread);
        }

        static uint ChildSeed(uint seed, uint label)
        {
            uint child = Scramble(seed ^ Scramble(label));
            return child == 0 ? Golden : child;
        }

        static uint Scramble(uint value)
        {
            for (int round = 0; round < 2; round++)
            {
                unchecked
                {
                    value += Golden;
                    value += value << 10;
                    value ^= value >> 6;
                    value += value << 3;
                    value ^= value >> 11;
                    value += value << 15;
                }
            }
            return value;
        }
    }
}
