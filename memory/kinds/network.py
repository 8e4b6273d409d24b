"""The network: a vector for each word piece, residual convolutions, pooling, and one head for each task."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

TOKENIZER = Path(__file__).with_name("tokenizer.json")
WEIGHTS = Path(__file__).with_name("weights.safetensors")
UNKNOWN = 1  # The piece for a word in another script, or for one that is too long to be a word.
MAX_UNKNOWN_SHARE = 0.3
# Of a long text, this much is read at each end.
END_CHARACTERS = 200
END_PIECES = 32
DILATIONS = (1, 2, 4)  # How far each convolution looks to either side.
BATCH = 32
# Rows in one matrix product. For more, BLAS wakes its threads, which costs four times the CPU on a busy machine.
BLOCK = 8


@cache
def tokenizer() -> Tokenizer:
    return Tokenizer.from_file(str(TOKENIZER))


@cache
def weights() -> dict[str, np.ndarray]:
    return load_file(WEIGHTS)


def pieces(text: str) -> list[int]:
    """With a mark at the start and one at the end."""
    if len(text) > 2 * END_CHARACTERS:
        text = f"{text[:END_CHARACTERS]} {text[-END_CHARACTERS:]}"
    ids = tokenizer().encode(text.encode(errors="ignore").decode()).ids  # It refuses lone surrogates.
    return ids if len(ids) <= 2 * END_PIECES else ids[:END_PIECES] + ids[-END_PIECES:]


def scores(texts: Sequence[str], head: str) -> tuple[np.ndarray, np.ndarray]:
    """The head's logits for each text, and whether the text could be read."""
    rows = [pieces(text) for text in texts]
    logits = np.empty((len(rows), len(weights()[f"{head}.bias"])), np.float32)
    for start in range(0, len(rows), BATCH):
        logits[start : start + BATCH] = linear(head, features(rows[start : start + BATCH]))
    readable = [row.count(UNKNOWN) < MAX_UNKNOWN_SHARE * len(row[1:-1]) for row in rows]
    return logits, np.array(readable, bool)


def features(rows: list[list[int]]) -> np.ndarray:
    """The rows are laid end to end, so that short ones cost little, and none sees past its own ends."""
    ids, lengths = np.concatenate(rows), np.array([len(row) for row in rows])
    starts, places = lengths.cumsum() - lengths, np.arange(len(ids))
    first, last = starts.repeat(lengths), (starts + lengths - 1).repeat(lengths)
    state = weights()["vectors"][ids] * weights()["scales"][ids]
    for layer, reach in enumerate(DILATIONS):
        window = (places[:, None] + (-reach, 0, reach)).clip(first[:, None], last[:, None])
        state += np.maximum(linear(f"convolutions.{layer}", state[window].reshape(len(ids), -1)), 0)
    mean = np.add.reduceat(state, starts) / lengths[:, None].astype(np.float32)
    pooled = np.hstack([np.maximum.reduceat(state, starts), mean, state[starts]])
    return np.maximum(linear("hidden", pooled), 0)


def linear(name: str, inputs: np.ndarray) -> np.ndarray:
    count, width = inputs.shape
    padded = np.concatenate([inputs, np.zeros((-count % BLOCK, width), np.float32)])
    product = padded.reshape(-1, BLOCK, width) @ weights()[f"{name}.weight"]
    return product.reshape(len(padded), -1)[:count] + weights()[f"{name}.bias"]
