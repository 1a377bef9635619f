"""The frames in the built site are the notebook's, and leave every aim within reach."""

import gzip
import json
from base64 import b64decode
from math import prod

import pytest

from gdlib.explorers import Choice, Explorer, Scene, Steps, catalogue
from gdlib.publish.site.frames import PACK_SIZE, choose_grid

every_explorer = pytest.mark.parametrize("explorer", catalogue().values(), ids=catalogue())


def read_pack(site, name, pack):
    packed = (site / f"frames/{name}-{pack}.js").read_text().split('"')[1]
    return json.loads(gzip.decompress(b64decode(packed)))


@every_explorer
def test_frames_are_the_notebooks_and_reach_the_aim(site, explorer):
    grid = choose_grid(explorer)
    rows = [row for pack in range(grid.packs) for row in read_pack(site, explorer.name, pack)]
    assert len(rows) == len(grid)
    at_aim = [number for number, row in enumerate(rows) if row[3]]
    assert at_aim
    scene = Scene(explorer)
    for number in (len(rows) - 1, at_aim[0], 0):
        frame = scene.frame(**grid.settings(number // PACK_SIZE)[number % PACK_SIZE])
        image, *rest = rows[number]
        assert rest == [frame.overlay, frame.readout, frame.reached]
        assert (site / image).read_bytes() == frame.background


@every_explorer
def test_every_value_that_a_lesson_can_name_is_offered(explorer):
    for name, values in choose_grid(explorer).values.items():
        control = explorer.controls[name]
        assert isinstance(control, Steps) or tuple(values) == control.values


@every_explorer
@pytest.mark.parametrize("most", [1100, 2000])
def test_a_coarser_grid_keeps_the_start_and_the_ends(explorer, most):
    grid = choose_grid(explorer, most)
    assert len(grid) <= most
    if prod(len(control.values) for control in explorer.controls.values()) <= most:
        assert all(tuple(grid.values[n]) == c.values for n, c in explorer.controls.items())
    for name, control in explorer.controls.items():
        places = [control.values.index(value) for value in grid.values[name]]
        assert places == sorted(set(places))
        assert (places[0], places[-1]) == (0, len(control.values) - 1)
        assert control.start in grid.values[name]


def test_steps_are_thinned_first_and_late_ones_most():
    explorer = catalogue()["first_descent"]
    alphas = explorer.controls["alpha"].values
    grid = choose_grid(explorer, 30 * len(alphas))
    assert tuple(grid.values["alpha"]) == alphas
    assert len(grid.values["t"]) == 30
    assert grid.values["t"][:4] == [0, 1, 2, 3]


def test_controls_that_cannot_be_thinned_are_refused():
    controls = {name: Choice(name, *"abcdefghij") for name in "wxyz"}
    with pytest.raises(ValueError, match="many has too many controls"):
        choose_grid(Explorer("many", print, "", "", controls))
