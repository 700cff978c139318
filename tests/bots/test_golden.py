"""Stored trials and shipped tables rest on the bot's behaviour, so a change must be declared."""

import hashlib
from dataclasses import astuple

from calibrate.bots import BEHAVIOUR_VERSION, PROFILES
from tests.bots.games import Arithmetic, Guess, Ice, Lights, Market, Pegs, bot_for

# If this test fails and the change is meant, raise BEHAVIOUR_VERSION and add its digest.
DIGESTS = {2: "0079985d46ab210c"}
DEALS = [
    (Pegs(), 30),
    (Pegs(limit=7), 30),
    (Arithmetic((2, 3, 5, 12)), 1),
    (Lights(4, limit=8), 4),
    (Lights(6, limit=8), 5),
    (Ice(), 1),
    (Market(), 1),
    (Guess(30), 1),
    (Guess(300, limit=10), 1),
]


def test_trials_play_as_they_did_at_this_version():
    digest = hashlib.sha256()
    for rules, level in DEALS:
        bot = bot_for(rules, level, most_states=1500)
        for profile in PROFILES:
            seeds = range(1 if profile == "perfect" else 6)
            for trial in bot.play(profile, seeds, record=True):
                digest.update(repr(astuple(trial)).encode())
    assert digest.hexdigest()[:16] == DIGESTS[BEHAVIOUR_VERSION]
