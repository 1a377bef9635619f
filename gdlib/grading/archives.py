"""List the files in a folder or a zip. Nothing is ever unpacked to disk."""

import io
import os
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from gdlib.grading import limits
from gdlib.grading.limits import MB

# Copies and droppings that editors and systems leave beside the real work.
CLUTTER = {".ipynb_checkpoints", "__MACOSX", "__pycache__", ".git", ".venv", ".virtual_documents"}
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)


class UnreadableError(ValueError):
    """A file that cannot be graded. The message says why."""


@dataclass(frozen=True)
class File:
    """A file in a folder or an archive, which is opened only when it is needed."""

    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]

    def read(self, count: int | None = None) -> bytes:
        """The first `count` bytes, or all of them."""
        if count is None and self.size > limits.FILE_BYTES:
            raise UnreadableError(f"larger than the limit of {limits.FILE_BYTES // MB} MB")
        try:
            with self.open() as stream:
                return stream.read(count or self.size + 1)
        except DAMAGE as error:
            raise UnreadableError(f"cannot be opened ({error})") from error


def _tidy(name: str) -> PurePosixPath:
    # Bytes that are not UTF-8 stay visible as escapes. macOS stores accents apart from letters.
    text = name.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return PurePosixPath(unicodedata.normalize("NFC", text))


def _without_clutter(files: Iterable[File]) -> list[File]:
    kept = (
        file
        for file in files
        if file.path.parts
        and CLUTTER.isdisjoint(file.path.parts)
        and not file.path.name.startswith(("._", ".DS_Store", "Thumbs.db", "desktop.ini"))
    )
    return sorted(kept, key=lambda file: file.path)


def _open_regular(path: Path) -> IO[bytes]:
    # A link could point at the solutions or at another student's work, and a pipe never ends.
    if path.is_symlink() or not (path.is_file() or path.is_dir()):
        raise UnreadableError("a link or a device, not a file")
    return path.open("rb")


def folder_files(folder: Path, skip: Path) -> list[File]:
    """Every file under `folder` but outside `skip`. A link is listed and never followed."""

    def walk(place: Path) -> Iterator[File]:
        paths = list(place.iterdir())
        if not paths and place != folder:  # A student whose folder is empty is still reported.
            yield File(_tidy(place.relative_to(folder).as_posix()) / "nothing", 0, io.BytesIO)
        for path in paths:
            if path == skip or path.name in CLUTTER:
                continue
            if path.is_dir() and not path.is_symlink() and os.access(path, os.R_OK | os.X_OK):
                yield from walk(path)
            else:
                name = _tidy(path.relative_to(folder).as_posix())
                yield File(name, path.lstat().st_size, partial(_open_regular, path))

    return _without_clutter(walk(folder))


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    # zipfile bounds what one read unpacks only for these two methods.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableError("packed by a method other than deflate; zip it again")
    return archive.open(member)


def _member_name(member: zipfile.ZipInfo) -> str:
    # Many tools write UTF-8 names without the flag that says so, and zipfile then assumes cp437.
    flagged = member.flag_bits & 0x800
    name = member.filename if flagged else os.fsdecode(member.filename.encode("cp437"))
    return name.replace("\\", "/")


def zip_files(stream: IO[bytes], most_bytes: int, most_files: int) -> list[File]:
    """The files in a zip, once its table of contents has passed the limits."""
    try:
        archive = zipfile.ZipFile(stream)
    except (*DAMAGE, ValueError) as error:
        raise UnreadableError(f"not a readable zip ({error})") from error
    members = archive.infolist()
    if len(members) > most_files:
        raise UnreadableError(f"the zip holds more than the limit of {most_files:,} files")
    if sum(member.file_size for member in members) > most_bytes:
        raise UnreadableError(f"the zip unpacks to more than the limit of {most_bytes // MB:,} MB")
    for member in members:
        path = PureWindowsPath(member.filename)
        if path.root or ".." in path.parts:
            raise UnreadableError(f"the zip has a path that leads outside it: {member.filename!r}")
    return _without_clutter(
        File(_tidy(_member_name(member)), member.file_size, partial(_open_member, archive, member))
        for member in members
        if not member.filename.endswith(("/", "\\"))
    )


def unpack(file: File) -> list[File]:
    """The files in a student's zip and in the zips inside it, which all share one allowance."""
    found: list[File] = []
    waiting = [(file, 1)]
    bytes_left, files_left = limits.STUDENT_ARCHIVE_BYTES, limits.STUDENT_ARCHIVE_FILES
    while waiting:
        archive, depth = waiting.pop()
        if depth > limits.ARCHIVE_DEPTH:
            raise UnreadableError(f"zips nested more than the limit of {limits.ARCHIVE_DEPTH} deep")
        for inner in zip_files(io.BytesIO(archive.read()), bytes_left, files_left):
            bytes_left, files_left = bytes_left - inner.size, files_left - 1
            inner = replace(inner, path=archive.path / inner.path)
            if is_zip(inner):
                waiting.append((inner, depth + 1))
            else:
                found.append(inner)
    return found


def is_zip(file: File) -> bool:
    return file.path.suffix.lower() == ".zip"
