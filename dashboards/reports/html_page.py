"""The report as one HTML file with no script, so that it can be mailed, printed and read offline."""

from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from brandpulse.dashboards.reports import columns
from brandpulse.dashboards.reports.content import Report
from brandpulse.dashboards.reports.drawing import draw
from brandpulse.dashboards.reports.saving import replacing


def write_html(report: Report, path: Path) -> None:
    templates = Environment(
        loader=PackageLoader("brandpulse.dashboards.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    lines = report.charted
    page = templates.get_template("report.html").render(
        report=report,
        columns=columns,
        mentioned=[row for row in report.overview if row.mentions],
        charts={
            column: draw(lines, column.field, report.insights.zone)
            for column in (columns.NET, columns.MENTIONS)
            if lines
        },
        theme=files("brandpulse.dashboards.page").joinpath("static/theme.css").read_text("utf-8"),
    )
    with replacing(path) as draft:
        draft.write_text(page, "utf-8")
