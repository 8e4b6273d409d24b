"""Typed defaults of the `HINDSIGHT_*` Django settings, which are read when they are used."""

from typing import Any

from django.conf import settings

OUR_APPS = {"hindsight_memory", "hindsight_consolidation"}


class Conf:
    LLM_BASE_URL: str = ""
    LLM_API_KEY: str = ""
    LLM_MODEL: str = ""
    LLM_PROVIDER: str = ""
    LLM_OPTIONS: dict[str, Any] = {}
    LLM_HEADERS: dict[str, Any] = {}
    LLM_TIMEOUT: float = 180
    LLM_CONCURRENCY: int = 4
    DAILY_TOKEN_CAP: int = 0

    EMBEDDING_MODEL: str = "english"
    RERANKER_MODEL: str = ""
    NLI_MODEL: str = "cross-encoder/nli-deberta-v3-xsmall"

    PLANNER: Any = ""
    CONSOLIDATION_ROUND_SIZE: int = 100
    LEASE_SECONDS: int = 60
    MAX_PENDING_OPERATIONS: int = 10_000
    EVENT_RETENTION_DAYS: int = 365
    WEBHOOK_ALLOWED_HOSTS: list[str] = []
    REPLICA: str = ""
    WAKE: str = ""
    BANKS_FOR: str = ""
    MEMORY_FOR: str = ""

    def __getattribute__(self, name: str) -> Any:
        default = super().__getattribute__(name)
        return getattr(settings, f"HINDSIGHT_{name}", default) if name.isupper() else default

    @property
    def judges_changes(self) -> bool:
        """A planner of the host's judges meaning by itself. Tests download and call no model unasked."""
        in_tests = self.EMBEDDING_MODEL.startswith("python:memory.testing.")
        return not self.PLANNER and not (
            in_tests and getattr(settings, "HINDSIGHT_NLI_MODEL", "") in ("", "off")
        )

    @property
    def uses_local_model(self) -> bool:
        return self.judges_changes and self.NLI_MODEL not in ("", "off")

    @property
    def uses_llm(self) -> bool:
        return bool(self.LLM_MODEL or self.LLM_PROVIDER)


conf = Conf()
