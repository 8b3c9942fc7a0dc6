"""Open a chapter: read its data, set the book's look, and say what made the page."""

import os
from html import escape
from string.templatelib import Template

from IPython.display import HTML

from passchoice import cache, page
from passchoice.columns import FEWEST_PASSES, LABELS, PREDICTORS, modelled
from passchoice.credit import notice
from passchoice.data.dataset import Data, Dataset, open_dataset, release_memory
from passchoice.errors import TooLittleData
from passchoice.markup import inline
from passchoice.passes import load_passes
from passchoice.paths import PACKAGE
from passchoice.plots import style
from passchoice.settings import Settings

_dataset: Dataset | None = None  # kept for the next chapter, or the next run of this one
opened_with = Settings()  # so that `check` can tell when a student has reassigned `settings`


def open_chapter(data: Data, settings: Settings, skip_bad: bool = False) -> Dataset:
    """Read a chapter's data, set the book's look, and say which data and settings made the page."""
    global _dataset, opened_with
    opened_with = settings
    if not (_dataset and _dataset.is_current(data)):
        _dataset = None  # so that two seasons are never in memory at once
        _dataset = open_dataset(data, skip_bad=skip_bad)
    dataset = _dataset
    release_memory()
    page.credit = dataset.credit
    style.use()
    cache.share_fits()
    css = (PACKAGE / "page.css").read_text(encoding="utf-8")
    page.display(HTML(f"<style>{css}</style>{_provenance(dataset, settings)}"))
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


def _provenance(dataset: Dataset, settings: Settings) -> str:
    if dataset.simulated:
        about = t"**Made from {dataset.label}**: no evidence about real football."
    else:
        source = f"data from {dataset.provider}" if dataset.provider else "supplied as plain tables"
        about = t"**Made from {dataset.label}**, {'with ' if dataset.provider else ''}{source}."
    if dataset.interpolated:
        about += t" The tracking is partly interpolated or extrapolated."
    about += _whose_values(dataset, settings)
    if lacking := [LABELS[name].lower() for name in PREDICTORS if name not in dataset.predictors]:
        about += t" Not in this data, so left out of the models: {', '.join(lacking)}."
    if dataset.is_private:
        about += t" This page embeds the data: check its licence before sharing it."

    used = [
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
    if settings.pressure_seconds != Settings.pressure_seconds:
        used.append(f"pressure within {settings.pressure_seconds:g} s")
    if settings.loss_weight != Settings.loss_weight:
        used.append(f"a lost ball weighted {settings.loss_weight:g}")
    text = t"{about} Settings: `{settings.definition}` definition, {', '.join(used)}."
    html = inline(text) + _skipped(dataset) + notice(dataset)
    return f'<div class="pc-provenance tex2jax_ignore mathjax_ignore">{html}</div>'


def _whose_values(dataset: Dataset, settings: Settings) -> Template:
    if dataset.values_used(settings) == "own":
        adapted = dataset.valued(settings).adapted
        return t" Options are valued by our own models, with completion {adapted}."
    whose = "the simulator" if dataset.simulated else dataset.provider
    return t" Options carry {whose}'s values, and our own estimate of risk."


def _skipped(dataset: Dataset) -> str:
    if not dataset.skipped:
        return ""
    items = "".join(
        f"<li>{escape(line.replace(f'{dataset.folder}{os.sep}', ''))}</li>"
        for line in dataset.left_out
    )
    summary = f"Matches left out because they could not be read: {len(dataset.skipped):,}"
    return f"<details><summary>{summary}</summary><ul>{items}</ul></details>"
