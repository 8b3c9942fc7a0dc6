"""Text on its way into a page. The author's words may hold markup; a value never does."""

import re
from collections.abc import Callable
from html import escape
from string.templatelib import Interpolation, Template, convert

type Text = Template | str


def plain(text: Text) -> str:
    """The text with its values filled in, as an f-string would give it."""
    return _filled(text, str)


def inline(text: Text) -> str:
    """One paragraph as HTML, in which only **bold** and `code` are markup."""
    return " ".join(paragraphs(text))


def paragraphs(text: Text) -> list[str]:
    """HTML for each paragraph. A template string's values stay text, whatever they hold."""
    html = []
    for part in re.split(r"\n\s*\n", _filled(text, _inert, escape).strip()):
        part = re.sub(r"\*\*(.+?)\*\*", r"<strong>\1</strong>", " ".join(part.split()))
        part = re.sub(r"`(.+?)`", r"<code>\1</code>", part)
        html.append(re.sub(r"(?<![^\s(>\[])-(?=\d)", "−", part))  # a true minus sign
    return html


def _inert(value: str) -> str:
    return escape(re.sub(r"\s+", " ", value)).replace("*", "&#42;").replace("`", "&#96;")


def _filled(text: Text, value: Callable[[str], str], words: Callable[[str], str] = str) -> str:
    def piece(part: Interpolation | str) -> str:
        if isinstance(part, str):
            return words(part)
        if isinstance(part.value, Template):  # a phrase that the author built earlier
            return _filled(part.value, value, words)
        return value(format(convert(part.value, part.conversion), part.format_spec))

    return "".join(map(piece, text if isinstance(text, Template) else [text]))
