"""The built-in bot. It knows a game's rules, and nothing of projects or processes.

    bot = RulesBot(PythonSimulator(rules, deal))
    trials = bot.play("median", seeds)
    solution = bot.solve()

`RealTimeBot` does the same for rules that have a `tick_seconds`. A game in another language
implements `Simulator`. A bot serves one deal, and may hold some hundreds of megabytes, so keep only
the last one or two.
"""

from calibrate.bots.bot import MOST_STATES, RulesBot
from calibrate.bots.dice import WatchedDice
from calibrate.bots.keys import contents
from calibrate.bots.profiles import PARAMETERS, PROFILE_PARAMETERS, PROFILES, Parameter
from calibrate.bots.python_simulator import REQUIRED_METHODS, PythonSimulator
from calibrate.bots.realtime.bot import RealTimeBot
from calibrate.bots.results import OUT_OF_BUDGET, UNSOLVABLE, Playthrough, Solution, Turn
from calibrate.bots.simulator import Position, Simulator

# One is part of every fingerprint. Raise it whenever any of that bot's trials would play otherwise.
BEHAVIOUR_VERSION = 2
REAL_TIME_VERSION = 1

__all__ = [
    "BEHAVIOUR_VERSION",
    "MOST_STATES",
    "OUT_OF_BUDGET",
    "PARAMETERS",
    "PROFILES",
    "PROFILE_PARAMETERS",
    "REAL_TIME_VERSION",
    "REQUIRED_METHODS",
    "UNSOLVABLE",
    "Parameter",
    "Playthrough",
    "Position",
    "PythonSimulator",
    "RealTimeBot",
    "RulesBot",
    "Simulator",
    "Solution",
    "Turn",
    "WatchedDice",
    "contents",
]
