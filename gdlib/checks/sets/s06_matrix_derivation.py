"""Questions for the lesson "The matrix derivation"."""

from gdlib.checks import QuestionSet
from gdlib.checks.core.gradient import GRADIENT
from gdlib.checks.core.gradient_descent import GRADIENT_DESCENT

SET = QuestionSet("06_matrix_derivation", "The matrix derivation", [GRADIENT, GRADIENT_DESCENT])
