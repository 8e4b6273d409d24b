"""Finding a local model's files, in a folder or on Hugging Face. A downloaded model needs no network."""

import errno
import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from memory.errors import Misconfigured, ProviderUnavailable

ONNX, SAFETENSORS, INT8_ONNX = "onnx/model.onnx", "model.safetensors", "onnx/model_quantized.onnx"
CONFIG, TOKENIZER = "config.json", "tokenizer.json"
POOLING, PROMPTS = "1_Pooling/config.json", "config_sentence_transformers.json"
LENGTH = "sentence_bert_config.json"
# A mirror may answer "forbidden" for a file that it does not hold.
ABSENT_STATUSES = (403, 404)
# Stored vectors and shipped weights rest on these very files, whatever their publishers upload later.
REVISIONS = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "cross-encoder/nli-deberta-v3-xsmall": "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
}


class _Absent(Misconfigured):
    pass


def is_folder(model: str) -> bool:
    return Path(model).expanduser().is_dir() or model.startswith(("/", ".", "~"))


def stored_file(model: str, name: str) -> Path | None:
    """The file, if it is on this machine. A folder may hold those of `onnx/` at its top."""
    if is_folder(model):
        paths = (Path(model).expanduser() / each for each in (name, name.removeprefix("onnx/")))
        return next((path for path in paths if path.is_file()), None)

    from huggingface_hub import errors, hf_hub_download

    with suppress(OSError, errors.HFValidationError):
        return Path(hf_hub_download(model, name, revision=REVISIONS.get(model), local_files_only=True))
    return None


def model_file(model: str, name: str) -> Path:
    """A file of a folder or of a Hugging Face model. The network is used only if it is not cached."""
    if path := stored_file(model, name):
        return path
    if is_folder(model):
        raise _Absent(f"The model folder {model} has no {name}.")

    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(model, name, revision=REVISIONS.get(model)))
    except Exception as error:  # The hub's client lets the errors of its HTTP library through.
        if isinstance(error, OSError) and (error.filename or error.errno == errno.ENOSPC):
            raise Misconfigured(
                f"Cannot store the model {model} in {error.filename or 'its cache'}: {error.strerror}. "
                "Set the environment variable HF_HOME to a folder that this user can write."
            ) from error
        response = getattr(error.__cause__ or error, "response", None)
        unknown = errors.RepositoryNotFoundError | errors.RemoteEntryNotFoundError | errors.HFValidationError
        if isinstance(error, unknown) or getattr(response, "status_code", None) in ABSENT_STATUSES:
            raise _Absent(f"{model} is neither a folder nor a Hugging Face model with {name}.") from error
        raise ProviderUnavailable(
            f"Could not download {model} from huggingface.co ({type(error).__name__}). Run `hindsight_models download` "
            "while online, or set its setting (HINDSIGHT_EMBEDDING_MODEL for embeddings) to a folder of its files."
        ) from error


class ModelFiles:
    """The files of one model. `formats` are the files that can be its weights, the preferred first."""

    def __init__(
        self,
        model: str,
        formats: Sequence[str] = (ONNX, SAFETENSORS, INT8_ONNX),
        settings: Sequence[str] = (CONFIG,),
    ) -> None:
        self.model, self.formats, self.setting_files = model, formats, settings

    def are_stored(self) -> bool:
        """Whether the model can be loaded with no network."""
        wanted = ([TOKENIZER], self.formats)
        return all(any(stored_file(self.model, name) for name in names) for names in wanted)

    @cached_property
    def tokenizer(self) -> Path:
        return self.get(TOKENIZER)

    def get(self, name: str) -> Path:
        return model_file(self.model, name)

    @cached_property
    def weights(self) -> Path:
        self.get(TOKENIZER)  # Without it no weights are of use, and they are large.
        for name in self.formats:
            if path := stored_file(self.model, name):
                return path
        # These come first, so that stored weights show that there is nothing left to ask the hub for.
        for name in self.setting_files:
            with suppress(_Absent):
                self.get(name)
        for name in self.formats:
            with suppress(_Absent):
                return self.get(name)
        raise Misconfigured(f"The model {self.model} has no {' and no '.join(self.formats)}.")

    def settings(self, name: str) -> dict[str, Any]:
        """The content of a JSON file that a model need not have."""
        path = self.weights and stored_file(self.model, name)
        try:
            return dict(json.loads(path.read_bytes())) if path else {}
        except (ValueError, TypeError) as error:
            raise Misconfigured(f"{name} of the model {self.model} is not a JSON object: {error}") from error
