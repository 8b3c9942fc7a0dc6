"""A report's page while it is written: the book's own sentences, figures, tables and clips."""

from html import escape
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from passchoice import page
from passchoice.credit import notice
from passchoice.markup import Text, inline, plain
from passchoice.paths import PACKAGE
from passchoice.plots import widgets
from passchoice.plots.offered import clock_seconds
from passchoice.reports.decisions import Decisions
from passchoice.reports.playlist import COLUMNS

HALVES = {1: "first half", 2: "second half", 3: "extra time", 4: "extra time"}
HOW_TO_READ = """Each pass is judged on the choice, not on how it turned out. Its **value** is the
chance that it brings a goal within ten seconds, less the chance that losing it costs one: for most,
under 1%. **Value left** is the best option's minus the chosen one's. **xPass** is the chance that a
pass arrives."""
NO_CLIPS = "There is no pass here that makes a clip."


class Sheet:
    """Parts are added from the top down. `name` is for the files."""

    def __init__(self, decisions: Decisions, name: str, title: Text, about: Text) -> None:
        self.decisions, self.name, self.title = decisions, name, plain(title)
        self._parts: list[str | int] = [f"<h1>{inline(title)}</h1>"]  # a number stands for a clip
        self._clips: list[pd.DataFrame] = []
        self._links: list[str] = []
        self.say(about, "about")
        if decisions.dataset.simulated:
            self.say("**Simulated data**: no evidence about real football.", "pc-provenance")
        self.say(HOW_TO_READ, "about")

    def heading(self, text: Text, level: int = 2) -> None:
        anchor = f"part-{len(self._parts)}"
        self._parts.append(f'<h{level} id="{anchor}">{inline(text)}</h{level}>')
        self._links += [f'<a href="#{anchor}">{inline(text)}</a>'] * (level == 2)

    def say(self, text: Text, look: str = "") -> None:
        self._parts.append(f'<p class="{look}">{inline(text)}</p>')

    def findings(self, *sentences: Text) -> None:
        items = "".join(f"<li>{inline(sentence)}</li>" for sentence in sentences)
        self._parts.append(f'<ul class="findings">{items}</ul>')

    def show(self, *figures: Figure, caption: Text, alt: Text) -> None:
        self._parts.append(page.figure_html(figures, caption, alt, source=""))

    def table(self, frame: pd.DataFrame, formats: dict, caption: Text) -> None:
        self.say(caption)
        self._parts.append(page.table_html(frame, formats, "", index=True, source=""))

    def clips(self, heading: Text, clips: pd.DataFrame) -> pd.DataFrame:
        """Add clips under a heading, and return them with the `clip` number of each."""
        self.heading(heading, 3)
        first = sum(map(len, self._clips))
        clips = clips.assign(clip=range(first + 1, first + 1 + len(clips)))
        if clips.empty:
            self.say(NO_CLIPS)
            return clips
        self._clips.append(clips)
        self._parts.append('<div class="clips">')
        for clip in clips.to_dict("records"):
            when = t"{_clock(clip['time'])}, {HALVES[clip['period']]}"
            score = t"{clip['team']} {clip['score'] or 'v'} {clip['opponent']}"
            day = "" if pd.isna(clip["date"]) else f", {day_of(clip['date'])}"
            heading = t"Clip {clip['clip']} · {when}"
            self._parts += [f'<article id="clip-{clip["clip"]}"><h4>{inline(heading)}</h4>']
            self.say(t"{score}{day}", "about")
            self.say(clip["words"])
            self._parts += [clip["clip"] - 1, "</article>"]
        self._parts.append("</div>")
        return clips

    def listed(self) -> pd.DataFrame:
        """Every clip, in the page's order."""
        return pd.concat(self._clips) if self._clips else pd.DataFrame(columns=[*COLUMNS, "about"])

    def html(self, timing: str) -> str:
        """The whole page, which needs no other file."""
        dataset, settings = self.decisions.dataset, self.decisions.settings
        pictures, script = widgets.clips(dataset, self.listed(), settings)
        parts = [pictures[part] if isinstance(part, int) else part for part in self._parts]
        body = "\n".join([*parts[:2], f"<nav>{' '.join(self._links)}</nav>", *parts[2:]])
        styles = (PACKAGE / "page.css", Path(__file__).with_name("sheet.css"))
        css = "".join(path.read_text(encoding="utf-8") for path in styles)
        notes = "".join(f"<p>{inline(note)}</p>" for note in [*self._notes(), t"{timing}"])
        return (
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{escape(self.title)}</title><style>{css}</style></head>\n"
            f'<body><main class="pc-output">{body}</main>\n'
            f"<footer>{notes}{notice(dataset)}</footer>{script}</body></html>\n"
        )

    def _notes(self) -> list[Text]:
        dataset, settings = self.decisions.dataset, self.decisions.settings
        values = t"Options carry the values that came with the data."
        if dataset.values_used(settings) == "own":
            values = t"""Options are valued by passchoice's own models, from the frame shown, with
            completion {dataset.valued(settings).adapted}."""
        notes: list[Text] = [
            t"""{dataset.credit} {values} A model cannot see a call, a body shape or the game plan,
            so watch the clip before you judge the player.""",
            t"""A decision is a pass with the feet in open play that had two or more options. Under
            pressure means that an opponent could reach the passer within
            {settings.pressure_seconds:g} s.""",
        ]
        if not dataset.has_film:
            notes.append("This data has no film, so each clip is a still of the players in view.")
        else:
            notes.append("A pass that is not on film is shown as a still.")
        if not dataset.has_names:
            notes.append("It does not name teammates off the ball, so they have letters.")
        if dataset.skipped:
            notes.append(t"Matches left out as unreadable: {len(dataset.skipped):,}.")
        if dataset.is_private:
            notes.append("This page embeds the data: check its licence before you share it.")
        return notes


def day_of(date: pd.Timestamp) -> str:
    """A date as in "17 May 2025"."""
    return f"{date.day} {date:%B %Y}"


def _clock(time: str) -> str:
    return "{}:{:02}".format(*divmod(int(clock_seconds(time)), 60))
