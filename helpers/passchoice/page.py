"""What a chapter writes on its page: computed sentences, figures and tables.

Everything is escaped on its way in, so a name from the data can never become markup.
"""

import base64
import io
import os
import re
import sys
import warnings
from collections.abc import Callable, Mapping
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd
from IPython.display import HTML, display

from passchoice import cache
from passchoice.columns import FEWEST_PASSES, modelled
from passchoice.data.dataset import Data, Dataset, open_dataset, release_memory
from passchoice.errors import TooLittleData
from passchoice.passes import load_passes
from passchoice.paths import PACKAGE
from passchoice.settings import Settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DPI = 170
_dataset: Dataset | None = None  # kept for the next chapter, or the next run of this one
_source = ""  # names the open chapter's data, under each of its figures and tables


def open_chapter(data: Data, settings: Settings, skip_bad: bool = False) -> Dataset:
    """Read a chapter's data, set the book's look, and say which data and settings made the page."""
    from passchoice.plots import style

    global _dataset, _source
    if not (_dataset and _dataset.is_current(data)):
        _dataset = None  # so that two seasons are never in memory at once
        _dataset = open_dataset(data, skip_bad=skip_bad)
    dataset = _dataset
    release_memory()
    _source = source_line(dataset)
    style.use()
    cache.share_fits()
    css = (PACKAGE / "page.css").read_text(encoding="utf-8")
    display(HTML(f"<style>{css}</style>{_provenance(dataset, settings)}"))
    _check_enough(dataset, settings)
    return dataset


def _check_enough(dataset: Dataset, settings: Settings) -> None:
    # The first match nearly always settles it, which spares making a season's table.
    for part in (dataset.subset(list(dataset.files)[:1]), dataset):
        count = len(modelled(load_passes(part, settings)))
        if count >= FEWEST_PASSES:
            return
    raise TooLittleData(
        f"These settings leave {count} passes to model, and a chapter needs {FEWEST_PASSES}. "
        "Use looser thresholds or more matches."
    )


def source_line(dataset: Dataset) -> str:
    """A credit short enough to go under a figure."""
    if dataset.simulated:
        return "Simulated data."
    return "Data: SkillCorner" + (
        "; tracking partly interpolated." if dataset.interpolated else "."
    )


def _provenance(dataset: Dataset, settings: Settings) -> str:
    if dataset.simulated:
        about = f"**Made from {dataset.label}**: no evidence about real football."
    else:
        about = f"**Made from {dataset.label}**, with data from SkillCorner."
    if dataset.interpolated:
        about += " The tracking is partly interpolated or extrapolated."
    if dataset.is_private:
        about += " This page embeds data from your own folder: check its licence before sharing it."

    used = [
        f"`{settings.definition}` definition",
        f"xPass above {settings.xpass:g}",
        f"lane {settings.lane_width:g} m wide",
        f"at least {settings.min_duration:g} s on the ball",
    ]
    if settings.option_score is not None:
        used.append(f"option score above {settings.option_score:g}")
    if settings.min_ptr:
        used.append(f"suboptimal above a PTR of {settings.min_ptr:g}")
    if settings.keep_overreach:
        used.append("overreach kept")
    text = f"{about} Settings: {', '.join(used)}."
    html = inline(text) + _skipped(dataset)
    return f'<div class="pc-provenance tex2jax_ignore mathjax_ignore">{html}</div>'


def _skipped(dataset: Dataset) -> str:
    if not dataset.skipped:
        return ""
    items = "".join(
        f"<li>{match_id}: {escape(problem.replace(f'{dataset.folder}{os.sep}', ''))}</li>"
        for match_id, problem in dataset.skipped.items()
    )
    summary = f"Matches left out because they could not be read: {len(dataset.skipped)}"
    return f"<details><summary>{summary}</summary><ul>{items}</ul></details>"


def inline(text: str) -> str:
    """Plain text as HTML, in which only **bold** and `code` are markup."""
    html = re.sub(r"\*\*(.+?)\*\*", r"<strong>\1</strong>", escape(" ".join(text.split())))
    html = re.sub(r"`(.+?)`", r"<code>\1</code>", html)
    return re.sub(r"(?<![^\s(>\[])-(?=\d)", "−", html)  # a true minus sign before a number


def _display(html: str) -> None:
    # The two `ignore` classes keep MathJax from reading a name between dollar signs as maths.
    display(HTML(f'<div class="pc-output tex2jax_ignore mathjax_ignore">{html}</div>'))


def _caption(caption: str, source: str | None) -> str:
    credit = escape(_source if source is None else source)
    return f'{inline(caption)} <span class="pc-source">{credit}</span>'


def say(text: str) -> None:
    """Write a computed paragraph. **bold** and `code` work, and a blank line starts another."""
    _display("".join(f"<p>{inline(part)}</p>" for part in re.split(r"\n\s*\n", text.strip())))


def show(*figures: "Figure", caption: str, alt: str | list[str], source: str | None = None) -> None:
    """Show figures side by side (stacked on a phone), above a caption that says what to see.

    Args:
        figures: One or more Matplotlib figures.
        caption: What the reader should notice.
        alt: A description for those who cannot see it; a list gives one for each figure.
        source: Whose data it is, if not the chapter's own; "" for none.
    """
    alts = [alt] * len(figures) if isinstance(alt, str) else alt
    images = "".join(
        f'<img alt="{escape(text)}" src="data:image/webp;base64,{_webp(figure)}">'
        for figure, text in zip(figures, alts, strict=True)
    )
    _display(
        f'<figure class="pc-figure"><div class="pc-panels">{images}</div>'
        f"<figcaption>{_caption(caption, source)}</figcaption></figure>"
    )


def _webp(figure: "Figure") -> str:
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
    formats: Mapping[Any, str | Callable[[Any], str]] | None = None,
    caption: str = "",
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
    if index is None:
        index = any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index)
    labels = frame.index.nlevels if index else 0
    names = [*(name or "Name" for name in frame.index.names[:labels]), *frame.columns]

    def cell(value: Any, name: Any) -> str:
        form = (formats or {}).get(name) or _default_format(value)
        if pd.isna(value):
            return "–"
        return inline(form(value) if callable(form) else form.format(value))

    rows = [
        (*(label if labels > 1 else [label])[:labels], *values)
        for label, *values in frame.itertuples()
    ]
    texts = [[cell(value, name) for value, name in zip(row, names, strict=True)] for row in rows]
    kinds = [_alignment([row[at] for row in texts]) for at in range(len(names))]
    head = "".join(
        f'<th scope="col" class="{kind}">{inline(str(name))}</th>'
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
    _display(
        f'<figure class="pc-table"><div class="pc-scroll" tabindex="0"><table>'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
        f"<figcaption>{_caption(caption, source)}</figcaption></figure>"
    )


def _default_format(value: Any) -> str | Callable[[Any], str]:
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
