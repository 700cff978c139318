"""The manual keeps up with the tool."""

import inspect
import re
from functools import cache
from pathlib import Path
from typing import get_args, get_type_hints

import pytest
import typer
from pydantic import BaseModel

from calibrate import api, games, kit
from calibrate.cli import app
from calibrate.games.gym import GymGame, Step
from calibrate.games.kit import KitGame
from calibrate.project.config import Config

ROOT = Path(__file__).parents[2]
PATTERNS = ("README.md", "docs/*.md", "examples/*/README.md", "telemetry/README.md")
PAGES = [page for pattern in PATTERNS for page in sorted(ROOT.glob(pattern))]
API_PAGES = sorted(ROOT.glob("docs/api*.md"))
PUBLIC = {
    **{name: getattr(module, name) for module in (api, games) for name in module.__all__},
    **{cls.__name__: cls for cls in (GymGame, Step, KitGame)},
}
# The parts that several results share, and the section that describes each once.
SHARED_PARTS = {
    "Audit": "api-players.md#what-was-read",
    "Fitting": "api-players.md#what-was-read",
    "Players": "api-players.md#what-was-read",
    "Survey": "api.md#verify-and-verification",
    "TableListing": "formats.md#levelsjson-format-1",
    "Tuning": "formats.md#levelsjson-format-1",
}


def without_code_blocks(text):
    return re.sub(r"^```.*?^```", "", text, flags=re.MULTILINE | re.DOTALL)


def anchor_of(heading):
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


@cache
def sections(page):
    """The prose under each heading."""
    _, *parts = re.split(r"^#+ (.*)", without_code_blocks(page.read_text()), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def section(link):
    page, anchor = link.split("#")
    return {anchor_of(head): text for head, text in sections(ROOT / "docs" / page).items()}[anchor]


def names_in(text):
    return {name for code in re.findall(r"`([^`]+)`", text) for name in re.findall(r"\w+", code)}


def fields_of(model):
    """A model's fields, and those of its parts that have no public name of their own."""
    yield from (*model.model_fields, *model.model_computed_fields)
    hints = [field.annotation for field in model.model_fields.values()]
    for hint in hints:
        hints += get_args(hint)
        if inspect.isclass(hint) and issubclass(hint, BaseModel) and hint not in PUBLIC.values():
            yield from fields_of(hint)


def to_be_explained(value):
    if value is games.Game:
        return [name for name in vars(value) if not name.startswith("_")]
    if value is games.Outcome:
        return get_args(value)
    if inspect.isclass(value) and issubclass(value, BaseModel):
        return list(fields_of(value))
    if inspect.isclass(value) and issubclass(value, Exception):
        return []
    return list(inspect.signature(value.of if value is api.ReadOptions else value).parameters)


def test_every_command_and_option_is_in_the_reference():
    reference = (ROOT / "docs" / "commands.md").read_text()
    for name, command in typer.main.get_command(app).commands.items():
        options = [one for parameter in command.params for one in parameter.opts if "--" in one]
        assert [one for one in (name, *options) if f"`{one}" not in reference] == []


def test_every_setting_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    tables = (field.annotation for field in Config.model_fields.values())
    keys = [key for table in tables for key in table.model_fields]
    assert [key for key in keys if not re.search(rf"[`.\n]{key}\b", manual)] == []


@pytest.mark.parametrize("name", PUBLIC)
def test_the_api_reference_explains_every_parameter_and_field(name):
    reference = [one for page in API_PAGES for one in sections(page).items()]
    own = [text for heading, text in reference if f"`{name}`" in heading]
    assert own, f"docs/api*.md has no heading for {name}"
    shared = ["api.md#common-parameters-and-fields", *filter(None, [SHARED_PARTS.get(name)])]
    explained = names_in("".join([*own, *map(section, shared)]))
    assert [one for one in to_be_explained(PUBLIC[name]) if one not in explained] == []


@pytest.mark.parametrize("name", [name for name in PUBLIC if inspect.isfunction(PUBLIC[name])])
def test_the_api_reference_shows_each_signature_as_it_is(name):
    signature = inspect.signature(PUBLIC[name])
    bare = [one.replace(annotation=one.empty) for one in signature.parameters.values()]
    returned = get_type_hints(PUBLIC[name])["return"].__name__
    written = f"{name}{inspect.Signature(bare)} -> {returned}".replace("'", '"')
    assert written in " ".join(word for page in API_PAGES for word in page.read_text().split())


def test_every_name_of_the_kit_is_in_the_manual():
    guide = (ROOT / "docs" / "adding-a-verb.md").read_text()
    shown = names_in(section("api.md#calibratekit") + without_code_blocks(guide))
    shown |= set(re.findall(r"\bkit\.(\w+)", guide))
    assert [name for name in kit.__all__ if name not in shown] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", without_code_blocks(page.read_text()))
    broken = []
    for target, anchor in links:
        path = page.parent / target if target else page
        if not path.exists() or (anchor and anchor not in map(anchor_of, sections(path))):
            broken.append(f"{target}#{anchor}")
    assert broken == []
