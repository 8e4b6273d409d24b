"""Local transformer models on ONNX Runtime."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Encoding, Tokenizer

from memory.errors import Misconfigured, ProviderUnavailable
from memory.providers.embeddings import Embedder, Encoded
from memory.text.words import STOP_WORDS

MAX_TOKENS = 256
MAX_SIGNED_TOKENS = 80
UNKNOWN = ("[UNK]", "<unk>")


def model_file(model: str, name: str, revision: str | None = None) -> Path:
    """A file of a folder or of a Hugging Face model. The network is used only if it is not cached."""
    folder = Path(model).expanduser()
    if folder.is_dir() or model.startswith(("/", ".", "~")):
        for path in (folder / name, folder / Path(name).name):
            if path.is_file():
                return path
        raise Misconfigured(f"The model folder {model} has no {name}.")

    from huggingface_hub import errors, hf_hub_download

    try:
        with suppress(errors.LocalEntryNotFoundError):
            return Path(hf_hub_download(model, name, revision=revision, local_files_only=True))
        return Path(hf_hub_download(model, name, revision=revision))
    except (
        errors.RepositoryNotFoundError,
        errors.RemoteEntryNotFoundError,
        errors.HFValidationError,
    ) as error:
        raise Misconfigured(f"{model} is neither a folder nor a Hugging Face model with {name}.") from error
    except Exception as error:  # The hub's client lets the errors of its HTTP library through.
        raise ProviderUnavailable(
            f"Could not download {model} from huggingface.co ({type(error).__name__}). Go online once, "
            "or set the model's setting (HINDSIGHT_EMBEDDING_MODEL for embeddings) to a folder that holds "
            + ("its files." if revision else "model.onnx and tokenizer.json.")
        ) from error


class OnnxModel:
    def __init__(self, model: str, parts: tuple[Path, Path | bytes] | None = None, threads: int = 0) -> None:
        """`parts` are a tokenizer and a graph, in place of the model's own files. No `threads` means all cores."""
        tokenizer, weights = parts or (
            model_file(model, "tokenizer.json"),
            model_file(model, "onnx/model.onnx"),
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Spinning threads would take the cores from PostgreSQL, and the arena never gives memory back.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_cpu_mem_arena = False
        try:
            self.tokenizer = Tokenizer.from_file(str(tokenizer))
            self.session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # Neither library has an error class of its own to catch.
            raise Misconfigured(
                f"Could not load the model {model}: {' '.join(str(error).split())}"
            ) from error
        self.tokenizer.enable_truncation(MAX_TOKENS)
        self.tokenizer.no_padding()
        self.inputs = [node.name for node in self.session.get_inputs()]

    def run(self, texts: Sequence[str | tuple[str, str]]) -> tuple[np.ndarray, list[Encoding]]:
        """The model's first output, and the padded tokens that it read."""
        # One by one: the batch call starts a thread pool, which a forked worker cannot use.
        encoded = [self.tokenizer.encode(*([text] if isinstance(text, str) else text)) for text in texts]
        width = max(len(encoding) for encoding in encoded)
        for encoding in encoded:
            encoding.pad(width)
        feed: dict[str, Any] = {
            "input_ids": np.array([encoding.ids for encoding in encoded]),
            "attention_mask": np.array([encoding.attention_mask for encoding in encoded]),
            "token_type_ids": np.array([encoding.type_ids for encoding in encoded]),
        }
        return self.session.run(None, {name: feed[name] for name in self.inputs})[0], encoded


class OnnxEmbedder(Embedder):
    """A sentence encoder with mean pooling."""

    batch_size = 4  # On a CPU, padding costs more than a larger batch saves.

    def __init__(self, model: str) -> None:
        self.model = OnnxModel(model)

    def encode_with_tokens(self, texts: list[str]) -> list[Encoded]:
        output, encodings = self.model.run(texts)
        if output.ndim == 2:  # The model pools by itself.
            return [Encoded(vector) for vector in output]
        return [pooled(*each) for each in zip(texts, encodings, output, strict=True)]


def pooled(text: str, encoding: Encoding, vectors: np.ndarray) -> Encoded:
    tokens, offsets = encoding.tokens, encoding.offsets
    numbers_by_word = defaultdict(list)
    for number, word in enumerate(encoding.word_ids):
        if word is not None:
            numbers_by_word[word].append(number)
    first: dict[str, tuple[int, str]] = {}
    letters = unread = 0
    for numbers in numbers_by_word.values():
        spelled = text[offsets[numbers[0]][0] : offsets[numbers[-1]][1]].strip().lower()
        if not spelled[:1].isalnum() or spelled in STOP_WORDS:
            continue
        letters += len(spelled)
        if not spelled.isascii() and (len(numbers) >= 0.6 * len(spelled) or tokens[numbers[0]] in UNKNOWN):
            unread += len(spelled)
        for number in numbers:
            if tokens[number] not in UNKNOWN and len(first) < MAX_SIGNED_TOKENS:
                first.setdefault(tokens[number], (number, spelled))
    return Encoded(
        vector=vectors[: sum(encoding.attention_mask)].mean(axis=0),
        signs=np.packbits(vectors[[number for number, _ in first.values()]] > 0, axis=1),
        words=[word for _, word in first.values()],
        unread=unread / max(letters, 1),
    )
