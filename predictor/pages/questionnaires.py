"""Taking a questionnaire, by choice or by a study's link."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from inkling.core.errors import InputError

from ..guards import throttle
from ..guards.api import status_of
from ..models import Answers, Submission
from ..shared import visitors
from ..studies import answers
from ..studies.questionnaire import DEFAULT, offered
from ..submissions import erasure
from . import panel


@require_http_methods(["GET", "HEAD", "POST"])
def questionnaire(request: HttpRequest, name: str = DEFAULT, study: bool = False) -> HttpResponse:
    if (form := offered().get(name)) is None:
        raise Http404
    visitor, error = visitors.of(request.COOKIES) or "nobody", None
    own = Answers.objects.filter(visitor=visitor, questionnaire=name)
    given = {number: request.POST.get(f"item-{number}", "") for number in range(1, len(form.items) + 1)}
    latest = Submission.objects.filter(visitor=visitor).order_by("-created_at").only("id").first()
    if request.POST.get("action") == "delete":
        erasure.erase(own)
        return redirect(request.path)
    if request.POST.get("action") == "anew":  # participants may share a computer
        return visitors.forget(redirect(request.path))
    if request.method == "POST":
        try:
            throttle.spend(throttle.client_of(request))
            answers.store(request, name, given)
            if study:
                return redirect("pages:study-text")
            return redirect("pages:result", latest.id) if latest else redirect(request.path)
        except InputError as refused:
            error = refused
    answered = own.first()
    context = {
        "form": form,
        "study": study,
        "items": [{"number": n, "text": text, "value": given[n]} for n, text in enumerate(form.items, 1)],
        "traits": answered and panel.own_traits(answered.scores),
        "others": {key: each for key, each in offered().items() if key != name},
        "latest": latest,
        "error": error,
    }
    return render(request, "questionnaire.html", context, status=status_of(error))
