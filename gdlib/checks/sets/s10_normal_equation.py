"""Questions for the lesson "The normal equation"."""

from gdlib.checks import QuestionSet
from gdlib.checks.core.normal_equation import NORMAL_EQUATION

SET = QuestionSet("10_normal_equation", "The normal equation", [NORMAL_EQUATION])
