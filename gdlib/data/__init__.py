"""The course's data sets, and reading a learner's own table."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gdlib.data.houses import SALES_FILE, Sales, all_sales, sample_sales, size_and_price
from gdlib.data.report import Report, fit_table
from gdlib.data.table import Table

if TYPE_CHECKING:
    from gdlib.data.reading import read_table

PENGUINS_FILE = SALES_FILE.with_name("penguins.csv")

__all__ = [
    "PENGUINS_FILE",
    "SALES_FILE",
    "Report",
    "Sales",
    "Table",
    "all_sales",
    "fit_table",
    "read_table",
    "sample_sales",
    "size_and_price",
]


def __getattr__(name: str) -> Any:
    if name == "read_table":  # it needs pandas, which is slow to load
        return import_module("gdlib.data.reading").read_table
    raise AttributeError(f"module 'gdlib.data' has no attribute {name!r}")
