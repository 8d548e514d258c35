from django.urls import path

from . import batches, history, home, model, questionnaires

app_name = "pages"

urlpatterns = [
    path("", home.home, name="home"),
    path("document", home.document, name="document"),
    path("history/", history.history, name="history"),
    path("results/<uuid:key>/", history.result, name="result"),
    path("results/<uuid:key>.<slug:file_format>", history.download, name="download"),
    path("results/<uuid:first>/<uuid:second>/", history.compare, name="compare"),
    path("questionnaire/", questionnaires.questionnaire_page, name="questionnaire"),
    path("questionnaire/<slug:name>/", questionnaires.questionnaire_page, name="questionnaire"),
    path("study/", questionnaires.questionnaire_page, {"study": True}),
    path("study/<slug:name>/", questionnaires.questionnaire_page, {"study": True}, name="study"),
    path("write/", home.home, {"study": True}, name="study-text"),
    path("batches/", batches.batch_list, name="batches"),
    path("batches/example", batches.example, name="example"),
    path("batches/<uuid:key>/", batches.batch_page, name="batch"),
    path("batches/<uuid:key>/<slug:file_format>", batches.download, name="batch-download"),
    path("model/", model.model, name="model"),
    path("model/plots/<int:number>.svg", model.plot),
]
