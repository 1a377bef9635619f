"""Every explorer of the course, driven through its widgets as a reader would drive it."""

import itertools
import random
import re
from xml.etree import ElementTree

import pytest

from gdlib import explorers
from gdlib.publish.saving import WIDGET_VIEW

CATALOGUE = explorers.catalogue()
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")


@pytest.fixture(scope="module", params=CATALOGUE)
def shared_view(request):
    return CATALOGUE[request.param]()


@pytest.fixture
def view(shared_view):
    for name, control in shared_view.scene.explorer.controls.items():
        shared_view.inputs[name].index = control.values.index(control.start)
    return shared_view


def settings(explorer):
    combinations = itertools.product(*(control.values for control in explorer.controls.values()))
    return [dict(zip(explorer.controls, values, strict=True)) for values in combinations]


def test_the_course_has_enough_explorers():
    assert len(CATALOGUE) >= 36


def test_each_end_of_each_control_changes_the_picture(view):
    for name, widget in view.inputs.items():
        start, pictures = widget.index, {}
        for index in (start, 0, len(widget.options) - 1):
            widget.index = index
            assert view.frame == view.scene.frame(**view.values)
            assert view.frame.overlay in view.overlay.value
            pictures[index] = view.frame.overlay
        assert len(set(pictures.values())) == len(pictures), name
        widget.index = start


def test_frames_are_sound_at_every_corner_and_every_value(view):
    scene, controls = view.scene, view.scene.explorer.controls
    ends = [(control.values[0], control.values[-1]) for control in controls.values()]
    corners = [dict(zip(controls, corner, strict=True)) for corner in itertools.product(*ends)]
    singles = [{name: value} for name, control in controls.items() for value in control.values]
    for values in corners + singles:
        frame = scene.frame(**values)
        assert not re.search(r"\b(nan|inf)\b", frame.readout + frame.overlay), values
        assert frame.readout.endswith("."), values


def test_a_frame_depends_only_on_its_values(view):
    chosen = settings(view.scene.explorer)
    chosen = random.Random(0).sample(chosen, min(6, len(chosen)))
    forwards = [view.scene.frame(**values) for values in chosen]
    assert [view.scene.frame(**values) for values in chosen[::-1]] == forwards[::-1]


def test_the_aim_can_be_reached_but_is_not_given_away(view):
    assert not view.frame.reached
    chosen = settings(view.scene.explorer)
    random.Random(0).shuffle(chosen)
    assert any(view.scene.draw(**values)[1] for values in chosen)


def test_the_overlay_cannot_disturb_the_page(view):
    overlay = view.frame.overlay
    svg = ElementTree.fromstring(overlay.replace("xlink:", ""))
    ids = [element.get("id") for element in svg.iter() if element.get("id")]
    assert len(ids) == len(set(ids))
    assert set(re.findall(r"#(gd[\w-]+)", overlay)) == set(ids)
    assert "<style" not in overlay


def test_the_output_carries_the_widget_and_a_described_picture(view):
    data, metadata = view._repr_mimebundle_()
    assert data[WIDGET_VIEW]["model_id"] == view.widget.model_id
    assert data["image/png"].startswith(b"\x89PNG")
    assert view.frame.readout in metadata["image/png"]["alt"]
    assert all(widget.description for widget in view.inputs.values())


def test_no_label_is_cut_off(view):
    figure = view.scene.stage.figure
    drawn = figure.get_tightbbox().transformed(figure.dpi_scale_trans)
    assert figure.bbox.padded(1).contains(*drawn.min)
    assert figure.bbox.padded(1).contains(*drawn.max)
