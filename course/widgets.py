"""Pictures with controls. Wherever widgets cannot run, the picture for the first settings stands in."""

import base64
import importlib.util
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from luffa.course.pictures import plot_ddt_cell, plot_spread
from luffa.lab import plots
from luffa.lab.extras import require
from luffa.variant import Variant

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["Explorer", "explore_ddt", "explore_spread"]


class Explorer:
    """A plot function and, for each of its arguments, a first value and its choices. Jupyter shows it with controls.

    A range of choices becomes a slider, and a tuple a row of buttons.
    """

    def __init__(self, draw: Callable[..., "Axes"], **controls: tuple[Any, range | tuple[Any, ...]]) -> None:
        self._draw, self._controls = draw, controls

    def picture(self, **settings: Any) -> bytes:
        """Return the PNG for the first values, changed by `settings`."""
        ax = self._draw(**{name: first for name, (first, _) in self._controls.items()} | settings)
        return plots.render(ax, "png", close=True)

    @cached_property
    def widget(self) -> Any:
        """The controls above the picture, as ipywidgets."""
        widgets = require("ipywidgets", "notebooks")
        image = widgets.Image(value=self.picture(), format="png", layout={"max_width": "760px"})
        controls: dict[str, Any] = {}

        def redraw(change: object) -> None:
            image.value = self.picture(**{name: control.value for name, control in controls.items()})

        for name, (first, choices) in self._controls.items():
            common = {"value": first, "description": name.replace("_", " ")}
            if isinstance(choices, range):
                control = widgets.IntSlider(min=choices[0], max=choices[-1], continuous_update=False, **common)
                control.style.description_width = "initial"
            else:
                control = widgets.ToggleButtons(options=choices, style={"button_width": "4em"}, **common)
            control.observe(redraw, "value")
            controls[name] = control
        return widgets.VBox([widgets.HBox(list(controls.values()), layout={"flex_flow": "row wrap"}), image])

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        live = self.widget._repr_mimebundle_(**options) if importlib.util.find_spec("ipywidgets") else {}
        still = {"image/png": base64.b64encode(self.picture()).decode(), "text/plain": "(run this cell for controls)"}
        return {**live, **still}


def explore_spread() -> Explorer:
    """Flip one bit of Q_j's input and watch the difference spread, while changing the steps, version and tweak.

    >>> explore_spread().picture(steps=1)[1:4]
    b'PNG'
    """

    def draw(word: int, bit: int, steps: int, j: int, version: int, tweak: str) -> "Axes":
        return plot_spread(32 * word + bit, j, Variant(version, steps, tweak=tweak == "on"))

    numbers = {"word": (4, range(8)), "bit": (0, range(32)), "steps": (4, range(1, 9)), "j": (2, range(5))}
    return Explorer(draw, **numbers, version=(2, (1, 2)), tweak=("on", ("on", "off")))


def explore_ddt() -> Explorer:
    """Pick a cell of the DDT and see the pairs of inputs that it counts.

    >>> explore_ddt().picture(input_difference=2)[1:4]
    b'PNG'
    """

    def draw(input_difference: int, output_difference: int, version: int) -> "Axes":
        return plot_ddt_cell(input_difference, output_difference, Variant(version))

    return Explorer(draw, input_difference=(1, range(1, 16)), output_difference=(1, range(1, 16)), version=(2, (1, 2)))
