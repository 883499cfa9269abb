"""Work through a large table a few rows at a time."""

from collections.abc import Iterator

CACHED = 32_768  # a few arrays of this many numbers stay in the processor's cache


def batches(n_rows: int, n_columns: int, cells: int) -> Iterator[slice]:
    """Cut the rows of a table into runs of about `cells` cells, so that it is never held whole."""
    size = max(1, cells // max(1, n_columns))
    return (slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size))
