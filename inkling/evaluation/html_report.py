"""A report as one HTML file that needs no other."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, FileSystemLoader


def html_report(kind: str, **context: object) -> str:
    loader = FileSystemLoader(Path(__file__).with_name("reports"))
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.filters["image"] = lambda svg: f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    return environment.get_template(f"{kind}.html").render(context)
