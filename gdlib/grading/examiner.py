"""Turn one student's files into grades, reusing the marks of code that was seen before."""

import hashlib
import json
import sys
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

import gdlib
from gdlib.checks import QuestionSet, all_sets
from gdlib.grading.archives import File, UnreadableError
from gdlib.grading.grades import NO_SUBMISSION, Grade
from gdlib.grading.marking import Marker, Marks
from gdlib.grading.notebooks import read_work, sets_answered
from gdlib.grading.store import Store
from gdlib.grading.students import Student


def fingerprint(questions: Path | None, *settings: object) -> str:
    """A digest of all that decides a mark, apart from the submission."""
    package = Path(gdlib.__file__).parent
    roots = [package / name for name in ("checks", "data", "grading", "optimize")]
    files = [file for root in roots for file in sorted(root.rglob("*.py"))]
    if questions:
        files += sorted(questions.rglob("*")) if questions.is_dir() else [questions]
    digest = hashlib.sha256(repr((sys.version, np.__version__, settings)).encode())
    for file in files:
        if file.suffix in (".py", ".csv", ".json", ".npy", ".npz", ".txt"):
            digest.update(file.read_bytes())
    return digest.hexdigest()


class Examiner:
    """`only`, if given, is the one set that the class was asked for."""

    def __init__(self, marker: Marker, store: Store, rules: str, only: QuestionSet | None) -> None:
        self._marker, self._store, self._rules = marker, store, rules
        self._known, self._only = all_sets(), only
        self._counting = threading.Lock()
        self.run = self.reused = 0

    def examine(self, student: Student, files: Sequence[File]) -> list[Grade]:
        """At least one grade, whatever the files hold."""
        if not files:
            return [Grade(student, problem=NO_SUBMISSION)]
        grades: list[Grade] = []
        try:
            for name, cells in read_work(files):
                try:
                    if isinstance(cells, UnreadableError):
                        raise cells
                    grades += self._grades(student, name, cells)
                except UnreadableError as error:
                    grades.append(Grade(student, name, problem=f"{name}: {error}"))
        except Exception as error:  # One submission must never stop the batch.
            return [Grade(student, problem=_our_failure(error))]
        return grades or [Grade(student, problem="no notebook among the files")]

    def _sets(self, cells: list[str]) -> list[QuestionSet]:
        if self._only is None:
            found = sets_answered(cells, self._known)
        else:
            # A stray name from the set asked for does not outweigh a whole other set.
            names = {question.name for question in self._only.questions}
            apart = [s for s in self._known if names.isdisjoint(q.name for q in s.questions)]
            found = sets_answered(cells, [self._only, *apart])
            if found and self._only not in found:
                raise UnreadableError(f"it answers {found[0].name}, not {self._only.name}")
            found = found and [self._only]
        if not found:
            raise UnreadableError("it has none of the answers of any known set")
        return found

    def _grades(self, student: Student, name: str, cells: list[str]) -> Iterator[Grade]:
        digest = hashlib.sha256(json.dumps(cells).encode()).hexdigest()
        for question_set in self._sets(cells):
            grade = Grade(student, name, question_set, code_digest=digest)
            try:
                grade.marks = self._marks(cells, question_set, digest)
                grade.scores = {verdict.question: verdict.score for verdict in grade.marks.verdicts}
            except UnreadableError as error:
                grade.problem = f"{name}: {error}"
            except Exception as error:
                grade.problem = _our_failure(error)
            yield grade

    def _marks(self, cells: list[str], question_set: QuestionSet, digest: str) -> Marks:
        key = f"marks:{self._rules}:{question_set.name}:{digest}"
        saved = self._store.get(key)
        marks = Marks.from_json(saved) if saved else self._marker.mark(cells, question_set)
        if not saved:
            self._store.put(key, marks.to_json())
        with self._counting:
            self.reused += bool(saved)
            self.run += not saved
        return marks


def _our_failure(error: Exception) -> str:
    return f"the grader failed, and a rerun will try again ({type(error).__name__}: {error})"
