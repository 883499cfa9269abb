"""Figures that follow their controls."""

import inspect
from dataclasses import replace
from typing import Any

import ipywidgets as widgets
import numpy as np
from IPython.display import display
from threadpoolctl import ThreadpoolController

from coursekit.plots.canvas import Bundle, Canvas
from coursekit.plots.controls import Choice, Knob, NewSample, Slider, Steps
from coursekit.plots.figure import Draw, alt_text
from coursekit.plots.pointer import Points, Screen
from coursekit.plots.style import WIDTH

Control = Slider | Choice | NewSample | Steps | Points


def live(draw: Draw, /, **controls: Any) -> None:
    """Show `draw(ax, **values)`, and draw it again whenever a control moves.

    A control is a `Slider`, `Choice`, `Steps`, `NewSample` or `Points`, an ipywidget, or one of
    `interact`'s short forms: (low, high), a list, True or False. A NumPy array is passed as it
    is. For a course figure, which has controls already, a plain value sets where one starts.

        def wave(ax, frequency=2.0):
            x = np.linspace(0, 6, 300)
            ax.plot(x, np.sin(frequency * x))

        ck.live(wave, frequency=(1.0, 5.0))
    """
    display(LiveFigure(draw, **controls))


class LiveFigure:
    def __init__(self, draw: Draw, /, **controls: Any) -> None:
        self.canvas = Canvas(draw)
        self.controls = dict(self.canvas.plan.controls)
        for name, given in controls.items():
            is_start = name in self.controls and not isinstance(
                given, Control | widgets.Widget | tuple
            )
            self.controls[name] = replace(self.controls[name], value=given) if is_start else given
        self.knobs = {name: _knob(name, control, draw) for name, control in self.controls.items()}
        self.error: Exception | None = None
        self._busy = False

        self._count_steps(stay_at_end=False)
        self.canvas.paint(self.values())
        self._threads = ThreadpoolController()
        self._first_picture = self.canvas.bundle()
        self.screen = Screen(jpeg=self.canvas.jpeg(), alt=alt_text(draw), width=round(100 * WIDTH))
        for name, knob in self.knobs.items():
            knob.source.observe(self._redraw, "value")
            if isinstance(self.controls[name], Points):
                self._listen(knob.source)
        views = [knob.view for knob in self.knobs.values() if knob.view is not None]
        layout = {"flex_flow": "row wrap", "max_width": f"{self.screen.width}px"}
        self.widget = widgets.VBox([widgets.HBox(views, layout=layout), self.screen])

    def values(self) -> dict[str, Any]:
        return {name: knob.source.value for name, knob in self.knobs.items()}

    def _repr_mimebundle_(self, **_: Any) -> Bundle:
        """The widget for a running notebook, and the picture for everywhere else."""
        data, metadata = self._first_picture
        return self.widget._repr_mimebundle_() | data, metadata

    def _listen(self, board: Any) -> None:
        self.screen.pointable = True
        self.screen.observe(
            lambda change: board.follow(change.new, self.canvas.panels[board.points.panel]),
            "gestures",
        )

    def _redraw(self, change: Any) -> None:
        if self._busy:  # counting the steps may itself move a slider
            return
        self._busy, self.error = True, None
        try:
            # These sums are too small to share, and idle threads spin on the browser's core.
            with self._threads.limit(limits=1):
                self._count_steps(stay_at_end=True)
                self.canvas.paint(self.values(), afresh=self._may_change_axes(change.owner))
        except Exception as error:  # Jupyter would hide it, and the figure would seem stuck
            self.error = error
            self.canvas.paint_message(f"{type(error).__name__}: {error}")
        finally:
            self._busy = False
        self.screen.jpeg = self.canvas.jpeg()

    def _may_change_axes(self, source: Any) -> bool:
        """A menu or a tick box may change anything, such as a scale, unless it promises not to."""
        control = next(self.controls[n] for n, knob in self.knobs.items() if knob.source is source)
        is_menu = isinstance(source, widgets.Dropdown | widgets.Checkbox)
        return is_menu and not (isinstance(control, Choice) and control.same_axes)

    def _count_steps(self, stay_at_end: bool) -> None:
        """Fit each stepper to the run that the other controls now describe."""
        for name, control in self.controls.items():
            if isinstance(control, Steps) and callable(control.last):
                slider, others = self.knobs[name].source, self.values()
                was_at_end = 0 < others.pop(name) == slider.max
                slider.max = control.last(**others)
                if was_at_end and stay_at_end:
                    slider.value = slider.max


def _knob(name: str, control: Any, draw: Draw) -> Knob:
    if isinstance(control, Control):
        return control.build(name)
    if isinstance(control, np.ndarray):
        control = widgets.fixed(control)
    parameter = inspect.signature(draw).parameters.get(name)
    default = parameter.default if parameter else inspect.Parameter.empty
    widget = widgets.interactive.widget_from_abbrev(control, default)
    if widget is None:
        raise ValueError(f"{name}={control!r} is not a control; try (low, high) or a list.")
    if isinstance(widget, widgets.fixed):
        return Knob(None, widget)
    widget.description = widget.description or name
    return Knob(widget, widget)
