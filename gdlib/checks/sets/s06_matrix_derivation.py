"""Questions for the lesson "The matrix derivation"."""

import ast
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from gdlib.checks import Choice, Derivation, Form, Function, Mistake, Option, QuestionSet, Value
from gdlib.checks.compare import Array
from gdlib.checks.core.gradient import GRADIENT
from gdlib.checks.core.gradient_descent import GRADIENT_DESCENT
from gdlib.checks.core.samples import Generator, design, numbers, problems
from gdlib.checks.kinds.forms import derivatives_in, mentions, multiplied_out
from gdlib.checks.run.lines import names_in

RULES = "Two derivative rules"
NO_DERIVATIVE = "grad partial jacobian"


def form_gradient(
    A: Array,
    b: Array,
    theta: Array,
    *,
    square: Callable[..., Any] = lambda A: A + A.T,
    linear: Callable[..., Any] = lambda b, theta: b,
) -> Any:
    return square(A) @ theta + linear(b, theta)


def loss_pieces(
    X: Array,
    y: Array,
    *,
    divisor: Callable[..., Any] = len,
    H: Callable[..., Any] = lambda X: X.T @ X,
    b: float = 1,
    c: float = 0.5,
) -> tuple[Any, ...]:
    return H(X) / divisor(X), b * X.T @ y / divisor(X), c * y @ y / divisor(X)


def _forms(rng: Generator) -> Iterator[tuple[Array, ...]]:
    yield np.array([[1.0, 3], [0, 2]]), np.array([5.0, -1]), np.array([2.0, 1])
    for n in (2, 3, 5):
        yield numbers(rng, n, n), numbers(rng, n), numbers(rng, n)


def _symbols(rng: Generator) -> Iterator[dict[str, Any]]:
    for m, columns in ((3, 2), (5, 3), (4, 2)):
        X, y, theta = design(rng, m, columns), numbers(rng, m), numbers(rng, columns)
        yield {"X": X, "y": y, "theta": theta, "m": m}


def _terms_apart(line: ast.expr) -> bool:
    products = (n for n in ast.walk(line) if isinstance(n, ast.BinOp))
    return not any(
        isinstance(n.op, ast.MatMult) and {"theta", "y"} <= names_in(n) for n in products
    )


def _expanded_inside(line: ast.expr) -> bool:
    waiting = derivatives_in(line)
    return bool(waiting) and all(map(multiplied_out, waiting))


QUESTIONS = [
    Value(
        "gradient_shapes",
        [80, 5, 5],
        section="Shapes",
        mistakes=[
            Mistake("ones-ignored", "X has a column of ones as well as the features.", [80, 4, 4]),
            Mistake("one-for-each-sample", "Xᵀ sums over the samples.", [80, 80, 5]),
            Mistake("m-and-n-swapped", "There is a residual for each house.", [5, 80, 80]),
            Mistake("XXT-for-XTX", "That would be XXᵀ.", [80, 5, 80]),
        ],
        hints=["Write down the shape of X first, with its column of ones."],
    ),
    Choice(
        "gradient_of_linear",
        [
            Option(
                "Xb",
                "Check the shapes: X has n + 1 columns, and b has m entries.",
                "missing-transpose",
            ),
            Option(
                "X",
                "That is the Jacobian of the vector Xθ. bᵀXθ is one number, so its gradient is a "
                "vector.",
                "jacobian-for-gradient",
            ),
            Option(
                "Xᵀ",
                "Some notes call this the derivative of Xθ, but its Jacobian is X. And where has b "
                "gone?",
                "jacobian-transposed",
            ),
            Option(
                "Xᵀb",
                "bᵀXθ = (Xᵀb)ᵀθ is a fixed vector times θ, and that vector is the gradient. This "
                "is where the transpose in ∇J comes from.",
            ),
        ],
        section=RULES,
        hints=["A gradient has the shape of θ."],
    ),
    Value(
        "quadratic_by_hand",
        [10, 16],
        section=RULES,
        mistakes=[
            Mistake("symmetry-assumed", "2Aθ is right only when A is symmetric.", [18, 12]),
            Mistake("symmetry-assumed", "2Aᵀθ is right only when A is symmetric.", [2, 20]),
            Mistake("half-the-rule", "θ appears twice, and each contributes.", [9, 6]),
            Mistake("value-returned", "That is the value of θᵀAθ, not its gradient.", 21),
            Mistake("half-the-rule", "θ appears twice, and each contributes.", [1, 10]),
        ],
        hints=["Multiply it out as θ₁² + 4θ₁θ₂ + 3θ₂², and compare with the rule."],
    ),
    Function(
        "form_gradient",
        form_gradient,
        section=RULES,
        points=2,
        inputs=_forms,
        broken=["symmetry-assumed", "not-differentiated"],
        mistakes=[
            Mistake("symmetry-assumed", "That rule needs a symmetric A.", square=lambda A: 2 * A),
            Mistake(
                "not-differentiated",
                "The linear term has not been differentiated: θ is still in it.",
                linear=np.dot,
            ),
            Mistake("symmetry-assumed", "That rule needs a symmetric A.", square=lambda A: 2 * A.T),
            Mistake("half-the-rule", "θ appears twice, and each contributes.", square=np.positive),
            Mistake("stray-half", "This f has no ½ in it.", square=lambda A: (A + A.T) / 2),
            Mistake("stray-two", "The 2 is in the sum already.", square=lambda A: 2 * (A + A.T)),
            Mistake("term-missed", "bᵀθ has a slope too.", linear=lambda b, theta: 0),
        ],
        effect_name="gradient",
        hints=["There are two terms, and the lesson has one rule for each."],
    ),
    Derivation(
        "matrix_gradient",
        section="The gradient by expansion",
        points=3,
        start="grad((X @ theta - y) @ (X @ theta - y)) / (2*m)",
        inputs=_symbols,
        stages=[
            Form(
                "has the product multiplied out inside `grad`",
                uses="grad X y",
                test=_expanded_inside,
            ),
            Form(
                "has no `grad` left, with `theta` and `y` still in separate terms",
                uses="X y theta",
                without=NO_DERIVATIVE,
                test=_terms_apart,
            ),
            Form(
                "has no `grad`, and is factorised so that `X` appears only twice",
                uses="X y theta",
                without=NO_DERIVATIVE,
                test=mentions("X", at_most=2),
            ),
        ],
        mistakes=[
            Mistake("cross-term-lost", "The cross terms are missing.", "X.T @ X @ theta / m"),
            Mistake(
                "cross-term-once",
                "There are two cross terms, and they are equal.",
                "(2 * X.T @ X @ theta - X.T @ y) / (2*m)",
            ),
            Mistake(
                "half-the-rule",
                "θ appears twice in the quadratic term, and each contributes.",
                "(X.T @ X @ theta - 2 * X.T @ y) / (2*m)",
            ),
            Mistake(
                "cross-term-sign", "The cross terms are negative.", "X.T @ (X @ theta + y) / m"
            ),
            Mistake(
                "constant-kept",
                "yᵀy does not depend on θ. What is its gradient?",
                "X.T @ (X @ theta - y) / m + y @ y / (2*m)",
            ),
        ],
        hints=[
            "`(X @ theta) @ (X @ theta)` is `theta @ X.T @ X @ theta`.",
            "Use one rule on the quadratic term and the other on the linear. XᵀX is symmetric.",
        ],
    ),
    GRADIENT,
    GRADIENT_DESCENT,
    Choice(
        "flat_history",
        [
            Option(
                "α is too small for θ to move.",
                "The start was 8, and the rows show 1. It moved. Where has the start gone?",
                "blames-alpha",
            ),
            Option(
                "It converged in a single step.",
                "Even then, the first row would be the start, 8.",
                "converged-at-once",
            ),
            Option(
                "The list holds one array four times, and `-=` keeps changing it.",
                "`append` stores the array, not a copy. `point = point - ...` would make a new "
                "array at each step, and the history would read 8, 4, 2, 1.",
            ),
            Option(
                "The gradient is taken at the start every time.",
                "That would give equal steps, 8, 4, 0, −4, and not equal rows.",
                "blames-stale-gradient",
            ),
        ],
        diagnose=True,
        section="Loops against matrices",
        hints=["How many arrays does this cell ever give the name `point`?"],
    ),
    Choice(
        "why_matrices_win",
        [
            Option(
                "It needs fewer steps to converge.",
                "Both compute the same gradient, so they follow the same path.",
                "fewer-steps",
            ),
            Option(
                "It does the same arithmetic, in compiled code.",
                "Both are O(mn) a step. The loops pay Python's overhead for every number, and the "
                "matrix product pays it once.",
            ),
            Option(
                "Its cost does not grow with m.",
                "Every entry of X still has to be read. The loop is hidden, not gone.",
                "loop-is-gone",
            ),
        ],
        section="Loops against matrices",
        hints=["Count the multiplications in `X @ theta`."],
    ),
    Function(
        "loss_pieces",
        loss_pieces,
        section="The loss as a quadratic form",
        points=3,
        inputs=lambda rng: (problem[:2] for problem in problems(rng)),
        mistakes=[
            Mistake("no-mean", "J is a mean, so m belongs in every piece.", divisor=lambda X: 1),
            Mistake(
                "stray-half", "The ½ is already written in front of H.", H=lambda X: X.T @ X / 2
            ),
            Mistake("XXT-for-XTX", "H sits between θᵀ and θ. What shape?", H=lambda X: X @ X.T),
            Mistake("sign-flipped", "The minus is already written in front of b.", b=-1),
            Mistake("cross-term-once", "There are two cross terms, and they are equal.", b=0.5),
            Mistake("stray-two", "The two cross terms share J's ½.", b=2),
            Mistake("no-half", "c is what J equals at θ = 0.", c=1),
        ],
        hints=[
            "Multiply out (Xθ − y)ᵀ(Xθ − y)/2m, and match it term by term.",
            "Test yourself: the pieces should give the loss at any θ, and Hθ − b the gradient.",
        ],
    ),
]

SET = QuestionSet("06_matrix_derivation", "The matrix derivation", QUESTIONS)
