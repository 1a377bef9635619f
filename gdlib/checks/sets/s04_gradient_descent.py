"""Questions for the lesson "Gradient descent"."""

from gdlib.checks import QuestionSet
from gdlib.checks.core.has_converged import HAS_CONVERGED

SET = QuestionSet("04_gradient_descent", "Gradient descent", [HAS_CONVERGED])
