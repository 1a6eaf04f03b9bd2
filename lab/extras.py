"""Optional dependencies."""

import importlib
from types import ModuleType

__all__ = ["MissingExtraError", "require"]


class MissingExtraError(ImportError):
    """A feature needs an extra that is not installed."""


def require(module: str, extra: str) -> ModuleType:
    """Import a module that belongs to an extra, or say in one line how to install it.

    >>> require("absent_module", "sage")
    Traceback (most recent call last):
    luffa.lab.extras.MissingExtraError: this needs absent_module: run pip install ".[sage]" in the luffa-toolkit folder
    """
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError:
        message = f'this needs {module}: run pip install ".[{extra}]" in the luffa-toolkit folder'
        raise MissingExtraError(message) from None
