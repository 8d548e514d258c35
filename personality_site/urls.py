from django.contrib import admin
from django.urls import path

from predictor import api, views

admin.site.site_header = admin.site.site_title = "Inkling"

urlpatterns = [
    path("", views.index),
    path("readyz", views.ready),
    path("api/v1/predictions", api.Predictions.as_view()),
    path("api/v1/predictions/<str:key>", api.Prediction.as_view()),
    path("admin/", admin.site.urls),
]
