"""An exercise is data: a right answer, inputs to try, and the wrong answers that have names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any


@dataclass(frozen=True)
class Exercise:
    """
    right: a function. If there are `cases`, the learner writes its equal. If not, the learner
        gives a value, and this computes it.
    cases: the arguments to try, a tuple for each call. The first should be the smallest.
    mistakes: for each message, a function like `right` that makes that mistake.
    tolerance: the relative error allowed.
    measure: where many answers are right, what is compared in place of the answer itself.
    nudge: what to say to a wrong answer that is none of the known mistakes.
    """

    right: Callable[..., Any]
    mistakes: dict[str, Callable[..., Any]]
    cases: Sequence[tuple[Any, ...]] = ()
    tolerance: float = 1e-6
    measure: Callable[[Any], Any] | None = None
    nudge: str = "Work through the smallest case by hand, or open a hint."


def find(name: str) -> Exercise:
    """The exercise called "chapter/task", from the `EXERCISES` of that chapter's module."""
    chapter, _, task = str(name).partition("/")
    try:
        return import_module(f"coursekit.exercises.{chapter}").EXERCISES[task]
    except (ImportError, AttributeError, KeyError):
        raise ValueError(
            f"There is no exercise called {name!r}. Restore the name that came with the notebook."
        ) from None
