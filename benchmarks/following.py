"""How fast `hindsight_sync` backfills beside the embedder alone, and what a cascade costs.

python -m benchmarks.following [--locomo FILE] [--rows N] [--banks N]
"""

import argparse
from itertools import cycle, islice
from pathlib import Path

from django.db import connection, models
from django.test.utils import CaptureQueriesContext

from benchmarks import harness, recall_sets
from memory.conf import conf
from memory.host import backfill
from memory.providers.embeddings import get_embedder
from memory.sync import Follow, follow


class Customer(models.Model):
    org = models.IntegerField()

    class Meta:
        app_label = "auth"


class Message(models.Model):
    customer = models.ForeignKey(Customer, models.CASCADE)
    body = models.TextField()

    class Meta:
        app_label = "auth"


@follow(Message)
class MessageMemory(Follow):
    def bank(self, message):
        return f"org-{message.customer.org}"

    def item(self, message):
        return {"content": message.body, "tags": [f"customer:{message.customer_id}"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, help="take the messages from it, not from the notes set")
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--banks", type=int, default=10)
    options = parser.parse_args()
    labelled = recall_sets.locomo(options.locomo) if options.locomo else recall_sets.notes()
    samples = cycle(item["content"] for _, items in labelled.documents for item in items)
    texts = [f"{text} ({number})" for number, text in enumerate(islice(samples, options.rows))]
    with harness.scratch_database():
        with connection.schema_editor() as editor:
            editor.create_model(Customer)
            editor.create_model(Message)
        customers = [Customer.objects.create(org=number) for number in range(options.banks)]
        Message.objects.bulk_create(Message(customer=c, body=t) for c, t in zip(cycle(customers), texts))
        embedder = get_embedder(conf.EMBEDDING_MODEL)
        embedder.embed(texts[:10])
        alone = harness.timed(lambda: embedder.analyse(texts))
        synced, again = harness.timed(backfill.sync), harness.timed(backfill.sync)
        with CaptureQueriesContext(connection) as deleting:
            customers[0].delete()
        rates = {"embedder": alone, "sync": synced, "second sync": again}
        row = {f"{name} rows/s": len(texts) / seconds for name, seconds in rates.items()}
        harness.report("Following", [row | {"share": alone / synced, "queries to delete": len(deleting)}])


if __name__ == "__main__":
    main()
