"""Gather a student's own words, figures and code under the question that they answer."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from passchoice.course.solutions import CODE_STUB, TEXT_STUB

MAX_CHARACTERS = 20_000  # of one answer
MAX_FIGURES = 10  # under one question
MAX_PICTURE = 5_000_000  # characters of base64
MORE = "[continues in the notebook]"
CHECK = "check_hand_in("
_LABEL = re.compile(r"(?:#+ *|(?=\*\*))\**(Question|Answer) (\d\w{0,19})\b[.:*]*", re.I)
_KINDS = {"iVBORw0KGgo": "png", "UklGR": "webp", "/9j/": "jpeg", "R0lGOD": "gif"}  # in base64
_IMAGE = re.compile(rf"(?<![A-Za-z0-9+/])({'|'.join(_KINDS)})[A-Za-z0-9+/=]++")
_ADDRESS = r"(?:data|attachment):[^\s\"')>]*+"
_PICTURE = re.compile(
    rf"!\[([^\]\n]{{0,200}})\]\({_ADDRESS}[^)\n]{{0,200}}\)"
    rf"|<img [^>]{{0,200}}?{_ADDRESS}[^>]{{0,200}}>|data:image/[^\s\"')>]*+"
)


@dataclasses.dataclass
class Work:
    """What a student added under one question: Markdown, images as data URLs, and code."""

    words: str = ""
    figures: list[str] = dataclasses.field(default_factory=list)
    code: str = ""

    def __bool__(self) -> bool:
        return bool(self.words or self.figures or self.code)


def as_text(value: str | list[str]) -> str:
    """Notebooks store text whole or as lines. JSON allows half a character; UTF-8 does not."""
    return "".join(value).encode(errors="replace").decode()


def work_by_question(cells: list[Any], given: Collection[str]) -> dict[str, Work]:
    """Work belongs to the nearest "Question 3" or "Answer 3" above it; "" if there is none.

    A student's own heading that goes back to an earlier question may only be a part of the
    present answer, so its cell is filed under both.
    """
    number, seen = "", {""}
    words, code, figures = (defaultdict[str, list[str]](list) for _ in range(3))
    for cell in cells:
        source = _PICTURE.sub(_placeholder, as_text(cell["source"]))[: 2 * MAX_CHARACTERS]
        is_code = cell["cell_type"] == "code" and not source.startswith("**")
        places, is_ours = [number], False
        for at, line in enumerate(source.strip().splitlines()):
            # A line with no letters, such as a table's rule, goes with the one above it.
            is_ours = line.strip() in given and (is_ours or any(map(str.isalpha, line)))
            label = _LABEL.match(line)
            is_answer = label and label[1].lower() == "answer" and not label[0][-1].isalnum()
            if label and (is_ours or is_answer or at == 0):
                if is_ours or is_answer or label[2] not in seen:
                    number, line = label[2], "#" * is_code + line[label.end() :]
                    seen.add(number)
                places = list(dict.fromkeys([number, label[2]]))
            is_comment = line.lstrip().startswith("#")
            if is_ours or line.strip() == CODE_STUB or (is_code and not number):
                continue
            for place in places:
                if not is_code:
                    words[place].append(line.replace(TEXT_STUB, ""))
                elif is_comment:
                    words[place].append(line.strip().lstrip("#").strip())
                elif CHECK not in source:
                    code[place].append(line)
        for place in places:
            words[place].append("")
            figures[place] += _figures(cell)

    work = {n: _work(words[n], figures[n], code[n]) for n in words}
    return {number: found for number, found in work.items() if found}


def _placeholder(picture: re.Match[str]) -> str:
    return f"[picture: {picture[1]}]" if picture[1] else "[picture]"


def _work(words: list[str], figures: list[str], code: list[str]) -> Work:
    shown = [figure for figure in dict.fromkeys(figures) if len(figure) <= MAX_PICTURE]
    shown = shown[-MAX_FIGURES:]
    if len(shown) < len(set(figures)):
        words = [*words, "[more pictures in the notebook]"]
    return Work(_joined(words), shown, _joined(code))


def _joined(lines: list[str]) -> str:
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip()
    if len(text) > MAX_CHARACTERS:
        return f"{text[:MAX_CHARACTERS]} {MORE}"
    return text if any(map(str.isalnum, text)) else ""


def _figures(cell: Any) -> Iterator[str]:
    """Images that a cell drew, or that were attached to it or pasted into it."""
    shown = [output.get("data", {}) for output in cell.get("outputs", [])]
    contents = re.findall(r"data:image/\w+;base64,([A-Za-z0-9+/=]+)", as_text(cell["source"]))
    for data in [*shown, *(cell.get("attachments") or {}).values()]:
        kinds = [f"image/{kind}" for kind in _KINDS.values()] + ["text/html"]
        contents += [as_text(data[kind]) for kind in kinds if kind in data][:1]
    for content in contents:
        for image in _IMAGE.finditer(content.replace("\n", "")):
            yield f"data:image/{_KINDS[image[1]]};base64,{image[0]}"
