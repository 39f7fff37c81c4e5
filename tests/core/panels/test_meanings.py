"""A hue means one thing on a screen, two people differ, and a column shows one pose."""

import colorsys
import shutil
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import makers
import viewshift
from viewshift.drawing.charts.bars import Scores
from viewshift.drawing.charts.importance import ImportanceMap
from viewshift.drawing.charts.legends import Legend
from viewshift.drawing.charts.lines import Curves
from viewshift.drawing.charts.robustness import RobustnessChart
from viewshift.drawing.charts.scatter import Scatter
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.drawing.palette import AXES, DARK, HEAT, RUNS, THEMES, series
from viewshift.drawing.projection import shapes
from viewshift.export.style import PRINT, recoloured
from viewshift.panels import builders
from viewshift.panels.camera_pictures import camera_panels, large_picture
from viewshift.panels.clip_grid import ClipGrid
from viewshift.panels.contents import Picture, Scene3D
from viewshift.panels.flows import RENDERED_FLOW
from viewshift.workspaces.common_queries import FLOW_PANELS
from viewshift.workspaces.query import ComputedResults, Request
from viewshift.workspaces.registry import film_layouts
from viewshift.workspaces.view_state import ViewState

# Linear RGB as the two commonest kinds of colour-blind eye see it (Viénot, Brettel and Mollon 1999).
PROTAN = np.array([[0.11238, 0.88762, 0], [0.11238, 0.88762, 0], [0.00401, -0.00401, 1]])
DEUTAN = np.array([[0.29275, 0.70725, 0], [0.29275, 0.70725, 0], [-0.02234, 0.02234, 1]])
SAME_THING = {
    **dict.fromkeys(["α", "β", "γ", "x", "y", "z", "A", "B", "after", "virtual camera"], "viewpoint"),
    **dict.fromkeys(["model", "joint velocity, from the source"], "predicted"),
    **{f"{side} {part}": side for side in ("left", "right") for part in ("arm", "hand", "leg")},
}


@pytest.fixture(scope="module")
def take(tmp_path_factory):
    """Two people who hug, as three cameras tracked them. The second camera's tracker raised a hand."""
    folder = tmp_path_factory.mktemp("take")
    for camera in (1, 2, 3):
        joints = makers.pair(6, seed=camera)
        if camera == 2:
            joints[:, 0, [6, 7, 21, 22], 1] += 0.8
        makers.write_ntu(folder, f"S001C00{camera}P001R001A055", joints)
    return viewshift.open(folder)


def results_for(catalogue, **choices):
    return ComputedResults(Request(catalogue, catalogue.clips[0], ViewState(**choices)))


def meanings(panel):
    """Yield each colour of a panel with what it stands for. Maps of flow and of its error have keys, and no colours."""
    bodies = getattr(panel, "bodies", None)
    if bodies and bodies.heat is None and not bodies.colour_names:  # those with colours are named by a key
        for person, joint in np.ndindex(bodies.points.shape[1:3]):
            yield bodies.colour_name(person, joint), bodies.layout.side(joint)
    match panel:
        case Picture():
            if panel.role:
                yield panel.role, panel.role
            if panel.rendered:
                yield "mark", "rendered"
        case Scene3D():
            yield from ((frustum.colour_name, frustum.camera or "viewpoint") for frustum in panel.frusta)
        case Curves() if panel.title.startswith("Score as"):
            yield from ((colour_name, "a class") for colour_name in panel.colour_names)
        case Curves():
            yield from zip(panel.colour_names, panel.names, strict=True)
        case Legend():
            yield from ((entry.colour_name, entry.name) for entry in panel.entries if entry.form != "dashes")
        case Scores():
            yield from ((bar.colour_name, bar.colour_name) for bar in panel.bars)
        case ImportanceMap():
            yield from ((colour_name, "against" if "-" in colour_name else "for") for colour_name in HEAT)
        case Scatter(banded=False):
            yield from ((series(group), name) for group, name in enumerate(panel.names))
        case ClipGrid():
            tile = panel.maker.tile(panel.clips[0])
            yield from ((name, name.split()[0]) for figure in tile.figures for name in figure.bones)
        case RobustnessChart():
            yield from ((curve.colour_name, curve.name) for curve in panel.curves)


def clashes(panels, palette):
    """The pairs of meanings whose hues are under 25° apart. Greys have no hue."""
    hues = set()
    for colour_name, meaning in {pair for panel in panels for pair in meanings(panel)}:
        if np.ptp(palette[colour_name]) > 35:
            hues.add((SAME_THING.get(meaning, meaning), 360 * colorsys.rgb_to_hsv(*palette[colour_name])[0]))
    pairs = combinations(sorted(hues), 2)
    return {(a, b) for (a, first), (b, second) in pairs if a != b and abs((first - second + 180) % 360 - 180) < 25}


@pytest.mark.parametrize(
    ("layout", "choices"),
    [
        *((layout, {}) for layout in film_layouts()),
        ("compare", {"subject": "flow", "other_flow_model": "studio-parts"}),
        ("flow-error", {"cloud_colouring": "body parts"}),
    ],
)
def test_a_hue_means_one_thing_on_a_screen(take, layout, choices):
    results = results_for(take, other_classes=True, robustness_all_sides=True, colour_by="view", **choices)
    panels = [cell.panel for cell in film_layouts()[layout].cells(results)]
    panels.append(Legend(tuple(film_layouts()[layout].key(results))))
    assert len({colour_name for panel in panels for colour_name, _ in meanings(panel)}) > 2
    for palette in THEMES.values():
        assert not clashes(panels, palette)


def test_angles_in_the_hues_of_the_sides_would_be_noticed(take):
    views = builders.views(take.clips[0], "raw")
    angles = replace(views.angles, colour_names=tuple(map(series, range(3))))
    assert clashes([views.before, angles], DARK) == {("left", "viewpoint"), ("right", "viewpoint")}


@pytest.mark.parametrize(
    "colour_names",
    [
        AXES,
        RUNS[:4],
        ("left", "right"),
        ("left 2", "right 2"),
        ("left", "left 2"),
        ("right", "right 2"),
        ("middle", "middle 2"),
        ("plain left", "plain right"),
        ("source", "cross"),
        ("bar", "truth"),
        ("true motion", "green"),
    ],
)
@pytest.mark.parametrize("palette", [*THEMES.values(), PRINT], ids=[*THEMES, "print"])
def test_colours_that_meet_differ_for_colour_blind_eyes(colour_names, palette):
    linear = (np.array([palette[colour_name] for colour_name in colour_names]) / 255) ** 2.2
    for eye in (np.eye(3), PROTAN, DEUTAN):
        seen = 255 * np.clip(linear @ eye.T, 0, 1) ** (1 / 2.2)
        assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 60


def test_two_people_share_no_colour_or_are_numbered(take):
    scene = builders.views(take.clips[0], "raw").before
    for bodies in (scene.bodies, camera_panels(take.clips[0]).pictures[2].bodies):
        first, second = ({bodies.colour_name(person, joint) for joint in range(25)} for person in (0, 1))
        assert len(first) == len(second) == 3 and not first & second
    labels = shapes(scene.plain(), 0, OrbitCamera(), 400, 400).labels
    assert [label[0] for label in labels] == ["1", "2"]


def test_a_film_has_a_key_to_sides_and_people_only_where_it_shows_them(take):
    results = results_for(take, view_model="raw")
    keys = {name: film_layouts()[name].sheet(results).side_key for name in ("before-after", "agreement")}
    assert [colour_name for _, colour_name in keys["before-after"]] == [
        "left",
        "right",
        "left 2",
        "right 2",
    ] and not keys["agreement"]


def test_a_users_colour_for_a_side_reaches_both_people():
    palette = recoloured(PRINT, {"left": "#00ff00", "right 2": "black", "right": "red"})
    assert [palette[colour_name] for colour_name in ("left", "left 2", "right 2")] == [
        (0, 255, 0),
        (0, 153, 0),
        (0, 0, 0),
    ]


def test_a_figure_names_the_skeleton_whose_flow_stands_under_a_recorded_picture(studio_folder, tmp_path):
    for camera in (1, 2):
        makers.write_ntu(tmp_path / "data", f"S001C00{camera}P001R001A001", makers.person(8))
    shutil.copy(next(studio_folder.glob("*/*_rgb.avi")), tmp_path / "data" / "S001C002P001R001A001_rgb.avi")
    viewshift.figure("flow", tmp_path / "data", tmp_path / "f.svg", clip="S001C001P001R001A001", frames=[2])
    assert (tmp_path / "f.svg").read_text().count("flow of C001") == 1


def test_a_rendered_column_shows_the_sources_pose_and_says_so(take):
    def hand_is_raised(picture):
        heights = picture.bodies.points[0, 0, :, 1]
        return heights[7] < heights[1]

    first, second, _ = take.clips
    picture = camera_panels(first).pictures[2]
    assert not hand_is_raised(picture) and picture.caption == "skeleton of C001"
    assert all(map(hand_is_raised, camera_panels(second).pictures.values()))
    large = large_picture(first, 2, "colour", False)
    assert large.frames.shape[1] == 800 and np.array_equal(large.bodies.points, picture.bodies.points)

    results = results_for(take)
    assert results[FLOW_PANELS].true[2].caption == "skeleton of C001"
    assert RENDERED_FLOW in film_layouts()["flow"].sheet(results).notes


@pytest.mark.parametrize("layout", ["overview", "cameras", "agreement", "what-if"])
def test_a_fixed_scheme_is_not_called_a_virtual_camera(take, layout):
    def words(model):
        cells = film_layouts()[layout].cells(results_for(take, view_model=model))
        labels = [one.label for cell in cells for one in getattr(cell.panel, "frusta", ())]
        return " ".join([*labels, *(cell.title for cell in cells)])

    assert "virtual" in words("sbu-va") or "learned" in words("sbu-va")
    assert "virtual" not in words("s-trans+s-rota") and "learned" not in words("s-trans+s-rota")


def test_the_released_key_of_the_studio_source_still_opens():
    state = ViewState.model_validate({"virtual_source": 3})
    assert state.studio_source == 3 and ViewState.model_validate_json(state.model_dump_json()) == state


@pytest.mark.parametrize(("layout", "title"), [("grid", "NTU RGB+D"), ("before-after", "hugging")])
def test_only_a_screen_of_one_clip_is_titled_with_it(take, layout, title):
    assert film_layouts()[layout].sheet(results_for(take)).title.startswith(title)
