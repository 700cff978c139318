import pytest

from calibrate.api import InputError, Project, tune
from tests.support.toy_project import ALONE


def test_a_verb_inherits_what_it_does_not_set(toy):
    toy.configure("[tune]\nintensity = [0.8, 1.2]\nmax_salts = 3\n[tune.verbs.hop]\nmax_salts = 0")
    settings = toy.project.config.tune
    assert (settings.for_verb("hop").intensity, settings.for_verb("hop").max_salts) == (
        (0.8, 1.2),
        0,
    )
    assert settings.for_verb("dash").max_salts == 3


def test_the_nearest_project_above_is_found(toy):
    assert Project.find(toy.root / "curves").root == toy.root
    with pytest.raises(InputError, match="calibrate init"):
        Project.find(toy.root.parent)


def test_a_file_saved_by_windows_reads_the_same(toy):
    clean = toy.project
    for path in (clean.config_path, clean.bands_path):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert toy.project == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ship_widht = 412", "game.ship_widht: is not a known key. Did you mean `ship_width`"),
        ('python = "a:b"', "game: needs exactly one of"),
        ("timeout_seconds = 0", "game.timeout_seconds: should be greater than 0"),
        ("[tune]\nintensity = [1.6, 0.5]", r"tune.intensity: runs backwards. Write \[0.5, 1.6\]"),
        ("[tune]\nintensity = [0, 1]", "tune.intensity: should be above 0"),
        ("[tune]\nmax_salts = true", "tune.max_salts: should be a valid integer"),
        ("[tune.verbs.hop]\nmax_salt = 1", "tune.verbs.hop.max_salt: .* `max_salts`"),
        ("[tune.verbs.hpo]\nmax_salts = 1", "tune.verbs.hpo: .* Did you mean `hop`"),
        ('[tune]\nprofile = "medain"', "tune.profile: .* Did you mean `median`"),
        (
            "[ledger]\nmay_miss_band = [{level = 3}]",
            r"ledger.may_miss_band\[1\].reason: is missing",
        ),
        ('[ledger]\nbanned = [{level = 9, salt = 0, reason = "x"}]', "ledger.banned: .*no level 9"),
        ('[ledger]\nlocked = "9-1"', 'ledger.locked: "9-1" runs backwards'),
        ("ship_width = 720", "game.ship_width: is 720, but the game builds .* width 412"),
        ('sources = ["src"]', 'game.sources: "src" matches no source file'),
        ('sources = [""]', r"game.sources\[1\]: should name a file"),
        ("[tune", r"is not valid TOML: .*line 3"),
    ],
)
def test_a_bad_setting_names_the_file_the_key_and_the_fix(toy, text, message):
    toy.configure(text)
    with pytest.raises(InputError, match=f"calibrate.toml: {message}"):
        tune(toy.project, workers=ALONE)
    assert not toy.table_path.exists()


def test_a_width_that_the_game_does_not_state_is_not_assumed(toy):
    toy.game(describe={"design_width": None})
    toy.configure("ship_width = 412")
    with pytest.raises(InputError, match="does not say what width"):
        tune(toy.project, workers=ALONE)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ('"node game.js"', r'Write \["node", "game.js"\]'),
        ('["no-such-engine"]', "cannot be started"),
    ],
)
def test_a_command_that_cannot_run_is_a_fault_of_the_configuration(toy, command, message):
    toy.project.config_path.write_text(f"[game]\ncommand = {command}")
    with pytest.raises(InputError, match=f"game.command: .*{message}"):
        tune(toy.project, workers=ALONE)
