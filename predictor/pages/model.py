"""This page shows the loaded model's card, with its plots."""

from functools import cache
from threading import Lock

from csp.decorators import csp_update
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from markdown_it import MarkdownIt

from inkling.evaluation.stored import CrossValidation
from inkling.scoring import bundle

from ..shared import site_model

_plot_lock = Lock()  # matplotlib's style is shared between threads


@cache
def _card_html() -> str:
    model = site_model.bundle()
    with bundle.loading(model.folder):
        card = (model.folder / bundle.CARD_FILE).read_text(encoding="utf-8")
    # A bundle may be anybody's, so its card brings no markup and no images of its own.
    markdown = MarkdownIt("js-default").disable("image")
    html: str = markdown.render(card)
    for number, setting in enumerate(CrossValidation.of(model).settings):
        heading = markdown.render(f"### {setting.title}")
        image = f'<img src="plots/{number}.svg" alt="The table below, as a plot for each trait" loading="lazy">'
        html = html.replace(heading, f'{heading}<div class="wide" tabindex="0">{image}</div>')
    html = html.replace("<table>", '<div class="wide" tabindex="0"><table>').replace("</table>", "</table></div>")
    return html.replace("<pre>", '<pre class="wide" tabindex="0">')


@require_safe
def model(request: HttpRequest) -> HttpResponse:
    return render(request, "model.html", {"card": _card_html()})


@cache
def _plots() -> list[str]:
    from inkling.evaluation.plots import summary_plot  # matplotlib would add half a second to every start

    return [summary_plot(setting.figures) for setting in CrossValidation.of(site_model.bundle()).settings]


@require_safe
@csp_update({"style-src": ["'unsafe-inline'"]})  # type: ignore[arg-type]  # as matplotlib draws
def plot(request: HttpRequest, number: int) -> HttpResponse:
    with _plot_lock:
        plots = _plots()
    if number >= len(plots):
        raise Http404
    return HttpResponse(plots[number], "image/svg+xml")
