"""Questions for the lesson "Feature scaling"."""

from gdlib.checks import QuestionSet
from gdlib.checks.core.standardize import PREDICT_NEW, STANDARDIZE

SET = QuestionSet("08_feature_scaling", "Feature scaling", [STANDARDIZE, PREDICT_NEW])
