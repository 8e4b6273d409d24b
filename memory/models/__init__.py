from memory.models.banks import Bank, BankAlias, BankCounter, ScopeRevision
from memory.models.console import FormSubmission, InFlightOperation, Overview
from memory.models.documents import DeletedDocument, Document, ErasedPassages, Passage
from memory.models.events import Event, EventCount
from memory.models.following import FollowedRow
from memory.models.graph import CausalLink, Entity, Mention
from memory.models.ledger import LLMCall
from memory.models.operations import AsyncOperation, WorkerPulse
from memory.models.search import Embedding, EmbeddingSpace, TermCount, UnitTerms
from memory.models.supersession import PossibleChange, Supersession
from memory.models.units import MemoryUnit, ObservationHistory, ObservationSource

__all__ = [
    "AsyncOperation",
    "Bank",
    "BankAlias",
    "BankCounter",
    "CausalLink",
    "DeletedDocument",
    "Document",
    "Embedding",
    "EmbeddingSpace",
    "Entity",
    "ErasedPassages",
    "Event",
    "EventCount",
    "FollowedRow",
    "FormSubmission",
    "InFlightOperation",
    "LLMCall",
    "MemoryUnit",
    "Mention",
    "ObservationHistory",
    "ObservationSource",
    "Overview",
    "Passage",
    "PossibleChange",
    "ScopeRevision",
    "Supersession",
    "TermCount",
    "UnitTerms",
    "WorkerPulse",
]
