"""Questions for the lesson "The normal equation"."""

import ast
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from gdlib.checks import Choice, Derivation, Form, Function, Mistake, Option, QuestionSet, Value
from gdlib.checks.compare import Array
from gdlib.checks.core.normal_equation import NORMAL_EQUATION
from gdlib.checks.core.samples import Generator, design, numbers, problems
from gdlib.checks.kinds.forms import isolates
from gdlib.checks.run.lines import DERIVATIVES, names_in

ZERO = "Setting the gradient to zero"
SINGULAR = "When there is no inverse"
DIGITS = "Lost digits"
NO_DERIVATIVE = " ".join(DERIVATIVES)


def weighted_fit(
    X: Array,
    y: Array,
    weights: Array,
    *,
    left: float = 1,
    right: float = 1,
    solve: Callable[..., Any] = np.linalg.solve,
) -> Any:
    """`left` and `right` are the powers of the weights on the two sides of the equation."""
    return solve((X.T * weights**left) @ X, (X.T * weights**right) @ y)


def _weighted(rng: Generator) -> Iterator[tuple[Array, ...]]:
    yield np.array([[1.0], [1]]), np.array([2.0, 10]), np.array([3.0, 1])
    for X, y, _ in problems(rng):
        yield X, y, rng.permutation(np.arange(1, len(y) + 1)) / 2


def _candidates(rng: Generator) -> Iterator[dict[str, Any]]:
    """The solution, then the θ of each wrong equation, so that every slip is true somewhere."""
    drawn = design(rng, 5, 3)
    while np.abs(drawn.T @ drawn).min() < 0.05:  # one slip divides by each entry
        drawn = design(rng, 5, 3)
    for X, y in (next(problems(rng))[:2], (drawn, numbers(rng, 5))):
        gram, m, best = X.T @ X, len(y), np.linalg.lstsq(X, y)[0]
        for theta in (best, -best, m * best, best / m, gram @ X.T @ y, (1 / gram) @ X.T @ y):
            yield {"X": X, "y": y, "theta": theta, "m": m}
    yield {"X": X, "y": X @ best, "theta": best, "m": m}  # the one case where Xθ = y


def _sides_apart(line: ast.expr) -> bool:
    sides = [line.left, *line.comparators] if isinstance(line, ast.Compare) else [line]
    return not any({"theta", "y"} <= names_in(side) for side in sides)


_STRAY_M = "An m is on one side only. Whatever is done to one side must be done to the other."
_ONE_SIDE = "The weights are on one side only. Both terms of the gradient carry them."

QUESTIONS = [
    Value(
        "inverse_by_hand",
        [[1, -1], [-1.5, 2]],
        section="Identity and inverse",
        mistakes=[
            Mistake(
                "elementwise-inverse",
                "That is the reciprocal of each entry. Multiply it by A: do you get I?",
                [[1 / 4, 1 / 2], [1 / 3, 1 / 2]],
            ),
            Mistake("not-divided", "That times A is 2I, not I.", [[2, -2], [-3, 4]]),
            Mistake("not-swapped", "The diagonal entries change places.", [[2, -1], [-1.5, 1]]),
            Mistake("signs-kept", "Two entries change sign.", [[1, 1], [1.5, 2]]),
            Mistake("transposed", "Only the diagonal entries move.", [[1, -1.5], [-1, 2]]),
        ],
        hints=["Whatever you find, multiply it by A and see whether you get the identity."],
    ),
    Value(
        "normal_by_hand",
        [2, 1.5],
        section=ZERO,
        points=2,
        mistakes=[
            Mistake("no-inverse", "That is Xᵀy, the right-hand side. Now solve.", [12, 23]),
            Mistake("no-inverse", "XᵀX has to be undone, not multiplied in.", [128, 278]),
            Mistake("not-divided", "The inverse has a number dividing it.", [28, 21]),
            Mistake("wrong-order", "The intercept comes first.", [1.5, 2]),
            Mistake("ones-ignored", "X needs its column of ones.", [0, 2.3]),
            Mistake("two-houses-only", "That line ignores the middle house.", [1, 5 / 3]),
            Mistake("not-swapped", "In the inverse, the diagonal entries change places.", [-4, 13]),
        ],
        hints=["XᵀX holds m, Σx and Σx². Xᵀy holds Σy and Σxy."],
    ),
    Derivation(
        "normal_derivation",
        section=ZERO,
        points=3,
        start="grad((X @ theta - y) @ (X @ theta - y) / (2*m)) == 0",
        inputs=_candidates,
        stages=[
            Form("has the gradient worked out", uses="theta y", without=NO_DERIVATIVE),
            Form(
                "has `theta` on one side and `y` on the other",
                uses="theta y",
                without=NO_DERIVATIVE,
                test=_sides_apart,
            ),
            Form(
                "has `theta` alone on one side",
                uses="theta y",
                without=NO_DERIVATIVE,
                test=isolates("theta"),
            ),
        ],
        mistakes=[
            Mistake(
                "transpose-cancelled",
                "Xᵀ has no inverse, so it cannot be cancelled. Xᵀr can be zero when r is not.",
                "X @ theta == y",
            ),
            Mistake(
                "sign-flipped", "A term changes sign as it crosses.", "X.T @ X @ theta == -X.T @ y"
            ),
            Mistake("stray-m", _STRAY_M, "X.T @ X @ theta / m == X.T @ y"),
            Mistake("stray-m", _STRAY_M, "X.T @ X @ theta == X.T @ y / m"),
            Mistake("no-inverse", "XᵀX has to be undone.", "theta == X.T @ X @ X.T @ y"),
            Mistake(
                "elementwise-inverse",
                "`1 / A` and `A ** -1` work entry by entry. The inverse is `inv(A)`.",
                "theta == (1 / (X.T @ X)) @ X.T @ y",
            ),
        ],
        hints=[
            "Begin with the gradient from lesson 6, set equal to 0.",
            "X is not square. Which matrix in front of θ is?",
        ],
    ),
    Choice(
        "transpose_shortcut",
        [
            Option(
                "Nothing. Doing the same to both sides of an equation is always valid.",
                "It is, if the equation was true. Is there a θ with Xθ = y?",
                "shortcut-is-proof",
            ),
            Option(
                "It reaches the wrong equation, because the 1/m is missing.",
                "The equation is the right one. The 1/m cancels when the gradient is set to zero.",
                "blames-mean",
            ),
            Option(
                "It should multiply by the inverse of X, not by its transpose.",
                "X has more rows than columns, so it has no inverse.",
                "X-inverted",
            ),
            Option(
                "It never shows that this θ makes the loss least.",
                "It starts from an equation with no solution, and any matrix of the same shape "
                "would serve as well. Only the gradient, or the right angle, singles out Xᵀ.",
            ),
        ],
        section=ZERO,
        hints=["Where does the argument use the fact that the residuals are squared?"],
    ),
    NORMAL_EQUATION,
    Choice(
        "wild_parameters",
        [
            Option(
                "The solver stopped early, and needs more steps.",
                "The normal equation takes no steps. Each answer is exact for its own half.",
                "blames-convergence",
            ),
            Option(
                "One feature is almost a multiple of the other.",
                "Only rounding tells the two columns apart, so noise decides how their effect is "
                "shared. Their total effect is well measured. Drop one of them.",
            ),
            Option(
                "The two halves hold very different kinds of house.",
                "Then their predictions would be as far apart as their parameters.",
                "blames-data",
            ),
            Option(
                "The features differ in size, and standardising would cure it.",
                "Standardised, the two columns would be almost identical. Would that help?",
                "scaling-cures-all",
            ),
        ],
        diagnose=True,
        section=SINGULAR,
        hints=["What could you add to one slope, and take from the other, with little effect?"],
    ),
    Value(
        "shortest_solution",
        [2, 4],
        section=SINGULAR,
        points=2,
        mistakes=[
            Mistake("column-dropped", "That fits, but a shorter θ does too.", [10, 0]),
            Mistake("column-dropped", "That fits, but a shorter θ does too.", [0, 5]),
            Mistake("shared-equally", "That fits, but a shorter θ does too.", [10 / 3, 10 / 3]),
            Mistake("shared-equally", "That fits, but a shorter θ does too.", [5, 2.5]),
            Mistake("factor-ignored", "That predicts 15x₁, since x₂ is twice x₁.", [5, 5]),
            Mistake("wrong-order", "That predicts 8x₁. Which feature is the larger?", [4, 2]),
        ],
        hints=["The exact fits form a line in the (θ₁, θ₂) plane. Which point is nearest to 0?"],
    ),
    Value(
        "digits_left",
        6,
        section=DIGITS,
        mistakes=[
            Mistake("not-squared", "The matrix being solved is XᵀX, not X.", 11),
            Mistake("lost-for-left", "That is how many are at risk. How many are left?", 10),
            Mistake("not-squared", "That is how many X puts at risk. We solve with XᵀX.", 5),
            Mistake("exact-arithmetic", "The formula is exact, but the computer is not.", 16),
        ],
        hints=["Find the condition number of XᵀX first."],
    ),
    Choice(
        "scaling_and_solving",
        [
            Option(
                "Not in exact arithmetic, but on a computer it can save digits.",
                "The best predictions do not depend on units. Rounding errors do, because forming "
                "XᵀX squares the condition number.",
            ),
            Option(
                "No. There is no step size, so the units cannot matter at all.",
                "That is true on paper. What does a large condition number do to 16 digits?",
                "exact-arithmetic",
            ),
            Option(
                "Yes. Without it, the largest feature is given too much weight.",
                "A large feature simply gets a small parameter, and the best fit is the same.",
                "scaling-improves-fit",
            ),
            Option(
                "Yes. It guarantees that XᵀX has an inverse.",
                "A column that duplicates another still does so after both are standardised.",
                "scaling-cures-all",
            ),
        ],
        section=DIGITS,
        hints=["Answer once for pencil and paper, and once for a computer."],
    ),
    Value(
        "break_even_steps",
        330,
        section="Which method to choose",
        mistakes=[
            Mistake("solve-left-out", "Solving costs something, as well as forming XᵀX.", 300),
            Mistake("forming-left-out", "XᵀX has to be formed before it is solved.", 30),
            Mistake("one-product-a-step", "A step has two products: Xθ, and then Xᵀr.", 660),
            Mistake("third-left-out", "Solving takes only a third of n³.", 390),
        ],
        hints=["Count the whole of the normal equation, and divide by the cost of one step."],
    ),
    Function(
        "weighted_fit",
        weighted_fit,
        section=ZERO,
        points=3,
        inputs=_weighted,
        mistakes=[
            Mistake("weights-ignored", "That is the plain, unweighted fit.", left=0, right=0),
            Mistake(
                "weights-squared",
                "Multiplying the rows of X and y by the weights multiplies each residual. What "
                "does that do to its square?",
                left=2,
                right=2,
            ),
            Mistake("one-side-only", _ONE_SIDE, left=0),
            Mistake("one-side-only", _ONE_SIDE, right=0),
            Mistake("weighted-twice", "The weights enter XᵀX twice, once with each X.", left=2),
            Mistake("weights-rooted", "Each square gets only a root.", left=0.5, right=0.5),
            Mistake("weights-inverted", "Heavy rows count for less in yours.", left=-1, right=-1),
            Mistake("no-inverse", "The matrix must be undone, not applied.", solve=np.matmul),
        ],
        hints=[
            "In the gradient, each residual is multiplied by its weight. Set that to zero.",
            "`X.T * weights` multiplies each sample's column of Xᵀ by its weight.",
        ],
    ),
]

SET = QuestionSet("10_normal_equation", "The normal equation", QUESTIONS)
