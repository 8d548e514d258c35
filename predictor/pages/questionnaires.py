"""A visitor takes a questionnaire on this page, by choice or by a study's link."""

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
def questionnaire_page(request: HttpRequest, name: str = DEFAULT, study: bool = False) -> HttpResponse:
    questionnaire = offered().get(name)
    if questionnaire is None:
        raise Http404
    visitor = visitors.id_for_queries(request)
    error = None
    stored_answers = Answers.objects.filter(visitor=visitor, questionnaire=name)
    posted = {number: request.POST.get(f"item-{number}", "") for number in range(1, len(questionnaire.items) + 1)}
    latest = Submission.objects.filter(visitor=visitor).order_by("-created_at").only("id").first()
    if request.POST.get("action") == "delete":
        erasure.erase(stored_answers)
        return redirect(request.path)
    if request.POST.get("action") == "anew":  # participants may share a computer
        return visitors.forget(redirect(request.path))
    if request.method == "POST":
        try:
            throttle.count_request(throttle.client_of(request))
            answers.store(request, name, posted)
            if study:
                return redirect("pages:study-text")
            return redirect("pages:result", latest.id) if latest else redirect(request.path)
        except InputError as refusal:
            error = refusal
    answered = stored_answers.first()
    context = {
        "questionnaire": questionnaire,
        "study": study,
        "items": [
            {"number": number, "text": text, "value": posted[number]}
            for number, text in enumerate(questionnaire.items, 1)
        ],
        "traits": panel.questionnaire_rows(answered.scores) if answered else None,
        "others": {key: other for key, other in offered().items() if key != name},
        "latest": latest,
        "error": error,
    }
    return render(request, "questionnaire.html", context, status=status_of(error))
