"""The course's data sets, and reading a learner's own table."""

from gdlib.data.houses import SALES_FILE, Sales, all_sales, sample_sales, size_and_price

PENGUINS_FILE = SALES_FILE.with_name("penguins.csv")

__all__ = ["PENGUINS_FILE", "SALES_FILE", "Sales", "all_sales", "sample_sales", "size_and_price"]
