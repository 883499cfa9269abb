"""What a lattice, or a rule for a width, needs to know about a column of data."""

import numpy as np

from coursekit.core.batches import CACHED, batches
from coursekit.core.checks import Array
from coursekit.core.rounding import STORAGE, same, storage_error


def ends(X: Array) -> list[list[float]]:
    """Each column's lowest and highest value. `X.min(axis=0)` is very slow on a narrow table."""
    found = [[np.inf, -np.inf] for _ in range(X.shape[1])]
    for rows in batches(len(X), X.shape[1], 4 * CACHED):
        for pair, x in zip(found, np.ascontiguousarray(X[rows].T), strict=True):
            pair[:] = min(pair[0], float(x.min())), max(pair[1], float(x.max()))
    return found


class Column:
    """The values in order. `range` and `iqr` are 0 where their ends differ only by rounding."""

    def __init__(self, x: Array) -> None:
        self.values, self.N = np.sort(x), len(x)
        self.range, self.iqr = self._between(0, 1), self._between(0.25, 0.75)
        self.step = self._rounding_step() if self.range else 0.0

    def quantile(self, share: float) -> float:
        below, beyond = divmod(share * (self.N - 1), 1)
        low, high = self.values.item(int(below)), self.values.item(int(below) + (beyond > 0))
        return float(low + beyond * (high - low))

    def deviation(self) -> float:
        centred = self.values - self.values[self.N // 2]  # an offset would blur the mean
        centred -= centred.sum() / self.N
        return float(centred @ centred / (self.N - 1)) ** 0.5

    def _between(self, lower: float, upper: float) -> float:
        low, high = self.quantile(lower), self.quantile(upper)
        return 0.0 if same(low, high) else high - low

    def _rounding_step(self) -> float:
        """The typical gap between different values if some values repeat, and otherwise 0."""
        x = self.values
        gaps = x[1:] - x[:-1]
        if gaps.min() > STORAGE * max(-x[0], x[-1]):
            return 0.0
        rises = np.flatnonzero(gaps)
        real_gaps = np.sort(gaps[rises[gaps[rises] > storage_error(x[rises + 1])]])
        if len(real_gaps) in (0, len(gaps)):
            return 0.0
        return float(real_gaps[(len(real_gaps) - 1) // 2])
