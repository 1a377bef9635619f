"""Questions for the lesson "Gradient descent"."""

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
from gdlib.checks.core.has_converged import HAS_CONVERGED, has_converged
from gdlib.checks.core.samples import Generator, numbers
from gdlib.checks.kinds.forms import derivatives_in, mentions

STOPPING = "When to stop"
LANDSCAPES = "Local minima, saddles and convexity"


def climb(
    grad_f: Formula,
    x0: Array,
    alpha: float,
    steps: int,
    *,
    sign: int = 1,
    stale: bool = False,
    short: int = 0,
) -> Array:
    x = x0
    for _ in range(steps - short):
        x = x + sign * alpha * grad_f(x0 if stale else x)
    return x


def steps_to_settle(
    grad_f: Formula,
    x0: Array,
    alpha: float,
    epsilon: float,
    most: int,
    *,
    small: Callable[..., Any] = lambda step, alpha, epsilon: has_converged(step, epsilon),
    sign: int = -1,
    extra: int = 0,
) -> int:
    x = x0
    for taken in range(most):
        step = sign * alpha * grad_f(x)
        if small(step, alpha, epsilon):
            return taken + extra
        x = x + step
    return most


def _hills(rng: Generator) -> Iterator[tuple[Any, ...]]:
    yield Formula("4 - 2 * x"), np.array([0.0]), 0.25, 2
    for n, alpha, steps in ((1, 0.1, 3), (2, 0.2, 1), (3, 0.05, 10)):
        yield Formula(f"{numbers(rng)} - x + np.cos(x)"), numbers(rng, n), alpha, steps


def _descents(rng: Generator) -> Iterator[tuple[Any, ...]]:
    yield Formula("2 * x"), np.array([8.0]), 0.25, 0.6, 20
    yield Formula("2 * x"), np.array([0.1]), 0.2, 0.3, 30
    for n, alpha, epsilon, most in ((2, 0.2, 0.02, 40), (3, 0.1, 1e-9, 6), (4, 0.22, 0.05, 40)):
        x0 = numbers(rng, n) + rng.uniform(-0.04, 0.04, n).round(4)
        yield Formula("x * np.arange(1, len(x) + 1)"), x0, alpha, epsilon, most
    yield Formula("x"), np.array([5.0, -5, 5]), 0.15, 0.1, 40


def _parabolas(rng: Generator) -> Iterator[dict[str, float]]:
    for alpha in (0.1, 0.3, 0.2):
        x, k, c = numbers(rng, 3)
        yield {"x": x, "k": abs(k), "c": c, "alpha": alpha}


def _in_the_wrong_valley(start: Array) -> Mistake | None:
    x = float(start)
    if abs(x) > 3:
        return Mistake("out-of-range", "Choose a start between −3 and 3.")
    for _ in range(2000):
        x -= 0.01 * (x**3 + x**2 - 2 * x)
    if abs(x - 1) < 1e-3:
        if abs(start - 1) < 1:
            return Mistake("too-near", "That does end in the shallow valley. Start further away.")
        return None
    if abs(x) < 1e-3:
        return Mistake("stuck-at-maximum", "The slope there is zero, but it is a hilltop.")
    return Mistake("global-minimum", "From there, descent reaches the deeper of the two valleys.")


QUESTIONS = [
    Value(
        "two_steps",
        [2.2, 2.68],
        section="The algorithm",
        mistakes=[
            Mistake("uphill", "The slope is negative here, so x should grow.", [-0.2, -2.12]),
            Mistake("stale-gradient", "Find the slope again at the new point.", [2.2, 3.4]),
            Mistake("alpha-left-out", "Each step is α times the slope.", [7, -5]),
            Mistake("stray-half", "The square brings down a 2.", [1.6, 1.6 + 0.3 * 1.4]),
            Mistake("start-counted", "The start is not a step. Take one more.", [1, 2.2]),
            Mistake("step-for-position", "Those are the steps. Where do they lead?", [1.2, 0.48]),
        ],
        hints=["Write down f′(x) first. Each step is x ← x − α f′(x)."],
    ),
    Choice(
        "why_steps_shrink",
        [
            Option(
                "The algorithm lowers α as it goes.",
                "α is the same at every step. What else is in the step?",
                "alpha-decays",
            ),
            Option(
                "The ground gets flatter, and each step is α times the slope.",
                "Near a smooth minimum the gradient tends to zero, so descent brakes by itself.",
            ),
            Option(
                "The algorithm measures how far away the minimum is.",
                "It never knows where the minimum is. It sees only the slope where it stands.",
                "knows-the-minimum",
            ),
            Option(
                "The loss gets smaller, and each step is α times the loss.",
                "Add 100 to f, and every step stays the same. The height is not in the rule.",
                "height-for-slope",
            ),
        ],
        section="Why the steps shrink",
        hints=["Write out the update. Which part of it changes from step to step?"],
    ),
    Derivation(
        "shrinking_gap",
        section="Why the steps shrink",
        points=2,
        start="x - alpha * grad(k/2 * (x - c)**2) - c",
        variable="x",
        inputs=_parabolas,
        stages=[
            Form("has the derivative worked out", uses="x k c", without="grad partial jacobian"),
            Form(
                "mentions `x` once and `c` once, with no `grad`",
                uses="x c k alpha",
                test=lambda line: (
                    not derivatives_in(line)
                    and all(mentions(name, at_most=1)(line) for name in "xc")
                ),
            ),
        ],
        mistakes=[
            Mistake("uphill", "The step is subtracted.", "(1 + alpha*k) * (x - c)"),
            Mistake(
                "stray-two", "The 2 from the square cancels the ½.", "(1 - 2*alpha*k) * (x - c)"
            ),
            Mistake("stray-half", "The square brings down a 2.", "(1 - alpha*k/2) * (x - c)"),
            Mistake("new-point", "That is the new x. Its gap needs `- c`.", "x - alpha*k*(x - c)"),
        ],
        hints=["After differentiating, look for a common factor of `(x - c)`."],
    ),
    Function(
        "climb",
        climb,
        section="Ascent",
        points=2,
        inputs=_hills,
        broken=["downhill", "stale-gradient"],
        mistakes=[
            Mistake("downhill", "You walk against the gradient, which leads down.", sign=-1),
            Mistake("stale-gradient", "The gradient is always taken at the start.", stale=True),
            Mistake("one-step-short", "You take one step too few.", short=1),
            Mistake("one-step-extra", "You take one step too many.", short=-1),
        ],
        hints=[
            "Follow two steps by hand. Where is the second slope measured, and which way is up?"
        ],
    ),
    Value(
        "trapped_start",
        2.5,
        section=LANDSCAPES,
        points=2,
        objection=_in_the_wrong_valley,
        hints=[
            "Factorise f′(x) to find the three flat points, and compare f at the two valleys.",
            "With small steps, descent never crosses a hilltop.",
        ],
    ),
    Choice(
        "what_convexity_gives",
        [
            Option(
                "Descent will reach a minimum, whatever α is.",
                "Try f(x) = x² with α = 2. Convexity is about f, and says nothing of your steps.",
                "any-alpha-works",
            ),
            Option(
                "There is exactly one lowest point.",
                "(x₁ + x₂)² is convex. Where is it zero?",
                "minimum-is-unique",
            ),
            Option(
                "Any local minimum is as low as f ever gets.",
                "There is no shallow valley to be trapped in. There may still be many lowest "
                "points or none, and reaching one still needs a suitable α.",
            ),
            Option(
                "−∇f always points at a minimum.",
                "x₁² + 10x₂² is convex. Where does −∇f point at (1, 1)?",
                "points-at-minimum",
            ),
        ],
        section=LANDSCAPES,
        hints=["Try to break each claim with a simple bowl or a gutter."],
    ),
    HAS_CONVERGED,
    Choice(
        "stopped_too_soon",
        [
            Option(
                "It is trapped in a local minimum.",
                "A parabola has only one minimum. How steep is the ground where it stopped?",
                "blames-local-minimum",
            ),
            Option(
                "It has converged: a step below ε means that x is within ε of the minimum.",
                "The minimum is at 50. The rule tests the step, not the distance left.",
                "small-step-proves-it",
            ),
            Option(
                "ε is too small.",
                "A larger ε is easier to satisfy, so it would stop at least as soon.",
                "epsilon-reversed",
            ),
            Option(
                "α is so small that the step is below ε even on steep ground.",
                "The step is α times the slope, so either can make it small. Look at the gradient "
                "or the loss curve before you believe a stopping rule.",
            ),
        ],
        diagnose=True,
        section=STOPPING,
        hints=["Work out the slope at x = 0, and then the step."],
    ),
    Value(
        "distance_at_stop",
        2.5,
        section=STOPPING,
        points=2,
        mistakes=[
            Mistake("small-step-proves-it", "That bounds the step, not the distance.", 0.001),
            Mistake("slope-for-distance", "That is the slope. Where is it that steep?", 0.01),
            Mistake("wrong-derivative", "The square brings down a 2.", 5),
            Mistake("alpha-left-out", "The rule tests the step, which includes α.", 0.25),
            Mistake("loss-for-slope", "The step is α times the slope, not α times f.", 5**0.5),
        ],
        hints=["Write the size of the step in terms of |x|, and set it equal to ε."],
    ),
    Function(
        "steps_to_settle",
        steps_to_settle,
        section=STOPPING,
        points=3,
        inputs=_descents,
        builds_on=[HAS_CONVERGED],
        mistakes=[
            Mistake(
                "tested-after-update",
                "You count one step too many. The small step is tested, but never taken.",
                extra=1,
            ),
            Mistake("one-step-short", "You count one step too few.", extra=-1),
            Mistake("uphill", "Your steps go uphill, so they never shrink.", sign=1),
            Mistake(
                "gradient-tested",
                "You compare the gradient with ε. This rule is about the step.",
                small=lambda step, alpha, epsilon: has_converged(step / alpha, epsilon),
            ),
            Mistake(
                "any-for-all",
                "You stop as soon as one component is small.",
                small=lambda step, alpha, epsilon: np.any(np.abs(step) < epsilon),
            ),
            Mistake(
                "no-absolute-value",
                "A large negative component counts as small.",
                small=lambda step, alpha, epsilon: np.all(step < epsilon),
            ),
            Mistake(
                "length-for-components",
                "You test the length of the whole step, not each component.",
                small=lambda step, alpha, epsilon: np.linalg.norm(step) < epsilon,
            ),
        ],
        hints=[
            "On each pass: work out the step, test it, and only then take it.",
            "If the very first step is small, the answer is 0.",
        ],
    ),
]

SET = QuestionSet("04_gradient_descent", "Gradient descent", QUESTIONS)
