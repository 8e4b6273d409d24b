"""Rebuilds the list by which a word that opens a sentence is told from a name."""

import gzip
import json
from pathlib import Path

from huggingface_hub import hf_hub_download

from memory.text.names import COMMON_WORDS

MODEL, REVISION = "cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24"
WORD_START = "▁"
# A word is a name if its log-probability is higher by this much with a capital than without.
NAME_MARGIN = 1.5


def main() -> None:
    tokenizer = json.loads(Path(hf_hub_download(MODEL, "tokenizer.json", revision=REVISION)).read_bytes())
    scores = {
        piece[1:]: score for piece, score in tokenizer["model"]["vocab"] if piece.startswith(WORD_START)
    }
    common = [
        word
        for word, score in scores.items()
        if word.isalpha() and word.islower() and scores.get(word.title(), score) < score + NAME_MARGIN
    ]
    COMMON_WORDS.write_bytes(gzip.compress("\n".join(sorted(common)).encode(), mtime=0))


if __name__ == "__main__":
    main()
