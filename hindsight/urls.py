from django.contrib import admin
from django.urls import URLPattern, URLResolver, include, path
from django.views.generic import RedirectView

admin.site.site_header = admin.site.site_title = "Hindsight"

urlpatterns: list[URLPattern | URLResolver] = [
    path("", RedirectView.as_view(pattern_name="admin:hindsight_memory_overview_changelist")),
    path("admin/", admin.site.urls),
    path("", include("hindsight.api.urls")),
]
