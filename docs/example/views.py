"""A chat that lives in the session, and a page of notes for the team."""

from django.contrib import messages as notices
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from consolidation.api import Memory
from docs.example.assistant import answer
from docs.example.people import PEOPLE, TEAM
from memory.errors import HindsightError

SUGGESTIONS = [
    "Where should we go for the team lunch?",
    "When is the release, and can I be there?",
    "What do you know about me?",
]


def chat(request):
    if not request.user.is_authenticated:
        return render(request, "welcome.html", {"people": PEOPLE})
    turns = request.session.get("turns", [])
    if text := request.POST.get("text", "").strip():
        chat_id = request.session.setdefault("chat_id", f"{timezone.now():%d %B %Y, %H:%M:%S}")
        asked = {"role": "user", "content": text}
        earlier = [turn[side] for turn in turns for side in ("asked", "reply")]
        try:
            reply, known = answer(request, chat_id, [*earlier, asked])
            request.session["turns"] = [*turns, {"asked": asked, "reply": reply, "known": known}]
        except HindsightError as error:
            notices.error(request, str(error))
        return redirect("chat")
    return render(request, "chat.html", {"turns": turns, "suggestions": SUGGESTIONS})


@require_POST
def new_chat(request):
    for name in ("turns", "chat_id"):
        request.session.pop(name, None)
    return redirect("chat")


@login_required
def team(request):
    shared = Memory(f"team-{TEAM}")
    if text := request.POST.get("text", "").strip():
        shared.add(text)
        return redirect("team")
    return render(request, "team.html", {"notes": shared.profile()})


@require_POST
def sign_in(request):
    """With no password, which is why the example listens only on this machine."""
    login(request, get_object_or_404(User, username=request.POST.get("name")))
    return redirect("chat")
