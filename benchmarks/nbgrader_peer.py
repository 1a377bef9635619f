"""The real nbgrader on our solutions/, for the grading benchmark and its test.

It gets an environment of its own on top of this one, as it adds extensions to JupyterLab.
"""

import csv
import os
import shutil
import subprocess
import sysconfig
import tomllib
import venv
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HOME = ROOT / ".pytest_cache" / "nbgrader"
BIN = HOME / "bin"


def install() -> None:
    """Install the `nbgrader` extra, the first time only."""
    if (BIN / "nbgrader").exists():
        return
    venv.create(HOME, with_pip=False, clear=True, symlinks=True)
    packages = next(HOME.glob("lib/*/site-packages"))
    ours = sysconfig.get_path("purelib")
    (packages / "course.pth").write_text(f"import site; site.addsitedir({ours!r})\n")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    wanted = project["optional-dependencies"]["nbgrader"]
    pip = [BIN / "python", "-m", "pip", "install", "-q"]
    # nbgrader runs the `alembic` command, which has to be one that can import nbgrader.
    subprocess.run([*pip, "--ignore-installed", "--no-deps", "alembic"], check=True)
    subprocess.run([*pip, *wanted], check=True)


class Course:
    """An nbgrader course in `folder`, whose source is one of our solution notebooks, unchanged."""

    def __init__(self, folder: Path, name: str, notebooks: Mapping[str, bytes]) -> None:
        install()
        self.folder, self.name = folder, name
        (folder / "source" / name).mkdir(parents=True)
        shutil.copy(ROOT / "solutions" / f"{name}.ipynb", folder / "source" / name)
        self.run("generate_assignment", name)
        for student, notebook in notebooks.items():
            (folder / "submitted" / student / name).mkdir(parents=True)
            (folder / "submitted" / student / name / f"{name}.ipynb").write_bytes(notebook)

    def run(self, *words: str) -> None:
        environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
        done = subprocess.run(
            [BIN / "nbgrader", *words], cwd=self.folder, env=environment, capture_output=True
        )
        if done.returncode:
            raise RuntimeError(done.stderr.decode())

    def scores(self) -> dict[str, float]:
        self.run("export")
        with (self.folder / "grades.csv").open(encoding="utf-8") as file:
            return {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
