"""This app's operation type and receiver. Imported once the apps are ready."""

from hindsight.webhooks.deliveries import WAITS, queue_deliveries, run_delivery
from hindsight.webhooks.messages import DELIVERY
from memory import signals
from memory.operations.kinds import KINDS, Kind

KINDS[DELIVERY] = Kind(
    run_delivery, label="Webhook delivery", deadline=600, attempts=len(WAITS) + 1, in_thread=True
)

signals.recorded.connect(queue_deliveries)
