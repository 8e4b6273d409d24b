"""Embeddings from the OpenAI-compatible endpoint that HINDSIGHT_LLM_BASE_URL names."""

import numpy as np

from memory.errors import ProviderError, ProviderUnavailable
from memory.providers.embeddings import Embedder
from memory.providers.llm import transport

# One over-long text fails its whole batch. No tokenizer makes more tokens than bytes; OpenAI takes 8,192.
MAX_BYTES = 8000


class RemoteEmbedder(Embedder):
    def __init__(self, model: str) -> None:
        self.model = model

    def encode(self, texts: list[str]) -> np.ndarray:
        create = transport.client().embeddings.with_streaming_response.create
        inputs = [text.encode()[:MAX_BYTES].decode(errors="ignore") or " " for text in texts]
        budget = transport.Budget()
        while True:
            try:
                answer = budget.run(
                    lambda: transport.post(
                        create, budget.seconds, model=self.model, input=inputs, encoding_format="float"
                    )
                )
                break
            except ProviderUnavailable as error:
                budget.pause(error)
            except transport.Rejected as refusal:
                refusal.log()
                raise
        try:
            rows = sorted(answer["data"], key=lambda row: row.get("index") or 0)
            return np.array([row["embedding"] for row in rows], dtype=np.float32)
        except (LookupError, TypeError, ValueError, AttributeError):
            raise ProviderError("The model service's answer is not a list of embeddings.") from None
