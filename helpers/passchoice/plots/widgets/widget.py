"""A widget is one piece of HTML that carries its own data, scripts and style."""

import zlib
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from string.templatelib import Template
from typing import Any

import msgspec
import pandas as pd

from passchoice.data.dataset import Dataset
from passchoice.markup import Text, inline

FOLDER = Path(__file__).parent
# MathJax must not read a name between dollar signs as maths.
CLASSES = "pc-output tex2jax_ignore mathjax_ignore"
NO_SCRIPTS = "This figure is interactive where scripts can run: in a browser, or a cell run again."


@dataclass(frozen=True, repr=False)
class Widget:
    """Something to display in a notebook.

    Attributes:
        html: What the page receives.
        data: The values that its script looks up; empty if the data could not support it.
    """

    html: str
    data: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return "<Widget: display it in a notebook>"

    def _repr_html_(self) -> str:
        return self.html


def build(
    scripts: list[str], data: dict[str, Any], still: pd.DataFrame, caption: Text, dataset: Dataset
) -> Widget:
    """Join scripts, the last of which defines `start(root, data)`, to their data.

    The table `still` stands in for the widget wherever scripts do not run.
    """
    start = 'start(document.currentScript.parentElement.querySelector(".pc-body"), data);'
    source = f'<span class="pc-source">{escape(dataset.credit)}</span>'
    shown = figure(scripts[-1], still, f"<figcaption>{inline(caption)} {source}</figcaption>")
    html = f'<div class="{CLASSES}">{style_sheet()}{shown}{script(scripts, data, start)}</div>'
    return Widget(html, data)


def figure(name: str, still: pd.DataFrame, below: str = "") -> str:
    """The element that a widget's script fills, holding a table until it does."""
    table = still.to_html(index=False, border=0, na_rep="–", justify="left")
    return (
        f'<figure class="pc-widget pc-{name}"><div class="pc-body"><p>{NO_SCRIPTS}</p>'
        f'<div class="pc-scroll">{table}</div></div>{below}</figure>'
    )


def style_sheet() -> str:
    """The widgets' style element."""
    return f"<style>{read('widgets.css')}</style>"


def script(scripts: list[str], data: Any, start: str) -> str:
    """A script element that holds these scripts and their `data`, and then runs `start`."""
    code = "\n".join(read(f"{name}.js") for name in ["controls", *scripts])
    values = msgspec.json.encode(data, enc_hook=lambda number: number.item())
    name = f"passchoice {scripts[-1]} {zlib.crc32(values)}"
    # With no "<" left in the data, no name can close the script or open a tag.
    text = values.decode().replace("<", r"\u003c")
    return (
        f'<script>(() => {{\n"use strict";\nconst WIDGET = "{name}";\n{code}\n'
        f"const data = {text};\n{start}\n}})();</script>"
    )


def sentence(text: str) -> Widget:
    """What to show in place of a widget that the data cannot support."""
    return Widget(f'<div class="{CLASSES}"><p>{escape(text)}</p></div>')


def joined(caption: Text, more: Text) -> Template:
    """A caption with another sentence. Both keep their markup."""
    return sum((Template(x) if isinstance(x, str) else x for x in [caption, " ", more]), t"")


def records(table: pd.DataFrame, digits: int = 6) -> list[dict[Any, Any]]:
    """A table's rows as plain values, with None for what is missing."""
    return table.round(digits).astype(object).where(table.notna(), None).to_dict("records")


def read(name: str) -> str:
    """One of the widgets' scripts, or their style sheet."""
    return (FOLDER / name).read_text(encoding="utf-8")
