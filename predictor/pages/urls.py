from django.urls import path

from . import batches, history, home, model, questionnaires

app_name = "pages"

urlpatterns = [
    path("", home.home, name="home"),
    path("document", home.document, name="document"),
    path("history/", history.history, name="history"),
    path("results/<uuid:key>/", history.result, name="result"),
    path("results/<uuid:key>.<slug:form>", history.download, name="download"),
    path("results/<uuid:first>/<uuid:second>/", history.compare, name="compare"),
    path("questionnaire/", questionnaires.questionnaire, name="questionnaire"),
    path("questionnaire/<slug:name>/", questionnaires.questionnaire, name="questionnaire"),
    path("study/", questionnaires.questionnaire, {"study": True}),
    path("study/<slug:name>/", questionnaires.questionnaire, {"study": True}, name="study"),
    path("write/", home.home, {"study": True}, name="study-text"),
    path("batches/", batches.batches, name="batches"),
    path("batches/example", batches.example, name="example"),
    path("batches/<uuid:key>/", batches.batch, name="batch"),
    path("batches/<uuid:key>/<slug:form>", batches.download, name="batch-download"),
    path("model/", model.model, name="model"),
    path("model/plots/<int:number>.svg", model.plot),
]
