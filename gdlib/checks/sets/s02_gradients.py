"""Questions for the lesson "Gradients"."""

from gdlib.checks import QuestionSet
from gdlib.checks.core.numerical_gradient import NUMERICAL_GRADIENT

SET = QuestionSet("02_gradients", "Gradients", [NUMERICAL_GRADIENT])
