"""From source code, markup or prose to lines of numerals."""

import ast
import html
import re
import unicodedata
import warnings
from contextlib import suppress
from dataclasses import dataclass, replace

from luffa.analysis._sbox_reader.numerals import is_numeral

_MARKS = {"h": "0x{}", "x": "0x{}", "16": "0x{}", "b": "0b{}", "2": "{}_2", "o": "0o{}", "d": "{}_10"}
_SPELLINGS = (  # Verilog, VHDL, Ada, Basic: these use characters that otherwise quote, comment or separate
    r"\b\d{0,2}'(?P<mark>[hbod])(?P<digits>[\w?]++)(?!')",
    r"""(?<![\w"'])(?P<mark>x)["'](?P<digits>[0-9a-f]+)["']""",
    r"\b(?P<mark>16|2)#(?P<digits>[0-9a-f]+)#?",
    r"&(?P<mark>h)(?P<digits>[0-9a-f]+)\b",
)
_BLOCK_COMMENT = r"/\*.*?(?:\*/|\Z)|<!--.*?(?:-->|\Z)|\(\*\s.*?(?:\*\)|\Z)"
_LINE_COMMENT = r"(?://|(?<![\w\\])%|(?<![-|:+])--(?![-|:+])|^\s?(?:```|~~~)|#(?![;,\t]|\w+[!?])).*"
_LATEX_LAYOUT = (
    r"\\(?:begin\{(?:tabular|array|longtable)\w?\*?\}|caption|label|cline|[hv]space\*?|setlength|renewcommand"
    r"|cmidrule(?:\(\w+\))?)(?:\[[^\]\n]{0,80}\]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})*"
    r"|\\(?:begin|end|(?:cell|row|text)?color)\{[^{}]*+\}(?:\[[^\]\n]{0,80}\])?"
    r"|\\multi(?:column|row)\{\d+\}\{[^{}]*+\}"
)
# A call or subscript, such as f(x) or box[16], is one word. So is a bracketed size.
_TOKEN = re.compile(r"\.\.\.|\w*+(?:\([a-z]\)|\[ ?\w* ?\])++|(?<!\w)\w++\(\d+\)|[-+.]?\w(?:[\w.^+-]*\w)?")
_INNERMOST = re.compile(r"\[[^][(){}]*+\]|\([^][(){}]*+\)|\{[^][(){}]*+\}")
_MAPPING = re.compile(
    r"(?<![\w.:-])([0-9a-f]\w*+)[])]? *+(?:(?:-+>|=>|→|↦|:|=) *+(?:return |[\w()\[\]]++ *+<?= *+)?"
    r"|, *+(?:y|s\(x\)|s\[x\]|out\w*) *+[=:] *+)(-?\w[\w.]*+)(?! ?:)"
)
OUTPUT_NAME = re.compile(r"(?!.*(?:inv|-1))(?:y|s|s.?box|out|outputs?|values?|\w+ ?[(\[][xi][)\]])(?: .*)?")
INPUT_NAME = re.compile(r"(?:x|i|in|inputs?|index|address)(?: .*)?")


@dataclass(frozen=True)
class Line:
    """A line of text: a run of numerals and the words before it, or a remark, which has no cells.

    A list in brackets is one line however it was wrapped, and each `x -> y` is a line of its own.
    """

    text: str
    label: str = ""
    cells: tuple[str, ...] = ()
    has_words: bool = False
    is_list: bool = False
    is_mapping: bool = False


def clean(text: str) -> str:
    """Fold case and typography, and remove comments and markup. Table cells keep a separator between them."""
    text = re.sub(r"\x1b\[[\d;]*m|[\ufeff\u200b-\u200f\u2060\xad]", "", text)
    text = re.sub(r"""\bb(?:'(?:\\.|[^'\\\n])*+'|"(?:\\.|[^"\\\n])*+")""", _bytes_literal, text)
    text = re.sub("[₀-₉]+", r"_\g<0>", re.sub("[⁰¹²³⁴-⁹⁻]+", r"^\g<0>", text))
    text = "\n".join(unicodedata.normalize("NFKC", text).lower().splitlines())
    text = re.sub(r"#?\bn[/.]a\b", "n_a", text)  # a missing value, not the hex digit a
    text = text.translate(str.maketrans("−–‘’“”│┃║、", "--''\"\"|||,"))
    if re.search(r"</t[dh]>", text):
        text = re.sub(r"</t[dh]>", "|", re.sub(r"</(?:tr|caption|p|h\d)>|<table", "\n\\g<0>", " ".join(text.split())))
        text = html.unescape(re.sub(r"<[^<>]*+>", "", re.sub(r"<style.*?(?:</style>|\Z)", "", text)))
    for pattern in _SPELLINGS:
        text = re.sub(pattern, lambda found: _MARKS[found["mark"]].format(found["digits"]), text)
    text = re.sub(_LINE_COMMENT, "", re.sub(_BLOCK_COMMENT, " ", text, flags=re.DOTALL), flags=re.MULTILINE)
    text = re.sub(r"\\x([0-9a-f]{2})", r" 0x\1", text)
    if text.count("$") > 1 and not re.search(r"\S\$(?![0-9a-f])|\w\$", text):  # assemblers' hex, not LaTeX's formulas
        text = re.sub(r"\$(?=[0-9a-f]+\b)", "0x", text)
    if re.search(r"\\[a-z]{2}|\\\\|\$", text):
        text = _without_latex(text)
    text = re.sub(r"\((?:unsigned )?(?:byte|char|short|int|u?int\d+_t)\)|[*`]", " ", text)  # casts, emphasis
    text = re.sub(r"\b(?:np\.|numpy\.)?(?:u?int\d*|integer)\((\w+)\)", r"\1", text)
    text = re.sub(r"(?m)^ *+\[\d+\] (?! *[=:])|\[\d+ ?(?::|\.\.) ?\d+\](?!,)", " ", text)  # R's positions; index ranges
    text = re.sub(r"(?m)^(?:\w++:)?[ \t]*+(?:\.byte|\.word|d[bw])[ \t]++(?=\w++,)", "", text)  # assemblers' directives
    if ";" in text and not re.search(r",(?!0+\b)", text):
        text = re.sub(r"(?<=\d),0+\b", "", text)  # decimal commas
    return re.sub(r"\b[0-9a-f]++(?:-[0-9a-f]++){3,}\b", lambda found: found[0].replace("-", " "), text)


def _bytes_literal(found: re.Match[str]) -> str:
    if "\\x" in found[0]:
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            return " ".join(map(hex, ast.literal_eval(found[0])))
    return found[0]


def _without_latex(text: str) -> str:
    text = re.sub(_LATEX_LAYOUT, lambda found: "\f" if found[0].startswith((r"\begin", r"\end")) else "", text)
    if "&" in text and "\\\\" in text:  # a row ends at \\, not at the end of a line
        text = re.sub(r"\n(?= *+&)|(?<=&) *+\n", " ", text)
    text = re.sub(r"\\\\(?:\[[^\]\n]{0,20}\])?|\f", "\n", text)
    text = re.sub(r"\\(?:mapsto|to|rightarrow)\b", "->", re.sub(r"\\[lc]?dots", "...", text))
    text = re.sub(r"(?<=\w)\\[a-z]+(?=\{)", "", text)
    return re.sub(r"[${}]", "", re.sub(r"\\[a-z]++(?=\{)", "", re.sub(r"\\[a-z]++(?!\{)|\\[^a-z\n]|~", " ", text)))


def tokens(text: str) -> list[str]:
    """Split into words and numerals, dropping all punctuation."""
    return _TOKEN.findall(text)


def lines(text: str) -> list[Line]:
    """Split cleaned text into lines, refusing one where a stray word interrupts the numbers."""
    text = re.sub("[\"']", " ", text).replace("\t", " ")
    # "dec" and "face" are words, unless other entries are as long.
    lengths = {len(token) for token in tokens(text) if token.isalnum() and not token.isalpha() and is_numeral(token)}
    text = re.sub(r"\b[a-f]{3,7}\b(?!_)", lambda word: word[0] if len(word[0]) in lengths else f"{word[0]}_", text)
    found: list[Line] = []
    start = 0
    for group in _INNERMOST.finditer(text):
        cells = tokens(group[0][1:-1])
        if len(cells) > 1 and all(map(is_numeral, cells)) and not re.search("[;:=>→↦]", group[0]):
            *before, opening = text[start : group.start()].split("\n")
            found += [line for source in before for line in _split(source)]
            words = tokens(opening)
            label = words.pop() if words and (not is_numeral(words[-1]) or "=" in opening) else ""
            if any(map(is_numeral, words)):
                found += _split(opening)
            found.append(Line(" ".join(group[0].split()), label, tuple(cells), bool(label), is_list=True))
            start = group.end()
    return found + [line for source in text[start:].split("\n") for line in _split(source)]


def _split(source: str) -> list[Line]:
    source = " ".join(source.split())
    pairs = _MAPPING.findall(source)
    is_whole = pairs and not any(map(is_numeral, tokens(_MAPPING.sub(" ", source))))
    if is_whole and all(is_numeral(x) and is_numeral(y) for x, y in pairs):
        return [Line(source, cells=pair, is_mapping=True) for pair in pairs]
    parts = [part for part in source.split(";") if tokens(part)]  # the rows of a matrix, as MATLAB writes them
    if not all(sum(map(is_numeral, tokens(part))) > 1 for part in parts):
        parts = [source]
    if source.startswith("x "):  # a table copied from a PDF can lose the line break before S(x)
        parts = re.split(r"(?<=[0-9a-f;]) (?=\w+[(\[]x[)\]] )", source)
    return [_line(part) for part in parts if tokens(part)]


def _line(source: str) -> Line:
    label, body = "", source
    if named := re.match(r"(.*)[:=](?=[^:=]*+$)", source):
        before = tokens(named[1])
        is_name = not all(map(is_numeral, before)) or (len(before) == 1 and named[0].endswith("="))
        if is_name and sum(map(is_numeral, before)) <= 3:
            label, body = " ".join(before), source[named.end() :]
    found = tokens(body)
    kinds = "".join("n" if is_numeral(token) else "w" for token in found)
    if run := re.fullmatch(r"((?:w++n?(?=w))*+w*+)(n++)(w*+)", kinds):
        label = " ".join([label, *found[: run.end(1)]]).strip()
        return Line(source, label, tuple(found[slice(*run.span(2))]), bool(label or run[3]))
    if kinds.count("n") >= 3 * max(kinds.count("w"), 1):
        stray = found[kinds.index("nw") + 1]
        raise ValueError(f"{stray[:20]!r} is not a number, in the line {excerpt(source)}")
    return Line(source)


def as_remark(line: Line) -> Line:
    """Return the line without its cells."""
    return replace(line, cells=())


def excerpt(source: str) -> str:
    """Quote the start of a line for a message."""
    return repr(source if len(source) <= 40 else source[:39] + "…")
