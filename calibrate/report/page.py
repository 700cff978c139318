"""Put the figures, the tables and the script into one HTML page that needs nothing else."""

import io
from collections.abc import Mapping
from datetime import datetime

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.figure import Figure

from calibrate import __version__
from calibrate.phrases import count
from calibrate.report import wording
from calibrate.report.attention import concerns
from calibrate.report.dossier import Dossier
from calibrate.report.levels import STANDINGS
from calibrate.report.page_data import page_data
from calibrate.report.theme import PALETTE
from calibrate.verify.survey import SKILLS


def render_page(dossier: Dossier, figures: Mapping[str, Figure]) -> str:
    templates = Environment(
        loader=PackageLoader("calibrate.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    templates.filters |= {
        "count": count,
        "share": wording.share,
        "decimal": wording.decimal,
        "spans": wording.spans,
        "file_name": wording.file_name,
        "setting": wording.setting,
    }
    return templates.get_template("page.html.jinja").render(
        dossier=dossier,
        concerns=concerns(dossier),
        figures={name: _inline(figure) for name, figure in figures.items()},
        data=page_data(dossier) if dossier.levels else None,
        standings=STANDINGS,
        skills=SKILLS,
        palette=PALETTE,
        version=__version__,
        now=datetime.now().astimezone(),
    )


def _inline(figure: Figure) -> Markup:
    """Matplotlib escapes the text that it writes, so its SVG is safe to include as it is."""
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    text = svg.getvalue()
    return Markup(text[text.index("<svg") :])
