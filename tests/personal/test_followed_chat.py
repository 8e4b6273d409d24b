import pytest

from consolidation.api import context
from memory.sync import Follow
from memory.testing import drain
from tests.host.conftest import bulk, following, new_ticket  # noqa: F401
from tests.host.desk.models import Message

QUESTION, ANSWER = "Which colour shall I order for the sofa?", "The blue one."


class Turns(Follow):
    def bank(self, message):
        return "acme"

    def item(self, message):
        role = "assistant" if message.body.endswith("?") else "user"
        return {"role": role, "content": message.body, "tags": ["hidden" if message.read else "shown"]}

    def conversation(self, message):
        return message.ticket_id


@pytest.mark.parametrize("in_bulk", [False, True])
def test_a_short_reply_is_given_with_the_question_of_its_own_chat(following, in_bulk):  # noqa: F811
    following(Message, Turns)
    ours, other = new_ticket(), new_ticket()
    bulk(other, [f"Parcel {number} of the sofa order has left the depot." for number in range(60)])
    said = [(ours, QUESTION), (other, "Is the gate locked?"), (ours, ANSWER)]
    rows = [Message(pk=998 + number, ticket=ticket, body=body) for number, (ticket, body) in enumerate(said)]
    Message.objects.bulk_create(rows if in_bulk else [])
    for row in [] if in_bulk else rows:
        row.save()
    drain()

    def known():
        return context("acme", "Which colour for the sofa?", tags=["shown"]).text

    assert f"Assistant: {QUESTION} / User: {ANSWER}" in known()
    Message.objects.filter(body=ANSWER).update(read=True)
    drain()
    assert ANSWER not in known()
