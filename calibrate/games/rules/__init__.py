"""A game that brings only its rules, played by the built-in bot."""

from calibrate.games.rules.faults import RuleFault, find_faults
from calibrate.games.rules.game import RulesGame
from calibrate.games.rules.python import PythonRules

__all__ = ["PythonRules", "RuleFault", "RulesGame", "find_faults"]
