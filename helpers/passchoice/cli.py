"""The `passchoice` command: arguments in, one call, messages out."""

import argparse
import dataclasses
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from passchoice import __version__
from passchoice.course.grading.commands import add_commands
from passchoice.errors import PassChoiceError
from passchoice.settings import DEFINITIONS, VALUES, Settings

if TYPE_CHECKING:
    from passchoice.data.dataset import Dataset

DATA_HELP = '"sample", "open", a season such as statsbomb:43/106, or a folder of matches'


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name the console cannot print
    # Arrow's own allocator holds on to what it frees: half a gigabyte a process, on a season.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    args = _parser().parse_args(arguments)
    try:
        args.run(args)
    except PassChoiceError as error:
        print(f"passchoice: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"passchoice: {error}. Check that path, and the disk's free space.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("passchoice: interrupted; finished work is kept.", file=sys.stderr)
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="passchoice", description="Judge passing decisions from event and tracking data."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    book = commands.add_parser("book", help="run the chapters and build the site")
    book.add_argument("--data", default="sample", help=f"{DATA_HELP} (default: sample)")
    book.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="the site goes in DIR/html (default: _build/<data's name>)",
    )
    _add_table_options(book)
    focus = book.add_argument_group("the roles and players chapters")
    focus.add_argument("--team", metavar="CLUB", help="show only this club")
    focus.add_argument("--since", metavar="YYYY-MM-DD", help="show only matches from this day")
    focus.add_argument("--until", metavar="YYYY-MM-DD", help="show only matches up to this day")
    _add_setting(focus, "min_passes", int, "passes that a player needs to be ranked")
    _add_setting(focus, "min_matches", int, "matches that a player needs to be ranked")
    site = book.add_argument_group("the site")
    site.add_argument("--other", metavar="DATA", help="the second league of chapter 19")
    site.add_argument(
        "--only",
        action="append",
        metavar="CHAPTER",
        help="run just this chapter, such as 03; may be repeated",
    )
    site.add_argument("--url", help="the address it will be published at, for link previews")
    site.add_argument("--other-edition", metavar="URL", help="link to the book built on other data")
    book.set_defaults(run=_book)

    passes = commands.add_parser("passes", help="export the pass table")
    passes.add_argument("data", metavar="DATA", help=DATA_HELP)
    passes.add_argument("--out", type=Path, required=True, metavar="FILE", help=".csv or .parquet")
    _add_table_options(passes)
    passes.add_argument("--keep-overreach", action="store_true", help="model overreach passes too")
    passes.set_defaults(run=_passes)

    report = commands.add_parser("report", help="a match, player or team on one page, with clips")
    report.add_argument("data", metavar="DATA", help=DATA_HELP)
    subject = report.add_mutually_exclusive_group(required=True)
    subject.add_argument("--match", metavar="ID")
    subject.add_argument("--player", metavar="NAME", help="a surname, a full name or an id")
    subject.add_argument("--team", metavar="NAME")
    report.add_argument("--out", type=Path, required=True, metavar="DIR")
    report.add_argument(
        "--kick-offs",
        action="append",
        metavar="[ID=]TIME,TIME",
        help="when each half starts in your video, as in 0:35,49:10 (default: back to back)",
    )
    _add_reading_options(report)
    report.add_argument("--values", choices=VALUES, help="whose values (default: own)")
    _add_risk_settings(report)
    report.set_defaults(run=_report)

    fetch = commands.add_parser("fetch", help="download SkillCorner's or StatsBomb's open data")
    which = fetch.add_mutually_exclusive_group()
    which.add_argument(
        "data",
        nargs="?",
        default="open",
        metavar="DATA",
        help="a season such as statsbomb:43/106 (default: open, SkillCorner's 20 matches)",
    )
    which.add_argument("--list", action="store_true", help="list StatsBomb's seasons with 360 data")
    fetch.set_defaults(run=_fetch)

    simulate = commands.add_parser("simulate", help="write a simulated league")
    simulate.add_argument("--out", type=Path, required=True, metavar="DIR")
    simulate.add_argument("--matches", type=int, metavar="N", help="default: as in the sample")
    simulate.add_argument("--seed", type=int, metavar="S", help="default: the sample's")
    simulate.set_defaults(run=_simulate)

    init = commands.add_parser("init", help="copy the notebooks and exercises out, to work in")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.set_defaults(run=_init)
    add_commands(commands)
    return parser


def _add_reading_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--skip-bad", action="store_true", help="leave out unreadable matches")
    command.add_argument("--jobs", type=int, metavar="N", help="workers (default: one a core)")


def _add_table_options(command: argparse.ArgumentParser) -> None:
    _add_reading_options(command)
    group = command.add_argument_group("thresholds")
    group.add_argument(
        "--definition", choices=DEFINITIONS, help="which options count (default: at-pass)"
    )
    group.add_argument(
        "--values", choices=VALUES, help="whose values (default: the provider's, if there are any)"
    )
    _add_setting(group, "xpass", float, "an option is realistic above this xPass")
    _add_setting(group, "lane_width", float, "width of the passing lane, in metres")
    _add_setting(group, "option_score", float, "drop unchosen options at or below this score")
    _add_setting(group, "min_duration", float, "shortest possession to model, in seconds")
    _add_setting(group, "min_ptr", float, "a pass is suboptimal above this PTR")
    _add_risk_settings(group)


def _add_risk_settings(group: argparse._ActionsContainer) -> None:
    _add_setting(group, "pressure_seconds", float, "pressure is an opponent this near, in seconds")
    _add_setting(group, "loss_weight", float, "how many times over a lost ball's risk counts")


def _add_setting(group: argparse._ActionsContainer, name: str, kind: type, text: str) -> None:
    flag = "--" + name.replace("_", "-")
    metavar = "N" if kind is int else "X"
    group.add_argument(
        flag, type=kind, metavar=metavar, help=f"{text} (default: {getattr(Settings, name)})"
    )


def _given(args: argparse.Namespace, *names: str) -> dict:
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def _settings(args: argparse.Namespace) -> Settings:
    return Settings(**_given(args, *(field.name for field in dataclasses.fields(Settings))))


def _open(args: argparse.Namespace) -> Dataset:
    from passchoice.data.dataset import open_dataset

    dataset = open_dataset(args.data, skip_bad=args.skip_bad, jobs=args.jobs)
    if args.skip_bad:
        dataset.say_left_out()
    return dataset


def _book(args: argparse.Namespace) -> None:
    from passchoice.course.site.book import build_book
    from passchoice.course.site.edition import plan_edition

    settings = _settings(args)
    edition = plan_edition(_open(args), settings, **_given(args, "team", "since", "until", "other"))
    site = build_book(edition, **_given(args, "out", "only", "jobs", "url", "other_edition"))
    print(f"Built from {edition.label}. Open {site / 'index.html'}")
    if edition.is_private:
        print("The site embeds the data: check its licence before you share it.")


def _passes(args: argparse.Namespace) -> None:
    from passchoice import export
    from passchoice.data.find import is_match_file
    from passchoice.passes import load_passes

    settings = _settings(args)
    export.check_destination(args.out)
    if is_match_file(args.out):
        raise PassChoiceError(f"{args.out} is named like a match's own file. Pick another name.")
    dataset = _open(args)
    passes = load_passes(dataset, settings)
    export.write_table(passes, args.out)
    modelled = passes["excluded"].isna().sum()
    print(
        f"Wrote {len(passes):,} passes ({modelled:,} modelled) from {dataset.label} to {args.out}"
    )


def _report(args: argparse.Namespace) -> None:
    from passchoice.reports import report

    given = _given(args, "match", "player", "team", "kick_offs", "skip_bad", "jobs")
    page, playlist, table = report(args.data, args.out, settings=_settings(args), **given)
    print(f"Open {page}\nThe playlist is {playlist.name}, and the same list is in {table.name}.")


def _fetch(args: argparse.Namespace) -> None:
    from passchoice.data.fetch import fetch
    from passchoice.data.statsbomb.published import fetch_season, seasons

    if args.list:
        print(seasons().to_string(index=False))
    else:
        folder = fetch() if args.data == "open" else fetch_season(args.data)
        print(f"The open data is in {folder}. Use it with --data {args.data}.")


def _simulate(args: argparse.Namespace) -> None:
    from passchoice.simulate import simulate

    simulate(args.out, progress=True, **_given(args, "matches", "seed"))
    print(f"Wrote a simulated league to {args.out}")


def _init(args: argparse.Namespace) -> None:
    from passchoice.course.workbook import copy_notebooks

    copied, kept = copy_notebooks(args.folder)
    print(f"Copied {len(copied)} notebooks to {args.folder}.")
    if kept:
        print(f"Left {len(kept)} that were already there as they are.")
