"""Questions for the lesson "Feature scaling"."""

import ast
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from gdlib.checks import Choice, Derivation, Form, Function, Mistake, Option, QuestionSet, Value
from gdlib.checks.compare import Array
from gdlib.checks.core.samples import Generator, design, numbers
from gdlib.checks.core.standardize import PREDICT_NEW, STANDARDIZE, standardize
from gdlib.checks.kinds.forms import has_sum, multiplied_out
from gdlib.checks.run.lines import names_in

SCORES = "Standardising"
RAW = "Back to raw units"


def to_raw_units(
    w: Array,
    mean: Array,
    std: Array,
    *,
    convert: Callable[..., Any] = np.divide,
    shift: Callable[..., Any] = lambda slopes, w, mean: slopes @ mean,
    sign: float = -1,
    join: Callable[..., Any] = np.append,
) -> Any:
    slopes = convert(w[1:], std)
    return join(w[0] + sign * shift(slopes, w[1:], mean), slopes)


def decorrelate(
    Z: Array,
    *,
    overlap: Callable[..., Any] = np.mean,
    remove: Callable[..., Any] = lambda first, second, c: second - c * first,
    spread: Callable[..., Any] = lambda rest, c: rest.std(),
) -> Any:
    first, second = Z.T
    c = overlap(first * second)
    rest = remove(first, second, c)
    return np.column_stack([first, rest / spread(rest, c)])


def _models(rng: Generator) -> Iterator[tuple[Array, ...]]:
    yield np.array([10.0, 6, 8]), np.array([5.0, 1]), np.array([2.0, 4])
    for n in (2, 1, 3, 5):
        yield numbers(rng, n + 1), numbers(rng, n), np.abs(numbers(rng, n))


def _pairs(rng: Generator) -> Iterator[tuple[Array]]:
    yield (np.array([[1.0, 1.4], [1, -0.2], [-1, 0.2], [-1, -1.4]]),)
    for m in (5, 8, 13):
        yield (standardize(design(rng, m, 3)[:, 1:])[0],)


def _houses(rng: Generator) -> Iterator[dict[str, Any]]:
    for n in (2, 3, 2):
        z, mu, s = numbers(rng, n), numbers(rng, n), np.abs(numbers(rng, n))
        model = {"theta0": float(numbers(rng, 1)[0]), "theta": numbers(rng, n)}
        yield model | {"x": mu + s * z, "z": z, "mu": mu, "s": s}


def _no_sum_in_a_product(line: ast.expr) -> bool:
    products = (
        n for n in ast.walk(line) if isinstance(n, ast.BinOp) and isinstance(n.op, ast.Mult)
    )
    pairs = (pair for n in products for pair in ((n.left, n.right), (n.right, n.left)))
    return multiplied_out(line) and not any("theta" in names_in(a) and has_sum(b) for a, b in pairs)


QUESTIONS = [
    Value(
        "z_by_hand",
        [4, 2, 1.5],
        section=SCORES,
        mistakes=[
            Mistake("variance", "That spread is the variance. Take its root.", [4, 4, 0.75]),
            Mistake("sample-deviation", "Divide by m, not m − 1.", [4, 5**0.5, 3 / 5**0.5]),
            Mistake("no-mean", "Average the squares before the root.", [4, 20**0.5, 3 / 20**0.5]),
            Mistake("absolute-deviation", "Square the distances first.", [4, 1.6, 1.875]),
            Mistake("range", "That spread is the range, not the deviation.", [4, 6, 0.5]),
            Mistake("not-centred", "Subtract the mean before you divide.", [4, 2, 3.5]),
            Mistake("sign-flipped", "Above the mean, a z-score is positive.", [4, 2, -1.5]),
        ],
        hints=["Write down each distance from the mean, and square it."],
    ),
    Value(
        "stretched_kappa",
        3600,
        section="The condition number",
        mistakes=[
            Mistake("not-squared", "A feature appears twice in XᵀX.", 60),
            Mistake("ones-assumed-least", "One curvature is below that of the ones.", 900),
            Mistake("upside-down", "κ is the greatest curvature over the least.", 1 / 3600),
        ],
        hints=["H is diagonal here. Each entry is the mean square of one column."],
    ),
    STANDARDIZE,
    Choice(
        "what_scaling_changes",
        [
            Option(
                "The standardised model predicts better, since no feature drowns out another.",
                "A raw model makes up for a large feature with a small parameter. Can z-scores "
                "express any line that raw units cannot?",
                "scaling-improves-fit",
            ),
            Option(
                "They have different parameters and the same predictions.",
                "Both choose from the same lines by the same loss, so they find the same line, "
                "written in different units. Scaling only changes how long the search takes.",
            ),
            Option(
                "They have the same parameters and the same predictions.",
                "One parameter is a price per square foot, and the other a price per deviation.",
                "parameters-unchanged",
            ),
            Option(
                "The raw model predicts better, since scaling throws information away.",
                "x = μ + sz recovers every raw value, so nothing has been lost.",
                "scaling-loses-information",
            ),
        ],
        section=RAW,
        hints=["Both runs have converged. Which lines was each able to choose from?"],
    ),
    Derivation(
        "scaled_hypothesis",
        section=RAW,
        points=2,
        start="theta0 + theta @ x",
        inputs=_houses,
        stages=[
            Form("has `x` replaced", uses="mu s z", without="x"),
            Form(
                "has no `x`, and no sum inside a product",
                uses="mu s z",
                without="x",
                test=_no_sum_in_a_product,
            ),
        ],
        mistakes=[
            Mistake("z-for-x", "z is not x. Solve z = (x − μ)/s for x.", "theta0 + theta @ z"),
            Mistake("not-centred", "The mean has gone missing.", "theta0 + theta @ (s * z)"),
            Mistake(
                "scaled-backwards",
                "z was made by dividing by s. What undoes that?",
                "theta0 + theta @ (mu + z / s)",
            ),
            Mistake(
                "sign-flipped",
                "z was made by subtracting μ. What undoes that?",
                "theta0 + theta @ (s * z - mu)",
            ),
            Mistake(
                "undone-in-wrong-order",
                "The last thing done to x must be the first thing undone.",
                "theta0 + theta @ (s * (z + mu))",
            ),
        ],
        hints=["Solve z = (x − μ)/s for x, and substitute."],
    ),
    Function(
        "to_raw_units",
        to_raw_units,
        section=RAW,
        points=2,
        inputs=_models,
        integers="w",
        broken=["scaled-backwards", "intercept-unchanged"],
        mistakes=[
            Mistake(
                "scaled-backwards",
                "wⱼ is the price of one deviation, which is sⱼ raw units. What does one unit cost?",
                convert=np.multiply,
            ),
            Mistake(
                "intercept-unchanged",
                "w₀ is the prediction for the average house, and θ₀ for a house of all zeros.",
                shift=lambda *_: 0,
            ),
            Mistake(
                "scaled-theta-on-raw-input",
                "The intercept is corrected with the scaled slopes, but the means are raw.",
                shift=lambda slopes, w, mean: w @ mean,
            ),
            Mistake("sign-flipped", "The intercept is corrected the wrong way.", sign=1),
            Mistake("not-converted", "The slopes are still per deviation.", convert=lambda w, s: w),
            Mistake("variance", "`std` needs no squaring.", convert=lambda w, s: w / s**2),
            Mistake(
                "sum-missing",
                "Every feature moves the intercept, and their shifts must be added up.",
                shift=lambda slopes, w, mean: slopes * mean,
            ),
            Mistake("ones-ignored", "Return θ₀ as well.", join=lambda first, slopes: slopes),
        ],
        hints=["The average house has z = 0. Both models must give it the same price."],
    ),
    PREDICT_NEW,
    Choice(
        "still_slow",
        [
            Option(
                "α is too small. Multiply it by ten.",
                "α is already half of the limit, so ten times as much would diverge.",
                "blames-alpha",
            ),
            Option(
                "Nothing is wrong: the curve has levelled out, so it has converged.",
                "It is well above the least loss, and still creeping down.",
                "flat-means-converged",
            ),
            Option(
                "The features still differ in size. Standardise them a second time.",
                "They already have mean 0 and deviation 1, so that would change nothing.",
                "scaling-cures-all",
            ),
            Option(
                "The two features are strongly correlated.",
                "The curvatures are 1 + c and 1 − c. With c near 1 the valley is narrow in any "
                "units: a quick drop to its floor, then a crawl along it.",
            ),
        ],
        diagnose=True,
        section=SCORES,
        hints=["Which entries of H does standardising leave unfixed?"],
    ),
    Function(
        "decorrelate",
        decorrelate,
        section=SCORES,
        points=3,
        inputs=_pairs,
        mistakes=[
            Mistake(
                "not-scaled",
                "What is left of the second column no longer has deviation 1.",
                spread=lambda rest, c: 1,
            ),
            Mistake("no-mean", "The correlation is a mean of products, not a sum.", overlap=np.sum),
            Mistake(
                "whole-column-removed",
                "z₂ − z₁ is still correlated with z₁. What multiple of z₁ should go?",
                overlap=lambda products: 1,
            ),
            Mistake(
                "sign-flipped",
                "You add more of the first column, which strengthens the correlation.",
                remove=lambda first, second, c: second + c * first,
            ),
            Mistake(
                "wrong-column",
                "The multiple is on the wrong column. It is some of z₁ that must go from z₂.",
                remove=lambda first, second, c: first - c * second,
            ),
            Mistake("variance", "You divide by the variance.", spread=lambda rest, c: rest.var()),
            Mistake(
                "sample-deviation",
                "Your deviation divides by m − 1, and this course divides by m.",
                spread=lambda rest, c: rest.std(ddof=1),
            ),
            Mistake("nothing-removed", "The columns are as they came.", overlap=lambda products: 0),
        ],
        hints=[
            "Try z₂ − k z₁. For which k is the mean of its product with z₁ zero?",
            "That column has the right direction. What is its deviation?",
        ],
    ),
]

SET = QuestionSet("08_feature_scaling", "Feature scaling", QUESTIONS)
