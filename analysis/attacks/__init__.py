"""Attacks on Luffa's chaining mode, at full and at small size, and collisions for step-reduced Luffa-256.

Section numbers are those of De Cannière, Sato and Watanabe, *Hash Function Luffa: Supporting Document*.
"""

from luffa.analysis.attacks._costs import Costs, costs
from luffa.analysis.attacks._experiment import SmallCollision
from luffa.analysis.attacks._free_start import free_start_collision, free_start_preimage, free_start_second_preimage
from luffa.analysis.attacks._long_message import long_message_collision, tree_collision
from luffa.analysis.attacks._meet_in_the_middle import meet_in_the_middle_collision
from luffa.analysis.attacks._mode import Mode, RandomPermutations, SmallLuffa
from luffa.analysis.attacks._multicollision import multicollision
from luffa.analysis.attacks._reduced import ReducedCollision, reduced_collision
from luffa.analysis.attacks._results import Collision, NotFound, Preimage
from luffa.analysis.attacks._saturation import Saturation, saturation
from luffa.analysis.attacks._scaling import SMALL_ATTACKS, Scaling, random_mode, scaling
from luffa.analysis.attacks._semi_free_start import semi_free_start_collision
from luffa.analysis.attacks._trails import CollisionTrail, collision_trails

__all__ = [
    "SMALL_ATTACKS",
    "Collision",
    "CollisionTrail",
    "Costs",
    "Mode",
    "NotFound",
    "Preimage",
    "RandomPermutations",
    "ReducedCollision",
    "Saturation",
    "Scaling",
    "SmallCollision",
    "SmallLuffa",
    "collision_trails",
    "costs",
    "free_start_collision",
    "free_start_preimage",
    "free_start_second_preimage",
    "long_message_collision",
    "meet_in_the_middle_collision",
    "multicollision",
    "random_mode",
    "reduced_collision",
    "saturation",
    "scaling",
    "semi_free_start_collision",
    "tree_collision",
]
