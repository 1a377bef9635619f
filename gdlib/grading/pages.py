"""Self-contained HTML: a feedback page for each student, and the report on the class."""

import hashlib
import io
import re
import statistics
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from gdlib.checks import QuestionSet
from gdlib.checks.verdict import as_html
from gdlib.grading.grades import Grade
from gdlib.grading.overrides import Override
from gdlib.grading.sheets import number

COMMONEST = 10
_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters.update(number=number, as_html=as_html)


def _render(template: str, **values: Any) -> bytes:
    return _templates.get_template(template).render(values).encode(errors="backslashreplace")


def page_name(label: str, *, has_namesake: bool) -> str:
    """A file name that every system accepts. An altered name gets a mark that keeps it unique."""
    safe = re.sub(r'[\x00-\x1f<>:"/\\|?*]|^\.', "_", label)[:50]
    if safe != label or has_namesake:
        safe += "-" + hashlib.sha256(label.encode()).hexdigest()[:8]
    return f"{safe}.html"


def feedback_page(grades: Sequence[Grade], overrides: Sequence[Override]) -> bytes:
    comments = {o.whole_set.name if o.whole_set else o.question: o.note for o in overrides}
    return _render("feedback.html", student=grades[0].student, grades=grades, comments=comments)


@dataclass
class _Sighting:
    question: str
    mistake: str
    section: str
    students: int
    told: str


class ClassReport:
    """Counts the named mistakes as students are graded, so that no verdict need be kept."""

    def __init__(self) -> None:
        self._mistakes: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        self._told: dict[tuple[str, str], str] = {}

    def count(self, grade: Grade) -> None:
        if not grade.assignment or not grade.marks or grade.problem:
            return
        for verdict in grade.marks.verdicts:
            # A mistake inherited from another answer is counted where it was made.
            if not verdict.cause and grade.scores[verdict.question] < verdict.points:
                made = [(verdict.question, mistake) for mistake in verdict.mistakes]
                self._mistakes[grade.assignment.name].update(made)
                if len(made) == 1:
                    self._told.setdefault(made[0], verdict.explanation.rpartition("\n\n")[2])

    def page(self, grades: Sequence[Grade], sets: Sequence[QuestionSet]) -> bytes:
        parts = [self._part(one, [g for g in grades if g.assignment is one]) for one in sets]
        flagged = [grade for grade in grades if grade.status != "graded"]
        return _render("report.html", parts=list(filter(None, parts)), flagged=flagged)

    def _part(self, question_set: QuestionSet, grades: list[Grade]) -> dict[str, Any] | None:
        totals = [grade.score for grade in grades if grade.score is not None]
        marked = [grade.scores for grade in grades if grade.scores and not grade.problem]
        if not marked:
            return None
        questions = {question.name: question for question in question_set.questions}
        shares = {
            name: statistics.fmean(scores[name] for scores in marked) / question.points
            for name, question in questions.items()
        }
        counts = sorted(self._mistakes[question_set.name].items(), key=lambda c: (-c[1], c[0]))
        mistakes = [
            _Sighting(*made, questions[made[0]].section, students, self._told.get(made, ""))
            for made, students in counts[:COMMONEST]
        ]
        return {
            "set": question_set,
            "count": len(totals),
            "mean": statistics.fmean(totals),
            "median": statistics.median(totals),
            "shares": shares,
            "mistakes": mistakes,
            "scores_plot": _scores_plot(shares, totals, question_set.points),
            "mistakes_plot": _mistakes_plot(mistakes) if mistakes else None,
        }


def _picture(figure: Any) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + b64encode(image.getvalue()).decode()


def _bars(axes: Any, lengths: dict[str, float], colour: str, label: str) -> None:
    axes.bar_label(axes.barh(list(lengths), lengths.values(), color=colour), fmt=label, padding=3)
    axes.set_ylim(len(lengths) - 0.4, -0.6)


def _scores_plot(shares: dict[str, float], totals: list[float], points: float) -> str:
    from gdlib.figures.style import BLUE, course_style, new_figure

    hardest = min(shares, key=lambda name: shares[name])
    title = f"The class did least well on {hardest}" if shares[hardest] < 1 else "All full marks"
    with course_style():
        figure = new_figure(title, height=max(3, 1.2 + 0.3 * len(shares)))
        left, right = figure.subplots(1, 2)
        _bars(left, {name: 100 * share for name, share in shares.items()}, BLUE, "%.0f")
        left.set(xlim=(0, 112), xlabel="mean score (% of the question's points)")
        edges = [whole - 0.5 for whole in range(round(points) + 2)]
        right.hist(totals, bins=edges, color=BLUE, rwidth=0.85)
        right.set(xlabel=f"total score (of {points:g} points)", ylabel="students")
        right.locator_params(integer=True)
        return _picture(figure)


def _mistakes_plot(mistakes: list[_Sighting]) -> str:
    from gdlib.figures.style import RED, course_style, new_figure

    with course_style():
        figure = new_figure("The commonest mistakes", height=1.3 + 0.3 * len(mistakes))
        axes = figure.subplots()
        _bars(axes, {f"{m.question}: {m.mistake}": m.students for m in mistakes}, RED, "%d")
        axes.set(xlabel="students")
        axes.locator_params(axis="x", integer=True)
        return _picture(figure)
