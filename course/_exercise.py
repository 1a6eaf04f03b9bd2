"""What an exercise is: a question, and a checker that hints without telling."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from html import escape
from typing import Any

__all__ = ["Exercise", "Feedback"]


@dataclass(frozen=True, repr=False)
class Feedback:
    """Whether an answer was right, which is also its truth value, and what the student should read."""

    correct: bool
    message: str

    def __bool__(self) -> bool:
        return self.correct

    def __repr__(self) -> str:
        return self.message


@dataclass(frozen=True, repr=False)
class Exercise:
    """A question, with its numbers in `given` so that code can use them."""

    question: str
    given: Mapping[str, Any]
    hint: str
    _accepts: Callable[[Any], bool] = field(compare=False)

    def check(self, answer: Any) -> Feedback:
        """Judge an answer. None or `...` means that there is none yet."""
        if answer is None or answer is ...:
            return Feedback(False, "No answer yet.")
        try:
            correct = bool(self._accepts(answer))
        except (TypeError, ValueError, OverflowError) as error:
            return Feedback(False, f"That answer has the wrong form: {error}. Hint: {self.hint}")
        return Feedback(correct, "Correct." if correct else f"Not yet. Hint: {self.hint}")

    def __repr__(self) -> str:
        return self.question

    def _repr_html_(self) -> str:
        return f"<blockquote><b>Exercise.</b> {escape(self.question)}</blockquote>"
