"""The tokenizer, and a first vector for each of its pieces. Both come from MiniLM."""

import numpy as np
import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import AutoModel, AutoTokenizer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
MARKS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
SIGNS = "£€¥•–—…"
LONGEST_WORD = 30
DIMENSIONS = 192


def minilm() -> torch.nn.Module:
    """With only the pieces that are kept, in their order."""
    model = AutoModel.from_pretrained(MODEL, revision=REVISION, add_pooling_layer=False)
    rows = model.get_input_embeddings().weight.detach()[list(kept_pieces().values())]
    model.set_input_embeddings(torch.nn.Embedding.from_pretrained(rows))
    return model


def kept_pieces() -> dict[str, int]:
    """Pieces in other scripts go, so that such words are unknown."""
    every = AutoTokenizer.from_pretrained(MODEL, revision=REVISION).get_vocab()
    kept = [
        p for p in sorted(every, key=every.get) if (p.isascii() or p in SIGNS) and not p.startswith("[unused")
    ]
    return {piece: every[piece] for piece in [*MARKS, *kept]}


def build_tokenizer() -> Tokenizer:
    ids = {piece: number for number, piece in enumerate(kept_pieces())}
    tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]", max_input_chars_per_word=LONGEST_WORD))
    tokenizer.normalizer = normalizers.Sequence(
        [
            normalizers.Replace(Regex("[‘’]"), "'"),
            normalizers.Replace(Regex("[“”]"), '"'),
            normalizers.Replace(Regex(r"[\p{So}\p{Sk}]"), " "),  # Emoji.
            normalizers.BertNormalizer(lowercase=True),
        ]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", ids["[SEP]"]), ("[CLS]", ids["[CLS]"]))
    return tokenizer


@torch.no_grad()
def first_vectors() -> np.ndarray:
    """The principal components of each piece's input vector and of what MiniLM makes of the piece alone."""
    model = minilm().eval()
    inputs = model.get_input_embeddings().weight
    quick = torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear})
    alone = torch.tensor(
        [[MARKS.index("[CLS]"), piece, MARKS.index("[SEP]")] for piece in range(len(inputs))]
    )
    outputs = torch.cat([quick(part).last_hidden_state.mean(1) for part in alone.split(256)])
    both = torch.cat([torch.nn.functional.normalize(part - part.mean(0)) for part in (inputs, outputs)], 1)
    reduced = both @ torch.linalg.eigh(both.T @ both).eigenvectors[:, -DIMENSIONS:]
    return (reduced / reduced.std()).numpy()
