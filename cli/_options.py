"""Options that many commands share."""

import functools
import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from luffa.variant import Variant

if TYPE_CHECKING:
    from luffa.lab.jobs import Runner
    from luffa.lab.results import Result

Command = Callable[..., None]


def _destination(*suffixes: str) -> Callable[[Path | None], Path | None]:
    """Return a check that refuses, before the work starts, a file that could not be saved after it."""

    def check(path: Path | None) -> Path | None:
        if path is not None and path.suffix.lower() not in suffixes:
            raise ValueError(f"cannot tell the format of {path}: end the name in {', '.join(suffixes)}")
        if path is not None and not path.parent.is_dir():
            raise ValueError(f"cannot save {path}: there is no folder {path.parent}")
        return path

    return check


_RESULT_FILE, _PLOT_FILE = _destination(".json", ".csv", ".tex", ".html", ".txt"), _destination(".svg", ".pdf", ".png")

Bits = Annotated[int, typer.Option("-a", "--bits", help="Digest size: 224, 256, 384 or 512.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Out = Annotated[
    Path | None,
    typer.Option("--out", callback=_RESULT_FILE, help="Also save the result as .json, .csv, .tex, .html or .txt."),
]
Plot = Annotated[Path | None, typer.Option("--plot", callback=_PLOT_FILE, help="Save a plot as .svg, .pdf or .png.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of every random choice.")]
Threads = Annotated[int | None, typer.Option(help="Threads to use; all cores by default.")]
TimeLimit = Annotated[float | None, typer.Option(metavar="SECONDS", help="Stop after this long.")]


def _variant(
    v1: Annotated[bool, typer.Option("--v1", help="Luffa v1 instead of v2.")] = False,
    steps: Annotated[int, typer.Option(help="Steps in each permutation.")] = 8,
    no_tweak: Annotated[bool, typer.Option("--no-tweak", help="Leave out the tweak.")] = False,
    no_shuffle: Annotated[bool, typer.Option("--no-shuffle", help="Leave out v2's word shuffle.")] = False,
    rotations: Annotated[str, typer.Option(metavar="A,B,C,D", help="MixWord's rotations.")] = "2,14,10,1",
    first_step: Annotated[int, typer.Option(help="Number of the first step.")] = 0,
    no_constants: Annotated[bool, typer.Option("--no-constants", help="Leave out AddConstant.")] = False,
    blank_round: Annotated[str | None, typer.Option(metavar="RULE", help="always, multi-block or never.")] = None,
    word_bits: Annotated[int, typer.Option(help="Smaller words, for a toy Luffa.")] = 32,
) -> Variant:
    sigmas = re.split(r"[\s,]+", rotations.strip("()[] "))
    if not all(map(str.isdecimal, sigmas)):
        raise ValueError(f"--rotations takes four numbers such as 2,14,10,1, not {rotations!r}")
    rule: Any = blank_round
    return Variant(
        version=1 if v1 else 2,
        steps=steps,
        first_step=first_step,
        tweak=not no_tweak,
        shuffle=False if no_shuffle else None,
        rotations=[int(sigma) for sigma in sigmas],
        constants=not no_constants,
        blank_round=rule,
        word_bits=word_bits,
    )


def _runner(
    threads: Threads = None,
    checkpoint: Annotated[Path | None, typer.Option(help="Save progress in this file, and resume from it.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None,
) -> "Runner":
    from luffa.lab.jobs import Runner

    return Runner(threads, checkpoint, scheduler)


def _expand(name: str, build: Callable[..., object], defaults: dict[str, object]) -> Callable[[Command], Command]:
    """Replace a command's parameter `name` by the options of `build`, and pass it what `build` makes of them."""
    options = {
        key: option.replace(default=defaults.get(key, option.default))
        for key, option in inspect.signature(build).parameters.items()
    }

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**values: Any) -> None:
            built = build(**{key: values.pop(key) for key in options})
            command(**values, **{name: built})

        kept = [option for key, option in inspect.signature(command).parameters.items() if key != name]
        parameters = [option.replace(kind=option.KEYWORD_ONLY) for option in (*kept, *options.values())]
        vars(wrapper)["__signature__"] = inspect.Signature(parameters)
        wrapper.__annotations__ = {option.name: option.annotation for option in parameters}
        return wrapper

    return decorate


def variant_options(**defaults: object) -> Callable[[Command], Command]:
    """Give a command the variant flags in place of its parameter `variant`, with other defaults such as `steps=4`."""
    return _expand("variant", _variant, defaults)


def runner_options() -> Callable[[Command], Command]:
    """Give a command --threads, --checkpoint and --scheduler in place of its parameter `runner`."""
    return _expand("runner", _runner, {})


def show(result: "Result", as_json: bool, out: Path | None = None) -> None:
    """Print a result, then save it: if saving fails, nothing is lost."""
    print(result.to_json() if as_json else result.to_text())
    if out is not None:
        result.save(out)
