"""Whose file is whose, from the names that Canvas, Moodle, Blackboard or a plain folder give."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from gdlib.grading import limits
from gdlib.grading.archives import File, UnreadableError, folder_files, zip_files

CANVAS = re.compile(
    r"(?:LATE_)?(?P<name>.*?)(?:_LATE)?_(?P<id>[1-9]\d*)_(?:[1-9]\d*_.+|text\.html|link\.html)"
)
ANONYMOUS = re.compile(r"(?:LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]+)_.+")
MOODLE = re.compile(r"(?P<name>.*)_(?P<id>\d+)_assignsubmission_.+")
BLACKBOARD = re.compile(r"(?P<stem>.+_.+?)_attempt_[\d-]+(?P<rest>.*)")
WRAPPERS = {"submissions", "submitted"}
# Loose among the submissions, these are the instructor's or the platform's.
PAPERWORK = (".csv", ".xls", ".xlsx", ".txt", ".md", ".yml")


@dataclass(frozen=True, order=True)
class Student:
    """`label` names the student in what we write, and `id` is what the platform's gradebook has."""

    label: str
    id: str


def _numbered(name: str) -> Student | None:
    for pattern in (MOODLE, ANONYMOUS, CANVAS):
        if match := pattern.fullmatch(name):
            return Student(f"{match['name']}_{match['id']}", match["id"])
    return None


def _blackboard_usernames(files: list[File]) -> dict[str, str]:
    """Split each `<assignment>_<username>`, where either half may have underscores of its own."""
    named = [(m, file) for file in files if (m := BLACKBOARD.fullmatch(file.path.parts[0]))]
    stems = sorted({match["stem"] for match, _ in named})
    shared = os.path.commonprefix(stems).rfind("_") + 1  # noqa: RUF071 (names, not paths)
    usernames = {stem: stem[shared:] if shared else stem.rpartition("_")[2] for stem in stems}
    for match, file in named:
        if match["rest"] == ".txt":  # The receipt, which starts "Name: Full Name (username)".
            with suppress(UnreadableError):
                stated = re.search(r"\((\S+)\)\s*$", file.read(500).decode(errors="replace"), re.M)
                if stated and match["stem"].endswith(f"_{stated[1]}"):
                    usernames[match["stem"]] = stated[1]
    return usernames


def _owner(path: PurePosixPath, usernames: dict[str, str]) -> Student:
    first, *inside = path.parts
    if match := BLACKBOARD.fullmatch(first):
        return Student(usernames[match["stem"]], usernames[match["stem"]])
    if (not inside or MOODLE.fullmatch(first)) and (student := _numbered(first)):
        return student
    name = first if inside else path.stem.removesuffix(".ipynb")
    return Student(name, name)


def _is_wrapped(files: list[File], zip_name: str | None) -> bool:
    """Whether everything lies in one folder that is the class's and not one student's."""
    paths = [file.path.parts for file in files]
    if len({parts[0] for parts in paths}) != 1 or min(map(len, paths)) < 2:
        return False
    top, below = paths[0][0], {parts[1] for parts in paths}
    if MOODLE.fullmatch(top):
        return False
    folders = {parts[1] for parts in paths if len(parts) > 2}
    return (
        top.lower() in WRAPPERS
        or len({_numbered(name) for name in below} - {None}) > 1
        or any(MOODLE.fullmatch(name) or BLACKBOARD.fullmatch(name) for name in below)
        or (zip_name is not None and (top == zip_name or len(folders) > 1))
    )


def _by_student(files: list[File], zip_name: str | None) -> dict[Student, list[File]]:
    while _is_wrapped(files, zip_name):
        files = [replace(file, path=PurePosixPath(*file.path.parts[1:])) for file in files]
        zip_name = None
    usernames = _blackboard_usernames(files)
    owned = defaultdict(list)
    for file in files:
        student = _owner(file.path, usernames)
        if str(file.path) not in (student.label + suffix for suffix in PAPERWORK):
            owned[student].append(file)
    return dict(sorted(owned.items()))


@contextmanager
def open_class(source: Path, out: Path) -> Iterator[dict[Student, list[File]]]:
    """Each student's files in a folder or a zip, readable until the block ends."""
    if source.is_dir():
        yield _by_student(folder_files(source.resolve(), skip=out.resolve()), None)
        return
    with source.open("rb") as stream:
        try:
            files = zip_files(stream, limits.CLASS_ARCHIVE_BYTES, limits.CLASS_ARCHIVE_FILES)
        except UnreadableError as error:
            raise ValueError(f"{source}: {error}. Nothing was graded.") from error
        yield _by_student(files, source.stem)
