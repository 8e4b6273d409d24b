"""The shipped network in PyTorch. `memory/kinds/network.py` computes the same in numpy."""

from collections import Counter

import numpy as np
import torch
from torch import nn

from memory.kinds import Intent, Kind
from memory.kinds.network import DILATIONS, pieces

WIDTH = 96
HIDDEN = 160
OWN_VECTORS = (
    600  # The commonest pieces may move freely. The rest move together, so unseen words keep their places.
)


class Student(nn.Module):
    def __init__(self, vectors: np.ndarray, texts: list[str]) -> None:
        super().__init__()
        counts = Counter(piece for text in texts for piece in pieces(text))
        self.first = torch.tensor(vectors)
        self.slots = torch.zeros(len(vectors), dtype=torch.long)
        self.slots[[piece for piece, _ in counts.most_common(OWN_VECTORS)]] = torch.arange(1, OWN_VECTORS + 1)
        self.own = nn.Embedding(OWN_VECTORS + 1, WIDTH, padding_idx=0)
        self.own.weight.data *= 0.3
        self.projection = nn.Linear(vectors.shape[1], WIDTH)
        self.convolutions = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS)
        self.hidden = nn.Linear(3 * WIDTH, HIDDEN)
        self.kinds, self.intents = nn.Linear(HIDDEN, len(Kind)), nn.Linear(HIDDEN, len(Intent))
        self.dropout = nn.Dropout(0.2)

    def vectors(self, ids: torch.Tensor) -> torch.Tensor:
        return self.projection(self.first[ids]) + self.own(self.slots[ids])

    def forward(self, ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        real = (ids != 0)[..., None]
        count, width = ids.shape
        lengths, first = real.sum(1), (torch.arange(count) * width)[:, None, None]
        state = self.dropout(self.vectors(ids))
        if self.training:  # Whole words go missing, so that no one word is leant on.
            state = state * (torch.rand(count, width, 1) > 0.04)
        for convolution, reach in zip(self.convolutions, DILATIONS, strict=True):
            window = (torch.arange(width)[:, None] + torch.tensor([-reach, 0, reach])).clamp(min=0)
            window = torch.minimum(window, lengths[..., None] - 1) + first
            seen = state.flatten(0, 1).index_select(0, window.flatten()).view(count, width, -1)
            state = state + convolution(seen).relu()
        pooled = [state.masked_fill(~real, -1e4).max(1).values, (state * real).sum(1) / lengths, state[:, 0]]
        hidden = self.hidden(self.dropout(torch.cat(pooled, 1))).relu()
        return self.kinds(hidden), self.intents(hidden)

    @torch.no_grad()
    def arrays(self) -> dict[str, np.ndarray]:
        """As they are shipped. Each piece's vector is int8, with a scale of its own."""
        vectors = self.vectors(torch.arange(len(self.first)))
        scales = vectors.abs().amax(1, keepdim=True) / 127
        layers = {k: v.t() for k, v in self.state_dict().items() if not k.startswith(("own", "projection"))}
        tensors = {"vectors": (vectors / scales).round().to(torch.int8), "scales": scales, **layers}
        return {name: tensor.contiguous().numpy() for name, tensor in tensors.items()}
