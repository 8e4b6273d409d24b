"""All of this site's memory code."""

from consolidation.api import Memory
from docs.example.model import ask_model


def memory_for(request):
    if request.user.is_authenticated:
        teams = [f"team-{group.name}" for group in request.user.groups.all()]
        return Memory(f"user-{request.user.pk}", also_read=teams)


def answer(request, chat_id, messages):
    mine = memory_for(request)
    known = mine.context(messages).text
    reply = {"role": "assistant", "content": ask_model(known, messages)}
    mine.remember([*messages, reply], chat_id=chat_id)
    return reply, known
