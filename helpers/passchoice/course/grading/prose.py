"""Markdown and maths as HTML that can neither run nor fetch anything."""

import re
from html import escape
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

MAX_FORMULA = 2_000
_TEXT = "p br hr strong em s code pre blockquote ul ol li table thead tbody tr th td div span"
_MATHS = (
    "math mrow mi mn mo mtext mspace msub msup msubsup mfrac msqrt mroot mover munder munderover "
    "mtable mtr mtd mstyle"
)
_ATTRIBUTES = {
    "ol": {"start"},
    "math": {"display"},
    "*": {"mathvariant", "stretchy", "fence", "accent", "linethickness"},
}


def _formula(tex: str, options: dict[str, Any]) -> str:
    """MathML, which browsers draw without a script. What cannot be converted is shown as typed."""
    as_typed = f"<code>{escape(tex)}</code>"
    if len(tex) > MAX_FORMULA or re.search(r"\\(def|\w*new\w+|Declare)|\{[^{}]*<[/a-z]+>", tex):
        return as_typed  # a macro can grow without end, and a tag in \text{} would be dropped
    try:
        return convert(tex, display="block" if options["display_mode"] else "inline")
    except Exception:  # its errors share no base class
        return as_typed


# Tags, links and images stay as they were typed, so that no word is hidden from the marker.
_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable(["table", "strikethrough"])
    .disable(["link", "image", "autolink", "reference"])
    .use(
        dollarmath_plugin,
        renderer=_formula,
        allow_labels=False,
        allow_digits=False,
        double_inline=True,
    )
)
# A student's heading must not pass for one of the page's own.
_MARKDOWN.add_render_rule("heading_open", lambda *_: "<p><strong>")
_MARKDOWN.add_render_rule("heading_close", lambda *_: "</strong></p>")


def as_html(text: str) -> Markup:
    """Anyone's Markdown, safe to put in a page."""
    tags = set(f"{_TEXT} {_MATHS}".split())
    return Markup(nh3.clean(_MARKDOWN.render(text), tags=tags, attributes=_ATTRIBUTES))
