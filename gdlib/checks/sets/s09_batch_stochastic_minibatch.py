"""Questions for the lesson "Batch, stochastic and mini-batch descent"."""

from gdlib.checks import QuestionSet
from gdlib.checks.core.minibatch_epoch import DECAYING_EPOCHS, MINIBATCH_EPOCH

SET = QuestionSet("09_batch_stochastic_minibatch", "Batch, stochastic and mini-batch descent", [MINIBATCH_EPOCH, DECAYING_EPOCHS])
