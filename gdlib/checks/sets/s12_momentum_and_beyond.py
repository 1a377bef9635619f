"""Questions for the lesson "Momentum and beyond"."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from gdlib.checks import Choice, Derivation, Form, Function, Mistake, Option, QuestionSet, Value
from gdlib.checks.compare import Array
from gdlib.checks.core.adam_step import ADAM_STEP
from gdlib.checks.core.gradient import gradient
from gdlib.checks.core.samples import Generator, problems
from gdlib.checks.run.lines import names_in

SEARCH = "Line search"
NEWTON = "Newton's step"


def momentum_path(
    X: Array,
    y: Array,
    theta0: Array,
    alpha: float,
    beta: float,
    steps: int,
    *,
    kept: Callable[..., Any] = np.multiply,
    push: Callable[..., Any] = lambda alpha, beta: -alpha,
    at: Callable[..., Any] = lambda path, coast: path[-1],
    move: Callable[..., Any] = lambda old, new: new,
) -> Any:
    path, v = [theta0], 0 * theta0
    for _ in range(steps):
        old, v = v, kept(beta, v) + push(alpha, beta) * gradient(X, y, at(path, beta * v))
        path.append(path[-1] + move(old, v))
    return np.array(path)


def exact_line_step(
    X: Array,
    y: Array,
    theta: Array,
    *,
    curvature: Callable[..., Any] = lambda X: X.T @ X / len(X),
    promise: Callable[..., Any] = lambda g: g @ g,
    combine: Callable[..., Any] = np.divide,
) -> Any:
    g = gradient(X, y, theta)
    return combine(promise(g), g @ curvature(X) @ g)


def _runs(rng: Generator) -> Iterator[tuple[Any, ...]]:
    yield np.array([[1.0], [1]]), np.array([0.0, 0]), np.array([8.0]), 0.25, 0.5, 3
    for problem, beta in zip(problems(rng), (0.9, 0.3, 0, 0.6, 0.8, 0.7), strict=True):
        yield *problem, 0.1, beta, 5


def _starts(rng: Generator) -> Iterator[dict[str, Any]]:
    for X, y, theta in islice(problems(rng), 3):
        yield {"X": X, "y": y, "theta": theta, "m": len(y)}


QUESTIONS = [
    Value(
        "backtrack_by_hand",
        [0.125, 0.5],
        section=SEARCH,
        mistakes=[
            Mistake("any-fall-accepted", "f falls there, but by less than is asked.", [0.25, -1]),
            Mistake("halved-once", "Keep halving until the test is passed.", [0.5, -4]),
            Mistake("halved-too-often", "A larger α had already passed.", [0.0625, 1.25]),
            Mistake("exact-search", "Backtracking tries only 1, ½, ¼ and so on.", [1 / 6, 0]),
            Mistake("loss-for-position", "α is right. Give x, not f(x).", [0.125, 0.75]),
        ],
        hints=["For each α, write down f at the trial point, and f(2) − ½αg² beside it."],
    ),
    Value(
        "momentum_by_hand",
        [8, 5.4, 3.02],
        section="Momentum",
        mistakes=[
            Mistake(
                "velocity-reset", "That is plain descent: no velocity is kept.", [8, 6.4, 5.12]
            ),
            Mistake(
                "averaged-push",
                "Each push is half its size. The slope is 2x, and our rule has no 1 − β on it.",
                [9, 7.6, 6.14],
            ),
            Mistake("old-velocity", "Update v first, then move by the new v.", [10, 8, 5]),
            Mistake("look-ahead", "Take the slope at x itself, not further on.", [8, 5.6, 3.52]),
            Mistake("velocity-returned", "Those are the velocities.", [-2, -2.6, -2.38]),
            Mistake("no-friction", "Only β of the old velocity is kept.", [8, 4.4, -0.08]),
            Mistake("start-counted", "Begin with x after the first step.", [10, 8, 5.4]),
        ],
        hints=["Make a table with a row for each step, and columns for the slope, v and x."],
    ),
    Function(
        "momentum_path",
        momentum_path,
        section="Momentum",
        points=2,
        inputs=_runs,
        integers="theta0",
        broken=["no-friction", "old-velocity"],
        mistakes=[
            Mistake(
                "no-friction",
                "All of the old velocity is kept, so the ball never slows down. Where is β?",
                kept=lambda beta, v: v,
            ),
            Mistake(
                "old-velocity",
                "θ moves before the velocity has felt this step's gradient.",
                move=lambda old, new: old,
            ),
            Mistake(
                "velocity-reset",
                "That is plain descent. The velocity must last from one step to the next.",
                kept=lambda beta, v: 0,
            ),
            Mistake("uphill", "v points downhill already.", move=lambda old, new: -new),
            Mistake("beta-reversed", "β is the share kept.", kept=lambda beta, v: (1 - beta) * v),
            Mistake(
                "averaged-push",
                "Some books multiply the gradient by 1 − β. This course's rule does not.",
                push=lambda alpha, beta: -alpha * (1 - beta),
            ),
            Mistake(
                "beta-on-everything",
                "β multiplies the new push as well as the old velocity.",
                push=lambda alpha, beta: -alpha * beta,
            ),
            Mistake(
                "look-ahead",
                "You take the gradient at θ + βv. That is Nesterov's method, a relative of ours.",
                at=lambda path, coast: path[-1] + coast,
            ),
            Mistake("stale-gradient", "The gradient is the start's.", at=lambda path, _: path[0]),
        ],
        hints=["With β = 0 it should be plain descent, from the very first step."],
    ),
    Value(
        "tuned_momentum",
        [0.08, 0.64],
        section="Why momentum is faster",
        points=2,
        mistakes=[
            Mistake("root-for-beta", "Your second number is the shrink factor, √β.", [0.08, 0.8]),
            Mistake(
                "root-for-beta", "The ratio gives √β, not β.", [(1 + 0.8**0.5) ** 2 / 40.5, 0.8]
            ),
            Mistake(
                "kappa-not-rooted",
                "That is plain descent's factor. Momentum's uses √κ.",
                [(81 / 41) ** 2 / 40.5, (40 / 41) ** 2],
            ),
            Mistake("plain-alpha", "β is right, but that α is plain descent's.", [2 / 41, 0.64]),
            Mistake("wrong-order", "Give α first.", [0.64, 0.08]),
        ],
        hints=["Find κ, then √κ, then the shrink factor."],
    ),
    Choice(
        "swinging_loss",
        [
            Option(
                "α is over the limit, and the run is diverging.",
                "Then each peak would be higher than the last. These get lower.",
                "rise-means-divergence",
            ),
            Option(
                "It is climbing out of one local minimum after another.",
                "A least-squares bowl has only one valley.",
                "blames-local-minimum",
            ),
            Option(
                "β is too small to smooth out the noise in the gradient.",
                "Every gradient here uses all the rows, so there is no noise.",
                "more-momentum-is-better",
            ),
            Option(
                "β is too large, so it keeps coasting past the minimum.",
                "Each dip is a pass through the bottom at speed. The swings shrink by only √β a "
                "step, so a smaller β would settle sooner.",
            ),
        ],
        diagnose=True,
        section="Momentum",
        hints=["Compare the peaks. What is the ball doing at each dip?"],
    ),
    Choice(
        "adam_first_move",
        [
            Option(
                "(−10, 0.0002)",
                "That is plain descent's step. Adam divides by the size of each component.",
                "plain-step",
            ),
            Option(
                "(−0.01, 0.01)",
                "After the correction, the two means are g and g², and g/√(g²) is the sign of "
                "g. Each parameter moves by α, however steep its slope.",
            ),
            Option(
                "(−0.01, 0.0000002)",
                "That divides by the length of the whole gradient. Adam works entry by entry.",
                "one-scale-for-all",
            ),
            Option(
                "(−0.0316, 0.0316)",
                "That is the step without the correction for starting both means at zero.",
                "no-correction",
            ),
        ],
        section="Adam",
        hints=["Work out both corrected means at t = 1, in terms of g."],
    ),
    ADAM_STEP,
    Derivation(
        "newton_lands",
        section=NEWTON,
        points=2,
        start="theta - inv(X.T @ X / m) @ (X.T @ (X @ theta - y) / m)",
        inputs=_starts,
        stages=[
            Form(
                "has lost `m` but still has `theta`",
                uses="X y",
                without="m",
                test=lambda line: "theta" in names_in(line),
            ),
            Form("has neither `theta` nor `m`", uses="X y", without="theta m"),
        ],
        mistakes=[
            Mistake("sign-flipped", "Two minus signs meet in front of y.", "-solve(X.T@X, X.T@y)"),
            Mistake(
                "inverse-of-multiple",
                "The inverse of A/m is m times the inverse of A.",
                "theta - solve(X.T @ X, X.T @ (X @ theta - y)) / m**2",
            ),
            Mistake(
                "stray-m",
                "There are two m's, and they go together.",
                "theta - solve(X.T @ X, X.T @ (X @ theta - y)) / m",
            ),
            Mistake(
                "identity-for-zero",
                "A matrix times its inverse is I, which leaves θ as it is and does not remove it.",
                "theta + solve(X.T @ X, X.T @ y)",
            ),
        ],
        hints=["Cancel m first. Then open the bracket, and look for a matrix beside its inverse."],
    ),
    Value(
        "newton_runaway",
        [-0.125, -8, 1],
        section=NEWTON,
        points=2,
        mistakes=[
            Mistake("step-for-position", "Add each step to its start.", [-0.625, -10, 1]),
            Mistake("sign-lost", "Both steps cross to the other side of 0.", [0.125, 8, 1]),
            Mistake("assumed-exact", "One step is exact only on a parabola.", [0, 0, 1]),
        ],
        hints=["Simplify x − f′(x)/f″(x) before you put in any numbers."],
    ),
    Function(
        "exact_line_step",
        exact_line_step,
        section=SEARCH,
        points=3,
        inputs=problems,
        effect_name="step size",
        mistakes=[
            Mistake("no-mean", "H is a mean over the rows.", curvature=lambda X: X.T @ X),
            Mistake(
                "stray-two",
                "That α jumps the valley and lands at the same height. What happens to the ½ when "
                "you differentiate α²?",
                promise=lambda g: 2 * g @ g,
            ),
            Mistake("stray-half", "The ½ cancels against a 2.", promise=lambda g: g @ g / 2),
            Mistake("sign-flipped", "The minus is in θ − αg already.", promise=lambda g: -g @ g),
            Mistake("not-squared", "The move is αg, and g is no unit.", promise=np.linalg.norm),
            Mistake(
                "upside-down", "More curvature means a shorter step.", combine=lambda a, b: b / a
            ),
            Mistake(
                "steepest-curvature",
                "That uses the steepest axis. What counts is the curvature along g.",
                curvature=lambda X: np.eye(X.shape[1]) * np.linalg.norm(X, 2) ** 2 / len(X),
            ),
            Mistake(
                "theta-returned",
                "That is where the step lands. Return α.",
                lambda X, y, theta: theta - exact_line_step(X, y, theta) * gradient(X, y, theta),
            ),
        ],
        hints=[
            "Put v = −αg into the expansion that Newton's step uses. For this loss it is exact.",
            "The result is a parabola in α. Where is its slope zero?",
        ],
    ),
]

SET = QuestionSet("12_momentum_and_beyond", "Momentum and beyond", QUESTIONS)
