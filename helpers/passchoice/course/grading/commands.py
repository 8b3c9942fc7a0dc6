"""The `assign` and `grade` commands. Their modules load only when one is run."""

import argparse
from pathlib import Path
from typing import Any


def add_commands(subparsers: Any) -> None:
    """Add both commands to the command line's subparsers."""
    about = "give each student on a roster their own assignment notebooks"
    parser = subparsers.add_parser("assign", help=about, description=about)
    parser.set_defaults(run=_assign)
    add = parser.add_argument
    add("--roster", type=Path, required=True, metavar="FILE", help="a CSV or Excel class list")
    add("--out", type=Path, required=True, metavar="DIR", help="gets students/ and key/")
    add(
        "--assignment",
        action="append",
        metavar="NAME",
        help="short, medium, project or your own solved notebook; repeatable (default: all three)",
    )
    add("--data", default="sample", help="sample (the default), open, or a folder of matches")
    add("--data-path", metavar="PATH", help="where students will find that folder")
    add("--matches", type=int, metavar="N", help="matches a student (default: half, up to 10)")
    add("--seed", type=int, metavar="S", help="fixes the draw (default: random; kept in the key)")
    add("--same", action="store_true", help="give everyone the same matches and thresholds")
    add("--id-column", metavar="HEADING", help="the roster's column of ids, if not a usual one")

    about = "mark saved notebooks against the key, without running them"
    parser = subparsers.add_parser("grade", help=about, description=about)
    parser.set_defaults(run=_grade)
    add = parser.add_argument
    add("submissions", type=Path, nargs="*", help="new folders, zip files or notebooks")
    add("--key", type=Path, required=True, metavar="DIR", help="the key folder that assign made")
    add(
        "--out",
        type=Path,
        required=True,
        metavar="FILE.csv",
        help="the gradebook; marks that you have entered in it are kept",
    )
    add(
        "--assignment",
        action="append",
        metavar="NAME",
        help="which to add to the gradebook; repeatable (default: all that anyone worked on)",
    )
    add("--show-expected", action="store_true", help="put the right values in the feedback")
    add(
        "--forget",
        action="append",
        default=[],
        metavar="FILE",
        help="stop counting a file, named as in the gradebook; repeatable",
    )


def _assign(args: argparse.Namespace) -> None:
    from passchoice.course.grading.assign import assign

    names = ("data", "data_path", "matches", "seed", "same", "id_column")
    options = {name: getattr(args, name) for name in names}
    print(*assign(args.roster, args.out, args.assignment, **options), sep="\n")


def _grade(args: argparse.Namespace) -> None:
    from passchoice.course.grading.grade import grade

    options = (args.assignment, args.show_expected, args.forget)
    print(*grade(args.submissions, args.key, args.out, *options), sep="\n")
