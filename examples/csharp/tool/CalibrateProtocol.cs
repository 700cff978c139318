// The game's side of calibrate's protocol, for C#. Copy this file unchanged.
// It needs only .NET Standard 2.0, which Unity has, and so brings its own JSON.

using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Text;
using System.Text.RegularExpressions;

namespace Calibrate
{
    /// <summary>A deal, and for <c>play</c> who plays it.</summary>
    public sealed class Request
    {
        public readonly int Level;
        public readonly double Intensity;
        public readonly int Salt;
        public readonly IReadOnlyDictionary<string, double> Knobs;
        /// <summary>Null for the game's design width.</summary>
        public readonly double? Width;
        public readonly string Profile;
        public readonly IReadOnlyDictionary<string, double> Parameters;
        public readonly bool Record;

        internal Request(Json json)
        {
            Level = checked((int)(double)json["level"]);
            Intensity = (double)json["intensity"];
            Salt = checked((int)(double)json["salt"]);
            Knobs = Numbers(json.Find("knobs"));
            Width = (double?)json.Find("width");
            Profile = (string)json.Find("profile");
            Parameters = Numbers(json.Find("parameters"));
            Record = true.Equals(json.Find("record"));
        }

        static Dictionary<string, double> Numbers(object json) =>
            ((Json)json ?? new Json()).ToDictionary(pair => pair.Key, pair => (double)pair.Value);
    }

    public enum Outcome { Cleared, Died, Stalled, Stuck }

    /// <summary>One run. Give a digest and events when the request asks for a record.</summary>
    public sealed class Trial
    {
        public readonly Outcome Outcome;
        public double? Seconds { get; set; }
        public double? Progress { get; set; }
        public string Cause { get; set; }
        /// <summary>The x and y at which the run ended.</summary>
        public double[] Place { get; set; }
        public string Digest { get; set; }
        /// <summary>Each has a <c>name</c> and <c>seconds</c>.</summary>
        public List<Json> Events { get; set; }

        public Trial(Outcome outcome) { Outcome = outcome; }
    }

    public static class Protocol
    {
        /// <summary>Answer requests until calibrate hangs up, over either transport.</summary>
        /// <param name="description">Has <c>levels</c>, and whatever else the game lists.</param>
        /// <param name="play">Plays one trial on one seed.</param>
        /// <param name="inspect">Called only if the game lists that capability.</param>
        public static void Serve(
            Json description, Func<Request, int, Trial> play, Func<Request, Json> inspect = null)
        {
            AnswerRequests((op, request) =>
                op == "describe" ? new Json(description) { ["protocol"] = 1 }
                : op == "play" ? Play(request, play)
                : op == "inspect" && inspect != null ? inspect(new Request(request))
                : new Json { ["error"] = "unknown op " + op });
        }

        /// <summary>The loop alone. Given an op and its request, answer without the id.</summary>
        internal static void AnswerRequests(Func<string, Json, Json> answer)
        {
            string port = Environment.GetEnvironmentVariable("CALIBRATE_PORT");
            using (var client = port == null ? null : new TcpClient { NoDelay = true })
            {
                client?.Connect(IPAddress.Loopback, int.Parse(port, CultureInfo.InvariantCulture));
                var input = new StreamReader(client?.GetStream() ?? Console.OpenStandardInput());
                var output = new StreamWriter(client?.GetStream() ?? Console.OpenStandardOutput());
                output.AutoFlush = true;
                if (client != null) output.WriteLine(Environment.GetEnvironmentVariable("CALIBRATE_TOKEN"));
                for (string line; (line = input.ReadLine()) != null;)
                {
                    if (line.Trim() == "") continue;
                    output.WriteLine(Reply(Json.Parse(line), answer));
                }
            }
        }

        static string Reply(Json request, Func<string, Json, Json> answer)
        {
            try
            {
                Json reply = answer((string)request["op"], request);
                return new Json(reply) { ["id"] = request["id"] }.ToString();
            }
            catch (Exception error)
            {
                return new Json { ["id"] = request["id"], ["error"] = error.ToString() }.ToString();
            }
        }

        static Json Play(Json json, Func<Request, int, Trial> play)
        {
            var request = new Request(json);
            var seeds = (List<object>)json["seeds"];
            var trials = seeds.Select(seed => play(request, (int)(double)seed)).ToList();
            var reply = new Json
            {
                ["outcomes"] = trials.Select(trial => trial.Outcome.ToString().ToLowerInvariant()),
                ["causes"] = trials.Select(trial => trial.Cause),
            };
            Action<string, Func<Trial, object>> addColumn = (name, read) =>
            {
                if (trials.Any(trial => read(trial) != null)) reply[name] = trials.Select(read);
            };
            addColumn("seconds", trial => trial.Seconds);
            addColumn("progress", trial => trial.Progress);
            addColumn("places", trial => trial.Place);
            addColumn("digests", trial => trial.Digest);
            addColumn("events", trial => trial.Events);
            return reply;
        }
    }

    /// <summary>A JSON object. Read back, each number is a double and each array a List.</summary>
    public sealed class Json : Dictionary<string, object>
    {
        static readonly Regex Token = new Regex(@"""(?:[^""\\]|\\.)*""|[{}\[\]]|[^\s,:{}\[\]""]+");

        public Json() { }
        public Json(Json other) : base(other) { }

        public object Find(string key) => ContainsKey(key) ? this[key] : null;

        public override string ToString() => Write(this);

        /// <summary>Read what calibrate wrote. This is no check that a text is valid JSON.</summary>
        public static Json Parse(string text) =>
            (Json)Read(new Queue<string>(Token.Matches(text).Cast<Match>().Select(match => match.Value)));

        static object Read(Queue<string> tokens)
        {
            string token = tokens.Dequeue();
            switch (token[0])
            {
                case '{':
                    var json = new Json();
                    while (tokens.Peek() != "}") json.Add((string)Read(tokens), Read(tokens));
                    tokens.Dequeue();
                    return json;
                case '[':
                    var list = new List<object>();
                    while (tokens.Peek() != "]") list.Add(Read(tokens));
                    tokens.Dequeue();
                    return list;
                // Every escape of JSON's means the same in a regular expression.
                case '"': return Regex.Unescape(token.Substring(1, token.Length - 2));
                case 't': return true;
                case 'f': return false;
                case 'n': return null;
                default: return double.Parse(token, NumberStyles.Float, CultureInfo.InvariantCulture);
            }
        }

        // The invariant culture matters: in German, a half prints as 0,5.
        static string Write(object value)
        {
            if (value == null) return "null";
            if (value is bool) return (bool)value ? "true" : "false";
            if (value is string || value is Enum) return Quote(value.ToString());
            if (value is double) return ((double)value).ToString("G17", CultureInfo.InvariantCulture);
            var map = value as IDictionary;
            if (map != null)
            {
                var pairs = map.Keys.Cast<string>().Select(key => Quote(key) + ":" + Write(map[key]));
                return "{" + string.Join(",", pairs) + "}";
            }
            var items = value as IEnumerable;
            if (items != null) return "[" + string.Join(",", items.Cast<object>().Select(Write)) + "]";
            return ((IConvertible)value).ToString(CultureInfo.InvariantCulture);
        }

        static string Quote(string text)
        {
            var quoted = new StringBuilder("\"");
            foreach (char unit in text)
            {
                if (unit >= ' ' && unit <= '~' && unit != '"' && unit != '\\') quoted.Append(unit);
                else quoted.Append("\\u").Append(((int)unit).ToString("x4"));
            }
            return quoted.Append('"').ToString();
        }
    }
}
