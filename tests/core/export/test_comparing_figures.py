"""Figures of several models, and how figures fit their page."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import makers
import stubs
import viewshift
from figure_reading import overlapping, texts_of, words_in
from viewshift.drawing.display_list import Clipped, Lines
from viewshift.errors import FileWarning, UserError
from viewshift.export.figure import automatic_selection
from viewshift.export.figure.build import draw
from viewshift.export.figure.pictures import camera_scene
from viewshift.export.figure.pictures.coordinate_axes import CoordinateSystems
from viewshift.export.figure.settings import FigureSettings
from viewshift.export.recipe import read_recipe
from viewshift.export.style import PRINT
from viewshift.geometry.rotations import from_angles
from viewshift.models.references import as_reference
from viewshift.panels import builders

ONE = {"rows": ["model"], "frames": [1]}


class Answering:
    def __init__(self, name, top, classes=None):
        self.name, self.top, self.classes = name, top, classes

    def predict(self, clip):
        classes = self.classes or clip.dataset.classes
        scores = np.full(len(classes), 0.2 / (len(classes) - 1))
        scores[self.top] = 0.8
        return {"scores": scores, "classes": classes}


def test_each_model_has_a_row_with_its_answer_unless_its_classes_are_others(take, tmp_path):
    clip = take.clips[0]
    models = [Answering("good", clip.label), Answering("bad", 0), Answering("other", 0, ("skating", "rowing"))]
    viewshift.figure(
        "strip", take, path := tmp_path / "f.svg", model=[*models, "f-trans"], model_labels=["Ours"], **ONE
    )
    words = words_in(path)
    assert words[1:8] == [
        *("Ours", f"✓ {clip.action} 80%"),
        *("bad", "✗ drink water 80%"),
        *("other", "no answer: its classes are others"),
        "F-trans",
    ]
    assert "Ours: good" in " ".join(words) and "skating" not in " ".join(words)


def test_view_models_are_compared_by_their_spread_under_one_name_in_every_kind(take, tmp_path):
    for kind in ("views", "strip", "camera"):
        options = {"rows": ["scene"]} if kind == "camera" else ONE
        recipe = viewshift.figure(kind, take, path := tmp_path / f"{kind}.svg", model=["raw", "s-trans"], **options)
        assert {"Raw", "S-trans"} <= set(words_in(path))
        assert viewshift.figure(path, take, tmp_path / f"{kind}-again.svg") == recipe
    # The cameras have the same body, 20 cm apart.
    assert [word for word in words_in(tmp_path / "views.svg") if word.startswith("spread")] == [
        "spread 20.0 cm",
        "spread 0.0 cm",
    ]


def test_each_flow_model_has_its_error(take, tmp_path):
    class Still(stubs.Halver):
        name = "still"

        def predict(self, clip):
            return super().predict(clip) | {"predicted": np.zeros((3, 20, 28, 28, 3))}

    viewshift.figure("flow", take, path := tmp_path / "f.svg", model=[stubs.Halver(), Still()], rows=["predicted"])
    shown = [word for word in words_in(path) if word in ("halver", "still") or word.startswith("error")]
    assert shown == ["halver", *["error 0.25 (no motion: 1)"] * 3, "still", *["error 1.00 (no motion: 1)"] * 3]
    with pytest.raises(UserError, match="predicts no flow"):
        viewshift.figure("flow", take, tmp_path / "g.svg", model=[stubs.Halver(), "raw"])


def test_a_recipe_neither_names_a_users_file_nor_runs_it(take, tmp_path, cli):
    (code := tmp_path / "private" / "mine.py").parent.mkdir()
    ran = tmp_path / "ran"
    code.write_text(f"from pathlib import Path\nimport stubs\nPath({str(ran)!r}).touch()\nmodel = stubs.Turner(30)\n")
    cli("figure", "strip", *take.paths, "--model", f"{code}:model", "--rows", "model", "-o", old := tmp_path / "a.svg")
    assert b"private" not in old.read_bytes()
    ran.unlink()
    old.write_text(old.read_text().replace('"name":"turner 30"', f'"name":"{code}:model"'))
    assert read_recipe(old).models[0].name == f"{code}:model"
    assert "--model" in cli("figure", old, *take.paths, "-o", tmp_path / "b.svg", status=2)
    assert not ran.exists()


def test_rows_shrink_to_the_page_while_they_are_legible(take, tmp_path):
    rows = {"rows": ["original", "raw", "s-trans", "f-trans"], "frames": [1], "width": "cvpr"}

    def height(clips, **options):
        return draw("strip", take, [take.clips[0]] * clips, [""], FigureSettings.of(**rows, **options)).page.height / 72

    assert height(2, height="20in") > 10 > 8 >= height(2) > 7.5
    assert 4.7 < height(2, height="5in") <= 5
    with pytest.raises(UserError, match=r"height: this figure needs 4\.\din"):
        height(2, height="2in")
    with pytest.warns(FileWarning, match="taller than a page"):
        viewshift.figure("strip", take, tmp_path / "f.svg", clip=[take.clips[0]] * 5, **rows)


def test_clips_stand_side_by_side_where_one_below_another_would_not_fit(take):
    options = FigureSettings.of(rows=["original", "raw"], frames=[1, 2], height="3in")
    texts = texts_of(draw("strip", take, take.clips, [""], options).page)
    a, b = (text for text in texts if text.text.startswith(("(a)", "(b)")))
    assert a.y == b.y and a.x < b.x


def test_without_its_note_a_figure_prints_it_and_still_says_what_is_rendered(take, tmp_path, cli):
    words = ("--rows", "picture", "--frames", "1", "--row-label", "Input", "--no-note")
    said = cli("figure", "strip", *take.paths, "-o", path := tmp_path / "f.svg", *words)
    assert "Input (rendered)" in " ".join(words_in(path)) and "Data:" not in " ".join(words_in(path))
    assert "Pictures are rendered" in read_recipe(path).caption and read_recipe(path).caption in said


def test_pictures_without_a_skeleton_make_a_strip(tmp_path):
    (folder := tmp_path / "data/S001C001P001R001A023_rgb").mkdir(parents=True)
    for frame in range(16):
        Image.new("RGB", (96, 54), (15 * frame,) * 3).save(folder / f"{frame + 1}.png")
    catalogue = viewshift.open(folder.parent)
    page = draw("strip", catalogue, (), [""], FigureSettings.of(rows=["picture"])).page
    greys = [round(mark.pixels.mean() / 15) for mark in page.marks if hasattr(mark, "pixels")]
    assert len(greys) == 8 and (np.diff(greys) > 0).all() and greys[-1] >= 14
    assert viewshift.figure("views", catalogue, tmp_path / "f.svg", rows=["picture"]).frames == ((9,),)
    with pytest.raises(UserError, match="no skeleton"):
        viewshift.figure("strip", catalogue, tmp_path / "g.svg")


@pytest.mark.parametrize("colour_name", ["source", "series 1", "left hand"])
def test_a_colour_that_is_never_drawn_gets_a_warning(colour_name, take, tmp_path):
    with pytest.warns(FileWarning, match=f"the colour of '{colour_name}' changes nothing") as warned:
        viewshift.figure(
            "strip", take, tmp_path / "f.svg", model="raw", colours={colour_name: "red", "left": "teal"}, **ONE
        )
    assert len(warned) == 1


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.tuples(st.floats(-80, 80), st.floats(-170, 170), st.floats(-170, 170)), st.tuples(*[st.floats(-1, 1)] * 3))
def test_the_drawn_axes_are_those_of_the_papers_equation(take, degrees, offset):
    class Placed:
        def predict(self, clip):
            joints = clip.skeleton().joints
            rotation = from_angles(np.radians(degrees))
            return {"skeleton": joints - joints[0, 0, 1], "rotation": rotation, "translation": np.array(offset)}

    clip = take.clips[0]
    adapted = builders.adapt_take(clip, as_reference(Placed(), clip), others=False)
    systems = CoordinateSystems.of(adapted, 3)
    body = builders.views(clip, "raw").before.bodies.points[3, 0]
    result = adapted.results[0]
    assert (body - systems.origin) @ systems.axes.T == pytest.approx(result.skeleton[3, 0], abs=1e-3)
    seen = (body - systems.virtual_origin) @ systems.virtual_axes.T
    assert seen == pytest.approx(result.transformed[3, 0], abs=1e-3)
    assert systems.degrees == pytest.approx(degrees, abs=0.01) and systems.offset == pytest.approx(offset, abs=1e-4)


def test_cameras_that_agree_coincide_and_their_names_do_not_pile_up(faultless_demo):
    clip = faultless_demo["wave-p1-c3"]
    room = builders.camera_room(clip, "s-trans+s-rota").scene
    stopped = camera_scene.at_frame(room, 5)
    for before, after in zip(room.frusta, stopped.frusta, strict=True):
        moved = after.position[0] - before.position[min(5, len(before.position) - 1)]
        assert np.cross(moved, after.rotation[0, 2]) == pytest.approx(0, abs=1e-4)
    places = [camera.position[0] for camera in stopped.frusta if camera.learned]
    assert max(np.linalg.norm(a - b) for a, b in itertools.combinations(places, 2)) < 0.05
    page = draw("camera", faultless_demo, [clip], ["s-trans+s-rota"], FigureSettings.of(rows=["scene", "axes"])).page
    assert {"C001′", "C002′", "C003′", "X", "X′", "α", "β", "γ", "O"} <= {text.text for text in texts_of(page)}
    assert not overlapping(page)


@pytest.mark.parametrize("fault", ["jump", "stretch", "lost"])
def test_automatic_frames_keep_off_glitches(fault, faultless_demo):
    skeleton = faultless_demo["kick-p1-c1"].bodies()
    peak = automatic_selection.telling_frame(skeleton)
    picked = automatic_selection.motion_frames(skeleton, 4)
    spoilt = [peak - 1, peak, peak + 1] if fault == "stretch" else [peak, picked[0], picked[-1]]
    joints, lost = skeleton.joints.copy(), np.zeros(skeleton.joints.shape[:3], bool)
    knee = skeleton.layout.pair("knee")[0]
    if fault == "jump":
        joints[spoilt] += 0.2
    elif fault == "stretch":
        joints[spoilt, 0, knee, 0] += 0.5
    else:
        lost[spoilt, 0, knee] = True
    glitchy = replace(skeleton, joints=joints, lost=lost)
    frames = [
        automatic_selection.telling_frame(glitchy),
        automatic_selection.telling_frame(skeleton, [glitchy]),
        automatic_selection.matching_frame(glitchy, skeleton, peak),
    ]
    assert all(abs(frame - peak) <= 4 for frame in frames)
    assert set(spoilt).isdisjoint(frames + automatic_selection.motion_frames(glitchy, 4))


@pytest.mark.parametrize("frames", [1, 2, 3])
def test_a_very_short_clip_has_frames_to_show(frames, tmp_path):
    makers.write_ntu(tmp_path, "S001C001P001R001A008", makers.person(frames))
    skeleton = viewshift.open(tmp_path).clips[0].bodies()
    assert automatic_selection.motion_frames(skeleton, 8) == list(range(frames))
    assert automatic_selection.telling_frame(skeleton) in range(frames)


def test_automatic_frames_catch_each_turn_of_a_motion_that_goes_to_and_fro(faultless_demo):
    skeleton = faultless_demo["pick-up-p1-c1"].bodies()
    heights = skeleton.joints[:, 0, skeleton.layout.head, 1]
    down = np.linspace(0, heights.argmin(), 14).round().astype(int)
    thrice = np.tile(np.concatenate([down, down[::-1]]), 3)
    repeated = replace(skeleton, joints=skeleton.joints[thrice], present=skeleton.present[thrice])
    bent = (heights[0] - heights[thrice]) / (heights[0] - heights.min())
    assert bent[automatic_selection.motion_frames(repeated, 7)] == pytest.approx([0, 1, 0, 1, 0, 1, 0], abs=0.15)


def test_a_strip_shows_a_walk_and_its_original_is_what_a_model_that_does_nothing_gives(faultless_demo):
    clip = faultless_demo["walk-p1-c3"]
    settings = FigureSettings.of(rows=["original", "model", "f-trans"], frames=[5, 100])
    page = draw("strip", faultless_demo, [clip], ["raw"], settings).page
    places = []
    for still in (mark for mark in page.marks if isinstance(mark, Clipped)):
        limbs = [mark.points for mark in still.marks if isinstance(mark, Lines) and mark.colour == PRINT["left"]]
        places.append((np.concatenate(limbs).mean((0, 1)) - [still.box.left, still.box.top]) / still.box.width)
    original, raw, held = np.reshape(places, (3, 2, 2))
    assert original == pytest.approx(raw, abs=1e-3)
    assert np.ptp(original[:, 0]) > 0.4 and np.ptp(held[:, 0]) < 0.1
    views = builders.views(clip, "raw")
    assert views.before.bodies.points == pytest.approx(views.after.bodies.points, abs=1e-4, nan_ok=True)
