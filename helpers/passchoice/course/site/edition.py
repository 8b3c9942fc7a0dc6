"""What one build of the book is made from."""

import copy
import dataclasses
import re
from html import escape
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from passchoice import cache
from passchoice.credit import notice
from passchoice.data.dataset import Dataset, open_dataset
from passchoice.settings import Settings


@dataclasses.dataclass(frozen=True)
class Edition:
    """The data and the settings of a build.

    Attributes:
        parameters: What the chapters are run with.
        folders: For each parameter that is a user's folder, its name: a site never shows a path.
        credit: HTML for the foot of each page.
        key: Equal for two editions only if their chapters would come out the same.
    """

    name: str
    label: str
    is_private: bool
    passes: int
    parameters: dict[str, Any]
    folders: dict[str, str]
    credit: str
    key: str


def plan_edition(
    dataset: Dataset, settings: Settings, other: str | None = None, **focus: str
) -> Edition:
    """The chapters' parameters, checked now so that a mistake does not cost a whole build."""
    values = dataset.values_used(settings)
    if focus:
        from passchoice import ratings

        ratings.focus(dataset.passes, **focus)
    sources = {"data": dataset}
    if other:
        sources["other"] = open_dataset(other, skip_bad=bool(dataset.skipped))
    parameters = dataclasses.asdict(settings) | focus | {"skip_bad": bool(dataset.skipped)}
    parameters |= {name: one.source for name, one in sources.items()}
    return Edition(
        dataset.name,
        dataset.label,
        is_private=any(one.is_private for one in sources.values()),
        passes=len(dataset.passes),
        parameters=parameters,
        folders={name: one.name for name, one in sources.items() if Path(one.source).is_absolute()},
        credit=_credit(values, *sources.values()),
        key=cache.digest(sorted(parameters.items()), [one.cache_key for one in sources.values()]),
    )


def _credit(values: str, dataset: Dataset, other: Dataset | None = None) -> str:
    text = f"This edition was made from {dataset.label}. {dataset.credit}"
    if values == "own":
        text += " Options, xPass and xThreat come from the book's own models."
    elif dataset.provider and not dataset.simulated:
        text += f" Options, xPass and xThreat are {dataset.provider}'s."
    if other:
        text += f" The second league is {other.label}. {other.credit}"
    notices = dict.fromkeys(notice(one) for one in (dataset, other) if one)
    return f"<p>{escape(text)}</p>{''.join(notices)}"


def with_parameters(notebook: NotebookNode, edition: Edition) -> NotebookNode:
    """A copy whose parameters cell shows what was used."""
    notebook = copy.deepcopy(notebook)
    shown = edition.parameters | {name: f"./{folder}" for name, folder in edition.folders.items()}

    def assignment(line: re.Match[str]) -> str:
        if line[1] not in shown:
            return line[0]
        value = shown[line[1]]
        literal = f'"{value}"' if re.fullmatch(r"'[\w ./:-]*'", repr(value)) else repr(value)
        return f"{line[1]} = {literal}{line[2]}"

    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", []):
            cell.source = re.sub(r"(?m)^(\w+) = .*?(  #.*|)$", assignment, cell.source)
    return notebook
