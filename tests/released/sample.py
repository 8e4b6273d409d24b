"""Fills the bank that the stored dumps and archives hold. Run by the release that they are named after.

python manage.py migrate && python manage.py shell < tests/released/sample.py
python manage.py hindsight_export harbour archive-1.jsonl.gz
pg_dump --no-owner --no-privileges --inserts > schema-1.sql
"""

from consolidation.api import create_mental_model
from consolidation.models import Directive
from memory.api import configure_bank, recall, retain, update_memory
from memory.testing import drain

configure_bank("harbour", mission="Run the harbour office.")
retain("harbour", "The ferry leaves at nine.", document_id="a", tags=["ferry"], timestamp="2025-01-10")
retain("harbour", "The ferry leaves at nine.", document_id="b", tags=["ferry"], timestamp="2025-01-12")
retain(
    "harbour",
    "Inés: I moor the Kittiwake at berth 4.\nBo: The crane was serviced on 3 March 2025.",
    document_id="chat",
    metadata={"channel": "radio"},
    context="Morning call",
    timestamp="2025-03-05T08:00:00Z",
)
retain("harbour", "Diesel costs 2 euros a litre.", document_id="fuel", timestamp="2025-02-01")
update_memory("harbour", recall("harbour", "diesel").results[0].id, text="Diesel costs 3 euros a litre.")
Directive.objects.create(bank_id="harbour", name="Brief", content="Answer in one line.")
create_mental_model(
    "harbour", name="Ferry", source_query="When does the ferry leave?", refresh_after_consolidation=True
)
drain()
retain("harbour", "The lighthouse is painted red.", document_id="queued", background=True)
