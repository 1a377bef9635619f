"""`python -m gdlib.publish.refresh NOTEBOOK...` runs notebooks and saves them as Lab would."""

import argparse
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from gdlib.publish.saving import tidy

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


def refresh(path: Path) -> None:
    """Run a notebook in its own folder and save it. If a cell fails, the file stays as it was."""
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata.kernelspec = KERNEL
    NotebookClient(
        notebook,
        record_timing=False,
        coalesce_streams=True,
        store_widget_state=False,
        resources={"metadata": {"path": path.parent}},
    ).execute()
    tidy(notebook)
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m gdlib.publish.refresh", description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path, metavar="NOTEBOOK")
    status = 0
    for path in parser.parse_args().notebooks:
        try:
            refresh(path)
        except (CellExecutionError, OSError, ValueError) as error:
            print(f"{path} was left as it was: {error}", file=sys.stderr)
            status = 1
        else:
            print(f"{path}: {path.stat().st_size // 1000} kB")
    return status


if __name__ == "__main__":
    raise SystemExit(main())
