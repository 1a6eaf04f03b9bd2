"""The report as one HTML page that needs no other file."""

import base64
import itertools
from collections.abc import Iterator, Sequence
from html import escape

from luffa.lab import plots
from luffa.reproduce.claim import Claim, Verdict, published

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1b1f24; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 2px solid #d0d7de } h3 { margin: 2rem 0 0 } a { color: #0072b2 }
p { margin: .5rem 0 } small, .source { color: #57606a } img { max-width: 100% } div { overflow-x: auto }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
td, th { padding: .1rem .55rem; text-align: right; border-bottom: 1px solid #e6e9ed }
.verdicts td { text-align: left; font-size: 14px; padding: .2rem .6rem } .verdicts a { white-space: nowrap }
.status { font-size: 12px; font-weight: 600; padding: .1rem .5rem; border-radius: 1rem; white-space: nowrap;
          background: #e6e9ed }
.reproduced { background: #c9efe3 } .improved { background: #cde6f7 } .differs { background: #fbe6b8 }
.failed { background: #d55e00; color: white }
"""
_LEGEND = (
    "<b>reproduced</b>: the computation agrees with the paper. <b>improved</b>: it gives a stronger result. "
    "<b>differs</b>: it disagrees, for a stated reason. <b>quoted</b>: the figure cannot be recomputed here. "
    "<b>not-run</b>: it needs <code>--full</code> or an extra."
)


def _badge(verdict: Verdict) -> str:
    return f'<span class="status {verdict.status}">{verdict.status}</span>'


def _section(claim: Claim, verdict: Verdict) -> Iterator[str]:
    yield f'<h3 id="{claim.id}">{claim.id}: {escape(claim.title)} {_badge(verdict)}</h3>'
    yield f'<p class="source">{escape(published(claim.id)["source"])}</p>'
    yield f"<p>{escape(verdict.summary)} <small>({verdict.evidence})</small></p><p>{escape(verdict.note)}</p>"
    for draw in verdict.plots:
        picture = base64.b64encode(plots.render(draw(), "svg", close=True)).decode()
        yield f'<img alt="Plot for {claim.id}" src="data:image/svg+xml;base64,{picture}">'
    yield from (detail.to_html() for detail in verdict.details)


def render(verdicts: Sequence[tuple[Claim, Verdict]], caption: str) -> str:
    """Return the page: the verdict table, then each claim with its tables and plots."""
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">',
        f"<title>Luffa: published claims, recomputed</title><style>{_STYLE}</style>",
        f'<h1>Luffa: published claims, recomputed</h1><p>{escape(caption)}</p><div><table class="verdicts">',
    ]
    for claim, verdict in verdicts:
        link = f'<a href="#{claim.id}">{claim.id}</a>'
        parts.append(f"<tr><td>{link}</td><td>{_badge(verdict)}</td><td>{escape(verdict.summary)}</td></tr>")
    parts.append(f"</table></div><p><small>{_LEGEND}</small></p>")
    for topic, group in itertools.groupby(verdicts, key=lambda pair: pair[0].topic):
        parts.append(f"<h2>{topic.value}</h2>")
        for claim, verdict in group:
            parts += _section(claim, verdict)
    return "\n".join([*parts, "</html>\n"])
