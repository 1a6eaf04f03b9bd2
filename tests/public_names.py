"""The package's public surface, for the tests that hold every function to one rule."""

import importlib
import pkgutil
from contextlib import suppress

from luffa.lab.extras import MissingExtraError

LAYERS = ("luffa.analysis", "luffa.evaluation", "luffa.reproduce", "luffa.lab", "luffa.course")


def import_modules():
    """Every module below the command line, less those whose extra is missing."""
    names = {"luffa"}
    for package in ("luffa", *LAYERS):
        names |= {
            found.name for found in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}.")
        }
    modules = []
    for name in sorted(names):
        with suppress(MissingExtraError):
            # An editable install shows the core's folder a second time, as luffa.luffa.
            modules += [] if name.startswith(("luffa.cli", "luffa.luffa")) else [importlib.import_module(name)]
    return modules


def public_callables(modules):
    return {
        value
        for module in modules
        if "._" not in module.__name__
        for name in getattr(module, "__all__", [name for name in vars(module) if not name.startswith("_")])
        if callable(value := getattr(module, name)) and getattr(value, "__module__", "").startswith("luffa")
    }
