"""The end user's page: `path("memory/", include("consolidation.urls"))`."""

from django.urls import path

from consolidation.personal import views

app_name = "hindsight_personal"
urlpatterns = [
    path("", views.home, name="home"),
    path("everything/", views.everything, name="everything"),
    path("<uuid:pk>/", views.detail, name="detail"),
    path("delete/", views.delete, name="delete"),
    path("pause/", views.pause, name="pause"),
    path("resume/", views.resume, name="resume"),
    path("download/", views.download, name="download"),
    path("erase/", views.erase, name="erase"),
]
