import pytest

from memory.host import triggers
from memory.host.followers import FOLLOWERS
from memory.sync import Follow, follow
from tests.host.desk.models import Customer, Message, Organization, Ticket


class MessageMemory(Follow):
    watch = ["ticket__private"]

    def bank(self, message):
        return f"org-{message.ticket.customer.org_id}"

    def item(self, message):
        if "explode" in message.body:
            raise ValueError(f"cannot read {message.body}")
        if not message.ticket.private:
            return {"content": message.body, "tags": [f"customer:{message.ticket.customer_id}"]}


@pytest.fixture
def following(transactional_db):
    """Follows a model until the test ends."""

    def start(model, follower):
        follow(model)(follower)
        triggers.install()

    yield start
    FOLLOWERS.clear()
    triggers.install(remove_others=True)


def new_ticket(org=1):
    org, _ = Organization.objects.get_or_create(pk=org)
    return Ticket.objects.create(customer=Customer.objects.create(org=org))


@pytest.fixture
def ticket(following):
    following(Message, MessageMemory)
    return new_ticket()


def bulk(ticket, bodies):
    return Message.objects.bulk_create(Message(ticket=ticket, body=body) for body in bodies)
