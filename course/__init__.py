"""What the notebooks teach with: pictures of states, widgets, seeded exercises, and checks of a student's own code."""

from luffa.course._exercise import Exercise, Feedback
from luffa.course.diagnosis import Diagnosis, check_layer, check_trace
from luffa.course.exercises import exercise, exercise_names
from luffa.course.pictures import plot_block, plot_ddt_cell, plot_layers, plot_spread, state_table
from luffa.course.widgets import Explorer, explore_ddt, explore_spread

__all__ = [
    "Diagnosis",
    "Exercise",
    "Explorer",
    "Feedback",
    "check_layer",
    "check_trace",
    "exercise",
    "exercise_names",
    "explore_ddt",
    "explore_spread",
    "plot_block",
    "plot_ddt_cell",
    "plot_layers",
    "plot_spread",
    "state_table",
]
