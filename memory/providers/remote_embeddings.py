"""Embeddings from the OpenAI-compatible endpoint that HINDSIGHT_LLM_BASE_URL names."""

import re
from typing import Any

import numpy as np

from memory.conf import conf
from memory.errors import ProviderError, ProviderUnavailable
from memory.providers.embeddings import Embedder
from memory.providers.llm import transport
from memory.text.credentials import masked

# No tokenizer makes more tokens than bytes. OpenAI takes 8,192, and the smallest models 128.
MAX_BYTES = 8000
ALWAYS_FITS_BYTES = 120
TOO_LONG = re.compile(r"too (long|large|many)|context.(length|size|window)|exceed|maximum|less than", re.I)


class _InputTooLong(Exception):
    pass


class RemoteEmbedder(Embedder):
    def __init__(self, model: str) -> None:
        self.model = model

    def encode(self, texts: list[str]) -> np.ndarray:
        try:
            return np.array(self._embed([_cut(masked(text), MAX_BYTES) for text in texts]), dtype=np.float32)
        except (LookupError, TypeError, ValueError, AttributeError):
            raise ProviderError("The model service's answer is not a list of embeddings.") from None

    def _embed(self, texts: list[str]) -> list[Any]:
        """No service states its limit. One long text fails its batch, so it is found, and only it is cut."""
        try:
            rows = self._ask(texts)["data"]
        except _InputTooLong:
            if half := len(texts) // 2:
                return self._embed(texts[:half]) + self._embed(texts[half:])
            return self._embed([_cut(texts[0], len(texts[0].encode()) // 2)])
        return [row["embedding"] for row in sorted(rows, key=lambda row: row.get("index") or 0)]

    def _ask(self, texts: list[str]) -> dict[str, Any]:
        budget = transport.Budget()
        may_be_long = sum(len(text.encode()) for text in texts) > ALWAYS_FITS_BYTES
        service_is_up = False
        while True:
            try:
                return self._post(texts, budget)
            except ProviderUnavailable as error:
                # llama.cpp answers 500 to long input. A second one, while a word gets through, is no outage.
                if may_be_long and isinstance(error, transport.ServerError):
                    if service_is_up:
                        raise _InputTooLong from None
                    if service_is_up := self._takes_a_word():
                        continue
                budget.pause(error)
            except transport.Rejected as refusal:
                about_length = refusal.status in (400, 422) and TOO_LONG.search(refusal.detail)
                if may_be_long and (refusal.status == 413 or about_length):
                    raise _InputTooLong from None
                refusal.log()
                raise

    def _takes_a_word(self) -> bool:
        try:
            self._post(["ready"], transport.Budget())
        except ProviderError:
            return False
        return True

    def _post(self, texts: list[str], budget: transport.Budget) -> dict[str, Any]:
        # Where the URL is also the chat model's, the deployment that it names is not ours.
        url = transport.endpoint("embeddings", self.model if conf.LLM_MODEL and not conf.LLM_PROVIDER else "")
        body = {"model": self.model, "input": texts, "encoding_format": "float"}
        return budget.run(lambda: transport.post(url, body, budget.seconds))


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore") or " "
