"""A Sphinx extension: the words of each section, glossary entry and function, for search.js.

Sphinx's own search ranks whole pages, and fetches each for its excerpt, which fails from disk.
"""

import html
import json
import re
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

FOLDED = {"tag_hide-input", "tag_remove-input", "tag_parameters"}
# Of a cell's HTML, only the computed sentences and the captions are worth reading.
SENTENCE = re.compile(r"(?s)<script.*?</script>|pc-body.><p>|<(p|figcaption)>(.*?)</\1>")

passages: list[dict[str, str]] = []


def collect(app: Sphinx, doctree: nodes.document, name: str) -> None:
    page, title = app.builder.get_target_uri(name), app.env.titles[name].astext()

    def begin(heading: str, anchors: list[str]) -> dict[str, str]:
        url = f"{page}#{anchors[-1]}" if anchors and heading != title else page
        passages.append({"url": url, "page": title, "title": heading, "text": "", "code": ""})
        return passages[-1]

    def read(node: nodes.Element, passage: dict[str, str], folded: bool) -> None:
        match node:
            case nodes.section():
                passage = begin(node[0].astext(), node["ids"][:1])
            case nodes.definition_list_item() if node[0]["ids"]:
                passage = begin(node[0].astext(), node[0]["ids"])
            case addnodes.desc() if signature := node.next_node(addnodes.desc_signature):
                passage = begin(signature.get("fullname", ""), signature["ids"][:1])
            case nodes.paragraph():
                passage["text"] += f" {_words(node)}"
                return
            case nodes.literal_block() if not folded:
                passage["code"] += f" {node.astext()}"
            case nodes.raw() if "pc-provenance" not in node.astext():
                said = " ".join(found[2] or "" for found in SENTENCE.finditer(node.astext()))
                passage["text"] += " " + html.unescape(re.sub(r"<[^>]*>", "", said))
        for child in node.children:
            if isinstance(child, nodes.Element):
                read(child, passage, folded or bool(FOLDED.intersection(node["classes"])))

    for section in doctree.children:
        if isinstance(section, nodes.section):
            read(section, {}, False)
    app.env.metadata[name]["no-search"] = True  # spares Sphinx indexing it too


def _words(paragraph: nodes.paragraph) -> str:
    texts = paragraph.findall(nodes.Text)
    return "".join(text.astext() for text in texts if not isinstance(text.parent, nodes.raw))


def write(app: Sphinx, error: Exception | None) -> None:
    """As a script, the one kind of file that a page opened from disk may load."""
    tidy = [{name: " ".join(text.split()) for name, text in one.items()} for one in passages]
    script = f"search({json.dumps(tidy, separators=(',', ':'))});"
    Path(app.outdir, "searchindex.js").write_text(script, encoding="utf-8")


def setup(app: Sphinx) -> dict[str, bool]:
    """Sphinx calls this on loading the extension."""
    app.connect("doctree-resolved", collect)
    app.connect("build-finished", write)
    return {"parallel_read_safe": True}
