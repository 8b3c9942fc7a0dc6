"""A Sphinx extension: the finishing touches to each page."""

import functools
import inspect
import os
import sys
import textwrap
from annotationlib import Format
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

DESCRIPTION = "Learn to judge a footballer's passing decisions from tracking data, in Python."


def fold_set_up(app: Sphinx, doctree: nodes.document) -> None:
    """Put the parameters cell and the set-up cell behind a single line."""
    cells = {name: cell for cell in doctree.findall(nodes.container) for name in cell["classes"]}
    if {"tag_parameters", "tag_setup"} <= cells.keys():
        parameters, set_up = cells["tag_parameters"], cells["tag_setup"]
        set_up[0].insert(0, parameters[0][0].deepcopy())
        set_up["prompt_show"], set_up["prompt_hide"] = "Show the set-up", "Hide the set-up"
        parameters.parent.remove(parameters)


def describe(
    app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    """A shared link's preview quotes the page's first paragraph."""
    paragraph = doctree.next_node(nodes.paragraph) if doctree else None
    text = paragraph.astext() if paragraph else DESCRIPTION
    context["description"] = textwrap.shorten(text, 200, placeholder="…")
    # Most sites that show previews need a full address, which `--url` gives.
    site, image = app.config.html_baseurl, "_static/preview.png"
    context["preview"] = site + image if site else context["pathto"](image, True)


def focus_wide_parts(
    app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    """Let the keyboard reach, and so scroll, a table that is wider than a phone."""
    box = '<div class="pst-scrollable-table-container"'
    if "body" in context:
        context["body"] = context["body"].replace(box, f'{box} tabindex="0"')


def name_folds(
    app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    """Let a screen reader say a fold's own words, in place of one label for them all."""
    if "body" in context:
        context["body"] = context["body"].replace(' aria-label="Toggle hidden content"', "")


def offer_downloads(
    app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    """In place of the theme's link to the page's source, what course/site/downloads.py writes."""
    files = {}
    if context.get("page_source_suffix") == ".ipynb":
        files["Notebook (.ipynb)"] = f"{name}.ipynb", "fa-file-code"
        if f"_sources/exercises/{name}.ipynb" in context["body"]:
            files["Exercises"] = f"exercises/{name}.ipynb", "fa-pen"
    files["Helper (.whl)"] = context["wheel"], "fa-box"
    links = [
        {"type": "link", "url": context["pathto"](f"_sources/{file}", True), "text": text}
        | {"icon": f"fas {icon}"}
        for text, (file, icon) in files.items()
    ]
    for group in context["header_buttons"]:
        if group["label"] == "download-buttons":
            group["buttons"][:-1] = links  # the last one prints


def use_cores(app: Sphinx) -> None:
    """Render in parallel, which Jupyter Book's command has no option for."""
    # Sphinx forks its workers, which is safe only on Linux.
    if sys.platform == "linux":
        app.parallel = int(os.environ.get("PASSCHOICE_RENDER_JOBS", 1))
    # These keep nothing from the pages that are read, but do not say so.
    for name in ("sphinx_multitoc_numbering", "sphinx-mathjax-offline"):
        app.extensions[name].parallel_read_safe = True


def setup(app: Sphinx) -> dict[str, bool]:
    """Sphinx calls this on loading the extension."""
    # Sphinx 7 predates deferred annotations, and fails on a name imported only for type checking.
    inspect.signature = functools.partial(inspect.signature, annotation_format=Format.FORWARDREF)
    app.connect("builder-inited", use_cores)
    app.connect("doctree-read", fold_set_up)
    app.connect("html-page-context", describe)
    app.connect("html-page-context", focus_wide_parts)
    app.connect("html-page-context", name_folds)
    app.connect("html-page-context", offer_downloads, priority=900)  # after the theme's
    return {"parallel_read_safe": True}
