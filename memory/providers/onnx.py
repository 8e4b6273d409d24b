"""Local transformer models on ONNX Runtime."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Encoding, Tokenizer

from memory.errors import Misconfigured
from memory.providers.cores import usable_cores
from memory.providers.model_files import CONFIG, ModelFiles

MAX_TOKENS = 256
# An ONNX file below this size is a graph whose weights lie in files beside it.
BARE_GRAPH_BYTES = 10_000_000


class OnnxModel:
    def __init__(
        self,
        files: ModelFiles,
        *,
        quantize: bool = False,
        threads: int = 0,
        max_tokens: int = MAX_TOKENS,
        adapter: Path | None = None,
    ) -> None:
        """`quantize` and `adapter` apply to safetensors weights. No `threads` means all cores."""
        options = onnxruntime.SessionOptions()
        # With 0, ONNX Runtime counts the machine's physical cores.
        options.intra_op_num_threads = threads or (usable_cores() if usable_cores() != os.cpu_count() else 0)
        # Spinning threads would take the cores from PostgreSQL, and the arena never gives memory back.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        with _graph(files, quantize, adapter) as (graph, longest):
            try:
                self.tokenizer = Tokenizer.from_file(str(files.tokenizer))
                self.session = onnxruntime.InferenceSession(
                    graph, options, providers=["CPUExecutionProvider"]
                )
            except Exception as error:  # Neither library has an error class of its own to catch.
                cause = " ".join(str(error).split())
                raise Misconfigured(f"Could not load the model {files.model}: {cause}") from error
        self.tokenizer.enable_truncation(min(max_tokens, longest or max_tokens))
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


@contextmanager
def _graph(files: ModelFiles, quantize: bool, adapter: Path | None) -> Iterator[tuple[Path, int | None]]:
    """What ONNX Runtime loads, and the most tokens that it takes, if that is known."""
    weights = files.weights
    if weights.suffix == ".safetensors":
        from memory.providers.graphs import build_graph, longest_input  # The `onnx` package is large.

        files.get(CONFIG)  # Optional beside an ONNX file, but needed here.
        config = files.settings(CONFIG)
        with TemporaryDirectory() as folder:  # ONNX Runtime would keep a graph that it is given as bytes.
            graph = Path(folder, "model.onnx")
            graph.write_bytes(build_graph(config, weights, quantize=quantize, adapter=adapter))
            yield graph, longest_input(config)
        return
    if weights.stat().st_size < BARE_GRAPH_BYTES:
        from memory.providers.graphs import external_files

        for name in external_files(weights):
            files.get(f"onnx/{name}")
    yield weights, None
