"""The study's claims, measured again on any data under both definitions.

The results for three real matches are kept beside this file, so that a book built from simulated
matches can still show them. `save` remakes them from their folder.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from passchoice import study
from passchoice.columns import modelled
from passchoice.data.dataset import Data, open_dataset
from passchoice.errors import DataError, TooLittleData
from passchoice.models.gamm import fit_gamm
from passchoice.models.scoring import Z_95, paired_difference, score_interval, scores
from passchoice.models.validation import MODELS, default_predictors, held_out
from passchoice.passes import load_passes
from passchoice.paths import PACKAGE, replacing
from passchoice.ratings import rate, with_expected
from passchoice.ratings.intervals import wilson
from passchoice.settings import DEFINITIONS, Settings

SAVED = PACKAGE / "replication.json"
TINY_PTR = 0.001
ROLES = ["Attacking midfielder", "Defensive midfielder"]
DURATIONS = {"Under 1 s": 0, "1 to 2 s": 1, "2 to 3 s": 2, "3 s or more": 3}  # by lower end
OPTION_COUNTS = ["1", "2", "3", "4 or more"]
COLUMNS = ["definition", "topic", "name", "passes", "value", "low", "high"]

# A topic, a name, the number of passes behind the value, the value, and its interval if it has one.
Row = tuple[Any, ...]


@dataclass(frozen=True, repr=False)
class Replication:
    """Every measure that `replicate` takes from one dataset.

    Attributes:
        label: The data in a few words.
        results: One row a measure: `definition`, `topic`, `name`, the `passes` it rests on, and
            its `value` from `low` to `high`. A measure that the data cannot support has no row.
    """

    label: str
    results: pd.DataFrame

    def __repr__(self) -> str:
        return f"<Replication on {self.label}>"

    def topic(self, topic: str, definition: str = "published") -> pd.DataFrame:
        """One topic's rows, by `name`."""
        rows = self.results
        rows = rows[(rows["topic"] == topic) & (rows["definition"] == definition)]
        return rows.set_index("name")[COLUMNS[3:]]

    def get(self, topic: str, name: str, definition: str = "published") -> pd.Series:
        """One measure; `TooLittleData` if the data could not support it."""
        rows = self.topic(topic, definition)
        if name not in rows.index:
            raise TooLittleData(f"There is no {topic} for {name!r} from {self.label}.")
        return rows.loc[name]

    def verdicts(self, definition: str = "published") -> pd.DataFrame:
        """Judge each of the study's odds ratios, as it fitted them and given the count of options.

        Returns:
            By predictor: the `study`'s ratio; ours, a `value` from `low` to `high`; the same
            `given_count`; and the `verdict`. It is "confirmed" if both our intervals exclude 1 on
            the study's side, "only without the count" if just the first does, "contradicted" if
            both exclude 1 on the other side, and otherwise "too few to tell".
        """
        theirs = study.ODDS_RATIOS["odds_ratio_best"].rename("study")
        plain, given = (
            self.topic(topic, definition)[["value", "low", "high"]].reindex(theirs.index)
            for topic in ("odds_ratio", "odds_ratio_given_count")
        )
        # 1 on the study's side of 1, -1 on the other, and 0 if the interval does not say.
        first, second = (
            np.sign(theirs - 1) * ((fit["low"] > 1).astype(int) - (fit["high"] < 1))
            for fit in (plain, given)
        )
        tests = {
            "confirmed": first + second == 2,
            "only without the count": first == 1,
            "contradicted": first + second == -2,
        }
        given.columns = ["given_count", "given_count_low", "given_count_high"]
        verdict = np.select(list(tests.values()), list(tests), "too few to tell")
        return pd.concat([theirs, plain, given], axis=1).assign(verdict=verdict)


def replicate(data: Data, settings: Settings | None = None) -> Replication:
    """Measure the study's claims, and four doubts about them, under both definitions.

    The topics are `rate`; the GAMM's `odds_ratio`, and `odds_ratio_given_count` of options; the
    held-out `auc`, `accuracy` and `precision`, and `auc_gain`; `auc_with_choice` and
    `auc_gain_with_choice`, on passes with two or more realistic options; `role` against the study's
    expectation, and `role_given_choice` against the book's; the rate `by_options`; `tiny` PTRs;
    `overreach`; and, under "published" alone, blame for `closed` options by duration.
    A role's interval counts players, and a score's counts matches if there are ten or more. The
    shares take passes as independent.
    """
    dataset, settings = open_dataset(data), (settings or Settings()).replace(keep_overreach=False)
    rows, tables = [], {}
    for definition in DEFINITIONS:
        kept = settings.replace(definition=definition, keep_overreach=True)
        everything = modelled(load_passes(dataset, kept))
        passes = tables[definition] = everything[~everything["overreach"]]
        for measure in (_counts, _odds_ratios, _scores, _scores_with_choice, _roles):
            with suppress(TooLittleData):
                rows += [(definition, *row) for row in measure(passes)]
        rows += [(definition, *row) for row in _overreach(everything)]
    rows += [("published", *row) for row in _closed(tables["published"], tables["at-pass"])]

    results = _table([dict(zip(COLUMNS, row, strict=False)) for row in rows])
    return Replication(dataset.label, results.dropna(subset="value", ignore_index=True))


def three_matches() -> Replication:
    """The saved results of three real matches, at the default thresholds.

    The data is SkillCorner's, and its tracking is partly interpolated.
    """
    saved = json.loads(SAVED.read_bytes())
    return Replication(saved["label"], _table(saved["results"]))


def _table(records: list[dict]) -> pd.DataFrame:
    return pd.DataFrame(records, columns=COLUMNS).astype(dict.fromkeys(COLUMNS[4:], float))


def _share(topic: str, name: str, flags: pd.Series) -> Row:
    if flags.empty:
        return topic, name, 0, np.nan
    return topic, name, len(flags), flags.mean(), *wilson(flags.mean(), len(flags))


def _with_count(passes: pd.DataFrame) -> pd.DataFrame:
    """A category, since the second option matters far more than the fourth."""
    codes = passes["realistic_options"].clip(upper=len(OPTION_COUNTS)) - 1
    return passes.assign(option_count=pd.Categorical.from_codes(codes, OPTION_COUNTS))


def _counts(passes: pd.DataFrame) -> Iterator[Row]:
    yield _share("rate", "suboptimal", passes["suboptimal"])
    for count, group in _with_count(passes).groupby("option_count", observed=True):
        yield _share("by_options", str(count), group["suboptimal"])
    misses = passes["ptr"][passes["ptr"] > 0]
    yield _share("tiny", "misses", misses <= TINY_PTR)
    if len(misses):
        yield "tiny", "threat", len(misses), misses[misses <= TINY_PTR].sum() / misses.sum()


def _odds_ratios(passes: pd.DataFrame) -> Iterator[Row]:
    for topic, more in {"odds_ratio": [], "odds_ratio_given_count": ["option_count"]}.items():
        fit = fit_gamm(_with_count(passes), [*default_predictors(passes, "gamm"), *more])
        for name in study.ODDS_RATIOS.index:
            if name in fit.coefficients.index and name not in fit.restrained:
                ratio = fit.coefficients.loc[name, ["odds_ratio_best", "low", "high"]]
                yield topic, name, len(passes), *ratio


def _scores(passes: pd.DataFrame) -> Iterator[Row]:
    predicted = {model: held_out(passes, model) for model in MODELS}
    predicted["Count alone"] = held_out(_with_count(passes), "glm", ["option_count"])
    both = [*default_predictors(passes, "glm"), "option_count"]
    predicted["GLM with count"] = held_out(_with_count(passes), "glm", both)

    outcome, matches, count = passes["suboptimal"], passes["match_id"], len(passes)
    for model, chance in predicted.items():
        yield "auc", model, count, *score_interval(outcome, chance, matches=matches)
        for score in ("accuracy", "precision"):
            yield score, model, count, scores(outcome, chance)[score]
    for model, baseline in [("Count alone", "XGBoost"), ("GLM with count", "Count alone")]:
        gain = paired_difference(outcome, predicted[model], predicted[baseline], matches=matches)
        yield "auc_gain", f"{model} over {baseline}", count, *gain


def _scores_with_choice(passes: pd.DataFrame) -> Iterator[Row]:
    """The AUC without the one-option passes. The count ranks passes as it is, with no fitting."""
    had_choice = passes["realistic_options"] > 1
    boosted, rows = held_out(passes, "xgboost")[had_choice], passes[had_choice]
    outcome, matches, count = rows["suboptimal"], rows["match_id"], rows["realistic_options"]
    for model, chance in {"XGBoost": boosted, "Count alone": count}.items():
        yield "auc_with_choice", model, len(rows), *score_interval(outcome, chance, matches=matches)
    gain = paired_difference(outcome, count, boosted, matches=matches)
    yield "auc_gain_with_choice", "Count alone over XGBoost", len(rows), *gain


def _roles(passes: pd.DataFrame) -> Iterator[Row]:
    for topic, model in {"role": "xgboost", "role_given_choice": "choice"}.items():
        roles = rate(with_expected(passes, model), "role", unit="player_id")
        roles = roles.rename(columns={"above_expected": "value"})
        roles = roles.filter(ROLES, axis="index").dropna()
        for name, row in roles.iterrows():
            yield topic, str(name), int(row["passes"]), *row[["value", "low", "high"]]
        if len(roles) == len(ROLES):
            gap, margin = roles["value"] @ [1, -1], Z_95 * np.hypot(*roles["se"])
            yield topic, "Gap", int(roles["passes"].sum()), gap, gap - margin, gap + margin


def _overreach(everything: pd.DataFrame) -> Iterator[Row]:
    """What is lost with the overreach, from a table that keeps it."""
    bold = everything["overreach"]
    yield _share("overreach", "share", bold)
    yield _share("overreach", "suboptimal_if_kept", everything["suboptimal"])
    if (threat := everything["chosen_xthreat"]).sum():
        yield "overreach", "threat", len(bold), threat[bold].sum() / threat.sum()
    yield _share("overreach", "completed", everything["completed"][bold])
    yield _share("overreach", "others_completed", everything["completed"][~bold])
    for group, flags in bold.groupby(everything["position_group"]):
        yield _share("overreach_by_position", str(group), flags)


def _closed(published: pd.DataFrame, at_pass: pd.DataFrame) -> Iterator[Row]:
    """Of the passes that both definitions model, those that only a closed option condemns."""
    both = published.loc[published.index.intersection(at_pass.index)]
    blamed = both["suboptimal"] & ~at_pass["suboptimal"][both.index]
    yield _share("closed", "All", blamed)
    band = pd.cut(both["duration"], [*DURATIONS.values(), np.inf], right=False, labels=[*DURATIONS])
    for name, flags in blamed.groupby(band, observed=True):
        yield _share("closed", str(name), flags)


def save(data: Data, path: Path = SAVED) -> None:
    """Write the results of some real matches, at the default thresholds. They are aggregates."""
    dataset = open_dataset(data)
    if path == SAVED and dataset.label != three_matches().label:
        raise DataError(
            f"The book shows this file as {three_matches().label}, but the folder holds "
            f"{dataset.label}. Give another `path`."
        )
    found = replicate(dataset)
    rows = found.results.to_json(orient="records", lines=True, double_precision=4).splitlines()
    about = {"label": found.label, "source": "Simulated" if dataset.simulated else "SkillCorner"}
    # One measure a line, so that a change shows plainly in a diff.
    text = json.dumps(about)[:-1] + ', "results": [\n' + ",\n".join(rows) + "\n]}\n"
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
