"""An evaluation as one HTML file that needs no other."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from . import plots, report
from .evaluation import Evaluation


def html_report(evaluation: Evaluation, data: str) -> str:
    environment = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True)
    environment.filters["image"] = lambda svg: f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    return environment.get_template("report.html").render(evaluation=evaluation, data=data, plots=plots, report=report)
