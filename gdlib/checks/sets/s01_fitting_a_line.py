"""Questions on fitting a line."""

from gdlib.checks import QuestionSet
from gdlib.checks.core.cost import COST

SET = QuestionSet("01_fitting_a_line", "Fitting a line", [COST])
