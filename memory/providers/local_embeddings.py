"""Sentence encoders that run in this process."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from tokenizers import Encoding

from memory.providers.cores import usable_cores
from memory.providers.embeddings import ENGLISH, FULL_PRECISION, MULTILINGUAL, Embedder, Encoded
from memory.providers.model_files import INT8_ONNX, ONNX, SAFETENSORS, ModelFiles
from memory.providers.onnx import OnnxModel
from memory.providers.reading import POOLINGS, SETTING_FILES, Reading, own_reading
from memory.text.languages import IS_UNSPACED
from memory.text.words import STOP_WORDS

# For each short name: the model, its weights, and how it reads. Both run in 8-bit integers.
BUILT_IN = {
    ENGLISH: (FULL_PRECISION, INT8_ONNX, Reading()),
    MULTILINGUAL: (
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        SAFETENSORS,
        Reading(max_tokens=128),
    ),
}
MAX_CONCURRENT_BATCHES = 8
MAX_SIGNED_TOKENS = 80
UNKNOWN = ("[UNK]", "<unk>")
# Everyday characters. An English vocabulary holds a few hundred Han characters, and not these.
COMMON_HAN = "想要吃做喜着快住"
# A word that takes this many tokens for each letter is being spelled out.
SPELLED_OUT = 0.6


def files_of(model: str) -> ModelFiles:
    if model in BUILT_IN:
        source, weights, _ = BUILT_IN[model]
        return ModelFiles(source, [weights], settings=())
    if model == FULL_PRECISION:  # The weights of ENGLISH lie in the same cache, and must not stand in.
        return ModelFiles(model, [ONNX], settings=SETTING_FILES)
    return ModelFiles(model, settings=SETTING_FILES)


class OnnxEmbedder(Embedder):
    # On a CPU a larger batch saves no time, and the memory that it took stays with the process.
    batch_size, batch_characters = 8, 700

    def __init__(self, model: str, reading: Mapping[str, Any] | None = None) -> None:
        """A `reading` that was stored with vectors stands in for the model's own."""
        files = files_of(model)
        if small := model in BUILT_IN:
            own = BUILT_IN[model][2]
            self.batch_size = (
                1  # Integers are scaled for a whole batch, so a vector would depend on the others.
            )
            # A small model gains little from sharing a batch among cores, so each core takes its own.
            self.concurrency = min(usable_cores(), MAX_CONCURRENT_BATCHES)
        self.how = Reading(**reading) if reading is not None else own if small else own_reading(files)
        self.reading = dict(asdict(self.how).items() - asdict(Reading()).items())
        self.model = OnnxModel(files, quantize=small, threads=int(small), max_tokens=self.how.max_tokens)
        self.reads_other_scripts = not {*self.model.tokenizer.encode(COMMON_HAN).tokens} & {*UNKNOWN}

    def encode_with_tokens(self, texts: list[str]) -> list[Encoded]:
        return self._encode(self.how.passage_prefix, texts)

    def encode_queries(self, texts: list[str]) -> list[Encoded]:
        return self._encode(self.how.query_prefix, texts)

    def _encode(self, prefix: str, texts: list[str]) -> list[Encoded]:
        texts = [prefix + text for text in texts]
        output, encodings = self.model.run(texts)
        if output.ndim == 2:  # The model pools by itself.
            return [Encoded(vector) for vector in output]
        return [self._pooled(len(prefix), *each) for each in zip(texts, encodings, output, strict=True)]

    def _pooled(self, start: int, text: str, encoding: Encoding, vectors: np.ndarray) -> Encoded:
        tokens = encoding.tokens
        first: dict[str, tuple[int, str]] = {}
        letters = unread = 0
        for spelled, numbers in _words(text, encoding, start):
            letters += len(spelled)
            spelled_out = not self.reads_other_scripts and len(numbers) >= SPELLED_OUT * len(spelled)
            if not spelled.isascii() and (spelled_out or tokens[numbers[0]] in UNKNOWN):
                unread += len(spelled)
            for number in numbers:
                if tokens[number] not in UNKNOWN and len(first) < MAX_SIGNED_TOKENS:
                    first.setdefault(tokens[number], (number, spelled))
        return Encoded(
            vector=POOLINGS[self.how.pooling](vectors[: sum(encoding.attention_mask)]),
            signs=np.packbits(vectors[[number for number, _ in first.values()]] > 0, axis=1),
            words=[word for _, word in first.values()],
            unread=unread / max(letters, 1),
        )


def _words(text: str, encoding: Encoding, start: int) -> list[tuple[str, list[int]]]:
    """The content words after `start`, each with the numbers of its tokens.

    Some tokenizers end a word only at a space, so punctuation is left out and unspaced text is split here.
    """
    offsets = encoding.offsets
    grouped = defaultdict(list)
    for number, (word, (begin, end)) in enumerate(zip(encoding.word_ids, offsets, strict=True)):
        piece = text[begin:end]
        if word is not None and end > start and (piece.isalnum() or any(map(str.isalnum, piece))):
            grouped[word, begin if IS_UNSPACED(piece) else None].append(number)
    words = ((text[offsets[ns[0]][0] : offsets[ns[-1]][1]].strip().lower(), ns) for ns in grouped.values())
    return [(spelled, numbers) for spelled, numbers in words if spelled not in STOP_WORDS]
