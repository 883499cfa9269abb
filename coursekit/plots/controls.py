"""The controls of a live figure. Each is a recipe from which a figure builds its own widgets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import floor, log10
from typing import Any

import ipywidgets as widgets

# The stops of a logarithmic slider in each decade: nearly even steps, all easy to read.
ROUND_NUMBERS = (10, 11, 12, 13, 15, 16, 18, 20, 22, 25, 28, 30, 35, 40, 45, 50, 55, 60, 70, 80, 90)


@dataclass
class Knob:
    """A built control: what is shown, and the widget whose `value` the drawing gets."""

    view: widgets.Widget
    source: Any


def _look(label: str) -> dict[str, Any]:
    return {
        "description": label,
        "style": {"description_width": "132px"},
        "layout": {"width": "374px"},
    }


def button(label: str, action: Callable[[], Any]) -> widgets.Button:
    made = widgets.Button(description=label, layout={"width": "auto"})
    made.on_click(lambda _: action())
    return made


@dataclass(frozen=True)
class Slider:
    """A number from `low` to `high`, starting at `value`. It is whole if all three are."""

    low: float
    high: float
    value: float
    label: str = ""
    step: float | None = None
    log: bool = False

    def build(self, name: str) -> Knob:
        low, high, look = self.low, self.high, _look(self.label or name)
        if self.log:
            decades = range(floor(log10(low)) - 1, floor(log10(high)) + 1)
            stops = {float(f"{digits}e{power}") for digits in ROUND_NUMBERS for power in decades}
            stops = {stop for stop in stops if low < stop < high} | {low, high, self.value}
            options = [(f"{stop:g}", stop) for stop in sorted(stops)]
            slider = widgets.SelectionSlider(options=options, value=self.value, **look)
        elif all(isinstance(number, int) for number in (low, high, self.value, self.step or 1)):
            slider = widgets.IntSlider(self.value, low, high, self.step or 1, **look)
        else:
            step = self.step or 10 ** floor(log10((high - low) / 30))
            decimals = len(f"{step:f}".rstrip("0").partition(".")[2])
            look |= {"step": step, "readout_format": f".{decimals}f"}
            slider = widgets.FloatSlider(self.value, min=low, max=high, **look)
        return Knob(slider, slider)


@dataclass(frozen=True)
class Choice:
    """One of `options`, from a menu. With `slider=True`, for a ladder such as N = 10, 100, 1000.

    `same_axes=True` promises that every option has the same scales and kind of ticks. The menu
    then repaints only the marks, as a slider does.
    """

    options: Sequence[Any]
    value: Any
    label: str = ""
    slider: bool = False
    same_axes: bool = False

    def build(self, name: str) -> Knob:
        kind = widgets.SelectionSlider if self.slider else widgets.Dropdown
        chooser = kind(options=list(self.options), value=self.value, **_look(self.label or name))
        return Knob(chooser, chooser)


@dataclass(frozen=True)
class NewSample:
    """A seed, and a button that moves on to the next."""

    value: int = 0
    label: str = "New sample"

    def build(self, name: str) -> Knob:
        seed = widgets.IntText(self.value)
        return Knob(button(self.label, lambda: seed.set_trait("value", seed.value + 1)), seed)


@dataclass(frozen=True)
class Steps:
    """A step from 0 to `last`, with buttons to go back, go on and play.

    `last` may be a function, which gets the other controls' values as keywords.
    """

    last: int | Callable[..., int]
    value: int = 0
    label: str = "step"
    milliseconds: int = 500

    def build(self, name: str) -> Knob:
        last = self.value + 1 if callable(self.last) else self.last
        slider = widgets.IntSlider(self.value, 0, last, **_look(self.label))
        play = widgets.Play(self.value, 0, last, interval=self.milliseconds, show_repeat=False)
        widgets.jslink((slider, "value"), (play, "value"))
        widgets.dlink((slider, "max"), (play, "max"))
        back = button("Back", lambda: slider.set_trait("value", slider.value - 1))
        forward = button("Next", lambda: slider.set_trait("value", slider.value + 1))
        return Knob(widgets.HBox([slider, back, forward, play]), slider)
