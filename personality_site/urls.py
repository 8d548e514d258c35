from django.contrib import admin
from django.urls import include, path

from predictor.api import health
from predictor.api.http import api

admin.autodiscover()

urlpatterns = [
    path("", include("predictor.pages.urls")),
    path("healthz", health.alive),
    path("readyz", health.ready),
    path("metrics", health.metrics),
    path("api/v1/", api.urls),
    path("admin/", admin.site.urls),
]
