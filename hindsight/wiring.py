"""This app's operation type and receiver. Imported once the apps are ready."""

from hindsight.webhooks.deliveries import queue_deliveries, run_delivery
from hindsight.webhooks.messages import DELIVERY
from memory import signals
from memory.operations.kinds import KINDS, Kind

KINDS[DELIVERY] = Kind(run_delivery, label="Webhook delivery", deadline=600, in_thread=True)

signals.recorded.connect(queue_deliveries)
