"""A Sphinx extension: give each glossary entry an anchor, and link its first use in a chapter."""

import functools
import re
from typing import NamedTuple

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

GLOSSARY = "glossary"
NOT_PROSE = nodes.reference, nodes.math, nodes.raw, nodes.table, nodes.container


class Entry(NamedTuple):
    anchor: str
    pattern: re.Pattern[str]
    is_code: bool
    meaning: str
    chapters: set[str]


def add_anchors(app: Sphinx, doctree: nodes.document) -> None:
    if app.env.docname == GLOSSARY:
        for term in doctree.findall(nodes.term):
            term["ids"].append(f"term-{nodes.make_id(term.astext())}")


@functools.cache
def entries(env: BuildEnvironment) -> list[Entry]:
    """The longest first, so that "odds ratio" is never taken for "odds"."""
    found = []
    for term in env.get_doctree(GLOSSARY).findall(nodes.term):
        words = " ".join(reversed(term.astext().split(", "))).split()  # "Study, the"
        pattern = r"\s+".join(map(re.escape, words))
        definition = term.next_node(nodes.definition, siblings=True)
        targets = " ".join(link.get("reftarget", "") for link in definition.findall(nodes.Element))
        found.append(
            Entry(
                term["ids"][-1],
                re.compile(rf"(?<![\w-]){pattern}(?:e?s)?(?![\w-])", re.IGNORECASE),
                isinstance(term[0], nodes.literal),
                re.sub(r" Chapters? [\d, and]+$", "", " ".join(definition.astext().split())),
                set(re.findall(r"\d\d_\w+", targets)),
            )
        )
    return sorted(found, key=lambda entry: -len(entry.anchor))


def link_first_uses(app: Sphinx, doctree: nodes.document, name: str) -> None:
    if not re.match(r"index$|closing$|\d\d_", name):
        return
    everyday = {f"term-{nodes.make_id(word)}" for word in app.config.everyday_terms}
    every = entries(app.env)
    left = [one for one in every if one.anchor not in everyday or name in one.chapters]
    page = app.builder.get_relative_uri(name, GLOSSARY)
    for text in [text for text in doctree.findall(nodes.Text) if _is_prose(text)]:
        in_code = isinstance(text.parent, nodes.literal)
        uses: dict[range, Entry] = {}
        for entry in every:
            for use in entry.pattern.finditer(text) if entry.is_code == in_code else []:
                is_free = all(use.end() <= at.start or at.stop <= use.start() for at in uses)
                if is_free and not (in_code and use[0] != text):
                    uses[range(*use.span())] = entry
        pieces, done = [], 0
        for at, entry in sorted(uses.items(), key=lambda use: use[0].start):
            if entry in left:
                left.remove(entry)
                link = nodes.reference("", text[at.start : at.stop], classes=["pc-term"])
                link.update_all_atts(
                    {"refuri": f"{page}#{entry.anchor}", "reftitle": entry.meaning, "internal": 1}
                )
                pieces += [nodes.Text(text[done : at.start]), link]
                done = at.stop
        if pieces:
            at = next(n for n, child in enumerate(text.parent.children) if child is text)
            text.parent[at : at + 1] = [*pieces, nodes.Text(text[done:])]


def _is_prose(text: nodes.Text) -> bool:
    node, in_paragraph = text, False
    while (node := node.parent) is not None:
        if isinstance(node, NOT_PROSE):
            return False
        in_paragraph |= isinstance(node, nodes.paragraph)
    return in_paragraph


def setup(app: Sphinx) -> dict[str, bool]:
    """Sphinx calls this on loading the extension."""
    app.add_config_value("everyday_terms", [], "html")
    app.connect("doctree-read", add_anchors)
    app.connect("doctree-resolved", link_first_uses)
    return {"parallel_read_safe": True}
