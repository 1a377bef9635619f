"""Answers worked out from the statements alone, and not from the declarations, must pass."""

import runpy
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from gdlib.checks import Derivation, Function, all_sets, find_question

HERE = Path(__file__).parent
QUESTIONS = [question for one in all_sets() for question in one.questions]
SECOND_ANSWERS = runpy.run_path(str(HERE / "second_answers.py"))
# Each block is a question's name, then one route a line, with " ; " between its steps.
BLOCKS = (HERE / "honest_routes.txt").read_text("utf-8").strip().split("\n\n")
ROUTES = {name: routes for name, *routes in map(str.splitlines, BLOCKS)}


def names(kind):
    return [question.name for question in QUESTIONS if isinstance(question, kind)]


@pytest.mark.parametrize("name", names(Derivation))
def test_honest_routes_are_accepted(name):
    assert len(ROUTES[name]) >= 4
    for seed, route in enumerate(ROUTES[name]):
        verdict = find_question(name).check(route.split(" ; "), seed)
        assert verdict.passed, (route, verdict)


@pytest.mark.parametrize(
    ("name", "route", "mistake"),
    [
        ("square_of_difference", "a@(a-b) - b@(a-b) ; sum(a**2 - 2*a*b + b**2)", "unfinished"),
        (
            "scaled_hypothesis",
            "theta0 + theta@(mu+s*z) ; theta0 + sum(theta*(mu+s*z))",
            "unfinished",
        ),
        ("best_flat_line", "sum((c-y)*(c-y))/(2*m) ; ((c-ybar)**2 + y.var())/2", "step-skipped"),
        ("best_flat_line", "norm(c-y)**2/(2*m) ; ((c-ybar)**2 + y.var())/2", "step-skipped"),
        (
            "likelihood_in_scores",
            "log(p**y * (1-p)**(1-y)) + 0*z ; y*z - log(1+exp(z))",
            "step-skipped",
        ),
    ],
)
def test_a_respelling_is_not_a_step(name, route, mistake):
    assert find_question(name).check(route.split(" ; ")).mistake == mistake


@pytest.mark.parametrize("name", names(Function))
def test_a_second_right_answer_passes(name):
    for seed in range(3):
        verdict = find_question(name).check(SECOND_ANSWERS[name], seed)
        assert verdict.passed, verdict


@pytest.mark.parametrize(
    ("name", "seed"),
    [
        ("numerical_gradient", 5308871524),
        ("worst_component", 472489565461),
        ("kth_batch_gradient", 228281475448),
    ],
)
def test_an_unlucky_draw_lets_no_mistake_through(name, seed):
    question = find_question(name)
    for mistake in question.mistakes:
        wrong = mistake.gives or partial(question.reference, **mistake.parts)
        assert not question.check(wrong, seed).passed, mistake


def slopes(f, *point):
    return np.array([f(point + 1e-20j * e).imag * 1e20 for e in np.eye(len(point))])


def walk(f, x, alpha, steps, beta=0):
    path, v = [], 0
    for _ in range(steps):
        v = beta * v - alpha * slopes(lambda point: f(*point), x)[0]
        path.append(x := x + v)
    return path


def loss(sizes, prices):
    return lambda theta: np.mean((theta[0] + theta[1] * np.array(sizes) - prices) ** 2) / 2


def line_steps(theta, *batches):
    for batch in batches:
        theta = theta - 0.1 * slopes(loss(*batch), *theta)
    return theta


def test_values_that_the_solutions_work_out_by_hand():
    overshoots = walk(lambda x: 3 * x**2, 64, 0.25, 5)
    bedrooms, batches = np.array([1, 3, 4, 5, 7]), np.split(np.ones(1000), range(64, 1000, 64))
    alpha = next(a for a in 0.5 ** np.arange(9) if 3 * (2 - 12 * a) ** 2 <= 12 - a * 12**2 / 2)
    newton = [x - x / (1 + x**2) ** 0.5 * (1 + x**2) ** 1.5 for x in (0.5, 2, 1)]
    roots = np.sqrt([0.5, 40.5])
    computed = {
        "loss_by_hand": loss([1, 2, 4], [3, 4, 9])([1, 1.5]),
        "partials_by_hand": slopes(lambda x: x[0] ** 2 * x[1] + 2 * x[1] ** 2, 3, -2),
        "tangent_estimate": 3 + 0.6 * slopes(lambda x: x[0] ** 0.5, 9),
        "two_steps": walk(lambda x: 1.5 * (x - 3) ** 2, 1, 0.2, 2),
        "distance_at_stop": 0.001 / (0.1 * slopes(lambda x: 0.002 * x[0] ** 2, 1)),
        "one_house_slopes": slopes(loss([2.5], [7]), 1, 2),
        "step_by_hand": line_steps(np.ones(2), ([2, 4], [4, 7])),
        "quadratic_by_hand": slopes(lambda x: x @ [[1, 4], [0, 3]] @ x, 1, 2),
        "factor_and_position": [overshoots[0] / 64, overshoots[-1]],
        "z_by_hand": [bedrooms.mean(), bedrooms.std(), (7 - bedrooms.mean()) / bedrooms.std()],
        "epoch_counts": [len(batches), len(batches[-1]), 5 * len(batches)],
        "two_sample_steps": line_steps(np.zeros(2), ([2], [3]), ([1], [4])),
        "inverse_by_hand": np.linalg.inv([[4, 2], [3, 2]]),
        "normal_by_hand": np.polyfit([0, 1, 3], [1, 5, 6], 1)[::-1],
        "backtrack_by_hand": [alpha, 2 - 12 * alpha],
        "momentum_by_hand": walk(np.square, 10, 0.1, 3, beta=0.5),
        "tuned_momentum": [4 / roots.sum() ** 2, (np.ptp(roots) / roots.sum()) ** 2],
        "newton_runaway": [*newton[:2], -newton[2]],
    }
    assert [name for name, value in computed.items() if not find_question(name).check(value)] == []
