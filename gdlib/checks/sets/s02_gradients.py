"""Questions for the lesson "Gradients"."""

from collections.abc import Iterator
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
from gdlib.checks.core.numerical_gradient import NUMERICAL_GRADIENT, numerical_gradient
from gdlib.checks.core.samples import Generator, numbers
from gdlib.checks.kinds.forms import multiplied_out, never_divides_by


def valley_gradient(x: Array, *, inner: float = 3, product: float = 1) -> Array:
    gap = x[0] - 3 * x[1]
    return np.array([2 * gap + product * x[1] ** 2, -2 * inner * gap + 2 * x[0] * x[1]])


def _points(rng: Generator) -> Iterator[tuple[Array]]:
    yield (np.array([1.0, 2]),)
    yield from ((numbers(rng, 2),) for _ in range(4))


def _along_contour(direction: Array) -> Mistake | None:
    gradient, length = np.array([4.0, 6]), np.linalg.norm(direction)
    if not length:
        return Mistake("zero-vector", "Standing still keeps your height, but it is no direction.")
    unit = direction / length
    cosine = abs(unit @ gradient) / np.linalg.norm(gradient)
    if cosine < 1e-3:
        return None
    if cosine > 1 - 1e-6:
        return Mistake("along-gradient", "That is along the gradient, where f changes fastest.")
    if abs(unit @ [2, 1]) < 1e-3:
        message = "That is at right angles to the point's position. These contours are not circles."
        return Mistake("position-for-gradient", message)
    return Mistake("not-perpendicular", "f changes that way: its product with ∇f is not zero.")


def _nudges(rng: Generator) -> Iterator[dict[str, float]]:
    return ({"x": float(numbers(rng)), "h": h} for h in (0.5, 0.2, 0.3))


def worst_component(f: Formula, x: Array, claimed: Array, *, size: Any = np.abs) -> Any:
    return np.argmax(size(claimed - numerical_gradient(f, x, 1e-5)))


def _claims(rng: Generator) -> Iterator[tuple[Formula, Array, Array]]:
    yield Formula("x[0]**2 * x[1]"), np.array([3.0, 1]), np.array([6.0, 3])
    yield Formula("x[0]**2 * x[1]"), np.array([3.0, 1]), np.array([8.0, 9])
    for n in (2, 3, 3, 4, 5, 5, 6, 8):
        f, x = Formula(f"{numbers(rng)} * x[0] * x.sum() + (x**3).sum()"), numbers(rng, n)
        errors = rng.permutation(n) * rng.choice([-0.3, 0.3], size=n)
        yield f, x, (numerical_gradient(f, x, 1e-5) + errors).round(2)


QUESTIONS = [
    Value(
        "secant_slope",
        15.25,
        section="Slope in one variable",
        mistakes=[
            Mistake("tangent-for-secant", "That is the tangent's slope, the limit as h → 0.", 12),
            Mistake("not-divided", "That is the rise. A slope is rise over run.", 7.625),
            Mistake("central-difference", "This secant starts at 2, not to the left of it.", 12.25),
            Mistake("sign-flipped", "The curve rises here.", -15.25),
            Mistake("upside-down", "That is run over rise.", 0.5 / 7.625),
            Mistake("end-for-run", "The run is the gap between the two x.", 7.625 / 2.5),
        ],
        hints=["Find the height at each of the two points, then take rise over run."],
    ),
    Value(
        "partials_by_hand",
        [-12, 1],
        section="Partial derivatives",
        mistakes=[
            Mistake("wrong-order", "The derivative by x₁ comes first.", [1, -12]),
            Mistake("constant-factor-dropped", "Held fixed, x₂ still multiplies x₁².", [6, 1]),
            Mistake("term-missed", "x₂ appears in both terms.", [-12, -8]),
            Mistake("term-missed", "x₂ appears in both terms.", [-12, 9]),
            Mistake("sign-dropped", "x₂ is negative at this point.", [12, 17]),
            Mistake("wrong-derivative", "The square in 2x₂² brings down a 2.", [-12, 9 - 4]),
            Mistake("value-returned", "That is the value of f, not its gradient.", -18 + 8),
        ],
        hints=["For the first component, treat x₂ as a number. For the second, x₁."],
    ),
    Choice(
        "where_gradient_lives",
        [
            Option(
                "One number: the slope of the loss.",
                "With several parameters there is a different slope along each of them.",
                "one-slope",
            ),
            Option(
                "50 numbers, one for each house.",
                "The houses are fixed. The loss is a function of the things that you can change.",
                "m-and-n-swapped",
            ),
            Option(
                "3 numbers, one for each parameter.",
                "A gradient has the shape of the function's input, so that you can add it to θ.",
            ),
            Option(
                "4 numbers: one for each parameter, and one for the height.",
                "A gradient is an arrow on the map, not on the hillside. Height is not an input.",
                "arrow-on-surface",
            ),
        ],
        section="The gradient",
        hints=["What is J a function of?"],
    ),
    Value(
        "level_direction",
        [3, -2],
        section="At right angles to the contours",
        points=2,
        objection=_along_contour,
        hints=[
            "Work out the gradient at the point first.",
            "Two vectors are at right angles when their dot product is zero.",
        ],
    ),
    Choice(
        "crowded_contours",
        [
            Option(
                "It is longer at P.",
                "The same rise in a shorter distance is a steeper slope, and the gradient's "
                "length is that slope.",
            ),
            Option(
                "It is longer at Q, which has more room between its contours.",
                "More room means a longer walk for the same rise. Is that steeper?",
                "spacing-reversed",
            ),
            Option(
                "It is the same length at both, as they are at the same height.",
                "Height and slope are different things: a cliff and a meadow can be level with "
                "each other.",
                "height-for-slope",
            ),
        ],
        section="At right angles to the contours",
        hints=["Think of a walker's map. What do crowded contour lines warn you of?"],
    ),
    Function(
        "valley_gradient",
        valley_gradient,
        section="The gradient",
        points=2,
        inputs=_points,
        broken=["inner-derivative-lost", "term-missed"],
        mistakes=[
            Mistake(
                "inner-derivative-lost",
                "In the second component, the chain rule is not finished. How fast does the "
                "bracket change with x₂?",
                inner=-1,
            ),
            Mistake(
                "term-missed", "The first component misses a term that has x₁ in it.", product=0
            ),
            Mistake("inner-sign-lost", "When x₂ grows, does the bracket grow or shrink?", inner=-3),
            Mistake("inner-factor-lost", "x₂ is multiplied by a number in the bracket.", inner=1),
        ],
        hints=["Differentiate each of the two terms by each of the two variables: four pieces."],
    ),
    NUMERICAL_GRADIENT,
    Choice(
        "tiny_nudge",
        [
            Option(
                "The formula for the derivative must be wrong.",
                "A wrong formula would be wrong at every h. Here the two agree very well at some.",
                "blames-formula",
            ),
            Option(
                "The function curves too much between the two points.",
                "That error shrinks with h. It explains the top rows, but not the bottom ones.",
                "blames-curvature",
            ),
            Option(
                "The two values of f agree in nearly all their digits, so rounding dominates.",
                "A float keeps about 16 digits. Subtracting near-equal values leaves few of them, "
                "and dividing by a tiny h magnifies what is lost. Around 10⁻⁵ is a good nudge.",
            ),
            Option(
                "h is too small for the computer to store.",
                "Floats reach down to about 10⁻³⁰⁸. But how many digits of 1 + h do they keep?",
                "blames-underflow",
            ),
        ],
        diagnose=True,
        section="Finite differences",
        hints=["Print `np.exp(1 + 1e-14)` and `np.exp(1 - 1e-14)`, and compare their digits."],
    ),
    Derivation(
        "central_error",
        section="Finite differences",
        points=3,
        start="((x + h)**4 - (x - h)**4) / (2*h)",
        inputs=_nudges,
        stages=[
            Form("has the powers multiplied out", uses="x h", test=multiplied_out),
            Form(
                "has no brackets to multiply out, and no division by `h`",
                uses="x h",
                test=lambda line: multiplied_out(line) and never_divides_by("h")(line),
            ),
        ],
        mistakes=[
            Mistake("term-lost", "That is the limit as h → 0. Which terms survive?", "4*x**3"),
            Mistake("cross-term-lost", "(x + h)⁴ has five terms when multiplied out.", "0"),
            Mistake("h-not-cancelled", "Every term is divided by h.", "4*x**3 + 4*x*h**3"),
        ],
        hints=[
            "(x + h)⁴ = x⁴ + 4x³h + 6x²h² + 4xh³ + h⁴. For the other, put −h in place of h.",
            "Terms with an even power of h cancel, and the others double.",
        ],
    ),
    Function(
        "worst_component",
        worst_component,
        section="Finite differences",
        points=3,
        inputs=_claims,
        builds_on=[NUMERICAL_GRADIENT],
        mistakes=[
            *(
                Mistake(
                    "no-absolute-value",
                    "You notice errors in one direction only. Too small is as wrong as too large.",
                    size=signed,
                )
                for signed in (np.positive, np.negative)
            ),
            Mistake("best-chosen", "That is the most accurate one.", size=lambda gap: -np.abs(gap)),
            Mistake("off-by-one", "Indices count from 0.", lambda *a: worst_component(*a) + 1),
            Mistake(
                "error-returned",
                "That is the size of the worst error. Return its index.",
                lambda f, x, claimed: np.abs(claimed - numerical_gradient(f, x, 1e-5)).max(),
            ),
        ],
        hints=["Measure the gradient with your `numerical_gradient`, and use `np.argmax`."],
    ),
]

SET = QuestionSet("02_gradients", "Gradients", QUESTIONS)
