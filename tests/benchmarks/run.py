"""Time passchoice beside its peers, in one run, and check that the answers agree.

    python tests/benchmarks/run.py REAL_MATCHES WORK_FOLDER [PART ...] [--rscript PATH]

The work folder needs about 6 GB. A peer that is not installed is reported and passed over.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
import timeit
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import gamm
import numpy as np
import pandas as pd
import plain_tables
import psutil
import tournament
from isal import igzip
from nbformat.v4 import new_code_cell
from peers import COLUMNS, PEERS
from season import make_season, plain_bytes

import passchoice as pc
from passchoice.course import workbook
from passchoice.course.site.execute import run_notebooks
from passchoice.data.tracking import BALL, read_frames


def best(job, repeat=5):
    return min(timeit.repeat(job, number=1, repeat=repeat))


def report(job, seconds, peer=None, peer_seconds=None, note=""):
    ratio = f"{peer}: {peer_seconds:.3g} s, ratio {peer_seconds / seconds:.2f}" if peer else ""
    print(f"{job:<52}{seconds:>8.3g} s   {ratio} {note}".rstrip(), flush=True)


@contextmanager
def empty_cache(args):
    with tempfile.TemporaryDirectory(dir=args.work) as folder:
        os.environ["PASSCHOICE_CACHE"] = folder
        yield
    os.environ["PASSCHOICE_CACHE"] = str(args.work / "cache")


def command(*arguments):
    """Seconds and peak gigabytes of a command and all its children."""
    start, peak = time.perf_counter(), 0
    arguments = [sys.executable, *map(str, arguments)]
    process = psutil.Popen(
        arguments, stdout=subprocess.DEVNULL, env=os.environ | {"TQDM_DISABLE": "1"}
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        with suppress(psutil.TimeoutExpired):
            assert process.wait(0.1) == 0, arguments
    return time.perf_counter() - start, peak / 1e9


def largest_match(args):
    """The real match with the most tracking, uncompressed, and the frames that its passes need."""
    dataset = pc.open_dataset(args.real)
    match_id = max(dataset.files, key=lambda key: dataset.files[key].tracking.stat().st_size)
    files, plain = dataset.files[match_id], args.work / "tracking.jsonl"
    plain.write_bytes(plain_bytes(files.tracking))
    passes = pc.load_passes(dataset.subset([match_id]))
    return files, plain, sorted({*passes["frame"], *passes["frame_start"]})


def frames(args):
    files, plain, wanted = largest_match(args)
    ours = read_frames(plain, wanted).query(f"player_id != {BALL}")[COLUMNS]
    ours = ours.sort_values(COLUMNS[:2]).to_numpy()
    seconds = best(lambda: read_frames(plain, wanted))
    zipped = best(lambda: read_frames(files.tracking, wanted))
    job = f"{len(wanted):,} frames of a {plain.stat().st_size / 1e6:.0f} MB file"
    for name, read in PEERS.items():
        try:
            theirs = read(plain, files.match, wanted).sort_values(COLUMNS[:2]).to_numpy()
        except ImportError:
            print(f"{name} is not installed")
            continue
        # Some peers turn the pitch at half-time, and some keep single precision.
        np.testing.assert_allclose(abs(theirs), abs(ours), atol=1e-4)
        repeat = 1 if name == "kloppy" else 5
        report(job, seconds, name, best(partial(read, plain, files.match, wanted), repeat))

    def unzip():
        with igzip.open(files.tracking) as file:
            while file.read(256_000):
                pass

    unzipping = best(unzip)
    report("the same, gzipped", zipped, "ISA-L, only unzipping", unzipping)
    report("what gzip adds to that", zipped - seconds, "ISA-L, only unzipping", unzipping)


def evict(paths):
    os.sync()
    for path in paths:
        with open(path, "rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def table_bytes(dataset):
    tables = dataset.players, dataset.passes, dataset.options
    arrays = sum(array.nbytes for array in dataset.frames.arrays())
    return arrays + sum(table.memory_usage(deep=True).sum() for table in tables)


def tables(args):
    files, plain, wanted = largest_match(args)
    peer = ()
    with suppress(ImportError):
        peer = "polars, tracking alone", best(lambda: PEERS["polars"](plain, files.match, wanted))
    with empty_cache(args):
        pc.open_dataset(args.season)  # brings the files into the system's own cache
    with empty_cache(args):
        start = time.perf_counter()
        passes = pc.load_passes(args.season)
        seconds, count = time.perf_counter() - start, passes["match_id"].nunique()
    report(f"files to pass table, a match of {count}, warm", seconds / count, *peer)
    real = pc.load_passes(args.real)
    np.testing.assert_array_equal(passes["ptr"][: len(real)], real["ptr"])
    pd.testing.assert_frame_equal(passes, pc.load_passes(args.season, jobs=1))

    if hasattr(os, "posix_fadvise"):
        paths = [path for match in args.distinct for path in (args.season / str(match)).iterdir()]
        job = f"files to pass table, a match of {len(args.distinct)}, cold"
        with empty_cache(args):
            evict(paths)
            seconds = best(
                lambda: pc.load_passes(pc.open_dataset(args.season, matches=args.distinct)), 1
            )
        evict(paths)
        disk = best(lambda: [len(path.read_bytes()) for path in paths], 1)
        report(job, seconds / len(args.distinct), "reading the bytes", disk / len(args.distinct))

    with empty_cache(args):
        seconds, peak = command(
            "-m", "passchoice", "passes", args.season, "--out", args.work / "passes.csv"
        )
    report("passchoice passes, season, no cache", seconds, note=f"peak {peak:.1f} GB")
    for name, data in (("sample", "sample"), ("season", args.season)):
        size = table_bytes(pc.open_dataset(data)) / 1e9
        seconds, peak = command("-c", f"import passchoice; passchoice.open_dataset({str(data)!r})")
        note = f"peak {peak:.2f} GB for tables of {size:.2f} GB"
        report(f"start Python and open the cached {name}", seconds, note=note)
        job = partial(pc.load_passes, data, pc.Settings(xpass=0.8))
        report(f"pass table at a new threshold, cached, {name}", best(job, 3))


def models(args):
    for row in gamm.run(args.rscript):
        note = row["agreement"] + (f"; peak {row['peak_gb']:.1f} GB" if "peak_gb" in row else "")
        report(row["job"], row["ours_seconds"], row["peer"], row["peer_seconds"], f"({note})")


def calls(args):
    from passchoice.plots import pitch

    real = pc.open_dataset(args.real)
    sizes = {
        "one match": real.subset(list(real.files)[:1]),
        "sample": "sample",
        "season": args.season,
    }
    timings = {}
    for size, data in sizes.items():
        dataset = pc.open_dataset(data)
        passes, options = pc.load_passes(dataset), pc.load_options(dataset)
        row = pc.modelled(passes).iloc[0]

        def draw(dataset=dataset, row=row, options=options):
            figure, _ = pitch.one_pass(row, pc.load_scene(dataset, row), options)
            figure.savefig(args.work / "pass.png")

        fits = ("fit_glm", "fit_gam", "fit_gamm", "fit_xgboost", "cross_validate")
        jobs = {name: partial(getattr(pc, name), passes) for name in fits} | {
            "load_passes, open dataset": partial(pc.load_passes, dataset),
            "load_options, open dataset": partial(pc.load_options, dataset),
            "rate": partial(pc.rate, passes, "player_id"),
            "fit_choice": partial(pc.fit_choice, options),
            "sweep": partial(pc.sweep, dataset, "xpass"),
            "one pass drawn": draw,
        }
        timings[size] = {
            name: best(job, 1 if size == "season" else 2) for name, job in jobs.items()
        }
    print(pd.DataFrame(timings).round(2).to_string())
    for name, arguments in {
        "import": ["-c", "import passchoice"],
        "--help": ["-m", "passchoice", "-h"],
    }.items():
        report(name, best(partial(subprocess.check_output, [sys.executable, *arguments])))
    with tempfile.TemporaryDirectory(dir=args.work) as folder:
        report("passchoice simulate", command("-m", "passchoice", "simulate", "--out", folder)[0])


ALONE = """\
import shutil
import mplsoccer, pygam, seaborn, sklearn.isotonic, sklearn.metrics, statsmodels.api, xgboost
from passchoice import chapter, paths
chapter._dataset = None
shutil.rmtree(paths.cache_folder() / "fits", ignore_errors=True)
"""


def chapters(args):
    """Each chapter by itself on the sample, with the libraries imported and no fit cached."""
    notebooks = workbook.read_notebooks(workbook.NOTEBOOKS)
    for notebook in notebooks.values():
        notebook.cells.insert(0, new_code_cell(ALONE))
    with empty_cache(args), tempfile.TemporaryDirectory(dir=args.work) as folder:
        pc.open_dataset("sample")
        done = run_notebooks(notebooks, {}, Path(folder), jobs=1)
    for name, notebook in done.items():
        report(name, sum(cell.metadata.papermill.duration for cell in notebook.cells[1:]))


def plain(args):
    for job, seconds in plain_tables.timings(args.real, args.work):
        report(job, seconds, note="the goal is 2 s")


def book(args):
    for name, data in (("sample", "sample"), ("cached season", args.season)):
        with empty_cache(args):
            if data != "sample":
                pc.open_dataset(data)
            out = args.work / name
            seconds, peak = command("-m", "passchoice", "book", "--data", data, "--out", out)
        sizes = [page.stat().st_size / 1e6 for page in (out / "html").glob("*.html")]
        note = f"peak {peak:.1f} GB; pages {sum(sizes):.1f} MB, the largest {max(sizes):.2f} MB"
        report(f"passchoice book, {name}", seconds, note=note)


def reports(args):
    def timed(job, *subject):
        out = ["--out", args.work / "reports"]
        seconds, peak = command("-m", "passchoice", "report", args.season, *subject, *out)
        report(f"passchoice report, {job}", seconds, note=f"peak {peak:.1f} GB")

    with empty_cache(args):
        timed("a match, nothing cached", "--match", 77)
        first = pc.open_dataset(args.season).passes.iloc[0]
        timed("a team, matches cached but not yet valued", "--team", first["team"])
        timed("a team, cached", "--team", first["opponent"])
        timed("a player, cached", "--player", first["player_id"])


def statsbomb(args):
    ours, kloppy = tournament.beside_kloppy()
    report("StatsBomb files to pass table, CPU", ours, "kloppy, only loading", kloppy)
    folder = tournament.make_tournament(args.work / "tournament")
    with empty_cache(args):
        out = args.work / "tournament book"
        seconds, peak = command("-m", "passchoice", "book", "--data", folder, "--out", out)
    report("passchoice book, 64 StatsBomb matches, no cache", seconds, note=f"peak {peak:.1f} GB")


PARTS = (frames, tables, plain, statsbomb, models, calls, chapters, reports, book)
PARTS = {part.__name__: part for part in PARTS}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("real", type=Path, help="a folder with a few real matches")
    parser.add_argument("work", type=Path, help="where the season of files is made and kept")
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(PARTS)}")
    parser.add_argument("--matches", type=int, default=502)
    parser.add_argument("--rscript", default=shutil.which("Rscript"), help="R with mgcv")
    args = parser.parse_args()
    args.work = args.work.resolve()
    args.season = args.work / f"season-{args.matches}"
    args.distinct = make_season(args.real, args.season, args.matches)
    os.environ["PASSCHOICE_CACHE"] = str(args.work / "cache")
    print("A ratio is the peer's time over ours.")
    for part in args.parts or PARTS:
        PARTS[part](args)
