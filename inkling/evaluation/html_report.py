"""Renders a report as one HTML file that needs no other."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from ..files.text_table import column_names


def html_report(kind: str, **context: object) -> str:
    """Render the template `reports/<kind>.html`."""
    loader = FileSystemLoader(Path(__file__).with_name("reports"))
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.filters["column_names"] = column_names
    environment.filters["data_url"] = _data_url
    return environment.get_template(f"{kind}.html").render(context)


def _data_url(svg: str) -> str:
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
