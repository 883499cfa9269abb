from io import BytesIO

import matplotlib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import coursekit as ck
from coursekit.plots.canvas import Canvas
from coursekit.plots.drawings import handles
from coursekit.plots.live import LiveFigure
from coursekit.plots.style import STYLE


def wave(ax, height=1.0, fixed=True):
    x = np.linspace(0, 6, 50)
    ax.plot(x, height * np.sin(x), label="sine")
    ax.bar([1, 2], [height, 0.5])
    ax.set_title(f"height {height}")
    if fixed:
        ax.set_ylim(-4, 4)


def gesture(figure, start, end=None, shift=False):
    """Press at one place in the data, and move to another."""
    ax = figure.canvas.panels[0]
    start, now = (ax.transData.transform([start, end or start]) / ax.figure.bbox.size).tolist()
    new = {"id": len(figure.screen.gestures), "start": start, "now": now, "shift": shift}
    figure.screen.gestures = [*figure.screen.gestures, new]
    return figure.values()["points"]


def board(ax, points):
    ax.plot(points.reshape(len(points), -1)[:, 0], "o")
    ax.set(xlim=(0, 10), ylim=(0, 10))


@pytest.mark.parametrize("fixed", [True, False])
def test_a_quick_repaint_gives_the_pixels_of_a_full_one(fixed):
    canvas = Canvas(wave)
    for height in (3.0, 0.5, 1.5):
        canvas.paint({"height": height, "fixed": fixed})
    quick = np.array(canvas.agg.buffer_rgba())
    with matplotlib.rc_context(STYLE):
        canvas.agg.draw()
    assert_array_equal(quick, canvas.agg.buffer_rgba())
    fresh = Canvas(wave)
    fresh.paint({"height": 1.5, "fixed": fixed})
    assert canvas.bundle()[0]["text/plain"] == fresh.bundle()[0]["text/plain"]
    assert canvas.panels[0].get_ylim() == fresh.panels[0].get_ylim()


def test_a_menu_starts_afresh_unless_it_promises_the_same_axes():
    def growth(ax, scale, height):
        ax.plot([1, height])
        if scale == "log":
            ax.set_yscale("log")

    height = ck.Choice([2, 3], 2, same_axes=True)
    figure = LiveFigure(growth, scale=ck.Choice(["log", "plain"], "log"), height=height)
    (first,) = figure.canvas.panels
    figure.knobs["height"].source.value = 3
    assert figure.canvas.panels == [first]
    assert first.lines[0].get_ydata()[-1] == 3
    figure.knobs["scale"].source.value = "plain"
    assert figure.canvas.panels[0].get_yscale() == "linear"


def test_no_points_take_no_room():
    def boxes(draw):
        canvas = Canvas(draw)
        canvas.paint({})
        return canvas.panels[0].get_position().bounds

    def axes(ax):
        ax.set(xlim=(0, 1), ylim=(0, 1), xlabel="x")

    assert boxes(lambda ax: (axes(ax), handles(ax, np.empty((0, 2))))) == boxes(axes)


def test_interacts_short_forms_work_and_start_at_the_defaults():
    figure = LiveFigure(wave, height=(0.0, 3.0), fixed=True)
    assert figure.values() == {"height": 1.0, "fixed": True}
    before = figure.screen.jpeg
    figure.knobs["height"].source.value = 2
    assert figure.screen.jpeg != before


def test_the_screen_shows_what_the_stored_picture_does():
    figure = LiveFigure(wave, height=(0.0, 3.0))
    live, stored = (Image.open(BytesIO(x)) for x in (figure.screen.jpeg, figure.canvas.png()))
    assert np.abs(np.array(live, dtype=float) - np.array(stored)).mean() < 0.5  # of 255


def test_an_error_shows_in_the_figure_and_then_clears():
    figure = LiveFigure(lambda ax, n: ax.plot([1 / n]), n=ck.Slider(0, 3, 1))
    first = figure.screen.jpeg
    figure.knobs["n"].source.value = 0
    assert "ZeroDivisionError" in figure.canvas.figure.texts[0].get_text()
    figure.knobs["n"].source.value = 1
    assert (figure.error, figure.screen.jpeg) == (None, first)


def test_points_are_dragged_added_and_removed():
    start = [[2, 2, 0], [8, 8, 0]]
    figure = LiveFigure(board, points=ck.Points(start, add=True, classes=["a", "b"], least=2))
    assert_allclose(gesture(figure, (2, 2), (3, 20)), [[3, 10, 0], [8, 8, 0]])
    figure.knobs["points"].source.new_class.value = "b"
    assert_allclose(gesture(figure, (5, 5))[-1], [5, 5, 1])
    assert_allclose(gesture(figure, (8, 8), shift=True), [[3, 10, 0], [5, 5, 1]])
    assert len(gesture(figure, (5, 5), shift=True)) == 2
    figure.knobs["points"].view.children[-1].click()
    assert_array_equal(figure.values()["points"], start)


@pytest.mark.parametrize("pressed", [(2, 2), (5, 5)], ids=["moved", "added"])
def test_reset_forgets_the_last_drag(pressed):
    figure = LiveFigure(board, points=ck.Points([[2, 2], [8, 8]], add=True))
    gesture(figure, pressed, (3, 6))
    figure.knobs["points"].view.children[-1].click()
    assert_allclose(gesture(figure, (8, 8), (9, 9)), [[2, 2], [9, 9]])


def test_a_query_on_a_line_jumps_to_the_pointer():
    assert_allclose(gesture(LiveFigure(board, points=ck.Points([1.0])), (7, 3)), [7])


def test_a_stepper_follows_the_length_of_the_run():
    figure = LiveFigure(
        lambda ax, n, step: ax.plot(range(step)),
        n=ck.Slider(0, 9, 5),
        step=ck.Steps(lambda n: n, value=4),
    )
    _, back, forward, play = figure.knobs["step"].view.children
    for action, step in [(forward, 5), (forward, 5), (8, 8), (back, 7), (9, 7), (2, 2)]:
        if isinstance(action, int):
            figure.knobs["n"].source.value = action
        else:
            action.click()
        assert figure.values()["step"] == step
    assert play.max == 2
