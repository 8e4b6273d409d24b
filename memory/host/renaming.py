"""Carrying a followed model's documents over to its new label, after `RenameModel` or a move to another app."""

from collections import defaultdict

from django.db.models import Exists, OuterRef

from memory import signals
from memory.banks.locking import lock_bank
from memory.host.erasing import erase_later
from memory.models import AsyncOperation, Document, ErasedPassages, FollowedRow
from memory.models.batches import in_batches
from memory.models.documents import document_digest
from memory.retain.erased import erased_from
from memory.retain.payload import edit_payloads, payload_of, retains

BATCH = 1000


def relabel(old: str, new: str) -> None:
    """Their facts keep their ids and corrections, and what was forgotten stays so. Needs a transaction."""
    states = FollowedRow.objects.filter(model=old)
    twin = FollowedRow.objects.filter(model=new, path=OuterRef("path"), key=OuterRef("key"))
    for keys in in_batches(states.filter(path="").exclude(bank_id=""), BATCH):
        moving: dict[str, dict[str, str]] = defaultdict(dict)
        doubled = defaultdict(list)
        for state in states.filter(pk__in=keys).annotate(has_twin=Exists(twin)):
            if state.has_twin:  # New code saved it before `migrate` ran.
                doubled[state.bank_id].append(state.document_id)
            else:
                moving[state.bank_id][state.document_id] = f"{new}:{state.key}"
        for bank_id, document_ids in doubled.items():
            erase_later(bank_id, document_ids)
        for bank_id, names in moving.items():
            if lock_bank(bank_id):
                rename_documents(bank_id, names)
    states.filter(Exists(twin)).delete()
    # The id is part of the digest, so each row is queued once more. Its passages are unchanged, and are kept.
    states.update(model=new)


def rename_documents(bank_id: str, names: dict[str, str]) -> None:
    documents = list(Document.objects.filter(bank=bank_id, external_id__in=names))
    for document in documents:
        document.external_id = names[document.external_id]
    Document.objects.bulk_update(documents, ["external_id"])
    erased = erased_from(bank_id, names)
    for name, row in erased.items():
        row.digest = document_digest(names[name])
    ErasedPassages.objects.bulk_update(erased.values(), ["digest"])

    def rename(operation: AsyncOperation) -> bool:
        payload = payload_of(operation)
        payload["document_ids"] = [names.get(name, name) for name in payload["document_ids"]]
        for entry in payload.get("documents", ()):
            entry["document_id"] = names.get(entry["document_id"], entry["document_id"])
        return True

    edit_payloads(retains(bank_id).filter(task_payload__document_ids__has_any_keys=list(names)), rename)
    signals.renamed.send(None, bank_id=bank_id)
