"""Questions for the lesson "Steepest descent"."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from gdlib.checks import (
    Choice,
    Derivation,
    Form,
    Formula,
    Function,
    Mistake,
    Option,
    QuestionSet,
    Value,
)
from gdlib.checks.compare import Array
from gdlib.checks.core.samples import Generator, numbers
from gdlib.checks.kinds.forms import mentions


def downhill_unit(
    g: Array, *, sign: float = -1, length: Callable[..., Any] = np.linalg.norm
) -> Any:
    return sign * g / length(g)


def taylor_remainder(
    f: Formula,
    g: Array,
    x: Array,
    d: Array,
    alpha: float,
    *,
    start: float = 1,
    slope: Callable[..., Any] = lambda g, d, alpha: alpha * g @ d,
    finish: Callable[..., Any] = lambda gap: gap,
) -> Any:
    return finish(f(x + alpha * d) - start * f(x) - slope(g, d, alpha))


def best_for_effort(g: Array, effort: Array, *, sign: float = 1, power: float = 2) -> Any:
    d = -sign * g / effort**power
    return d / np.linalg.norm(effort * d)


def _gradients(rng: Generator) -> Iterator[tuple[Array]]:
    yield (np.array([3.0, -4]),)
    yield from ((numbers(rng, n),) for n in (2, 3, 6))


def _expansions(rng: Generator) -> Iterator[tuple[Any, ...]]:
    yield Formula("x @ x"), np.array([2.0, 4]), np.array([1.0, 2]), np.array([0.6, 0.8]), 0.5
    yield Formula("-x @ x"), np.array([-6.0, 2]), np.array([3.0, -1]), np.array([0.0, 1]), 0.3
    for n, alpha in ((2, 0.2), (3, 0.8), (5, 0.4)):
        x, d = numbers(rng, n), downhill_unit(numbers(rng, n))
        yield Formula("(x**3).sum()"), 3 * x**2, x, d, alpha


def _efforts(rng: Generator) -> Iterator[tuple[Array, Array]]:
    yield np.array([3.0, 8]), np.array([1.0, 2])
    yield from ((numbers(rng, n), np.abs(numbers(rng, n))) for n in (2, 3, 5))


def _steps(rng: Generator) -> Iterator[dict[str, Any]]:
    f = Formula("x @ x + x[0]**3")
    for n, alpha in ((2, 0.5), (3, 0.2), (4, 0.3)):
        x, d = numbers(rng, n), downhill_unit(numbers(rng, n))
        g = 2 * x + 3 * x[0] ** 2 * np.eye(n)[0]
        phi = np.arccos(np.clip(-downhill_unit(g) @ d, -1, 1))
        rest = taylor_remainder(f, g, x, d, alpha)
        yield {"f": f, "x": x, "d": d, "alpha": alpha, "g": g, "phi": phi, "R": rest}


def _slopes(rng: Generator) -> Iterator[dict[str, Any]]:
    for n in (2, 3, 5):
        g = numbers(rng, n)
        yield {"g": g, "d": downhill_unit(g)}


QUESTIONS = [
    Value(
        "tangent_estimate",
        3.1,
        section="Taylor's expansion in one variable",
        mistakes=[
            Mistake("exact-value", "That is the true root. What does the tangent say?", 9.6**0.5),
            Mistake("start-left-out", "That is the change. Add it to where you began.", 0.1),
            Mistake("step-left-out", "The slope is multiplied by the length of the step.", 19 / 6),
            Mistake("wrong-derivative", "The derivative of √x has a ½ in it.", 3.2),
            Mistake("end-for-step", "The step is from 9 to 9.6.", 3 + 9.6 / 6),
            Mistake("slope-at-end", "Take the slope at 9, where you begin.", 3 + 0.3 / 9.6**0.5),
        ],
        tolerance=1e-4,
        hints=["New height ≈ old height + step × slope."],
    ),
    Value(
        "predicted_height",
        9.86,
        section="Taylor's expansion in many variables",
        mistakes=[
            Mistake("start-left-out", "That is the change. Add it to f(x).", -0.14),
            Mistake("alpha-left-out", "gᵀd is the change for each unit of distance.", 8.6),
            Mistake("sign-dropped", "One component of g is negative.", 10.5),
            Mistake("sign-flipped", "The step is along +d, so Taylor's term is added.", 10.14),
            Mistake("steepest-assumed", "That is the change straight downhill, not along d.", 9.5),
        ],
        hints=["Work out gᵀd first: it is the slope in the direction d."],
    ),
    Choice(
        "which_go_down",
        [
            Option(
                "Only d = −g/‖g‖.",
                "That one is the steepest. But for which angles is cos φ negative?",
                "only-steepest",
            ),
            Option(
                "Every direction more than 90° away from g.",
                "The slope is ‖g‖ cos φ, so half of all directions lead down. That is why a rough "
                "or noisy gradient can still be useful.",
            ),
            Option(
                "Every direction except g itself.",
                "Turn 1° away from straight uphill. Are you now going down?",
                "only-gradient-climbs",
            ),
            Option(
                "Every direction with all its components negative.",
                "Whether lowering x₁ helps depends on the sign of the slope along x₁.",
                "negative-means-down",
            ),
        ],
        section="The steepest direction",
        hints=["Write the slope along d in terms of the angle φ."],
    ),
    Function(
        "downhill_unit",
        downhill_unit,
        section="The steepest direction",
        points=2,
        inputs=_gradients,
        broken=["uphill", "squared-length"],
        mistakes=[
            Mistake("uphill", "That direction climbs: its product with g is positive.", sign=1),
            Mistake("squared-length", "`g @ g` is not the length of g.", length=lambda g: g @ g),
            Mistake("not-unit", "The length should be 1.", length=lambda g: 1),
            Mistake("each-separately", "Divide them all by one number.", length=np.abs),
            Mistake("len-for-length", "`len` counts the entries. It is not ‖g‖.", length=len),
            Mistake(
                "wrong-length",
                "You add the sizes of the components. Length comes from Pythagoras.",
                length=lambda g: np.abs(g).sum(),
            ),
        ],
        hints=["Try g = (3, −4). Is the result of length 1? Is its product with g negative?"],
    ),
    Derivation(
        "taylor_argument",
        section="The steepest direction",
        points=3,
        start="f(x + alpha*d) - f(x)",
        inputs=_steps,
        stages=[
            Form("uses Taylor's expansion, with `g`, `d` and `R`", uses="g d R"),
            Form("uses `phi`, with no `d` and no `f`", uses="alpha g phi R", without="d f"),
        ],
        mistakes=[
            Mistake("remainder-dropped", "Without R it is only an approximation.", "alpha * g @ d"),
            Mistake("alpha-left-out", "gᵀd is a slope. How far do you go?", "g @ d + R"),
            Mistake("start-kept", "f(x) is subtracted in the starting line.", "f(x + alpha*d)"),
            Mistake("sign-flipped", "The step is along +d, whatever d is.", "R - alpha * g @ d"),
            Mistake("length-left-out", "g is not a unit vector.", "alpha * cos(phi) + R"),
            Mistake("steepest-assumed", "d is still any direction.", "R - alpha * norm(g)"),
        ],
        hints=[
            "Replace `f(x + alpha*d)` by its expansion, remainder included.",
            "A dot product is the two lengths times the cosine of the angle between them.",
        ],
    ),
    Derivation(
        "steepest_slope",
        section="The steepest direction",
        points=2,
        start="g @ d",
        inputs=_slopes,
        stages=[
            Form("has `d` written in terms of `g`", uses="g", without="d"),
            Form(
                "mentions `g` once, and not `d`",
                uses="g",
                without="d",
                test=mentions("g", at_most=1),
            ),
        ],
        mistakes=[Mistake("not-unit", "d has length 1, so it is not simply −g.", "-g @ g")],
        hints=["Write d in terms of g. Then `g @ g` is the square of `norm(g)`."],
    ),
    Function(
        "taylor_remainder",
        taylor_remainder,
        section="Taylor's expansion in many variables",
        points=2,
        inputs=_expansions,
        mistakes=[
            Mistake("sign-flipped", "R is the truth minus the estimate.", finish=np.negative),
            Mistake("start-left-out", "The estimate starts from f(x).", start=0),
            Mistake("alpha-left-out", "gᵀd is a slope. How far?", slope=lambda g, d, a: g @ d),
            Mistake("star-for-at", "gᵀd is one number.", slope=lambda g, d, a: a * g * d),
            Mistake("slope-left-out", "That is the whole change in f.", slope=lambda g, d, a: 0),
            Mistake("absolute-value", "Keep the sign: it says which way f bends.", finish=np.abs),
            Mistake(
                "misplaced-bracket",
                "The whole estimate is subtracted, both of its terms.",
                slope=lambda g, d, alpha: -alpha * g @ d,
            ),
        ],
        hints=["Write Taylor's expansion with its remainder, and solve for the remainder."],
    ),
    Choice(
        "remainder_symptom",
        [
            Option(
                "Nothing is wrong, as both remainders shrink to zero.",
                "Any slope at all gives a remainder that shrinks to zero. What more does o(α) ask?",
                "small-is-enough",
            ),
            Option(
                "A's gradient is wrong.",
                "A's remainder falls a hundredfold when α falls tenfold. Does R/α tend to zero?",
                "fast-is-suspicious",
            ),
            Option(
                "B's gradient is wrong.",
                "B's remainder is proportional to α, so R/α does not tend to zero: some slope is "
                "still left in it. With the right gradient only the bending remains, like α².",
            ),
        ],
        diagnose=True,
        section="Taylor's expansion in many variables",
        hints=["Divide each remainder by its α."],
    ),
    Choice(
        "points_at_minimum",
        [
            Option(
                "Straight at the minimum, as that is what steepest means.",
                "The gradient knows only the ground under your feet. Work it out at (1, 1), and "
                "compare it with the way to the origin.",
                "points-at-minimum",
            ),
            Option(
                "Mostly along x₁, the way that is gentler and has further to go.",
                "The gradient is largest along the coordinate in which f changes fastest.",
                "follows-the-valley",
            ),
            Option(
                "Mostly along x₂, and so not at the minimum.",
                "−∇f = (−2, −20), while the minimum lies along (−1, −1). Steepest descent crosses "
                "the contours at right angles, which leads to the centre of a circle but not, in "
                "general, of an ellipse.",
            ),
        ],
        section="What steepest does not mean",
        hints=["Work out both partial derivatives at (1, 1)."],
    ),
    Function(
        "best_for_effort",
        best_for_effort,
        section="What steepest does not mean",
        points=3,
        inputs=_efforts,
        mistakes=[
            Mistake("uphill", "That move climbs.", sign=-1),
            Mistake(
                "euclidean-assumed",
                "You go along −g. That is steepest only when every coordinate costs the same.",
                power=0,
            ),
            Mistake(
                "euclidean-assumed",
                "That is the steepest move of ordinary length 1. The efforts play no part.",
                lambda g, effort: downhill_unit(g),
            ),
            Mistake(
                "not-converted-back",
                "That is the right move in the stretched units. Turn it back into a move in x.",
                lambda g, effort: downhill_unit(g / effort),
            ),
            Mistake(
                "gradient-not-converted",
                "You change the units of the move, but not of the slope. Both change.",
                power=1,
            ),
            Mistake(
                "gradient-stretched",
                "Stretching a coordinate makes the slope along it gentler, not steeper.",
                power=-2,
            ),
            Mistake(
                "wrong-length",
                "The direction is right. It is the effort that should be 1, not the length.",
                lambda g, effort: downhill_unit(g / effort**2),
            ),
        ],
        hints=[
            "Let u = effort * d, so that u is an ordinary unit vector. Write gᵀd in terms of u.",
            "You know which unit vector makes a dot product most negative. Then go back to d.",
        ],
    ),
]

SET = QuestionSet("03_steepest_descent", "Steepest descent", QUESTIONS)
