"""Placing a graph's nodes for an SVG drawing, so that the page needs no script."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from memory.insight.graphs import Edge

WIDTH, HEIGHT = 1000, 640
# Each node gets a cell of its own, so no two labels overlap.
COLUMNS, ROWS = 6, 13
STEPS = 200
GRAVITY = 4.0  # Keeps the parts that no edge joins from drifting apart.


@dataclass
class Node:
    id: Any
    label: str
    title: str
    url: str
    tone: str
    radius: int
    x: int = 0
    y: int = 0


def drawing(nodes: list[Node], edges: Sequence[Edge]) -> dict[str, Any]:
    """The nodes come in order of importance: the earlier gets the place that two of them want."""
    index = {node.id: n for n, node in enumerate(nodes)}
    wanted = _spread(len(nodes), [(index[edge.source], index[edge.target]) for edge in edges])
    free = [
        ((column + 0.25 + row % 2 / 2) / COLUMNS, (row + 0.4) / ROWS)
        for row in range(ROWS)
        for column in range(COLUMNS)
    ]
    for node, place in zip(nodes, wanted, strict=True):
        x, y = free.pop(int(np.linalg.norm(np.array(free) - place, axis=1).argmin()))
        node.x, node.y = round(WIDTH * (0.04 + 0.92 * x)), round(HEIGHT * y)
    lines = [(nodes[index[edge.source]], nodes[index[edge.target]], edge) for edge in edges]
    return {"width": WIDTH, "height": HEIGHT, "nodes": nodes, "lines": lines}


def _spread(count: int, pairs: list[tuple[int, int]]) -> np.ndarray:
    """Places in the unit square. All nodes push each other away, and edges pull (Fruchterman and Reingold)."""
    if count < 2:
        return np.full((count, 2), 0.5)
    joined = np.zeros((count, count))
    for one, other in pairs:
        joined[one, other] = joined[other, one] = 1
    places, ideal = np.random.default_rng(0).random((count, 2)) - 0.5, count**-0.5
    for longest_move in np.linspace(0.1, 0.001, STEPS):
        apart = places[:, None] - places
        distance = np.linalg.norm(apart, axis=2).clip(0.01)
        push = (ideal / distance) ** 2 - joined * distance / ideal
        move = (apart * push[..., None]).sum(axis=1) - GRAVITY * places
        places += move * longest_move / np.linalg.norm(move, axis=1, keepdims=True).clip(longest_move)
    return (places - places.min(axis=0)) / np.ptp(places, axis=0).clip(0.01)
