"""Questions for the project in "Your own data": predicting a penguin's mass from its bill."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from gdlib.checks import Choice, Function, Mistake, Option, QuestionSet, Value
from gdlib.checks.compare import Array
from gdlib.checks.core.penguins import Project, ridge, rmse
from gdlib.checks.core.samples import Generator, design, numbers, problems

LOOK = "Look first"
SPLIT = "Split, then scale"
FIT = "Fit and diagnose"
RIDGE = "Curves, overfitting and ridge"


def scale_split(
    training: Array,
    held_out: Array,
    *,
    source: Callable[..., Any] = lambda training, held_out: training,
    judged_by: Callable[..., Any] = lambda source, held_out: source,
    spread: Callable[..., Any] = lambda table: table.std(axis=0),
    finish: Callable[..., Any] = lambda Z: np.insert(Z, 0, 1, axis=1),
) -> tuple[Any, ...]:
    figures = source(training, held_out)
    pairs = (training, figures), (held_out, judged_by(figures, held_out))
    return tuple(finish((table - by.mean(axis=0)) / spread(by)) for table, by in pairs)


def encode_category(
    codes: Array, count: int, *, kinds: Callable[..., Any] = lambda codes, count: range(1, count)
) -> Any:
    return np.equal.outer(codes, kinds(codes, count)).astype(float)


def sweep_penalties(
    X: Array,
    y: Array,
    X_val: Array,
    y_val: Array,
    rhos: Array,
    *,
    strength: Callable[..., Any] = lambda rho, m: rho,
    intercept: float = 0,
    fitted: int = 0,
    judged: int = 1,
    error: Callable[..., Any] = rmse,
) -> Any:
    parts = (X, y), (X_val, y_val), (np.vstack([X, X_val]), np.append(y, y_val))
    thetas = (ridge(*parts[fitted], strength(rho, len(y)), intercept) for rho in rhos)
    return np.array([error(parts[judged][0] @ theta - parts[judged][1]) for theta in thetas])


def _splits(rng: Generator) -> Iterator[tuple[Array, Array]]:
    yield np.array([[1.0], [5]]), np.array([[7.0], [9], [17]])
    for m, held, columns in ((5, 3, 3), (8, 4, 4), (13, 3, 2)):
        yield design(rng, m, columns)[:, 1:], design(rng, held, columns)[:, 1:]


def _codes(rng: Generator) -> Iterator[tuple[Any, int]]:
    yield np.array([0, 2, 1, 2]), 3
    yield np.array([3, 0, 1]), 5
    for m, count in ((5, 2), (9, 4)):
        yield rng.permutation(m) % count, count


def _validations(rng: Generator) -> Iterator[tuple[Array, ...]]:
    X, X_val = np.array([[1.0, -1], [1, 1]]), np.array([[1.0, 0], [1, 2], [1, 3]])
    yield X, np.array([2.0, 6]), X_val, np.array([5.0, 6, 6]), np.array([0.0, 1])
    for X, y, _ in problems(rng):
        m = len(y) + 2
        yield X, y, design(rng, m, X.shape[1]), numbers(rng, m), np.array([0.5, 0, 0.1])


_ALL_ROWS = "The held-out birds have been used in working this out. Use the training birds alone."
_SAMPLE = "pandas divides by m − 1 in a deviation, and this course divides by m."
_SEXED = "Birds whose sex is unknown have been dropped, although the model does not use it."
_TRAINING_ERROR = "That is measured on the training rows, which the model has already seen."
_FREE = "The intercept is penalised too, which drags every prediction towards zero."
_PER_ROW = "The penalty is m times too weak. J is a mean, so what multiplies ρ beside XᵀX?"
_OWN = (
    "The held-out rows are scaled by their own figures, so the same bird would get different "
    "z-scores in the two tables."
)
_PROJECT = Project()
_OWN_FIGURES = Project(own_figures=True)
_SLIPS = (
    (
        "labels-for-positions",
        "You split by the table's index, which has gaps where rows were dropped. Count positions.",
        Project(by_label=True),
    ),
    ("dropped-too-many", _SEXED, Project(needs_sex=True)),
    ("fitted-on-all-rows", _ALL_ROWS, Project(leaks=True)),
    ("wrong-rows", "The first bird held out is at position 4, not 0.", Project(first_held_out=0)),
)


def _stage(name: str, result: Callable[[Project], Any], *slips: Mistake, **rest: Any) -> Value:
    """A result of the project, which can also be spoilt by a slip at an earlier stage."""
    earlier = [Mistake(slip, message, result(project)) for slip, message, project in _SLIPS]
    return Value(name, result(_PROJECT), mistakes=[*slips, *earlier], **rest)


QUESTIONS = [
    Value(
        "penguin_gaps",
        [344, 2, 11],
        section=LOOK,
        mistakes=[
            Mistake("cells-for-rows", "Count rows with a gap, not empty cells.", [344, 6, 19]),
            Mistake("cells-for-rows", "Count rows with a gap, not empty cells.", [344, 2, 19]),
            Mistake("kept-for-lost", "Those are the rows that have no gap.", [344, 342, 333]),
        ],
        hints=["`table.isna()` marks the gaps, and `.any(axis=1)` finds the rows that have one."],
    ),
    Value(
        "penguin_counts",
        _PROJECT.counts,
        section=LOOK,
        mistakes=[
            Mistake("dropped-too-many", _SEXED, Project(needs_sex=True).counts),
            Mistake("not-cleaned", "The unmeasured birds are still there.", [152, 68, 124]),
            Mistake("wrong-order", "Put them in alphabetical order.", _PROJECT.counts[[0, 2, 1]]),
        ],
        hints=["`dropna` takes a `subset` of column names, and returns a new table."],
    ),
    Choice(
        "last_rows_held_out",
        [
            Option(
                "Nothing: any fifth of the rows is as good as another.",
                "That holds only if the rows are in random order. Look at `table.tail(70)`.",
                "order-is-harmless",
            ),
            Option(
                "The error would look too good, as the model has seen those birds.",
                "It would not have seen them. Has it seen any birds like them?",
                "blames-leak",
            ),
            Option(
                "We would train on two species and test on the third.",
                "The file is sorted by species, and its last 68 rows are all the Chinstraps. Rows "
                "held out must be like those that the model will meet.",
            ),
            Option(
                "Training and held-out sets have to be the same size.",
                "They need not be. Most rows usually go to training.",
                "halves-needed",
            ),
        ],
        section=SPLIT,
        hints=["Look at the species in the last 68 rows."],
    ),
    _stage(
        "penguin_scaling",
        lambda project: project.length_figures(),
        Mistake("sample-deviation", _SAMPLE, _PROJECT.length_figures(ddof=1)),
        section=SPLIT,
        hints=["`np.arange(len(birds)) % 5 == 4` marks the rows to hold out, and `~` the others."],
    ),
    Function(
        "scale_split",
        scale_split,
        section=SPLIT,
        points=2,
        inputs=_splits,
        broken=["scaled-before-split", "ones-ignored"],
        mistakes=[
            Mistake(
                "scaled-before-split",
                "The held-out rows help to set the mean and deviation, so they reach the model.",
                source=lambda *both: np.vstack(both),
            ),
            Mistake("ones-ignored", "There is no column of ones.", finish=np.positive),
            Mistake("scaled-by-own-figures", _OWN, judged_by=lambda source, held_out: held_out),
            Mistake("ones-last", "The ones go first.", finish=lambda Z: np.c_[Z, np.ones(len(Z))]),
            Mistake("sample-deviation", _SAMPLE, spread=lambda table: table.std(axis=0, ddof=1)),
            Mistake("whole-table", "Each column needs its own deviation.", spread=np.std),
            Mistake("variance", "You divide by the variance.", spread=lambda table: table.var(0)),
        ],
        hints=["Changing a held-out row should make no difference to the first result."],
    ),
    _stage(
        "penguin_fit",
        lambda project: project.fit().w,
        Mistake("raw-units", "Those are in raw units, not for z-scores.", _PROJECT.raw_theta()),
        Mistake("sample-deviation", _SAMPLE, _PROJECT.fit().w * (274 / 273) ** np.r_[0, 0.5, 0.5]),
        section=FIT,
        points=2,
        hints=["Use `scale_split`, then descent or the normal equation on the first table."],
    ),
    _stage(
        "penguin_errors",
        lambda project: [project.baseline(), project.fit().held_out_error],
        Mistake(
            "training-error",
            _TRAINING_ERROR,
            [_PROJECT.baseline(), rmse(_PROJECT.fit().training_residuals)],
        ),
        Mistake(
            "training-error",
            _TRAINING_ERROR,
            [_PROJECT.mass[_PROJECT.training].std(), rmse(_PROJECT.fit().training_residuals)],
        ),
        Mistake(
            "baseline-peeks",
            "The baseline guesses the held-out birds' own mean, which it could not have known.",
            [_PROJECT.mass[_PROJECT.held_out].std(), _PROJECT.fit().held_out_error],
        ),
        Mistake(
            "scaled-by-own-figures", _OWN, [_PROJECT.baseline(), _OWN_FIGURES.fit().held_out_error]
        ),
        Mistake(
            "no-root",
            "Those are in squared grams.",
            np.square([_PROJECT.baseline(), _PROJECT.fit().held_out_error]),
        ),
        section=FIT,
        points=2,
        tolerance=5e-5,  # the two means are so close that a baseline which peeks is within 0.05%
        hints=["Both are fitted on the training birds, and measured on the held-out birds."],
    ),
    _stage(
        "penguin_mean_misses",
        lambda project: project.residual_by_species(),
        Mistake(
            "sign-flipped",
            "A residual is prediction minus target.",
            -_PROJECT.residual_by_species(),
        ),
        section="Read the residuals",
        points=2,
        hints=["Pick out the training birds' species with the same mask as their bills."],
    ),
    Choice(
        "depth_paradox",
        [
            Option(
                "The fit has not converged, and the sign will change when it does.",
                "The exact solution has the same sign, and so does the curve for all birds.",
                "blames-convergence",
            ),
            Option(
                "Growing a deeper bill makes a penguin lose weight.",
                "A parameter describes the table, not a cause. Look within any one species.",
                "parameter-is-cause",
            ),
            Option(
                "The model is overfitting, and needs a ridge penalty.",
                "Three parameters can hardly overfit 274 birds, and they do no worse on the "
                "held-out ones.",
                "blames-overfitting",
            ),
            Option(
                "Depth is standing in for species, which the model lacks.",
                "Gentoos are heavy and have shallow bills. Within each species a deeper bill goes "
                "with a heavier bird, so the sign should turn once species is a feature.",
            ),
        ],
        diagnose=True,
        section="Read the residuals",
        hints=["Which birds have the shallowest bills, and how heavy are they?"],
    ),
    Function(
        "encode_category",
        encode_category,
        section=LOOK,
        points=2,
        inputs=_codes,
        mistakes=[
            Mistake(
                "every-category",
                "A column for every category adds up to the ones, and makes XᵀX singular.",
                kinds=lambda codes, count: range(count),
            ),
            Mistake(
                "last-category-dropped",
                "That would fit as well, but here it is category 0 that gets no column.",
                kinds=lambda codes, count: range(count - 1),
            ),
            Mistake(
                "only-categories-seen",
                "A category that is absent from these rows still needs its column, or the "
                "training and held-out tables will not match.",
                kinds=lambda codes, count: np.unique(codes)[1:],
            ),
            Mistake(
                "only-categories-seen",
                "The highest category may be absent from these rows. Use `count`.",
                kinds=lambda codes, count: range(1, codes.max() + 1),
            ),
            Mistake(
                "m-and-n-swapped",
                "There should be a row for each sample.",
                lambda codes, count: encode_category(codes, count).T,
            ),
        ],
        hints=["`codes == 1` is the first column."],
    ),
    _stage(
        "penguin_species_error",
        lambda project: project.fit(species=True).held_out_error,
        Mistake("scaled-by-own-figures", _OWN, _OWN_FIGURES.fit(species=True).held_out_error),
        Mistake(
            "training-error", _TRAINING_ERROR, rmse(_PROJECT.fit(species=True).training_residuals)
        ),
        Mistake("species-left-out", "That is the model without it.", _PROJECT.fit().held_out_error),
        section=FIT,
        points=2,
        hints=["Put the two indicator columns beside the bills, and repeat the same steps."],
    ),
    Function(
        "sweep_penalties",
        sweep_penalties,
        section=RIDGE,
        points=3,
        inputs=_validations,
        mistakes=[
            Mistake("intercept-penalised", _FREE, intercept=1),
            Mistake("no-mean", _PER_ROW, strength=lambda rho, m: rho / m),
            Mistake("training-error", _TRAINING_ERROR, judged=0),
            Mistake("no-root", "Take the root of the mean square.", error=lambda r: rmse(r) ** 2),
            Mistake("loss-returned", "That is J, not the RMSE.", error=lambda r: rmse(r) ** 2 / 2),
            Mistake("stray-half", "The RMSE has no ½.", error=lambda r: rmse(r) / 2**0.5),
            Mistake("sum-for-mean", "Average the squares before the root.", error=np.linalg.norm),
            Mistake("fitted-on-validation", "θ is fitted to the rows that judge it.", fitted=1),
            Mistake("fitted-on-all-rows", "The validation rows help to fit θ.", fitted=2),
            Mistake("stray-half", "The penalty's ½ cancels.", strength=lambda rho, m: rho / 2),
            Mistake("no-penalty", "ρ makes no difference to your fit.", strength=lambda rho, m: 0),
        ],
        hints=["For each ρ, solve the lesson's ridge equation with X and y alone."],
    ),
    _stage(
        "penguin_ridge",
        lambda project: project.fit(species=True, rho=0.5).held_out_error,
        Mistake("no-mean", _PER_ROW, _PROJECT.fit(species=True, rho=0.5 / 274).held_out_error),
        Mistake(
            "intercept-penalised",
            _FREE,
            _PROJECT.fit(species=True, rho=0.5, intercept=1).held_out_error,
        ),
        section=RIDGE,
        hints=["Standardise the indicator columns too, since ridge depends on scale."],
    ),
    Choice(
        "honest_error",
        [
            Option(
                "The winner's error on birds that played no part in the choice.",
                "The lowest of many errors is partly luck, and luck does not carry over. Choose "
                "on validation rows, and keep the test rows for one look at the end.",
            ),
            Option(
                "The winner's held-out error, since it was never fitted to those birds.",
                "It was chosen for doing well on them, which is fitting by another route.",
                "validation-for-test",
            ),
            Option(
                "The winner's training error, since that comes from the most birds.",
                "More birds do not help if the model has already seen them.",
                "training-error",
            ),
            Option(
                "The mean held-out error of all 200 models.",
                "That describes 199 models that you will not be using.",
                "averages-the-losers",
            ),
        ],
        section=RIDGE,
        hints=["Suppose that all 200 were equally good. Would their held-out errors be equal?"],
    ),
]

SET = QuestionSet("11_your_own_data", "Your own data", QUESTIONS)
