"""Two invented people and their team, with a few earlier chats."""

from datetime import timedelta

from django.contrib.auth.models import Group, User
from django.utils import timezone

from consolidation.api import Memory

TEAM = "harbour"
TEAM_NOTES = [
    "The next release goes out on Friday afternoon.",
    "The team lunch is on Thursdays, and the budget is 20 euros a head.",
    "The office Wi-Fi is called harbour-guest.",
]
# For each person their chats: a name, how many days ago it was, and the turns, which the person opens.
PEOPLE = {
    "Ana": [
        ("Getting started", 200, ["Hi! I live in Porto.", "Nice to meet you. How can I help?"]),
        ("House style", 90, ["From now on, keep your answers short.", "Will do."]),
        ("Snacks", 60, ["I'm allergic to peanuts.", "Noted. I won't suggest anything with peanuts."]),
        ("Calendar", 30, ["I don't work on Fridays.", "I'll keep your Fridays free.", "Thanks!"]),
        ("The move", 10, ["I moved to Berlin last week.", "Congratulations on the move!"]),
    ],
    "Ben": [
        ("Dinner ideas", 120, ["I'm vegan. What can I cook tonight?", "Try a chickpea curry."]),
        ("Mornings", 45, ["I take my daughter to school at eight every day.", "I'll plan around that."]),
        ("Running", 5, ["I signed up for a half marathon in May.", "Good luck with the training!"]),
    ],
}


def create_people():
    team, is_new = Group.objects.get_or_create(name=TEAM)
    if not is_new:
        return
    for note in TEAM_NOTES:
        Memory(f"team-{TEAM}").add(note)
    for name, chats in PEOPLE.items():
        user = User.objects.create_user(name)
        user.groups.add(team)
        for chat_id, days, turns in chats:
            said_at = timezone.now() - timedelta(days=days)
            messages = [
                {"role": ("user", "assistant")[number % 2], "content": text, "timestamp": said_at}
                for number, text in enumerate(turns)
            ]
            Memory(f"user-{user.pk}").remember(messages, chat_id=chat_id)
