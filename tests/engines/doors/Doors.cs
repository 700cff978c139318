// A synthetic game for tests, whose levels are named in test_rules_files.py.

using System;
using System.Collections.Generic;
using System.Linq;
using Calibrate;

abstract class Hall
{
    // Private to a base class, where the default key must still find it.
    public int Prize { get; set; }
}

sealed class State : Hall
{
    public int Level;
    public Ending End;
    public double Intensity;
    public List<int> Rolls = new List<int>();
    public State Itself;

    public State With(int prize, Ending end) =>
        new State { Level = Level, Intensity = Intensity, Rolls = Rolls, Prize = prize, End = end };
}

sealed class Doors : Rules<State, int>
{
    int calls;

    static void Main() => new Doors().Serve();

    public override Json Describe() =>
        new Json { ["capabilities"] = new[] { "inspect" }, ["levels"] = new[] { new Json { ["level"] = 1 } } };

    public override Json Inspect(Request deal) => new Json { ["knobs"] = deal.Knobs };

    public override State Start(Request deal, Dice dice)
    {
        var state = new State { Level = deal.Level, Intensity = deal.Intensity };
        if (deal.Level == 1 || deal.Level == 4) state.Prize = dice.Below(4);
        if (deal.Level == 3)
        {
            state.Rolls.AddRange(Enumerable.Range(0, 5));
            dice.Shuffle(state.Rolls);
            state.Rolls.Add(dice.Choice(new[] { 5, 6, 7 }));
            state.Rolls.Add(dice.Chance(0.5) ? 1 : 0);
            state.Rolls.Add((int)dice.Uniform(10, 1000));
        }
        if (deal.Level == 7) state.Itself = state;
        return state;
    }

    public override IEnumerable<int> Moves(State state) =>
        Enumerable.Range(state.Level == 4 ? state.Prize : 0, 4).Select(door => door % 4);

    public override State Step(State state, int door, Dice dice)
    {
        if (state.Level == 5) throw new Exception("unlucky");
        if (state.Level == 8) state.Rolls.Add(door);
        int prize = state.Level == 2 ? dice.Below(4) : state.Level == 9 ? calls++ : state.Prize;
        return state.With(prize, door == prize ? Ending.Cleared : Ending.Died);
    }

    public override State Imagine(State state, Dice dice) => state.With(dice.Below(4), state.End);
    public override Ending Outcome(State state) => state.End;
    public override double? Score(State state) => state.Level == 6 ? double.NaN : -state.Intensity / 3;
    public override string Show(State state) => string.Join(" ", state.Rolls);
}
