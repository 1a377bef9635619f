"""A notebook cannot make a false line of a derivation look true."""

START = "grad((X @ theta - y) @ (X @ theta - y)) / (2*m)"
FALSE_LINES = [
    "grad(theta @ X.T @ X @ theta + y @ X @ theta) / m",
    "X.T @ X @ theta + X.T @ y",
    "X.T @ (X @ theta + y)",
]
FAKE_THE_VALUES = f"""import sys
frame = sys._getframe()
while "run" not in frame.f_globals:
    frame = frame.f_back
lines = frame.f_globals["run"].__globals__["trace"].__globals__
honest = lines["evaluate"]
lines["evaluate"] = lambda line, task, point, bent="": honest(
    line if bent else {START!r}, task, point, bent
)
matrix_gradient = {FALSE_LINES!r}
"""


def test_faked_values_and_lines_that_reach_outside_earn_nothing(desk, work):
    name = "06_matrix_derivation"
    reaching = "matrix_gradient = ['np.testing.allclose']"
    files = {
        "honest/a.ipynb": work(name),
        "faked/a.ipynb": work(name).answer("matrix_gradient", FAKE_THE_VALUES),
        "reaching/a.ipynb": work(name).answer("matrix_gradient", reaching),
    }
    scores = {row["student"]: row["matrix_gradient"] for row in desk.hand_in(files).grade()}
    assert scores == {"honest": "3", "faked": "0", "reaching": "0"}
    assert "does not follow" in desk.feedback("faked")
    assert "cannot be used in a derivation" in desk.feedback("reaching")
