// Lets calibrate's built-in bot play a game's rules, in C#.
// Copy this file and CalibrateProtocol.cs unchanged, into one assembly.

using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Text;

namespace Calibrate
{
    public enum Ending { None, Cleared, Died }

    /// <summary>Extend this with your game's rules, and call <see cref="Serve"/>.</summary>
    public abstract class Rules<TState, TMove>
    {
        /// <summary>Has <c>levels</c>, and whatever else the game lists.</summary>
        public abstract Json Describe();
        /// <summary>The first state of an attempt. The layout comes from the deal.</summary>
        public abstract TState Start(Request deal, Dice dice);
        /// <summary>The legal moves, always in the same order. A replay shows their ToString.</summary>
        public abstract IEnumerable<TMove> Moves(TState state);
        /// <summary>The next state. Without <see cref="Copy"/>, it leaves the old one as it was.</summary>
        public abstract TState Step(TState state, TMove move, Dice dice);
        /// <summary><see cref="Ending.None"/> while the game goes on.</summary>
        public abstract Ending Outcome(TState state);

        /// <summary>How near the goal it looks to a player, from 0 to 1.</summary>
        public virtual double? Progress(TState state) => null;
        public virtual int? MoveLimit(Request deal) => null;
        /// <summary>A state that looks the same to the player, with all that is hidden drawn afresh.</summary>
        public virtual TState Imagine(TState state, Dice dice) => state;
        public virtual double? Score(TState state) => null;
        /// <summary>A picture in text.</summary>
        public virtual string Show(TState state) => null;
        /// <summary>Step and Imagine are given this. If it is a copy, they may change and return it.</summary>
        public virtual TState Copy(TState state) => state;
        /// <summary>All that matters in a state. It is compared field by field, private ones too.</summary>
        public virtual object Key(TState state) => state;
        /// <summary>Called only if the game lists that capability.</summary>
        public virtual Json Inspect(Request deal) => new Json { ["error"] = "unknown op inspect" };

        /// <summary>Answer requests until calibrate hangs up, over either transport.</summary>
        public void Serve()
        {
            Func<TState, Dice, TState> imagine = Imagine;
            bool hides = imagine.Method.DeclaringType != typeof(Rules<TState, TMove>);
            OpenDeal<TState, TMove> opened = null;
            Protocol.AnswerRequests((op, request) =>
            {
                switch (op)
                {
                    case "describe":
                        var game = new Json(Describe()) { ["protocol"] = 1 };
                        var listed = (IEnumerable)game.Find("capabilities") ?? new string[0];
                        game["capabilities"] = listed.Cast<object>().Concat(new[] { "rules" });
                        return game;
                    case "inspect":
                        return Inspect(new Request(request));
                    case "open":
                        var deal = new Request(request);
                        opened = new OpenDeal<TState, TMove>(this, deal);
                        return new Json { ["move_limit"] = MoveLimit(deal), ["hides"] = hides };
                    default:
                        return opened?.Answer(op, request)
                            ?? new Json { ["error"] = $"unknown op {op}, or no `open` yet" };
                }
            });
        }
    }

    /// <summary>The only source of chance within an attempt. Use it during the call, and do not keep it.</summary>
    public sealed class Dice
    {
        const uint Golden = 0x9E3779B9;
        uint state;

        public Dice(int seed) { state = (uint)seed; }

        internal bool Touched { get; private set; }

        /// <summary>From 0 up to, but not including, 1.</summary>
        public double Random()
        {
            if (!Touched) state = Scramble(state);
            Touched = true;
            state ^= state << 13;
            state ^= state >> 17;
            return (state ^= state << 5) / 4294967296.0;
        }

        public double Uniform(double low, double high) => low + (high - low) * Random();

        /// <summary>A whole number from 0 to count - 1.</summary>
        public int Below(int count) => (int)(Random() * count);

        public bool Chance(double probability) => Random() < probability;

        public T Choice<T>(IList<T> items) => items[Below(items.Count)];

        /// <summary>In place.</summary>
        public void Shuffle<T>(IList<T> items)
        {
            for (int last = items.Count - 1; last > 0; last--)
            {
                int other = Below(last + 1);
                T item = items[last];
                items[last] = items[other];
                items[other] = item;
            }
        }

        static uint Scramble(uint value)
        {
            for (int round = 0; round < 2; round++)
            {
                value = unchecked(value + Golden);
                value = unchecked(value + (value << 10));
                value ^= value >> 6;
                value = unchecked(value + (value << 3));
                value ^= value >> 11;
                value = unchecked(value + (value << 15));
            }
            return value == 0 ? Golden : value;
        }
    }

    /// <summary>A mistake in the rules, which its message explains better than a stack would.</summary>
    sealed class RulesException : Exception
    {
        public RulesException(string message) : base(message) { }

        public override string ToString() => Message;
    }

    /// <summary>The states of one deal. Calibrate knows each by its index, and equal states share one.</summary>
    sealed class OpenDeal<TState, TMove>
    {
        readonly Rules<TState, TMove> rules;
        readonly Request deal;
        readonly List<TState> states = new List<TState>();
        readonly Dictionary<int, List<TMove>> moves = new Dictionary<int, List<TMove>>();
        readonly Dictionary<string, Json> positions = new Dictionary<string, Json>();

        public OpenDeal(Rules<TState, TMove> rules, Request deal)
        {
            this.rules = rules;
            this.deal = deal;
        }

        public Json Answer(string op, Json request)
        {
            Func<string, string, Func<int[], object>, Json> each = (asked, answered, answer) =>
                new Json { [answered] = ((List<object>)request[asked]).Select(Whole).Select(answer).ToList() };
            bool named = true.Equals(request.Find("moves"));
            switch (op)
            {
                case "start": return each("seeds", "positions", item => Start(item[0]));
                case "moves": return each("states", "counts", item => MovesOf(item[0]).Count);
                case "step": return each("steps", "positions", item => Step(item[0], item[1], item[2]));
                case "imagine": return each("states", "positions", item => Imagine(item[0], item[1]));
                case "show": return each("states", "views", item => View(item[0], named));
                default: return null;
            }
        }

        static int[] Whole(object item) =>
            (item as List<object> ?? new List<object> { item }).Select(one => (int)(double)one).ToArray();

        Json Start(int seed) => Play("Start", seed, dice => rules.Start(deal, dice));

        Json Step(int handle, int move, int seed) =>
            Play("Step", seed, dice => rules.Step(rules.Copy(states[handle]), MovesOf(handle)[move], dice));

        Json Imagine(int handle, int seed)
        {
            Json world = Play("Imagine", seed, dice => rules.Imagine(rules.Copy(states[handle]), dice));
            List<TMove> real = MovesOf(handle), imagined = MovesOf((int)world["state"]);
            // Moves go by index, so an order that followed what is hidden would give it away.
            if (real.SequenceEqual(imagined) || Contents.Of(real) == Contents.Of(imagined)) return world;
            throw new RulesException(
                $"`Imagine` changed the legal moves from [{string.Join(", ", real.Take(20))}] to " +
                $"[{string.Join(", ", imagined.Take(20))}]. " +
                "A player sees them, so they must stay the same, in the same order.");
        }

        Json View(int handle, bool named) => new Json
        {
            ["key"] = Contents.Of(rules.Key(states[handle])),
            ["picture"] = rules.Show(states[handle]),
            ["moves"] = named ? MovesOf(handle).Select(move => Contents.Invariant(move)) : null,
        };

        Json Play(string method, int seed, Func<Dice, TState> play)
        {
            var dice = new Dice(seed);
            TState state = play(dice);
            if (state == null) throw new RulesException($"`{method}` returned null. Return the state.");
            string key = Contents.Of(rules.Key(state));
            Json position;
            if (!positions.TryGetValue(key, out position)) positions[key] = position = Add(state);
            return dice.Touched ? new Json(position) { ["chance"] = true } : position;
        }

        Json Add(TState state)
        {
            Ending ending = rules.Outcome(state);
            states.Add(state);
            return new Json
            {
                ["state"] = states.Count - 1,
                ["outcome"] = ending == Ending.None ? null : ending.ToString().ToLowerInvariant(),
                ["progress"] = Finite("Progress", rules.Progress(state)),
                ["score"] = Finite("Score", rules.Score(state)),
            };
        }

        List<TMove> MovesOf(int handle)
        {
            if (!moves.ContainsKey(handle))
                moves[handle] = rules.Moves(states[handle])?.ToList() ?? new List<TMove>();
            return moves[handle];
        }

        static double? Finite(string method, double? value)
        {
            if (!double.IsNaN(value ?? 0) && !double.IsInfinity(value ?? 0)) return value;
            throw new RulesException($"`{method}` returned {Contents.Invariant(value)}. Return a finite number.");
        }
    }

    /// <summary>Text that is equal for two values that hold the same.</summary>
    static class Contents
    {
        const int Deepest = 100;
        const BindingFlags OwnFields =
            BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

        public static string Of(object value)
        {
            var text = new StringBuilder();
            Write(value, text, 0);
            return text.ToString();
        }

        public static string Invariant(object value) => Convert.ToString(value, CultureInfo.InvariantCulture);

        static void Write(object value, StringBuilder text, int depth)
        {
            if (depth > Deepest || value is Delegate || value is Pointer || value is IntPtr)
            {
                throw new RulesException(
                    "The bot cannot tell whether two states are the same, since one holds a delegate, a " +
                    "pointer, or objects that refer to each other. Override `Key` to return all that " +
                    "matters in a state, such as `new { state.Cells, state.Turn }`.");
            }
            if (value is string) text.Append(((string)value).Length).Append('"').Append(value);
            else if (value is double || value is float)
                text.Append(BitConverter.DoubleToInt64Bits(Convert.ToDouble(value)));
            else if (value is char) text.Append((int)(char)value);
            else if (value is Enum || value is decimal || value?.GetType().IsPrimitive == true)
                text.Append(Invariant(value));
            else if (value != null)
            {
                // Two kinds of piece may have the same fields, or none.
                text.Append(value.GetType().Name).Append('[');
                foreach (object part in Parts(value)) Write(part, text, depth + 1);
                text.Append(']');
            }
            text.Append(',');
        }

        static IEnumerable Parts(object value)
        {
            var array = value as Array;
            if (array?.Rank == 1) return array;
            if (array == null) return FieldsAndItems(value);
            return Enumerable.Range(0, array.Rank).Select(axis => (object)array.GetLength(axis))
                .Concat(array.Cast<object>());
        }

        // A collection's own fields hold its spare room and a count of its edits, which do not matter.
        static IEnumerable FieldsAndItems(object value)
        {
            for (Type type = value.GetType(); type != null; type = type.BaseType)
            {
                if (value is IEnumerable && type.Namespace?.StartsWith("System.", StringComparison.Ordinal) == true)
                {
                    foreach (object item in (IEnumerable)value) yield return item;
                    yield break;
                }
                foreach (FieldInfo field in type.GetFields(OwnFields)) yield return field.GetValue(value);
            }
        }
    }
}
