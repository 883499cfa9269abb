"""Which rows of a file are its header and its data, and which are titles, notes or totals."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from itertools import chain, islice, pairwise, takewhile

from coursekit.datasets.table_file import Cells, Rows
from coursekit.datasets.table_numbers import is_missing, looks_like_number, mostly_numbers

TOTAL = re.compile(r"(?i)((grand |sub-?)?totals?|sum|mean|average|summe|gesamt|итого|합계|合计):?")
STATISTIC = re.compile(r"(sd|std|stdev|variance|median|min|max|minimum|maximum|count|n):?")


def folded(text: str) -> str:
    """What is left of a name without letter case, spacing or a final full stop."""
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", text)).casefold().rstrip(".")


class Layout:
    """Sorts the rows into `header` (empty if there is none), `body` and `left_out`."""

    def __init__(self, rows: Rows, separator: str, asked: Collection[str]) -> None:
        self.body, self.left_out = dict(rows), dict[int, str]()
        for line in [n for n, cells in rows.items() if not any(cells)]:
            self._leave_out(line, "empty")
        self.header: Cells = ()
        self._separator, self._asked = separator, set(map(folded, asked))
        self._find_shape()
        if self.width == 1 and separator == " ":  # the spaces are inside a name or a title
            self.body = {line: (" ".join(cells),) for line, cells in self.body.items()}
        self._take_header()
        self._drop_totals()
        self._drop_notes()
        self._refuse_ragged_rows()

    def columns(self) -> list[list[str]]:
        """The cells of the body, one list a column."""
        cells = list(chain.from_iterable(row[: self.width] for row in self.body.values()))
        return [cells[d :: self.width] for d in range(self.width)]

    def _find_shape(self) -> None:
        """The usual number of cells, and the columns that hold numbers, from the first rows."""
        top = list(islice(self.body.values(), 200))
        top = [cells for cells in top if cells[0] != "#" and any(map(looks_like_number, cells))]
        if not top:
            raise ValueError(
                "The file has no rows of numbers; it needs a line of column names, then a line "
                "for each case, with commas, semicolons, tabs or spaces between the cells."
            )
        lengths = Counter(map(len, top))
        self.width = max(lengths, key=lambda length: (lengths[length], length))
        columns = zip(*(cells for cells in top if len(cells) == self.width), strict=True)
        self._numeric = [d for d, cells in enumerate(columns) if mostly_numbers(cells)]

    def _numbers_in(self, cells: Cells) -> int:
        return sum(looks_like_number(cells[d]) for d in self._numeric if d < len(cells))

    def _names_in(self, cells: Cells) -> int:
        return len(self._asked.intersection(map(folded, cells)))

    def _has_asked_name(self, cells: Cells) -> bool:
        """A name that was asked for marks the header, unless it is a value of the rows below."""
        top = islice(self.body.values(), 200)
        return 0 < self._names_in(cells) and sum(self._names_in(row) > 0 for row in top) == 1

    def _take_header(self) -> None:
        """The header is the row most like one, above the first that is mostly numbers."""
        above, first = [], next(iter(self.body))
        for first, cells in self.body.items():
            if self._is_comment(cells):
                if len(cells) == self.width + 1 and not looks_like_number(cells[1]):
                    self.body[first] = cells[1:]  # as np.savetxt writes its header
                above.append(first)
                continue
            if self._is_data(cells) and not self._has_asked_name(cells):
                break
            above.append(first)
            if self._is_data(cells):  # names that are numbers, such as years
                first += 1
                break
        gap = max((line for line in self.left_out if above and line < above[-1]), default=0)

        def merit(line: int) -> tuple[int, bool, int, bool]:
            cells = self.body[line]
            names = {cell for cell in cells if cell and not looks_like_number(cell)}
            fits = len(cells) == self.width
            return self._names_in(cells), fits, min(len(names), self.width), line > gap

        named = [line for line in above if sum(map(bool, self.body[line])) >= min(2, self.width)]
        named = [line for line in named if not self._is_comment(self.body[line])]
        if not named and self.width == 2:
            named = [n for n in above[-1:] if self._is_lone_name(self.body[n])]
        if named:
            self._header_line = first = max(named, key=merit)
            self.header = self.body.pop(first)
        for line in above:
            if line < first:
                self._leave_out(line, "above the table")
        if self.width == len(self.header) == 1 and re.search(r"\S,\S", self.header[0]):
            raise ValueError(f"Line {first} is quoted as a whole; remove the quotation marks.")
        if not named and self.body:
            self._refuse_doubt_without_header()

    def _is_lone_name(self, cells: Cells) -> bool:
        """One name for two columns, of which the other holds row names, text or nothing."""
        if len(cells) != 2:
            return self._separator == " "
        is_padded_title = not cells[1] and 1 in self._numeric and not self._names_in(cells)
        return not is_padded_title

    def _is_comment(self, cells: Cells) -> bool:
        if self._separator == " ":
            return cells[0] == "#"
        return cells[0].startswith("#") and len(cells) < self.width and not self._numbers_in(cells)

    def _is_data(self, cells: Cells) -> bool:
        filled = sum(map(bool, cells))
        is_caption = filled <= 2 < len(self._numeric) and not looks_like_number(cells[0])
        words = sum(not is_missing(cells[d]) for d in self._numeric if d < len(cells))
        return (
            2 * self._numbers_in(cells) > words and not is_caption and 2 * len(cells) > self.width
        )

    def _refuse_doubt_without_header(self) -> None:
        """A row such as 3,7 may be one number or two, and 2021, 2022 may be names or data."""
        if self.width == 1 and any("," in cells[0] for cells in self.body.values()):
            raise ValueError("The commas could mean one column or two; add a line of names on top.")
        first, *others = islice(self.body.values(), 3)
        if others and _counts_up(first) and not any(map(_counts_up, others)):
            raise ValueError(
                f"Line {next(iter(self.body))} could be column names or data; if it is names, pass "
                "some as label= or columns=, and if it is data, add a line of names above it."
            )

    def _drop_totals(self) -> None:
        words = {line: next(filter(None, cells)).lower() for line, cells in self.body.items()}
        repeats, follows_total = Counter(words.values()), False
        for line, word in words.items():
            is_single = repeats[word] == 1 or word.startswith("sub")  # a class may be "average"
            follows_total = is_single and bool(
                TOTAL.fullmatch(word) or (follows_total and STATISTIC.fullmatch(word))
            )
            if follows_total:
                self._leave_out(line, "a total or other summary")

    def _drop_notes(self) -> None:
        for line in [n for n, cells in self.body.items() if cells == self.header]:
            self._leave_out(line, "the header again")
        for line in [n for n, cells in self.body.items() if self._is_comment(cells)]:
            self._leave_out(line, "a comment")
        for order in (iter, reversed):
            for line in list(takewhile(self._is_note, order(self.body))):
                self._leave_out(line, "no measurements")
        if not self.body:
            raise ValueError("The file has no rows of numbers below its column names.")

    def _is_note(self, line: int) -> bool:
        """A row of units or remarks, and not a row of data with a fault to point out."""
        cells = self.body[line]
        if not self._numeric or self._numbers_in(cells) or looks_like_number(cells[0]):
            return False
        if len(cells) != self.width or not all(cells):
            return True
        texts = [d for d in range(self.width) if d not in self._numeric]
        others = (row for n, row in islice(self.body.items(), 200) if n != line)
        shares_text = any(row[d : d + 1] == (cells[d],) for row in others for d in texts)
        return not shares_text and not any(re.search(r"\b\d", cells[d]) for d in self._numeric)

    def _refuse_ragged_rows(self) -> None:
        named = max((d + 1 for d, name in enumerate(self.header) if name), default=self.width)
        rows = self.body.values()
        if self._has_row_names(named):
            self.header, named = ("", *self.header), named + 1
        self.width = max(named, min(self.width, len(self.header)))
        if set(map(len, rows)) == {self.width}:
            return
        # A spare empty cell at the end could be a last value that a stray separator pushed out.
        always_filled = all(len(cells) >= named and cells[named - 1] for cells in rows)
        may_trail = always_filled or len(set(map(len, rows))) == 1
        for line, cells in self.body.items():
            spare = cells[self.width :]
            if len(cells) < self.width or any(spare) or (spare and not may_trail):
                model = f"the header on line {self._header_line}" if self.header else "the table"
                raise ValueError(
                    f"Line {line} has {len(cells)} cell{'s' * (len(cells) > 1)}, but {model} has "
                    f"{self.width}; look for a missing or extra {self._separator!r} in or before "
                    f"column {min(len(cells), self.width) + 1}, and quote any cell that holds one."
                )

    def _has_row_names(self, named: int) -> bool:
        """R and pandas print no header cell above the row names."""
        rows = self.body.values()
        if self._separator == "," or any(len(row) != named + 1 or not row[-1] for row in rows):
            return False
        names = [cells[0] for cells in rows]
        is_index = any(all(name == str(i) for i, name in enumerate(names, n)) for n in (0, 1))
        return len(set(names)) == len(names) and (is_index or not mostly_numbers(names))

    def _leave_out(self, line: int, reason: str) -> None:
        del self.body[line]
        self.left_out[line] = reason


def _counts_up(cells: Cells) -> bool:
    numbers = [float(cell) for cell in cells if re.fullmatch(r"\d+(\.\d+)?", cell)]
    steps = [after - before for before, after in pairwise(numbers)]
    is_regular = steps == [1] or len(steps) > 5 or (len(steps) > 1 and len(set(steps)) == 1)
    is_year = len(numbers) == 1 and numbers[0] in range(1900, 2100)
    return is_year or (is_regular and min(steps) > 0)
