"""Building an ONNX graph from a transformer's safetensors weights, so that it runs without PyTorch.

A model with a classifier gives its logits, and any other a vector for each token.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import TensorProto, helper, numpy_helper
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from memory.errors import Misconfigured

# Processors without VNNI overflow on a full byte, so weights keep to seven bits.
WEIGHT_LEVELS = 63
TABLE_LEVELS = 127
TABLE_ROWS_AT_ONCE = 8192
MASKED = -10_000.0


class Graph:
    """Nodes and weights, collected in order. Values are the names of tensors."""

    def __init__(self, weights: Path, prefix: str, quantize: bool, adapter: Path | None) -> None:
        self.path, self.quantize = weights, quantize
        self.adapter: dict[str, np.ndarray] = {}
        with safe_open(weights, "np") as file:
            self.names = {name.removeprefix(prefix): name for name in file.keys()}  # noqa: SIM118
        if adapter:
            additions = {name: array.astype(np.float32) for name, array in load_file(adapter).items()}
            if not np.array_equal(additions.pop("fits"), self.weight("classifier.weight")):
                raise Misconfigured(f"{weights} is not the model that {adapter.name} was fitted to.")
            self.adapter = additions
        self.model = helper.make_model(
            helper.make_graph([], "transformer", [], []),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
            ir_version=8,
        )

    def weight(self, name: str, rows: slice = slice(None)) -> np.ndarray:
        """The file is opened each time, or all that was read would stay in memory."""
        if name in self.adapter:
            return self.adapter[name]
        with safe_open(self.path, "np") as file:
            stored = file.get_slice(self.names[name])[rows].astype(np.float32)
        if f"{name}.up" in self.adapter:
            stored += self.adapter[f"{name}.up"] @ self.adapter[f"{name}.down"]
        return stored

    def constant(self, value: Any) -> str:
        array = np.asarray(value, np.float32 if isinstance(value, float) else None)
        name = f"constant{len(self.model.graph.initializer)}"
        self.model.graph.initializer.append(numpy_helper.from_array(array, name))
        return name

    def node(self, kind: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"{kind}{len(self.model.graph.node)}"
        self.model.graph.node.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def linear(self, value: str, name: str, exact: bool = False) -> str:
        matrix, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        if exact or not self.quantize:
            return self.node("Add", self.node("MatMul", value, matrix.T), bias)
        levels, scales = quantized(matrix, WEIGHT_LEVELS)
        return self.node("DynamicQuantizeMatMul", value, levels.T, scales, "", bias, domain="com.microsoft")

    def look_up(self, ids: str, name: str, count: int) -> str:
        """The rows of a table of `count` embeddings, which is most of a small model's size."""
        if not self.quantize:
            return self.node("Gather", self.weight(name), ids)
        parts = [
            quantized(self.weight(name, slice(start, min(start + TABLE_ROWS_AT_ONCE, count))), TABLE_LEVELS)
            for start in range(0, count, TABLE_ROWS_AT_ONCE)
        ]
        levels, scales = map(np.concatenate, zip(*parts, strict=True))
        rows = self.node("Cast", self.node("Gather", levels, ids), to=TensorProto.FLOAT)
        return self.node("Mul", rows, self.node("Gather", scales[:, None], ids))


def quantized(matrix: np.ndarray, levels: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row as small integers, and the scale that restores it."""
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-9) / levels
    return np.round(matrix / scales[:, None]).astype(np.int8), scales


class Bert:
    prefix = "bert."
    inputs: tuple[str, ...] = ("input_ids", "attention_mask", "token_type_ids")
    projections = ("query", "key", "value")
    head = ("pooler.dense", "classifier")

    def __init__(self, config: dict[str, Any], graph: Graph) -> None:
        self.config, self.graph = config, graph
        self.node = self.graph.node
        self.heads = config["num_attention_heads"]
        self.head_size = config["hidden_size"] // self.heads
        self.length = self.node("Gather", self.node("Shape", "input_ids"), 1)
        self.positions = self.node("Range", 0, self.length, 1)

    def build(self) -> bytes:
        graph, node = self.graph, self.node
        padding = node("Sub", 1.0, node("Cast", "attention_mask", to=TensorProto.FLOAT))
        mask = node("Unsqueeze", node("Mul", padding, MASKED), [1, 2])
        words = graph.look_up("input_ids", "embeddings.word_embeddings.weight", self.config["vocab_size"])
        hidden = self.normalize(self.placed(words), "embeddings")
        for number in range(self.config["num_hidden_layers"]):
            hidden = self.layer(hidden, mask, f"encoder.layer.{number}")
        if any(name.startswith("classifier.") for name in graph.names):
            hidden = self.classify(node("Gather", hidden, 0, axis=1))
        describe = helper.make_tensor_value_info
        graph.model.graph.input.extend(
            describe(n, TensorProto.INT64, ["batch", "tokens"]) for n in self.inputs
        )
        graph.model.graph.output.append(describe(hidden, TensorProto.FLOAT, None))
        return graph.model.SerializeToString()

    def classify(self, first: str) -> str:
        inner, outer = self.head
        return self.graph.linear(self.activate_pooled(self.graph.linear(first, inner, True)), outer, True)

    @staticmethod
    def longest_input(config: dict[str, Any]) -> int:
        return config["max_position_embeddings"]

    def layer(self, hidden: str, mask: str, name: str) -> str:
        graph, node = self.graph, self.node
        query, key, value = (
            self.by_head(graph.linear(hidden, f"{name}.attention.self.{part}")) for part in self.projections
        )
        attention = node("Softmax", node("Add", self.scores(query, key, name), mask), axis=-1)
        mixed = node(
            "Reshape", node("Transpose", node("MatMul", attention, value), perm=[0, 2, 1, 3]), [0, 0, -1]
        )
        attended = node("Add", graph.linear(mixed, f"{name}.attention.output.dense"), hidden)
        hidden = self.normalize(attended, f"{name}.attention.output")
        wide = self.gelu(graph.linear(hidden, f"{name}.intermediate.dense"))
        return self.normalize(
            node("Add", graph.linear(wide, f"{name}.output.dense"), hidden), f"{name}.output"
        )

    def placed(self, words: str) -> str:
        for table, ids in (("position", self.positions), ("token_type", "token_type_ids")):
            rows = self.node("Gather", self.graph.weight(f"embeddings.{table}_embeddings.weight"), ids)
            words = self.node("Add", words, rows)
        return words

    def scores(self, query: str, key: str, name: str) -> str:
        return self.node("Div", self.node("MatMul", query, self.transposed(key)), math.sqrt(self.head_size))

    def activate_pooled(self, value: str) -> str:
        return self.node("Tanh", value)

    def by_head(self, value: str) -> str:
        split = self.node("Reshape", value, [0, 0, self.heads, self.head_size])
        return self.node("Transpose", split, perm=[0, 2, 1, 3])

    def transposed(self, value: str) -> str:
        return self.node("Transpose", value, perm=[0, 1, 3, 2])

    def gelu(self, value: str) -> str:
        return self.node("Gelu", value, domain="com.microsoft")

    def normalize(self, value: str, name: str) -> str:
        scale, bias = (self.graph.weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self.node("LayerNormalization", value, scale, bias, epsilon=self.config["layer_norm_eps"])


class Roberta(Bert):
    """Its positions count from just past the padding token's id."""

    prefix = "roberta."
    head = ("classifier.dense", "classifier.out_proj")

    def __init__(self, config: dict[str, Any], graph: Graph) -> None:
        super().__init__(config, graph)
        self.positions = self.node("Add", self.positions, config["pad_token_id"] + 1)

    @staticmethod
    def longest_input(config: dict[str, Any]) -> int:
        return config["max_position_embeddings"] - config["pad_token_id"] - 1


class DebertaV3(Bert):
    """Positions enter each layer as distances between tokens."""

    prefix = "deberta."
    inputs = ("input_ids", "attention_mask")
    projections = ("query_proj", "key_proj", "value_proj")

    def __init__(self, config: dict[str, Any], graph: Graph) -> None:
        super().__init__(config, graph)
        weight, node, middle = self.graph.weight, self.node, config["position_buckets"]
        reach = middle // 2
        table = weight("encoder.rel_embeddings.weight", slice(middle - reach, middle + reach))
        table -= table.mean(axis=1, keepdims=True)
        table /= np.sqrt(table.var(axis=1, keepdims=True) + config["layer_norm_eps"])
        self.distances = table * weight("encoder.LayerNorm.weight") + weight("encoder.LayerNorm.bias")
        # Only the distances that occur in this input are multiplied out.
        self.occurring = [node("Unsqueeze", node(sign, reach, self.length), [0]) for sign in ("Sub", "Add")]
        apart = node("Sub", node("Unsqueeze", self.positions, [1]), self.positions)
        batch = node("Shape", "input_ids", end=1)
        shape = node("Concat", batch, [self.heads, 1, 1], axis=0)
        self.query_to_key = node("Expand", node("Add", self.length, apart), shape)
        self.key_to_query = node("Expand", node("Sub", self.length, apart), shape)

    @staticmethod
    def longest_input(config: dict[str, Any]) -> int:
        """Longer distances share buckets, which the graph does not do."""
        return config["position_buckets"] // 2

    def placed(self, words: str) -> str:
        return words

    def scores(self, query: str, key: str, name: str) -> str:
        node = self.node
        content = node("MatMul", query, self.transposed(key))
        outward = self.by_distance(query, f"{name}.attention.self.key_proj", self.query_to_key)
        inward = self.by_distance(key, f"{name}.attention.self.query_proj", self.key_to_query)
        return node(
            "Div", node("Sum", content, outward, self.transposed(inward)), math.sqrt(3 * self.head_size)
        )

    def by_distance(self, tokens: str, projection: str, places: str) -> str:
        weight, node = self.graph.weight, self.node
        table = self.distances @ weight(f"{projection}.weight").T + weight(f"{projection}.bias")
        table = table.reshape(-1, self.heads, self.head_size).transpose(1, 2, 0)
        products = node("MatMul", tokens, node("Slice", table, *self.occurring, [2]))
        return node("GatherElements", products, places, axis=3)

    def activate_pooled(self, value: str) -> str:
        return self.gelu(value)


ARCHITECTURES: dict[str, type[Bert]] = {
    "bert": Bert,
    "roberta": Roberta,
    "xlm-roberta": Roberta,
    "deberta-v2": DebertaV3,
}


def build_graph(
    config: dict[str, Any], weights: Path, *, quantize: bool = False, adapter: Path | None = None
) -> bytes:
    """A serialised ONNX model. With `quantize` its weights are integers: a quarter of the size, and faster.

    An `adapter` holds a new classifier, and for other weights a product `up` x `down` to add to them.
    """
    kind = config.get("model_type")
    if kind not in ARCHITECTURES:
        raise Misconfigured(
            f"A model of type {kind} needs an onnx/model.onnx. Only these run without: {', '.join(ARCHITECTURES)}."
        )
    try:
        return ARCHITECTURES[kind](
            config, Graph(weights, ARCHITECTURES[kind].prefix, quantize, adapter)
        ).build()
    except KeyError as error:
        raise Misconfigured(f"The model lacks {error}, which one of type {kind} needs.") from error
    except SafetensorError as error:
        raise Misconfigured(f"{weights} is damaged: {error}") from error


def longest_input(config: dict[str, Any]) -> int:
    """The most tokens that the graph of this model takes."""
    return ARCHITECTURES[config["model_type"]].longest_input(config)


def external_files(graph: Path) -> set[str]:
    """The files, beside an ONNX file, that hold its weights."""
    try:
        model = onnx.load(graph, load_external_data=False)
    except DecodeError as error:
        raise Misconfigured(f"Could not load the model {graph}: {error}") from error
    constants = [attribute.t for node in model.graph.node for attribute in node.attribute]
    entries = (entry for tensor in (*model.graph.initializer, *constants) for entry in tensor.external_data)
    return {entry.value for entry in entries if entry.key == "location"}
