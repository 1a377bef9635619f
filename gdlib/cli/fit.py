"""`gdlib fit FILE --target COL`: fit a linear model to a table."""

import argparse
import csv
import json
import math
import sys
from pathlib import Path
from typing import Any

from gdlib import data
from gdlib.optimize import METHODS

# Work that ends within the delay shows no progress line.
_PROGRESS: dict[str, Any] = {"delay": 2, "mininterval": 0.5}


def main(parser: argparse.ArgumentParser, words: list[str]) -> int:
    parser.add_argument("file", type=Path, metavar="FILE", help="a CSV, TSV or xlsx file")
    parser.add_argument("--target", required=True, metavar="COL", help="the column to predict")
    parser.add_argument(
        "--features",
        type=lambda names: next(csv.reader([names], skipinitialspace=True)),
        metavar="A,B",
        help="the columns to predict it from (default: every other numeric column)",
    )
    parser.add_argument("--method", choices=METHODS, default="exact", help="(default: exact)")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--plot", type=Path, metavar="PICTURE", help="save a png, svg or pdf")
    parser.add_argument(
        "--decimal", choices=[".", ","], metavar="MARK", help="'.' or ',', if the file is ambiguous"
    )
    parser.add_argument("--sheet", help="a workbook's sheet (default: the first with a table)")
    parser.add_argument("--encoding", default="utf-8", help="such as cp1252 (default: utf-8)")
    options = parser.parse_args(words)
    if options.plot and options.plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        parser.error("--plot needs a name that ends in .png, .svg or .pdf")

    report = _fit(options)
    text = json.dumps(_as_json(report), indent=2) if options.json else repr(report)
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
    if options.plot:
        from gdlib.figures.fit_report import save_report

        save_report(report, options.plot)
    return 0 if report.fit.converged else 1


def _fit(options: argparse.Namespace) -> data.Report:
    from tqdm import tqdm

    with tqdm(bar_format="{desc} [{elapsed}]", miniters=1, leave=False, **_PROGRESS) as line:

        def show(status: str) -> None:
            line.set_description_str(status, refresh=False)
            line.update()

        table = data.read_table(
            options.file,
            decimal=options.decimal,
            sheet=options.sheet,
            encoding=options.encoding,
            progress=show,
        )
        return data.fit_table(
            table, options.target, options.features, options.method, progress=show
        )


def _as_json(report: data.Report) -> dict[str, Any]:
    fit = report.fit
    return {
        "theta": fit.theta.tolist(),
        "features": report.features,
        "target": report.target,
        "rows": report.rows,
        "rows_left_out": report.rows_left_out,
        "left_out": {reason: rows.tolist() for reason, rows in report.left_out.items()},
        "method": fit.method,
        "converged": fit.converged,
        "reason": fit.reason,
        "loss": fit.loss if math.isfinite(fit.loss) else None,
        "dependent": [report.features[fit.features.index(key)] for key in fit.dependent],
        "diagnosis": report.diagnosis,
    }
