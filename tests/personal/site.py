"""A host with the page. Ana has a bank of her own; everyone else shares one."""

from django.urls import include, path

from consolidation.api import Memory

urlpatterns = [path("memory/", include("consolidation.urls"))]


def memory_of(name):
    return Memory("ana", also_read=["team"]) if name == "ana" else Memory("shared", tags=[f"user:{name}"])


def memory_for(request):
    if request.user.is_authenticated and request.user.username != "barred":
        return memory_of(request.user.username)
