"""The manual keeps up with the tool."""

import re
from pathlib import Path

import pytest
import typer

from calibrate.cli import app
from calibrate.project.config import Config

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/README.md")]


def test_every_command_and_option_is_in_the_reference():
    reference = (ROOT / "docs" / "commands.md").read_text()
    for name, command in typer.main.get_command(app).commands.items():
        options = [one for parameter in command.params for one in parameter.opts if "--" in one]
        assert [one for one in (name, *options) if f"`{one}" not in reference] == []


def test_every_setting_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    sections = (field.annotation for field in Config.model_fields.values())
    keys = [key for section in sections for key in section.model_fields]
    assert [key for key in keys if not re.search(rf"[`.\n]{key}\b", manual)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]
            assert anchor in slugs, f"{target}#{anchor}"
