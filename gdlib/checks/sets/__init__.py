"""One module a lesson, each with a `QuestionSet` called `SET`."""
