"""The entailment model in PyTorch, with low-rank additions to its upper layers and a head for the four verdicts."""

import json
import math
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

MODEL, REVISION = "cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24"
MAX_TOKENS = 96
RANK = 16
FROZEN_LAYERS = 3
ADAPTED = (
    "attention.self.query_proj",
    "attention.self.key_proj",
    "attention.self.value_proj",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)
# Each verdict starts from the nearest thing that the model knows, in the order of `examples.MARKS`.
STARTS_AS = ("entailment", "contradiction", "contradiction", "neutral")


def model_file(name: str) -> str:
    return hf_hub_download(MODEL, name, revision=REVISION)


class Network(nn.Module):
    """It multiplies out only the distances that occur, which makes it much quicker than the reference."""

    def __init__(self) -> None:
        super().__init__()
        self.config = json.loads(Path(model_file("config.json")).read_text())
        self.tokenizer = Tokenizer.from_file(model_file("tokenizer.json"))
        self.tokenizer.enable_truncation(MAX_TOKENS)
        self.tokenizer.enable_padding()
        stored = load_file(model_file("model.safetensors"))
        self.base = {name.removeprefix("deberta."): weight for name, weight in stored.items()}
        layers = range(FROZEN_LAYERS, self.config["num_hidden_layers"])
        self.added: dict[str, nn.Parameter] = {}
        for name in (*(f"encoder.layer.{n}.{part}" for n in layers for part in ADAPTED), "pooler.dense"):
            outputs, inputs = self.base[f"{name}.weight"].shape
            self.added[f"{name}.weight.down"] = nn.Parameter(torch.randn(RANK, inputs) / math.sqrt(inputs))
            self.added[f"{name}.weight.up"] = nn.Parameter(torch.zeros(outputs, RANK))
        rows = [self.config["label2id"][label] for label in STARTS_AS]
        for name in ("classifier.weight", "classifier.bias"):
            self.added[name] = nn.Parameter(self.base[name][rows] / 2)
        self.trained = nn.ParameterList(self.added.values())

    def forward(self, pairs: list[tuple[str, str]]) -> Tensor:
        encoded = self.tokenizer.encode_batch(pairs)
        ids = torch.tensor([encoding.ids for encoding in encoded])
        mask = (1 - torch.tensor([encoding.attention_mask for encoding in encoded]))[:, None, None] * -1e4
        middle, length = self.config["position_buckets"], ids.shape[1]
        table = self.base["encoder.rel_embeddings.weight"][middle - length : middle + length]
        distances = self.normalize(table, "encoder")[None]
        hidden = self.normalize(self.base["embeddings.word_embeddings.weight"][ids], "embeddings")
        for number in range(self.config["num_hidden_layers"]):
            hidden = self.layer(hidden, distances, mask, f"encoder.layer.{number}")
        pooled = functional.gelu(self.linear(hidden[:, 0], "pooler.dense"))
        return functional.linear(pooled, self.added["classifier.weight"], self.added["classifier.bias"])

    def layer(self, hidden: Tensor, distances: Tensor, mask: Tensor, name: str) -> Tensor:
        def project(value: Tensor, part: str) -> Tensor:
            projected = self.linear(value, f"{name}.attention.self.{part}_proj")
            return projected.unflatten(-1, (self.config["num_attention_heads"], -1)).transpose(1, 2)

        query, key, value = (project(hidden, part) for part in ("query", "key", "value"))
        places = torch.arange(length := hidden.shape[1])
        apart = (places[:, None] - places).expand(*query.shape[:2], -1, -1)
        outward = torch.einsum("bhtd,hpd->bhtp", query, project(distances, "key")[0]).gather(
            3, length + apart
        )
        inward = torch.einsum("bhtd,hpd->bhtp", key, project(distances, "query")[0]).gather(3, length - apart)
        scores = (query @ key.mT + outward + inward.mT) / math.sqrt(3 * query.shape[-1])
        mixed = ((scores + mask).softmax(-1) @ value).transpose(1, 2).flatten(2)
        attended = self.linear(mixed, f"{name}.attention.output.dense") + hidden
        hidden = self.normalize(attended, f"{name}.attention.output")
        wide = functional.gelu(self.linear(hidden, f"{name}.intermediate.dense"))
        return self.normalize(self.linear(wide, f"{name}.output.dense") + hidden, f"{name}.output")

    def linear(self, value: Tensor, name: str) -> Tensor:
        result = functional.linear(value, self.base[f"{name}.weight"], self.base[f"{name}.bias"])
        if f"{name}.weight.up" not in self.added:
            return result
        return result + value @ self.added[f"{name}.weight.down"].T @ self.added[f"{name}.weight.up"].T

    def normalize(self, value: Tensor, name: str) -> Tensor:
        scale, bias = (self.base[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(value, scale.shape, scale, bias, self.config["layer_norm_eps"])

    @torch.no_grad()
    def load(self, path: Path) -> None:
        stored = load_file(path)
        for name, weight in self.added.items():
            weight.copy_(stored[name])

    def save(self, path: Path, temperature: float) -> None:
        """With the head that it replaces, by which the product knows the model that the additions fit."""
        weights = {
            name: (weight.detach() / (temperature if name.startswith("classifier") else 1)).half()
            for name, weight in self.added.items()
        }
        save_file(weights | {"fits": self.base["classifier.weight"]}, path)
