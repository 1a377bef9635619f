"""Questions for the lesson "The algebraic derivation"."""

from gdlib.checks import QuestionSet
from gdlib.checks.core.update import UPDATE

SET = QuestionSet("05_algebraic_derivation", "The algebraic derivation", [UPDATE])
