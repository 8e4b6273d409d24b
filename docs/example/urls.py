from django.urls import include, path

from docs.example import views

urlpatterns = [
    path("", views.chat, name="chat"),
    path("new/", views.new_chat, name="new_chat"),
    path("team/", views.team, name="team"),
    path("sign-in/", views.sign_in, name="sign_in"),
    path("memory/", include("consolidation.urls")),
]
