"""Where the candidates stand in their documents."""

import numpy as np

from memory.recall.candidates import Candidate

# Places in different documents lie at least this far apart.
DOCUMENT_SPAN = 2**32


class Layout:
    """For candidates in the order of their documents. Several facts may share a passage.

    The methods take a value, or a row of values, for each candidate. None is negative.
    """

    def __init__(self, units: list[Candidate]) -> None:
        names = np.array([unit.document or -1 for unit in units])
        opens_document = (np.diff(names, prepend=0) != 0) | (names < 0)  # An observation stands alone.
        self.document = np.cumsum(opens_document) - 1
        self.document_starts = np.flatnonzero(opens_document)
        self.place = self.document * DOCUMENT_SPAN + np.array([unit.position for unit in units])
        self.passages, self.passage_starts = np.unique(self.place, return_index=True)

    def beside(self, values: np.ndarray, step: int) -> np.ndarray:
        """For each unit, the value of the passage `step` places before it."""
        rows = np.minimum(np.searchsorted(self.passages, self.place - step), len(self.passages) - 1)
        is_candidate = self.passages[rows] == self.place - step
        return (np.maximum.reduceat(values, self.passage_starts)[rows].T * is_candidate).T

    def document_best(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, self.document_starts)[self.document]
