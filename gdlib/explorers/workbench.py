"""Lesson 11's workbench: upload or name a table, choose its columns, and read the diagnosis."""

from base64 import b64encode
from collections.abc import Callable
from html import escape
from os import PathLike, fspath

import ipywidgets as widgets

from gdlib import data
from gdlib.explorers.view import Bundle, bundle
from gdlib.figures.fit_report import fit_report
from gdlib.figures.picture import DISPLAY_WIDTH, Picture, to_png
from gdlib.figures.style import new_figure
from gdlib.optimize import METHODS

_TEXT = "line-height:1.4;font-size:var(--gdlib-font-size, 1.15em);overflow-wrap:anywhere"
_LABELLED = {"style": {"description_width": "initial"}, "layout": {"width": "auto"}}


class Workbench:
    """`report` is the latest fit, or None while `problem` says what stands in its way."""

    def __init__(self, path: str | PathLike[str] | None) -> None:
        self.upload = widgets.FileUpload(accept=".csv,.tsv,.txt,.xlsx", description="Upload")
        self.path = widgets.Text(
            "" if path is None else fspath(path),
            description="or name a file",
            placeholder="my_data.csv, then Enter",
            continuous_update=False,
            **_LABELLED,
        )
        marks = {"work it out": None, "point: 1,250.5": ".", "comma: 1.250,5": ","}
        self.decimal = widgets.Dropdown(options=marks, description="decimal mark", **_LABELLED)
        self.target = widgets.Dropdown(description="target", **_LABELLED)
        self.method = widgets.Dropdown(options=METHODS, description="method", **_LABELLED)
        self.features = widgets.SelectMultiple(description="features", rows=5, **_LABELLED)
        self.status, self.result = widgets.HTML(), widgets.HTML()
        row = {"flex_flow": "row wrap", "grid_gap": "0 1em"}
        self.widget = widgets.VBox(
            [
                widgets.HTML(
                    f'<div style="{_TEXT}"><b>Aim.</b> Fit a table of your own, and explain every '
                    "sentence of its diagnosis. Hold Ctrl or ⌘ to choose several features. "
                    "If a very large upload never arrives, run this cell again and name the file."
                    "</div>"
                ),
                widgets.Box([self.upload, self.path, self.decimal], layout=row),
                widgets.Box([self.target, self.features, self.method], layout=row),
                self.status,
                self.result,
            ],
            layout={"max_width": f"var(--gdlib-width, {DISPLAY_WIDTH}px)"},
        ).add_class("gdlib-explorer")

        self.table: data.Table | None = None
        self.report: data.Report | None = None
        self.problem = ""
        self._source: tuple[str | PathLike[str] | bytes, str | None] = (data.SALES_FILE, None)
        self._picture: Picture | None = None
        self._busy = False
        self._act(self._open_path)
        for control, action in [
            (self.upload, self._open_upload),
            (self.path, self._open_path),
            (self.decimal, self._read),
            (self.target, self._offer_features),
            (self.features, lambda: None),
            (self.method, lambda: None),
        ]:
            control.observe(lambda _, action=action: self._act(action), "value")

    def _act(self, action: Callable[[], None]) -> None:
        """Do what the reader asked, and fit once, however many controls that changes."""
        if self._busy:
            return
        self._busy, self.report, self._picture = True, None, None
        try:
            action()
            if self.table is not None:
                self._fit(self.table)
        except Exception as error:  # JupyterLab would hide it in a log, and the old fit would stay
            self.problem = str(error) or type(error).__name__
            self.result.value = f'<p role="alert" style="{_TEXT}">{escape(self.problem)}</p>'
        finally:
            self._busy = False
            self._say("" if self.table is None else f"{self.table.name}: {len(self.table):,} rows")

    def _say(self, status: str) -> None:
        self.status.value = f'<div role="status" style="{_TEXT}"><b>{escape(status)}</b></div>'

    def _open_upload(self) -> None:
        for file in self.upload.value:
            self._source, self.path.value = (bytes(file.content), file.name), ""
        self._read()

    def _open_path(self) -> None:
        self._source = (self.path.value.strip().strip('"') or data.SALES_FILE, None)
        self._read()

    def _read(self) -> None:
        target, features = self.target.value, self.features.value
        self.table, self.target.options, self.features.options = None, (), ()
        self.table = data.read_table(*self._source, decimal=self.decimal.value, progress=self._say)
        numeric = self.target.options = self.table.numeric
        if self._source[0] == data.SALES_FILE:
            target, features = "price", ("sqft_living", "bedrooms")
        self.target.value = target if target in numeric else numeric[-1]
        self._offer_features()
        if self._source[0] == data.SALES_FILE:
            self.features.value = features

    def _offer_features(self) -> None:
        if self.table is not None:
            others = [name for name in self.table.numeric if name != self.target.value]
            self.features.options = others
            self.features.value = [name for name in others if name not in self.table.unnamed]

    def _fit(self, table: data.Table) -> None:
        target, features, method = self.target.value, self.features.value, self.method.value
        report = data.fit_table(table, target, features, method, progress=self._say)
        self.report, self._picture, self.problem = report, fit_report(report), ""
        unused = [f"Column {name!r} {what}." for name, what in table.unusable.items()]
        self.result.value = _as_html(report, self._picture, unused)

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        picture = self._picture or Picture(to_png(new_figure("No fit yet", 0.6)), self.problem)
        return bundle(self.widget, picture, "workbench", custom=True)

    def __repr__(self) -> str:
        return "<explorer workbench>"


def _as_html(report: data.Report, picture: Picture, unused: list[str]) -> str:
    theta = "".join(
        f'<tr><th scope="row" style="text-align:left;font-weight:normal">{escape(name)}</th>'
        f'<td style="text-align:right;padding-left:1em;white-space:nowrap">'
        f"{format(value, ',.6g').replace('-', '−')}</td></tr>"
        for name, value in report.coefficients
    )
    sentences = "".join(f"<li>{escape(line)}</li>" for line in [*report.diagnosis, *unused])
    return (
        f'<img alt="{escape(picture.alt)}" style="display:block;width:100%" '
        f'src="data:image/png;base64,{b64encode(picture.png).decode()}">'
        f'<div style="{_TEXT};display:flex;flex-wrap:wrap;gap:0 1em;align-items:start">'
        '<div style="max-height:24em;overflow:auto;margin-top:1em"><table>'
        f"<caption><b>θ in raw units</b></caption>{theta}</table></div>"
        f'<ul style="flex:1 1 24em">{sentences}</ul></div>'
    )


def workbench(path: str | PathLike[str] | None = None) -> Workbench:
    """Show the workbench, opened on the file at `path` or else on the house sales."""
    return Workbench(path)
