"""How a local embedding model wants its text: pooling, prefixes and length."""

import re
from dataclasses import dataclass
from pathlib import Path

from memory.errors import Misconfigured
from memory.providers.model_files import CONFIG, LENGTH, POOLING, PROMPTS, ModelFiles
from memory.providers.onnx import MAX_TOKENS

SETTING_FILES = (CONFIG, POOLING, PROMPTS, LENGTH)
POOLINGS = {
    "mean": lambda vectors: vectors.mean(axis=0),
    "mean_sqrt_len": lambda vectors: vectors.mean(axis=0),  # The same direction.
    "cls": lambda vectors: vectors[0],
    "max": lambda vectors: vectors.max(axis=0),
    "lasttoken": lambda vectors: vectors[-1],
}
# Attention's memory grows with the square of the length, and a passage is far shorter than this.
LONGEST = 2048
# The e5 family states its prefixes only in prose.
E5_PATH, E5_NAME = re.compile(r"e5[-_](?:small|base|large)"), re.compile(r"(?:^|[-_])e5(?:$|[-_])")
E5_PROMPTS = {"query": "query: ", "passage": "passage: "}


@dataclass(frozen=True)
class Reading:
    """A space stores what differs from these defaults, so they must never change."""

    pooling: str = "mean"
    query_prefix: str = ""
    passage_prefix: str = ""
    max_tokens: int = MAX_TOKENS


def own_reading(files: ModelFiles) -> Reading:
    """What the model's sentence-transformers files say."""
    config = files.settings(CONFIG)
    names = [name.lower() for name in (files.model, str(config.get("_name_or_path")))]
    is_e5 = any(E5_PATH.search(name) or E5_NAME.search(Path(name).name) for name in names)
    stated = files.settings(PROMPTS)
    prompts = {name: text for name, text in (stated.get("prompts") or {}).items() if text}
    prompts = prompts or (E5_PROMPTS if is_e5 else {})
    otherwise = prompts.get(stated.get("default_prompt_name", ""), "")
    length = files.settings(LENGTH).get("max_seq_length") or MAX_TOKENS
    return Reading(
        pooling=_pooling(files),
        query_prefix=prompts.get("query", otherwise),
        passage_prefix=next(
            (prompts[n] for n in ("document", "passage", "corpus") if n in prompts), otherwise
        ),
        max_tokens=min(length, config.get("max_position_embeddings") or LONGEST, LONGEST),
    )


def _pooling(files: ModelFiles) -> str:
    stated = files.settings(POOLING)
    modes = stated.get("pooling_mode") or [
        re.sub(r"^pooling_mode_|_tokens?$", "", name)
        for name, chosen in stated.items()
        if name.startswith("pooling_mode_") and chosen
    ]
    mode = (modes if isinstance(modes, str) else " and ".join(modes)) or "mean"
    if mode not in POOLINGS:
        raise Misconfigured(f"{files.model} pools by {mode}. These can be run: {', '.join(POOLINGS)}.")
    return mode
