import io
import itertools
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfReader

import makers
import viewshift
from figure_reading import marks_of
from viewshift.drawing.display_list import Clipped, Lines, Text
from viewshift.drawing.orbit_camera import home
from viewshift.drawing.projection import shapes
from viewshift.errors import FileWarning, UserError
from viewshift.export import fonts
from viewshift.export.faces import faceless
from viewshift.export.figure import api, automatic_selection
from viewshift.export.figure.build import draw
from viewshift.export.figure.kinds import KINDS
from viewshift.export.figure.settings import FigureSettings
from viewshift.export.painter import to_bytes
from viewshift.export.recipe import read_recipe
from viewshift.export.style import PRINT
from viewshift.geometry.layouts import NTU25
from viewshift.panels import builders
from viewshift.panels.contents import Bodies, Picture

QUICK = {"rows": ["original", "s-trans+s-rota"]}
LABEL = "$x_1$ <b>&amp; 50% \\a (Привет; αβ}"


def fonts_of(page):
    return [font.get_object() for font in page["/Resources"]["/Font"].values()]


@pytest.mark.parametrize("kind", [name for name, kind in KINDS.items() if not kind.is_plot])
def test_each_kind_needs_only_a_path_and_says_what_it_shows(kind, take, tmp_path):
    recipe = viewshift.figure(kind, take.paths[0], path := tmp_path / "f.pdf")
    (page,) = PdfReader(path).pages
    assert {font["/Subtype"] for font in fonts_of(page)} == {"/Type0"}
    assert all("/FontFile2" in font["/DescendantFonts"][0]["/FontDescriptor"] for font in fonts_of(page))
    text = " ".join(page.extract_text().split())
    assert "trained on" in text and ("rendered" in text or kind == "camera")
    assert read_recipe(path) == recipe
    assert viewshift.load_model(recipe.models[0].name).identity.endswith(f" {recipe.models[0].hash}")
    assert b"secret-user" not in path.read_bytes() and tmp_path.name.encode() not in path.read_bytes()


@pytest.mark.parametrize(("width", "points"), [("cvpr", 234), ("cvpr-wide", 495), ("NeurIPS", 396), ("127mm", 360)])
def test_pages_have_exact_widths_vector_skeletons_and_readable_type(width, points, take):
    page = draw("strip", take, (), [""], FigureSettings.of(width=width, title="long " * 30, **QUICK)).page
    (pdf,) = PdfReader(io.BytesIO(to_bytes(page, "pdf", 300))).pages
    assert float(pdf.mediabox.width) == pytest.approx(points) and not pdf.images
    texts = [mark for mark in marks_of(page.marks) if isinstance(mark, Text)]
    assert min(text.size for text in texts) >= 6.5
    assert all(text.size * fonts.length(text.text, "serif") <= points for text in texts)


def test_a_png_has_its_dpi_and_can_be_transparent(take, tmp_path):
    for transparent in (False, True):
        api.figure("views", take, path := tmp_path / f"{transparent}.PNG", dpi=100, transparent=transparent, **QUICK)
        image = Image.open(path)
        assert image.width == 325 and image.info["dpi"][0] == pytest.approx(100, abs=0.1)
        assert image.getpixel((0, 0))[3] == (0 if transparent else 255)


def test_labels_come_out_as_typed(take, tmp_path):
    for suffix in ("pdf", "svg", "png"):
        api.figure("views", take, path := tmp_path / f"f.{suffix}", title=LABEL, labels=["a_b"], **QUICK)
        assert read_recipe(path).settings.title == LABEL
    text = PdfReader(tmp_path / "f.pdf").pages[0].extract_text()
    assert LABEL in text and "a_b" in text
    assert {LABEL, "a_b"} <= {node.text for node in ElementTree.parse(tmp_path / "f.svg").findall(".//{*}text")}
    with pytest.raises(UserError, match="no installed font has U\\+10FFFD"):
        api.figure("views", take, tmp_path / "g.pdf", title="\U0010fffd", **QUICK)


def test_chinese_is_real_text_in_a_font_that_is_what_the_pdf_says(take, tmp_path):
    try:
        api.figure("views", take, tmp_path / "f.pdf", title="视角不变", **QUICK)
    except UserError as lack:
        pytest.skip(str(lack))
    (page,) = PdfReader(tmp_path / "f.pdf").pages
    assert "视角不变" in page.extract_text()
    files = [font["/DescendantFonts"][0]["/FontDescriptor"]["/FontFile2"] for font in fonts_of(page)]
    assert {file.get_data()[:4] for file in files} == {b"\0\1\0\0"}


def test_a_figure_is_drawn_again_from_its_recipe(take, tmp_path):
    options = {"frames": [2, 9], "azimuth": 30, "colours": {"left": "teal"}, "rows": ["model"]}
    old = api.figure("strip", take, first := tmp_path / "a.svg", clip=take.clips[1], model="f-trans", **options)
    assert (old.clips, old.frames, old.eye.azimuth) == ((take.clips[1].name,), ((2, 9),), 30)
    api.figure(first, take, tmp_path / "b.svg")
    assert (tmp_path / "b.svg").read_bytes() == first.read_bytes()
    new = api.figure(first, take, tmp_path / "c.pdf", model="sbu-va")
    assert new.models[0].name == "sbu-va" and (new.clips, new.frames, new.settings) == (
        old.clips,
        old.frames,
        old.settings,
    )

    for before, after, cause in [
        (b'"version":3', b'"version":4', "newer viewshift"),
        (b'"strip"', b'"stripe"', "bad recipe: kind"),
        (b"[[2,9]]", b"[[2],[9]]", "bad recipe: frames"),
        (b"viewshift recipe", b"", "has no recipe"),
        (b'"name":"F-trans"', b'"name":"/tmp/mine"', "give a model with --model"),
    ]:
        (changed := tmp_path / "changed.svg").write_bytes(first.read_bytes().replace(before, after))
        with pytest.raises(UserError, match=cause):
            api.figure(changed, take, tmp_path / "d.pdf")


def test_other_weights_never_stand_in_under_the_same_name(take, tmp_path):
    ours = viewshift.load_model("nucla-va").card
    viewshift.save_model(viewshift.new_network(ours).state_dict(), ours, mine := tmp_path / "mine.safetensors")
    bundled = api.figure("strip", take, tmp_path / "a.svg", rows=["model"], frames=[1])
    assert api.figure(tmp_path / "a.svg", take, tmp_path / "b.svg") == bundled
    (used,) = api.figure(tmp_path / "a.svg", take, tmp_path / "c.svg", model=mine).models
    with pytest.raises(UserError, match=f"drawn with nucla-va {used.hash}, which is not bundled"):
        api.figure(tmp_path / "c.svg", take, tmp_path / "d.svg")


@pytest.mark.parametrize("version", [1, 2])
def test_a_figure_is_drawn_again_after_its_bundled_model_is_retrained(version, take, tmp_path, monkeypatch):
    recipe = api.figure("strip", take, old := tmp_path / "old.svg", rows=["model"], frames=[1])
    if version == 1:  # as 0.2.0 wrote it
        text = old.read_text().replace('"version":3', '"version":1').replace(',"bundled":true', "")
        old.write_text(text.replace(recipe.models[0].hash, "ee0f1450ae3c"))
    card = viewshift.load_model("nucla-va").card
    (models := tmp_path / "assets/models").mkdir(parents=True)
    viewshift.save_model(viewshift.new_network(card).state_dict(), card, models / "nucla-va.safetensors")
    monkeypatch.setattr("viewshift.models.card.ROOT", models.parent)
    with pytest.warns(FileWarning, match="Retrained since this figure was saved: nucla-va"):
        (today,) = api.figure(old, take, tmp_path / "new.svg").models
    assert today.bundled and today.hash != recipe.models[0].hash


def test_a_preview_follows_a_checkpoint_that_is_written_anew(take, tmp_path):
    card, path, cache, maps = (
        viewshift.load_model("studio-depth").card,
        tmp_path / "m.safetensors",
        {},
        [],
    )
    for seed in (0, 1):
        viewshift.save_model(viewshift.new_network(card, seed).state_dict(), card, path, overwrite=True)
        settings = FigureSettings.of(rows=["predicted"], frames=[1])
        page = draw("flow", take, take.clips[:1], [str(path)], settings, memo=cache).page
        maps.append(next(mark.pixels for mark in page.marks if hasattr(mark, "pixels")))
    assert not np.array_equal(*maps)


@pytest.mark.parametrize("angles", [{}, {"azimuth": 70, "elevation": 35}])
def test_the_file_has_the_windows_shapes_in_depth_order(angles, demo):
    clip = demo["kick-p2-c3"]
    views = builders.views(clip, "s-trans")
    eye = replace(home([views.before, views.after], 1), **angles)
    screen = shapes(replace(views.before, frusta=()), 39, eye, 500, 500).strokes
    page = draw("strip", demo, [clip], [""], FigureSettings.of(frames=[40], rows=["original"], **angles)).page
    (cell,) = [mark for mark in page.marks if isinstance(mark, Clipped)]
    colour_names = {PRINT[colour_name]: colour_name for colour_name in ("left", "right", "middle")}
    limbs = [mark for mark in cell.marks if isinstance(mark, Lines) and mark.colour in colour_names]
    assert [colour_names[limb.colour] for limb in limbs] == screen.colour_names
    drawn, seen = (np.concatenate([limb.points for limb in limbs]), screen.ends)
    drawn, seen = ((one - one.mean((0, 1))) / np.ptp(one[..., 1]) for one in (drawn, seen))
    assert np.abs(drawn - seen).max() < 0.01


# Linear RGB as the two commonest kinds of colour-blind eye see it (Viénot, Brettel and Mollon 1999).
PROTAN = np.array([[0.11238, 0.88762, 0], [0.11238, 0.88762, 0], [0.00401, -0.00401, 1]])
DEUTAN = np.array([[0.29275, 0.70725, 0], [0.29275, 0.70725, 0], [-0.02234, 0.02234, 1]])


@pytest.mark.parametrize(
    "colour_names", [("left", "right", "middle"), ("source", "cross"), ("series 1", "series 2", "series 3")]
)
@pytest.mark.parametrize("eye", [np.eye(3), PROTAN, DEUTAN])
def test_colours_that_meet_differ_in_lightness_for_every_eye(colour_names, eye):
    linear = (np.array([PRINT[colour_name] for colour_name in (*colour_names, "background")]) / 255) ** 2.2
    lightness = 116 * np.cbrt(linear @ eye.T @ [0.2126, 0.7152, 0.0722])
    assert min(abs(a - b) for a, b in itertools.combinations(lightness, 2)) > 12


def test_faces_are_hidden_with_and_without_a_skeleton():
    noise = np.random.default_rng(0).integers(0, 256, (2, 320, 320, 3), np.uint8)
    points = makers.person(2).reshape(2, 1, 25, 3)[..., :2]
    points = 0.5 + (points - points[0, 0, NTU25.centre]) * [0.4, -0.4]
    points[1] = np.nan
    picture = Picture(noise, bodies=Bodies(points, NTU25, (False,), inferred=None), faces=True, located=True)

    def detail(pixels, joint):
        x, y = (320 * points[0, 0, NTU25.joints.index(joint)]).astype(int)
        return pixels[y - 12 : y + 12, x - 9 : x + 9].std()

    assert detail(faceless(picture, 0), "head") < 10 < 60 < detail(faceless(picture, 0), "spine base")
    assert faceless(picture, 0)[:40, :40].std() < 10  # where a bystander may be
    assert faceless(picture, 1).std() < 10 and faceless(replace(picture, bodies=None), 0).std() < 10
    lost_partner = Bodies(np.concatenate([points, points[::-1]], 1), NTU25, (False, False), inferred=None)
    assert faceless(replace(picture, bodies=lost_partner), 0).std() < 10


def test_real_faces_are_hidden_unless_asked_for(real_ntu):
    catalogue, heads = viewshift.open(real_ntu), []
    for options in ({}, {"hide_faces": False}):
        settings = FigureSettings.of(rows=["picture"], frames=[1], **options)
        marks = draw("strip", catalogue, [catalogue["S001C001P001R001A001"]], [""], settings).page.marks
        (pixels,) = [mark.pixels for mark in marks if hasattr(mark, "pixels")]
        heads.append(np.abs(np.diff(pixels[30:70, 140:180].astype(int), 2, axis=1)).mean())
    assert heads[0] < heads[1] / 3


@given(st.lists(st.floats(0, 10), min_size=1, max_size=40), st.integers(1, 12))
def test_spread_frames_are_distinct_and_in_order(motion, count):
    frames = automatic_selection.spread(np.array(motion), np.linspace(0.02, 0.98, count))
    assert frames == sorted(set(frames)) and len(frames) == min(count, len(motion))
    assert frames[0] >= 0 and frames[-1] < len(motion)


def test_picked_frames_skip_the_waiting_and_match_a_posture(faultless_demo):
    skeleton = faultless_demo["kick-p1-c1"].bodies()
    late = faultless_demo["kick-p1-c3"].bodies()
    wait = np.maximum(np.arange(-100, late.frames), 0)
    late = replace(late, joints=late.joints[wait], present=late.present[wait])
    assert min(automatic_selection.motion_frames(late, 8)) > 100
    peak = automatic_selection.telling_frame(skeleton)
    assert automatic_selection.matching_frame(late, skeleton, peak) == pytest.approx(peak + 100, abs=1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"frames": [13]}, "has 12 frames"),
        ({"frames": [0]}, "frames: "),
        ({"frames": [1, 2, 3]}, "one for each of its 2 clips"),
        ({"rows": ["true"]}, "no row 'true'"),
        ({"width": "wide"}, "width: 'wide' is not cvpr"),
        ({"colours": {"lefty": "red"}}, "no colour is named 'lefty'"),
        ({"colours": {"left": "reddish"}}, "'reddish' is not a colour"),
        ({"labels": list("abc")}, "places for 2"),
        ({"model": "studio-depth", "rows": ["model"]}, "places no virtual camera"),
        ({"colour": "red"}, "colour: "),
    ],
)
def test_bad_settings_are_named_and_write_nothing(options, cause, take, tmp_path):
    with pytest.raises(UserError, match=re.escape(cause)):
        api.figure("views", take, tmp_path / "f.pdf", **QUICK | options)
    assert not list(tmp_path.iterdir())
