"""The loop and its parts, against scipy, scikit-learn and closed forms."""

from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.optimize._linesearch import line_search_armijo
from scipy.special import expit
from sklearn import linear_model
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer, SGDOptimizer
from sklearn.preprocessing import StandardScaler

from gdlib import optimize as opt
from gdlib.optimize import descend, landscapes

rng = np.random.default_rng(0)
FEATURES = rng.normal(size=(40, 3)) * [1, 2, 0.5]
X = opt.with_ones(FEATURES)
Y = X @ [1, 2, -1, 3] + rng.normal(size=40)
LABELS = (Y + 3 * rng.normal(size=40) > 1).astype(int)
SQUARES, LIKELIHOOD = opt.LeastSquares(X, Y), opt.LogisticLikelihood(X, LABELS)
BEST, START = np.linalg.lstsq(X, Y)[0], np.zeros(4)
CURVATURE = opt.Curvature.of(SQUARES.hessian())
WITH_HESSIAN = [SQUARES, LIKELIHOOD, opt.Ridge(X, Y, 0.3), opt.Quadratic(X.T @ X, BEST, 2)]
LANDSCAPES = [landscapes.oval, landscapes.two_valleys, landscapes.four_hollows]
points = st.lists(st.floats(-2, 2), min_size=4, max_size=4).map(np.array)


def theta_of(model):
    return np.append(model.intercept_, model.coef_)


@settings(max_examples=20)
@given(points)
def test_derivatives_match_finite_differences(theta):
    for objective in WITH_HESSIAN:
        opt.check_gradient(objective, theta)
        rows = [
            opt.numerical_gradient(lambda x, j=j, f=objective: f.gradient(x)[j], theta)
            for j in range(4)
        ]
        np.testing.assert_allclose(objective.hessian(theta), rows, atol=1e-6)
    for objective in LANDSCAPES:
        opt.check_gradient(objective, theta[:2])
    opt.check_gradient(landscapes.two_dips, theta[:1])


def test_the_gradient_check_shows_both_values():
    with pytest.raises(ValueError, match=r"gives \[3\.\], but finite differences give \[6\.\]"):
        opt.check_gradient(opt.Function(lambda x: x**2, lambda x: x), [3])


@settings(max_examples=20)
@given(points)
def test_values_match_scikit_learn(theta):
    assert SQUARES.value(theta) == pytest.approx(mean_squared_error(Y, X @ theta) / 2)
    assert LIKELIHOOD.value(theta) == pytest.approx(-log_loss(LABELS, expit(X @ theta)))


def test_the_sigmoid_never_overflows():
    z = np.array([-1e4, -30, 0, 2, 1e4])
    np.testing.assert_allclose(opt.sigmoid(z), expit(z), rtol=1e-13)


def test_ridge_matches_scikit_learn():
    expected = theta_of(linear_model.Ridge(alpha=0.3 * len(Y)).fit(FEATURES, Y))
    np.testing.assert_allclose(descend(opt.Ridge(X, Y, 0.3), START, 0.2, 500).theta, expected)


@pytest.mark.parametrize(("rule", "steps"), [(1.0, 2000), (opt.Newton(), 8)])
def test_ascent_matches_logistic_regression(rule, steps):
    model = linear_model.LogisticRegression(C=np.inf, tol=1e-12).fit(FEATURES, LABELS)
    run = opt.ascend(LIKELIHOOD, START, rule, steps)
    np.testing.assert_allclose(run.theta, theta_of(model), rtol=1e-5)
    assert run.values[-1] > run.values[0]


@pytest.mark.parametrize(
    ("rule", "theirs"),
    [
        (0.1, lambda p: SGDOptimizer(p, 0.1, momentum=0, nesterov=False)),
        (opt.Momentum(0.05, 0.8), lambda p: SGDOptimizer(p, 0.05, momentum=0.8, nesterov=False)),
        # scikit-learn adds its δ before the bias correction, so δ is made too small to matter.
        (opt.Adam(0.1, delta=1e-14), lambda p: AdamOptimizer(p, 0.1, epsilon=1e-14)),
    ],
)
def test_step_rules_match_scikit_learn(rule, theirs):
    parameters = [START.copy()]
    optimiser, path = theirs(parameters), [START]
    for _ in range(50):
        optimiser.update_params(parameters, [SQUARES.gradient(parameters[0])])
        path.append(parameters[0].copy())
    for _ in range(2):  # a rule keeps nothing from an earlier run
        np.testing.assert_allclose(descend(SQUARES, START, rule, 50).path, path, atol=1e-10)


def test_line_search_takes_the_first_halving_that_scipy_accepts():
    f = landscapes.four_hollows
    run = descend(f, [2.5, -2], opt.LineSearch(share=0.3), 8)
    for here, there in zip(run.path, run.path[1:], strict=False):
        g = f.gradient(here)
        tried = (
            (alpha, line_search_armijo(f.value, here, -g, g, f.value(here), c1=0.3, alpha0=alpha))
            for alpha in 0.5 ** np.arange(20)
        )
        accepted = next(alpha for alpha, found in tried if found[0] == alpha)
        np.testing.assert_allclose(there, here - accepted * g)
    end = descend(f, run.theta, opt.LineSearch(), 100).theta
    np.testing.assert_allclose(end, minimize(f.value, run.theta).x, atol=1e-4)


def test_one_newton_step_solves_least_squares():
    np.testing.assert_allclose(descend(SQUARES, START + 9, opt.Newton(), 1).theta, BEST)


def test_cyclic_descent_matches_scikit_learn():
    model = linear_model.SGDRegressor(
        penalty=None, learning_rate="constant", eta0=0.01, shuffle=False, max_iter=3, tol=None
    )
    run = descend(SQUARES, START, 0.01, 120, batches=opt.minibatches(SQUARES, 1, shuffle=False))
    np.testing.assert_allclose(run.theta, theta_of(model.fit(FEATURES, Y)))


@settings(max_examples=20)
@given(st.integers(1, 50), st.booleans())
def test_an_epoch_visits_every_row_once(size, shuffle):
    epoch = list(islice(opt.minibatches(SQUARES, size, shuffle=shuffle), -(-40 // size)))
    seen = np.concatenate([batch.y for batch in epoch])
    assert sorted(seen) == sorted(Y)
    assert (seen == Y).all() != shuffle
    mean = sum(len(batch) * batch.gradient(START) for batch in epoch) / 40
    np.testing.assert_allclose(mean, SQUARES.gradient(START))


@settings(max_examples=30)
@given(st.floats(0.01, 0.99), points)
def test_below_the_limit_the_path_is_the_closed_form(share, start):
    alpha = share * CURVATURE.stable_limit
    run = descend(SQUARES, start, alpha, 30)
    shrink = np.linalg.matrix_power(np.eye(4) - alpha * SQUARES.hessian(), 30)
    np.testing.assert_allclose(run.theta, BEST + shrink @ (start - BEST), atol=1e-10)
    assert (np.diff(run.values) <= 1e-12).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("share", [1.02, 2, 1e10, 1e200])
def test_above_the_limit_the_run_ends_with_a_reason(share):
    run = descend(SQUARES, START, share * CURVATURE.stable_limit, 5000)
    assert run.diverged
    assert "smaller" in run.reason
    assert np.isfinite(run.values).all()


@pytest.mark.parametrize(
    ("stop", "end"),
    [(opt.SmallStep(1), 1), (opt.SmallChange(1), 1), (opt.SmallGradient(1), 0.25)],
)
def test_stopping_rules_are_tested_before_the_update(stop, end):
    run = descend(opt.Function(lambda x: x**2, lambda x: 2 * x), 8, 0.25, stop=stop)
    assert (run.theta.tolist(), run.reason) == ([end], stop.reason)


def test_decay_sweeps_and_restarts():
    slope = opt.Function(np.sum, np.ones_like)
    steps = np.diff(descend(slope, [0], opt.decay(1, 2), 3).path.ravel())
    np.testing.assert_allclose(steps, [-1, -2 / 3, -1 / 2])
    runs = opt.sweep(SQUARES, START, [0.1, 5])
    assert [run.diverged for run in runs.values()] == [False, True]
    deep, shallow, lost = opt.restarts(landscapes.two_dips, [[2], [100], [-2]], 0.1)
    assert deep.theta < 0 < shallow.theta
    assert lost.diverged


def test_scaling_matches_scikit_learn_and_keeps_predictions():
    table = np.column_stack([FEATURES * 1000 + 5, np.full(40, 7)])
    scaler, theta = opt.Scaler.of(table), np.arange(5.0)
    Z = opt.standardize(table)[0]
    np.testing.assert_allclose(Z, StandardScaler().fit_transform(table))
    raw = scaler.raw_theta(theta)
    np.testing.assert_allclose(opt.with_ones(table) @ raw, opt.with_ones(Z) @ theta)
    np.testing.assert_allclose(scaler.scale(table[0]), Z[:1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: descend(SQUARES, START, 0), "step size must be a positive"),
        (lambda: descend(SQUARES, START, opt.Adam(-1)), "step size must be a positive"),
        (lambda: descend(SQUARES, START, np.nan), "step size must be a positive"),
        (lambda: descend(SQUARES, [0, 0], 0.1), r"needs shape \(4,\)"),
        (lambda: opt.ascend(LIKELIHOOD, START[:, None], 0.1), r"needs shape \(4,\)"),
        (lambda: descend(SQUARES, START * np.nan, 0.1), "start has a missing"),
        (lambda: descend(SQUARES, START, opt.Momentum(0.1, 1)), "beta"),
        (lambda: descend(landscapes.oval, [1, 1], opt.Newton()), "no hessian"),
        (lambda: opt.minibatches(SQUARES, 0), "batch size"),
        (lambda: opt.LogisticLikelihood(X, Y), "0 or 1"),
        (lambda: opt.Ridge(X, Y, -1), "penalty"),
    ],
)
def test_bad_settings_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
