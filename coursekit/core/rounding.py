"""When two numbers count as equal, and what step the data were recorded to.

0.1 + 0.2 is not 0.3 in floating point. Left alone, such noise would decide which side of a bin
edge or a window's rim a point falls on. Every tolerance here is relative, so units do not matter.
"""

import numpy as np
from numpy.typing import NDArray

# The relative error of a stored number after a few operations.
STORAGE = 4 * float(np.finfo(np.float64).eps)
# The relative error of a result. Wider, because standardising a column magnifies its noise.
ARITHMETIC = 1e-12
# Totals this close, relative to their size, differ only by rounding.
TIE = 100 * ARITHMETIC


def as_typed(values: NDArray[np.float32]) -> NDArray[np.float64]:
    """Widen float32 to the short decimal it stands for: 0.7, not 0.699999988."""
    wide = values.astype(np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = 10 ** (5 - np.floor(np.log10(np.abs(wide))))  # float32 keeps six digits
        short = np.round(wide * scale) / scale
    return np.where((short.astype(np.float32) == values) & (scale > 1), short, wide)


def is_whole(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Whole numbers are stored exactly, however large their offset."""
    return (values == np.rint(values)) & (np.abs(values) < 2.0**53)


def storage_error(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """How far rounding may have moved each value: never from one whole number to the next."""
    return np.minimum(STORAGE * np.abs(values), np.where(is_whole(values), 0.25, np.inf))


def storage_error_of(value: float) -> float:
    """`storage_error` of one number, for which NumPy is twenty times too slow."""
    error = STORAGE * abs(value)
    return 0.25 if error > 0.25 and abs(value) < 2.0**53 and value % 1 == 0 else error


def is_constant(X: NDArray[np.float64]) -> NDArray[np.bool_]:
    """For each column, whether its values differ only by rounding."""
    low, high = X.min(axis=0), X.max(axis=0)
    return high - low <= storage_error(np.maximum(np.abs(low), np.abs(high)))
