"""What a chapter writes on its page: computed sentences, figures and tables.

Give them template strings, as in t"**{name}** leads", and no name can ever become markup.
"""

import base64
import io
import re
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from html import escape
from string.templatelib import Template
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from IPython.display import HTML, display
from numpy.typing import ArrayLike

from passchoice.markup import Text, inline, paragraphs, plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

type Formats = Mapping[Any, str | Callable[[Any], Text]] | None

DPI = 170
credit = ""  # names the open chapter's data, under each of its figures and tables


def _display(html: str) -> None:
    # The two `ignore` classes keep MathJax from reading a name between dollar signs as maths.
    display(HTML(f'<div class="pc-output tex2jax_ignore mathjax_ignore">{html}</div>'))


def _caption(caption: Text, source: str | None) -> str:
    whose = escape(credit if source is None else source)
    return f'{inline(caption)} <span class="pc-source">{whose}</span>'


def say(text: Text) -> None:
    """Write a computed paragraph. **bold** and `code` work, and a blank line starts another.

    In a template string, as in t"**{name}** leads", the values stay plain text.
    """
    _display("".join(f"<p>{part}</p>" for part in paragraphs(text)))


def agree(by_hand: ArrayLike, helper: ArrayLike, within: float = 1e-6) -> None:
    """Say that a sum done by hand matches the helper's, or stop the notebook if it does not."""
    ours, theirs = np.asarray(by_hand, dtype=float), np.asarray(helper, dtype=float)
    if np.isnan(ours).all():
        raise AssertionError("The sum by hand is empty, so there is nothing to compare.")
    np.testing.assert_allclose(ours, theirs, rtol=1e-9, atol=within, err_msg="The helper disagrees")
    say("The helper agrees.")


def show(
    *figures: Figure, caption: Text, alt: Text | list[Text], source: str | None = None
) -> None:
    """Show figures side by side (stacked on a phone), above a caption that says what to see.

    Args:
        figures: One or more Matplotlib figures.
        caption: What the reader should notice.
        alt: A description for those who cannot see it; a list gives one for each figure.
        source: Whose data it is, if not the chapter's own; "" for none.
    """
    _display(figure_html(figures, caption, alt, source))


def figure_html(
    figures: Sequence[Figure], caption: Text, alt: Text | list[Text], source: str | None
) -> str:
    """What `show` displays."""
    alts = alt if isinstance(alt, list) else [alt] * len(figures)
    images = "".join(
        f'<img alt="{escape(plain(text))}" src="data:image/webp;base64,{webp(figure)}">'
        for figure, text in zip(figures, alts, strict=True)
    )
    return (
        f'<figure class="pc-figure"><div class="pc-panels">{images}</div>'
        f"<figcaption>{_caption(caption, source)}</figcaption></figure>"
    )


def webp(figure: Figure) -> str:
    """A figure as a WebP image, in base 64."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image

    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close(figure)  # or the notebook would show it a second time
    figure.set_dpi(DPI)
    canvas = FigureCanvasAgg(figure)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        canvas.draw()  # once, where savefig would draw it twice
    image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
    # Under half the size of PNG. In lossless WebP, `method` and `quality` only set the effort.
    image.convert("RGB").save(file := io.BytesIO(), "webp", lossless=True, method=1, quality=0)
    return base64.b64encode(file.getvalue()).decode()


def table(
    frame: pd.DataFrame,
    formats: Formats = None,
    caption: Text = "",
    index: bool | None = None,
    source: str | None = None,
) -> None:
    """Show a table for people. Rename its columns first, with their units.

    Args:
        frame: The table.
        formats: For any column, a format such as "{:.1%}" or a function of one value.
        caption: What the table shows.
        index: Show the index? By default, unless it is just row numbers.
        source: Whose data it is, if not the chapter's own; "" for none.
    """
    _display(table_html(frame, formats, caption, index, source))


def table_html(
    frame: pd.DataFrame, formats: Formats, caption: Text, index: bool | None, source: str | None
) -> str:
    """What `table` displays."""
    if index is None:
        index = any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index)
    labels = frame.index.nlevels if index else 0
    names = [*(name or "Name" for name in frame.index.names[:labels]), *frame.columns]

    def cell(value: Any, name: Any) -> str:
        form = (formats or {}).get(name) or _default_format(value)
        if pd.isna(value):
            return "–"
        return _literal(form(value) if callable(form) else form.format(value))

    rows = [
        (*(label if labels > 1 else [label])[:labels], *values)
        for label, *values in frame.itertuples()
    ]
    texts = [[cell(value, name) for value, name in zip(row, names, strict=True)] for row in rows]
    kinds = [_alignment([row[at] for row in texts]) for at in range(len(names))]
    head = "".join(
        f'<th scope="col" class="{kind}">{_literal(name)}</th>'
        for name, kind in zip(names, kinds, strict=True)
    )
    body = "".join(
        "<tr>"
        + "".join(
            f'<th scope="row">{text}</th>'
            if at < labels
            else f'<td class="{kinds[at]}">{text}</td>'
            for at, text in enumerate(row)
        )
        + "</tr>"
        for row in texts
    )
    return (
        f'<figure class="pc-table"><div class="pc-scroll" tabindex="0"><table>'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
        f"<figcaption>{_caption(caption, source)}</figcaption></figure>"
    )


def _literal(value: object) -> str:
    return inline(t"{value}")


def _default_format(value: Any) -> str | Callable[[Any], Text]:
    if isinstance(value, Template):
        return lambda text: text
    if pd.api.types.is_bool(value):
        return lambda flag: "yes" if flag else "no"
    if pd.api.types.is_integer(value):
        return "{:,}"
    if pd.api.types.is_float(value):
        return "{:,.0f}" if abs(value) >= 100 else "{:.3g}"
    return "{:%Y-%m-%d}" if isinstance(value, pd.Timestamp) else "{}"


def _alignment(texts: list[str]) -> str:
    """Numbers, with short units or a "to" between them, go on the right."""
    is_number = all(
        re.match(r"–$|[+−(]?[\d.](?!.*[^\W\d]{4})", text) and len(text) < 30 for text in texts
    )
    return "pc-number" if is_number else "pc-words"
