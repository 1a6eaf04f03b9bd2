"""The `luffa` command. Each public module here is one subcommand, with a Typer `app`, and loads only when called."""

import importlib
import pkgutil
import sys
from collections.abc import Sequence

import typer

from luffa._version import __version__

__all__ = ["main"]

_BAD_INPUT = 2
_INTERRUPTED = 130


def _application(arguments: Sequence[str]) -> typer.Typer:
    names = [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]
    called = [name for name in names if [name.replace("_", "-")] == arguments[:1]]
    application = typer.Typer(
        help="Cryptanalysis and evaluation of Luffa, the retired SHA-3 candidate.",
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name in called or names:
        application.add_typer(importlib.import_module(f"{__name__}.{name}").app)
    return application


def _describe(error: Exception) -> str:
    if isinstance(error, typer.TyperException):
        return error.format_message()
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    return str(error) or type(error).__name__


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status: 0 done, 1 a check failed, 2 bad input, 130 interrupted."""
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if arguments == ["--version"]:
        print(f"luffa {__version__}")
        return 0
    try:
        command = typer.main.get_command(_application(arguments))
        return int(command.main(arguments, prog_name="luffa", standalone_mode=False) or 0)
    except (KeyboardInterrupt, typer.Abort):
        return _INTERRUPTED
    except (typer.TyperException, ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        print("luffa:", " ".join(_describe(error).split()), file=sys.stderr)
        return _BAD_INPUT
