"""A set of matches, read once and held in memory, from which any threshold's tables are quick."""

import dataclasses
import functools
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from passchoice import cache
from passchoice.columns import PREDICTORS
from passchoice.data.find import find_matches
from passchoice.data.frames import Frames
from passchoice.data.joining import joined
from passchoice.data.joining import release_memory as release_memory
from passchoice.data.reading import read_matches
from passchoice.data.schema import Extract, Id, Source
from passchoice.errors import DataError, PassChoiceError, Unpublished
from passchoice.paths import SAMPLE
from passchoice.settings import Settings

if TYPE_CHECKING:
    from passchoice.data.valuing import Valued

SEASON = re.compile("statsbomb:", re.I)
MOST_ALIKE = 10  # a clone of StatsBomb's open data has thousands of matches without frames


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Some matches, before any threshold is applied.

    Attributes:
        source: "sample", "open", "statsbomb:43/106" or the folder's full path: what opens it again.
        folder: Where the files are.
        files: Each match's files, by match id.
        skipped: What is wrong with each match that was left out.
        matches: One row a match.
        players: One row for each player in each match.
    """

    source: str
    folder: Path
    files: dict[Id, Source]
    skipped: dict[Id, str]
    matches: pd.DataFrame
    players: pd.DataFrame
    passes: pd.DataFrame
    options: pd.DataFrame | None  # the provider's
    frames: Frames
    stamps: dict[Id, str]
    # What a subset was cut from, and which of its passes, so that both hold the same values.
    _whole: tuple[Dataset, np.ndarray] | None = dataclasses.field(default=None, init=False)

    def __repr__(self) -> str:
        return f"<Dataset: {self.label}>"

    @property
    def name(self) -> str:
        """The source without the path that leads to it."""
        if SEASON.match(self.source):
            return re.sub("[:/]", "-", self.source)
        return Path(self.source).name or "data"

    @property
    def is_private(self) -> bool:
        """Might its licence forbid sharing it? Those of the sample and the open data do not."""
        return self.source not in ("sample", "open")

    @property
    def provider(self) -> str:
        """Whose data it is; "" if the files do not say."""
        return ", ".join(filter(None, self.matches["provider"].unique()))

    @property
    def predictors(self) -> list[str]:
        """Those of the study's predictors that every match has."""
        lacking = {name for names in self.matches["lacks"] for name in names}
        return [name for name in PREDICTORS if name not in lacking]

    @property
    def has_values(self) -> bool:
        """Does the provider value the options itself?"""
        return self.options is not None

    @property
    def has_names(self) -> bool:
        """Do we know who everybody in a frame is?"""
        return bool(self.matches["has_names"].all())

    @property
    def has_velocities(self) -> bool:
        """Do we know how the players were moving?"""
        return bool(self.matches["has_velocities"].all())

    @property
    def has_film(self) -> bool:
        """Is there tracking between the passes, to make clips from?"""
        return bool(self.matches["has_film"].any())

    @property
    def simulated(self) -> bool:
        """Was any of the matches made up by the simulator?"""
        return bool(self.matches["simulated"].any())

    @property
    def interpolated(self) -> bool:
        """Are these real matches in which some positions are estimates, not detections?"""
        return not self.simulated and bool(self.matches["estimated_share"].any())

    @property
    def label(self) -> str:
        """The data in a few words, such as "30 simulated matches"."""
        count = len(self.matches)
        matches = "match" if count == 1 else "matches"
        if self.simulated:
            return f"{count:,} simulated {matches}"
        competitions = self.matches["competition"].unique()
        # SkillCorner writes "AUS - A-League - 2024/2025".
        short = re.sub(r"^[A-Z]{3} - ", "", competitions[0]).replace(" - ", " ")
        source = short if len(competitions) == 1 else f"{len(competitions)} competitions"
        return f"{count:,} {matches}" + (f" of {source}" if source else "")

    @property
    def credit(self) -> str:
        """Whose data it is, short enough to go under a figure."""
        if self.simulated:
            return "Simulated data."
        estimates = "; tracking partly interpolated" if self.interpolated else ""
        return f"Data: {self.provider or 'supplied as plain tables'}{estimates}."

    @property
    def left_out(self) -> list[str]:
        """A line for each match that was left out; if they are many, for the first few."""
        return _listed(self.skipped)

    def say_left_out(self) -> None:
        """Print `left_out` as a warning."""
        if self.skipped:
            print(*(f"Left out match {line}" for line in self.left_out), sep="\n", file=sys.stderr)

    @property
    def cache_key(self) -> str:
        """Equal for two datasets only if they were read from the same files."""
        return cache.digest(self.stamps, self._whole and self._whole[0].cache_key)

    def values_used(self, settings: Settings) -> str:
        """Whose values these settings take: "own" or "provider"."""
        if settings.values == "provider" and not self.has_values:
            raise PassChoiceError(
                f'The {self.label} came with no values from a provider. Use values="own".'
            )
        return settings.values or ("provider" if self.has_values else "own")

    def valued(self, settings: Settings) -> Valued:
        """The options, with the values that these settings take."""
        return self._own if self.values_used(settings) == "own" else self._providers

    @functools.cached_property
    def _providers(self) -> Valued:
        from passchoice.data.valuing import providers_values

        return providers_values(self.options, self.passes, self.frames)

    @functools.cached_property
    def _own(self) -> Valued:
        from passchoice.data.valuing import Valued, own_values

        if not self._whole:
            return own_values(self.passes, self.frames, self.players)
        (options, counts, adapted), keep = self._whole[0]._own, self._whole[1]
        return Valued(_of(options, keep), {name: counts[name][keep] for name in counts}, adapted)

    def is_current(self, data: Data) -> bool:
        """Would opening `data` now give these same matches, with none left out?"""
        if isinstance(data, Dataset) or _source(data)[0] != self.source:
            return False
        found, incomplete = find_matches(self.folder)
        return not incomplete and _stamps(found) == self.stamps

    @functools.cached_property
    def _keys(self) -> pd.MultiIndex:
        return pd.MultiIndex.from_frame(self.passes[["match_id", "event_id"]])

    def locate(self, rows: pd.DataFrame) -> np.ndarray:
        """The row number, among all the passes, of each (`match_id`, `event_id`) in a table."""
        found = self._keys.get_indexer(pd.MultiIndex.from_frame(rows[["match_id", "event_id"]]))
        if (found < 0).any():
            raise DataError(
                f"{(found < 0).sum():,} of these passes are not among the {self.label}. "
                "Give the data that the table was made from."
            )
        return found

    def subset(self, match_ids: Iterable[Id]) -> Dataset:
        """The same data with only these matches."""
        ids = _checked_ids(match_ids, self.files, self.folder)
        keep = self.passes["match_id"].isin(ids).to_numpy()
        part = dataclasses.replace(
            self,
            files={match_id: self.files[match_id] for match_id in ids},
            stamps={match_id: self.stamps[match_id] for match_id in ids},
            matches=self.matches[self.matches["match_id"].isin(ids)].reset_index(drop=True),
            players=self.players[self.players["match_id"].isin(ids)].reset_index(drop=True),
            passes=self.passes[keep].reset_index(drop=True),
            options=None if self.options is None else _of(self.options, keep),
            frames=self.frames.take(np.flatnonzero(keep)),
        )
        object.__setattr__(part, "_whole", (self, keep))
        return part


def _of(options: pd.DataFrame, keep: np.ndarray) -> pd.DataFrame:
    """The options of the kept passes, pointing at those passes' new rows."""
    options = options[keep[options["pass_row"]]].reset_index(drop=True)
    return options.assign(pass_row=(keep.cumsum() - 1)[options["pass_row"]])


Data = Dataset | str | os.PathLike[str]


def open_dataset(
    data: Data = "sample",
    skip_bad: bool = False,
    matches: Iterable[Id] | None = None,
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> Dataset:
    """Read matches once, to make tables from at many thresholds. Arguments as for `load_passes`.

    `matches` picks some of them by id. Every bad match is reported, not just the first.
    """
    if isinstance(data, Dataset):
        return data if matches is None else data.subset(matches)
    source, folder = _source(data)
    found, bad = find_matches(folder)
    if matches is not None:
        ids = _checked_ids(matches, found | bad, folder)
        found = {match_id: found[match_id] for match_id in ids if match_id in found}
        bad = {match_id: bad[match_id] for match_id in ids if match_id in bad}
    stamps = _stamps(found)
    good, unreadable = read_matches(found, jobs, executor)
    problems = bad | {match_id: str(error) for match_id, error in unreadable.items()}
    skipped = dict(sorted(problems.items(), key=lambda item: str(item[0]).zfill(20)))
    mendable = {
        match_id: problem
        for match_id, problem in skipped.items()
        if not isinstance(unreadable.get(match_id), Unpublished)
    }
    if not good or (mendable and not skip_bad):
        raise DataError(_report(mendable or skipped, len(good)))
    files = {match_id: found[match_id][0] for match_id in good}
    dataset = dataset_of(source, folder, files, good, stamps, skipped)
    if not skip_bad:  # nobody asked for any to be left out
        dataset.say_left_out()
    return dataset


def open_around(
    data: Data, match_id: Id, others: int, jobs: int | None = None
) -> tuple[Dataset, Id]:
    """One match with a few of its neighbours, if they can be read, and its id in the data."""
    if isinstance(data, Dataset):
        return data, _checked_ids([match_id], data.files, data.folder)[0]
    folder = _source(data)[1]
    found, bad = find_matches(folder)
    (wanted,), ids = _checked_ids([match_id], found | bad, folder), list(found)
    if wanted in bad:
        raise DataError(bad[wanted])
    start = max(min(ids.index(wanted) - others // 2, len(ids) - others - 1), 0)
    dataset = open_dataset(data, True, ids[start : start + others + 1], jobs=jobs)
    if wanted in dataset.skipped:
        raise DataError(dataset.skipped[wanted])
    return dataset, _checked_ids([wanted], dataset.files, folder)[0]


def dataset_of(
    source: str,
    folder: Path,
    files: Mapping[Id, Source],
    extracts: dict[Id, Extract],
    stamps: Mapping[Id, str],
    skipped: Mapping[Id, str] | None = None,
) -> Dataset:
    """A dataset of matches that have been read. A stamp changes whenever its match does."""
    keys = list(extracts)
    tables = joined(extracts)
    ids = dict(zip(tables["matches"]["match_id"].tolist(), keys, strict=True))
    return Dataset(
        source,
        folder,
        files={match_id: files[key] for match_id, key in ids.items()},
        stamps={match_id: stamps[key] for match_id, key in ids.items()},
        skipped=dict(skipped or {}),
        **tables,
    )


def _source(data: str | os.PathLike[str]) -> tuple[str, Path]:
    if data == "sample":
        return "sample", SAMPLE
    if data == "open":
        from passchoice.data.fetch import fetch

        return "open", fetch()
    if isinstance(data, str) and SEASON.match(data):
        from passchoice.data.statsbomb.published import fetch_season

        return data.strip().lower(), fetch_season(data)
    folder = Path(data).expanduser().resolve()
    return str(folder), folder


def _stamps(found: dict[Id, list[Source]]) -> dict[Id, str]:
    return {match_id: "".join(one.stamp() for one in copies) for match_id, copies in found.items()}


def _checked_ids(wanted: Iterable[Id], known: Iterable[Id], folder: Path) -> list[Id]:
    """The wanted ids as the data spells them, in its order: 7, 7.0 and "7" are one id."""
    texts = {str(match_id).strip().removesuffix(".0") for match_id in wanted}
    if not texts:
        raise DataError("No matches were picked. Give at least one match id.")
    if missing := sorted(texts - set(map(str, known))):
        ids = list(map(str, known))
        some = ", ".join(ids[:MOST_ALIKE]) + "…" * (len(ids) > MOST_ALIKE)
        raise DataError(f"{folder} has no match {missing[0]}. Pick from its ids: {some}")
    return [match_id for match_id in known if str(match_id) in texts]


def _listed(problems: dict[Id, str]) -> list[str]:
    """Each match's problem, but no more than a few of any one kind."""
    kinds = defaultdict(list)
    for match_id, problem in problems.items():
        kinds[problem.replace(str(match_id), "")].append(match_id)
    lines = []
    for alike in kinds.values():
        last = alike[MOST_ALIKE:] if len(alike) > MOST_ALIKE + 1 else []
        lines += [f"{one}: {problems[one]}" for one in alike[: len(alike) - len(last)]]
        if last:
            lines.append(f"{last[0]} and {len(last) - 1:,} more, for the same reason.")
    return lines


def _report(bad: dict[Id, str], good: int) -> str:
    if len(bad) == 1 and not good:
        return next(iter(bad.values()))
    lines = [f"{len(bad):,} of the {len(bad) + good:,} matches cannot be used:"]
    lines += [f"- {line}" for line in _listed(bad)]
    if good:
        lines += ["Mend these, or leave them out with --skip-bad (in Python, skip_bad=True)."]
    return "\n".join(lines)
