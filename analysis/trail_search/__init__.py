"""Searches for the fewest active S-boxes in the code and truncated models. docs/bounds.md explains why they prove."""

from luffa.analysis.trail_search._exact import list_trails, minima, search
from luffa.analysis.trail_search._ladder import ladder_bound
from luffa.analysis.trail_search._leon import leon
from luffa.analysis.trail_search._results import TrailList, TrailSearch

__all__ = ["TrailList", "TrailSearch", "ladder_bound", "leon", "list_trails", "minima", "search"]
