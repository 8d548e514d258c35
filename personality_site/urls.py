from django.contrib import admin
from django.urls import include, path

from predictor.api import api
from predictor.pages.site import ready

urlpatterns = [
    path("", include("predictor.pages.urls")),
    path("readyz", ready),
    path("api/v1/", api.urls),
    path("admin/", admin.site.urls),
]
