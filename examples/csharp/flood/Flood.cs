// Flood: recolour the patch in the top left corner until it covers the board.

using System.Collections.Generic;
using System.Linq;
using Calibrate;

sealed class Flood : Rules<char[], char>
{
    const int Size = 6;
    const string Colours = "RGBY";

    static void Main() => new Flood().Serve();

    public override Json Describe()
    {
        var lever = new Json { ["name"] = "moves", ["min"] = 4, ["max"] = 30, ["step"] = 1, ["default"] = 8 };
        var levels = Enumerable.Range(1, 10).Select(level => new Json { ["level"] = level, ["lever"] = lever });
        return new Json { ["name"] = "flood", ["levels"] = levels };
    }

    // The layout comes from the deal, not from the dice, so that every attempt gets the same one.
    public override char[] Start(Request deal, Dice dice)
    {
        long bits = (deal.Level * 7919L + deal.Salt) % 2147483646 + 1;
        var board = new char[Size * Size];
        for (int cell = 0; cell < board.Length; cell++)
        {
            bits = bits * 48271 % 2147483647;
            board[cell] = Colours[(int)(bits % Colours.Length)];
        }
        return board;
    }

    public override IEnumerable<char> Moves(char[] board) => Colours.Where(colour => colour != board[0]);

    // With a Copy, Step may change the board that it is given.
    public override char[] Copy(char[] board) => (char[])board.Clone();

    public override char[] Step(char[] board, char colour, Dice dice)
    {
        foreach (int cell in Patch(board)) board[cell] = colour;
        return board;
    }

    public override Ending Outcome(char[] board) =>
        board.All(colour => colour == board[0]) ? Ending.Cleared : Ending.None;

    public override double? Progress(char[] board) => (double)Patch(board).Count / board.Length;

    public override int? MoveLimit(Request deal) => (int)deal.Knobs["moves"];

    public override string Show(char[] board) =>
        string.Join("\n", Enumerable.Range(0, Size).Select(row => new string(board, row * Size, Size)));

    static List<int> Patch(char[] board)
    {
        var cells = new List<int> { 0 };
        for (int index = 0; index < cells.Count; index++)
        {
            int cell = cells[index];
            int left = cell % Size > 0 ? cell - 1 : cell;
            int right = cell % Size < Size - 1 ? cell + 1 : cell;
            foreach (int next in new[] { left, right, cell - Size, cell + Size })
            {
                bool inside = next >= 0 && next < board.Length;
                if (inside && board[next] == board[0] && !cells.Contains(next)) cells.Add(next);
            }
        }
        return cells;
    }
}
