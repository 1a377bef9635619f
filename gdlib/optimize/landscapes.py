"""The teaching landscapes. Each takes a point, or a stack of grids with coordinates first."""

import numpy as np

from gdlib.optimize.objectives import Function

# One variable, two dips of different depths.
two_dips = Function(
    lambda x: x[0] ** 4 / 4 - x[0] ** 2 + x[0] / 2 + 2,
    lambda x: [x[0] ** 3 - 2 * x[0] + 1 / 2],
)

# A bowl three times as curved along x₂ as along x₁.
oval = Function(
    lambda x: x[0] ** 2 + 3 * x[1] ** 2,
    lambda x: [2 * x[0], 6 * x[1]],
)

# A deep and a shallow valley with a saddle between them, all on the line x₂ = 0.
two_valleys = Function(
    lambda x: two_dips.f(x) + x[1] ** 2,
    lambda x: [two_dips.gradient(x)[0], 2 * x[1]],
)

# Four hollows of different depths.
four_hollows = Function(
    lambda x: two_dips.f(x) + x[1] ** 4 / 4 - x[1] ** 2 + x[0] * x[1] / 4 + x[1] / 5 + 2,
    lambda x: np.array(
        [two_dips.gradient(x)[0] + x[1] / 4, x[1] ** 3 - 2 * x[1] + x[0] / 4 + 1 / 5]
    ),
)
