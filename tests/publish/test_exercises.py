"""An instructor's own notebook needs only the solution markers."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from gdlib.publish.exercises import without_answers


def test_markers_alone_are_enough():
    function = "def twice(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    value = "### BEGIN SOLUTION\nworking = 5\nhalvings = 2 * working\n### END SOLUTION"
    cells = without_answers(new_notebook(cells=[new_code_cell(function), new_code_cell(value)]))[
        "cells"
    ]
    assert [cell["source"].split("  #")[0] for cell in cells] == [
        "def twice(x):\n    raise NotImplementedError",
        "halvings = ...",
    ]


@pytest.mark.parametrize("make", [new_code_cell, new_markdown_cell])
def test_an_unclosed_answer_is_refused(make):
    with pytest.raises(ValueError, match="BEGIN SOLUTION"):
        without_answers(new_notebook(cells=[make("### BEGIN SOLUTION\nsecret = 1")]))
