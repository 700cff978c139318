using System;
using System.Globalization;
using System.Text;
using Studio.Game;

static class Reader
{
    static string Text(string name) =>
        "x" + BitConverter.ToString(Encoding.UTF8.GetBytes(name)).Replace("-", "");

    static string Number(double value) => value.ToString("G17", CultureInfo.InvariantCulture);

    static string Lever(LevelSetting setting, string name)
    {
        try { return setting.WholeKnob(name, 0).ToString(CultureInfo.InvariantCulture); }
        catch (InvalidCastException) { return Number(setting.Knob(name, 0)); }
    }

    static void Main(string[] arguments)
    {
        for (int level = 0; level < int.Parse(arguments[0]); level++)
        {
            LevelSetting setting = Levels.SettingFor(level);
            string line = $"row {Text(setting.Verb)} {Number(setting.Intensity)} {setting.Salt}";
            foreach (string name in setting.Knobs.Keys) line += $" {Text(name)} {Lever(setting, name)}";
            Console.WriteLine(line);
            line = $"stars {Levels.StarsFor(level, 20)} {(setting.Par.HasValue ? Number(setting.Par.Value) : "null")}";
            foreach (double mark in setting.Stars) line += " " + Number(mark);
            Console.WriteLine(line);
        }
    }
}
