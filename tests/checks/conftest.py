"""Learners' functions written as short strings."""

import textwrap

import numpy as np
import pytest

from gdlib.checks import find_question


@pytest.fixture
def define():
    """`define(name, body)` is the function with that question's `def` line and that body."""

    def defined(name, body, **notebook):
        heading = f"def {name}({', '.join(find_question(name).parameters)}):\n"
        scope = {"np": np, "inv": np.linalg.inv, **notebook}
        exec(heading + textwrap.indent(textwrap.dedent(body), "    "), scope)
        return scope[name]

    return defined
