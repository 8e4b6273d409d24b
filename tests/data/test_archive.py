import gzip
import io
import json
import stat
import uuid
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command

from consolidation.api import Memory, export_bank, import_bank
from consolidation.archive import export, restore
from consolidation.archive.tables import TABLES
from consolidation.models import Directive, KnowledgeNode, MentalModel
from memory import testing
from memory.api import (
    configure_bank,
    delete_bank,
    delete_document,
    forget,
    recall,
    retain,
    supersede,
    update_memory,
)
from memory.banks.aliases import add_alias
from memory.errors import Conflict, InvalidInput
from memory.models import (
    AsyncOperation,
    Bank,
    Embedding,
    ErasedPassages,
    MemoryUnit,
    PossibleChange,
    TermCount,
    UnitTerms,
)
from memory.models.documents import document_digest
from tests.data.helpers import (
    MARKER,
    SECRET,
    Narrow,
    depot_model,
    extract_sentences,
    fill_bank,
    model_name,
    traces,
)
from tests.replay import replayed
from tests.threads import elsewhere

pytestmark = pytest.mark.django_db

VERSION_1 = Path(__file__).with_name("version-1.jsonl")


@pytest.fixture
@replayed
def bank():
    """Rows in every table, a fresh and a stale model, and a retain that is still queued."""
    retain("acme", "Soon deleted.", document_id="deleted")
    delete_document("acme", "deleted")
    ErasedPassages.objects.create(bank_id="acme", digest=document_digest("bins"), passages=[7])
    fill_bank()
    configure_bank("acme", name="Acme", mission="Run the depot.", skepticism=5)
    Directive.objects.create(bank_id="acme", name="Tone", content="Be brief.")
    yard = depot_model(refresh_after_consolidation=False, tags=["yard"])
    folder = KnowledgeNode.objects.create(bank_id="acme", name="Site", id=uuid.UUID(int=2))
    KnowledgeNode.objects.create(
        bank_id="acme", name="Yard", id=uuid.UUID(int=1), parent=folder, mental_model=yard
    )
    add_alias("acme", "acme-old", primary=True)
    testing.drain()
    with pytest.MonkeyPatch.context() as patch:
        extract_sentences(patch)
        retain(
            "acme",
            "It froze. The café’s pipe burst.",
            tags=["yard"],
            timestamp="2025-03-01T23:30:00.000123-08:00",
        )
    update_memory("acme", MemoryUnit.objects.get(text="It froze.").pk, invalidated=True)
    retain("acme", ["Ann has the van.", "Bo has the van."], tags=["yard"])
    ann, bo = MemoryUnit.objects.filter(text__endswith="the van.").order_by("text")
    supersede("acme", ann.pk, by=bo.pk)
    PossibleChange.objects.create(old=ann, new=bo, confidence=0.4)
    testing.drain()
    retain("acme", "The gate is green.", document_id="gate", background=True)
    (paused := Memory("acme", tags=["cy"])).pause()
    paused.remember([{"role": "user", "content": "Not kept."}])


def exported(bank_id="acme"):
    export_bank(bank_id, stream := io.BytesIO())
    return stream.getvalue()


def lines_of(archive):
    return [json.loads(line) for line in gzip.decompress(archive).splitlines()]


def packed(lines):
    return gzip.compress("".join(json.dumps(line) + "\n" for line in lines).encode())


def stored():
    """What the database holds, read without the exporter and without serial keys."""
    rows = {}
    for model in [
        *(table.model for table in TABLES if table.model is not AsyncOperation),
        UnitTerms,
        TermCount,
    ]:
        serial = {"id"} if model._meta.auto_field else set()
        names = [field.attname for field in model._meta.concrete_fields if field.attname not in serial]
        names = [name.replace("document_id", "document__external_id") for name in names]
        rows[model.__name__] = sorted(map(repr, model.objects.values_list(*names)))
    rows["Embedding"] = sorted((row.unit_id, str(row.vector)) for row in Embedding.objects.all())
    return rows


def staleness(bank_id):
    return [model.stale_reasons for model in MentalModel.objects.filter(bank=bank_id).order_by("created_at")]


def answers(bank_id):
    return {(found.text, found.fact_type) for found in recall(bank_id, "vault codeword").results}


def test_the_round_trip_loses_nothing_and_calls_no_model(bank, monkeypatch):
    before, archive, stale = stored(), exported(), staleness("acme")
    assert all(before.values()) and stale[0] == [] and "new memories" in stale[1]
    delete_bank("acme")
    with monkeypatch.context() as patch:
        patch.setattr(restore, "BATCH_ROWS", 2)
        patch.setattr(testing.HashEmbedder, "encode", None)
        result = import_bank(io.BytesIO(archive))
    assert all(result.rows.values())
    assert (stored(), staleness("acme")) == (before, stale)
    assert list(AsyncOperation.objects.values_list("operation_type", flat=True)) == ["retain"]
    testing.drain()
    assert MemoryUnit.objects.filter(text="The gate is green.").count() == 1


def test_a_real_models_vectors_and_scores_survive(real_embeddings):
    retain("acme", [SECRET, "The depot shuts at six."])

    def state():
        rows = sorted((str(row.vector), bytes(row.signs)) for row in Embedding.objects.all())
        return rows, recall("acme", "password", query_timestamp="2030-01-01").results

    before, archive = state(), exported()
    delete_bank("acme")
    import_bank(io.BytesIO(archive))
    assert state() == before and all(signs for _, signs in before[0])


def test_a_copy_stands_beside_its_original_with_provenance_of_its_own(bank):
    import_bank(io.BytesIO(exported()), "copy")
    assert answers("copy") == answers("acme") and staleness("copy") == staleness("acme")
    delete_bank("acme")
    assert forget("copy", document_id="absent").mental_models == 0
    assert forget("copy", document_id="secret").mental_models == 1
    assert traces(bank_id="copy") == set()


def test_an_archive_from_another_embedding_model_is_embedded_again(bank, settings):
    archive, before = exported(), stored()
    delete_bank("acme")
    settings.HINDSIGHT_EMBEDDING_MODEL = model_name(Narrow)
    import_bank(io.BytesIO(archive))
    assert stored() | {"Embedding": None} == before | {"Embedding": None}
    assert Embedding.objects.filter(space__dimensions=16).count() == MemoryUnit.objects.count()
    assert recall("acme", "vault codeword").results[0].text == SECRET


def test_a_truncated_or_damaged_archive_changes_nothing(bank):
    archive = exported()
    lines = lines_of(archive)
    delete_bank("acme")
    broken = [archive[:size] for size in (0, 5, 100, len(archive) // 2, len(archive) - 9, len(archive) - 1)]
    broken += [packed(lines[:-1]), packed(lines[:-2] + lines[-1:]), packed(lines * 2), b"plain text"]
    broken += [archive[:at] + bytes([archive[at] ^ 1]) + archive[at + 1 :] for at in (2000, len(archive) - 6)]
    for data in broken:
        with pytest.raises(InvalidInput, match="Nothing was imported"):
            import_bank(io.BytesIO(data))
        assert not Bank.objects.exists()


@pytest.mark.parametrize(
    ("table", "change"),
    [
        ("unit", {"fact_type": "rumour"}),
        ("unit", {"text": "a\0b"}),
        ("unit", {"bank_id": "other"}),
        ("unit", {"tags": {"a": 1}}),
        ("unit", {"vector": "AAAA"}),
        ("unit", {"created_at": "soon"}),
        ("passage", {"document": "absent"}),
        ("entity", {"table": "auth_user"}),
        ("observation_source", {"fact": "of the other bank"}),
    ],
)
def test_a_row_that_does_not_belong_is_refused(bank, table, change):
    retain("other", "Not yours.")
    lines = lines_of(exported())
    delete_bank("acme")
    if "fact" in change:
        change = {"fact": str(MemoryUnit.objects.get().pk)}
    next(line for line in lines if line.get("table") == table).update(change)
    with pytest.raises(InvalidInput, match="cannot be stored"):
        import_bank(io.BytesIO(packed(lines)))
    assert [bank.pk for bank in Bank.objects.all()] == ["other"]


def test_an_existing_bank_and_a_later_version_are_refused():
    configure_bank("acme")
    header, *rest = lines_of(exported())
    with pytest.raises(Conflict, match="--bank"):
        import_bank(io.BytesIO(exported()))
    with pytest.raises(InvalidInput, match="Upgrade"):
        import_bank(io.BytesIO(packed([header | {"version": 999}, *rest])), "copy")
    assert import_bank(io.BytesIO(exported()), "copy").rows["unit"] == 0


@pytest.mark.django_db(transaction=True)
def test_writes_during_an_export_are_not_in_it(monkeypatch):
    fill_bank()
    before, rows_of = exported(), export.rows_of

    def with_a_writer(table, *arguments):
        if table.name == "unit":
            elsewhere(lambda: (forget("acme", document_id="secret"), retain("acme", "Late.")))
        return rows_of(table, *arguments)

    monkeypatch.setattr(export, "rows_of", with_a_writer)
    assert lines_of(exported()) == lines_of(before)
    assert traces() == set()


def test_a_version_1_archive_still_opens():
    """The fixture is what the first release wrote. It is never written again."""
    result = import_bank(io.BytesIO(gzip.compress(VERSION_1.read_bytes())))
    assert result.rows["unit"] == MemoryUnit.objects.count() == 8
    assert recall("acme", "vault codeword").results[0].text == SECRET
    assert MemoryUnit.objects.observations().get().sources.count() == 3
    assert MARKER in MentalModel.objects.fresh().get().content


# Worked out again on import, or a matter of one installation and not of the bank.
LEFT_OUT = {
    "Embedding": "unit space vector signs",  # Carried on the unit's line.
    "EmbeddingSpace": "id model dimensions reading active switched_at",
    "UnitTerms": "unit terms fingerprint sentences",
    "MemoryUnit": "personal sketch erasing",  # The first two are of the index. What is being erased is not exported.
    "TermCount": "term units",
    "BankCounter": "indexed_units indexed_terms",
    "Bank": "id",  # In the header.
    "AsyncOperation": "operation_type dedupe_key lock_key available_at waiting_reason attempts failures token "
    "worker lease_expires_at deadline_at started_at updated_at actor transport",
}
NOT_OF_A_BANK = {"Event", "EventCount", "FollowedRow", "FormSubmission", "WorkerPulse", "LLMCall"}


def test_every_model_and_field_is_carried_or_left_out_on_purpose():
    carried = {table.model: table.fields for table in TABLES}
    forgotten = [
        f"{model.__name__}.{field.name}"
        for label in ("hindsight_memory", "hindsight_consolidation")
        for model in apps.get_app_config(label).get_models()
        if model.__name__ not in NOT_OF_A_BANK and not model._meta.proxy
        for field in model._meta.concrete_fields
        if field is not model._meta.auto_field
        and field.name not in ["bank", *carried.get(model, ()), *LEFT_OUT.get(model.__name__, "").split()]
    ]
    assert forgotten == [], (
        "Add these to consolidation/archive/tables.py, and see whether forget reaches them."
    )


def test_the_commands(bank, tmp_path):
    path = tmp_path / "acme.jsonl.gz"
    call_command("hindsight_export", "acme", path, stdout=io.StringIO())
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    with pytest.raises(CommandError, match="no bank"):
        call_command("hindsight_export", "absent", path)
    assert list(tmp_path.iterdir()) == [path]
    call_command("hindsight_import", path, "--bank", "copy", "--json", stdout=(out := io.StringIO()))
    assert json.loads(out.getvalue())["rows"]["unit"] == MemoryUnit.objects.filter(bank="copy").count() == 10
    for command in (["hindsight_import"], ["hindsight_export", "acme"]):
        with pytest.raises(CommandError, match="No such file"):
            call_command(*command, tmp_path / "absent" / "file")
