"""The kinds of question. Each makes its own task (step a) and judges the report (step c)."""
