"""The course's data sets, and reading a learner's own table."""

from gdlib.data.houses import Sales, all_sales, sample_sales, size_and_price

__all__ = ["Sales", "all_sales", "sample_sales", "size_and_price"]
