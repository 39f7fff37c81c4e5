"""Each question, asked of a model whose answer is known."""

from threading import Event

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QToolTip

import makers
import tiny
import viewshift
from driver import where
from stubs import Facer, Halver, Turner
from viewshift.drawing.palette import DARK
from viewshift.evaluation.evaluate import evaluate
from viewshift.evaluation.metrics import view_measures
from viewshift.geometry.rotations import yaw
from viewshift.panels.clip_grid import LOOP
from viewshift.panels.packing import lack
from viewshift.panels.viewpoint_sweep import TURNS
from viewshift.training.loop import train
from viewshift.workspaces.agreement import PINNED_CLIPS, TAKE_AGREEMENT
from viewshift.workspaces.common_queries import VIEW_PANELS
from viewshift.workspaces.data_set import DATA_SET, VIEW_INFERENCE
from viewshift.workspaces.registry import WORKSPACES
from viewshift.workspaces.what_if import SWEEPS
from viewshift_app.widgets.runs import Runs

BEARINGS = {1: 0, 2: -40, 3: 70}


@pytest.fixture
def takes(tmp_path):
    """Three takes of two actions, seen without noise by level cameras at BEARINGS about a person 3 m away."""
    for performer, action in ((1, 1), (2, 1), (3, 2)):
        joints = makers.person(12, stride=0, seed=performer) - [0, 0, 3]
        for camera, bearing in BEARINGS.items():
            name = f"S001C00{camera}P00{performer}R001A00{action}"
            makers.write_ntu(tmp_path / "takes", name, joints @ yaw(bearing).T + [0, 0, 3])
    return tmp_path / "takes"


def bearing(frustum):
    x, _, z = frustum.position[0]
    return np.degrees(np.arctan2(-x, -z))


def test_a_turn_of_30_degrees_puts_the_frustum_at_30_degrees(bare, takes):
    scene = bare.enter("cameras", takes, models=[Turner(30)])
    frusta = {frustum.name: frustum for frustum in bare.scenes()[0].scene.frusta}
    for camera, degrees in BEARINGS.items():
        assert bearing(frusta[f"C00{camera}"]) == pytest.approx(degrees, abs=1)
        assert bearing(frusta[f"learned from C00{camera}"]) == pytest.approx(degrees + 30, abs=1)
    assert np.allclose(bare.view("turns").curves.values, 30, atol=0.01)
    assert "C002 is placed only roughly: 3 takes" in bare.notes
    assert all(len(where(bare.spaces()[0], DARK[f"series {camera}"])) > 50 for camera in BEARINGS)

    bare.click(bare.control("C003"))
    assert bare.scenes()[0].orbit_camera.azimuth == pytest.approx(70, abs=1)
    bare.click(bare.control("Fly to the learned camera"))
    scene.area.flight.pause()
    for share, degrees in ((0, 0), (0.565, 15), (1, 30)):
        scene.area.flight.setCurrentTime(round(share * scene.area.flight.duration()))
        assert bare.scenes()[0].orbit_camera.azimuth == pytest.approx(degrees, abs=1)
    bare.drag(bare.scenes()[0], 20)
    assert bare.session.view_state.through == "" and bare.session.orbit_camera.azimuth == pytest.approx(40, abs=1)


def test_cameras_agree_after_a_model_that_undoes_the_view_and_not_after_one_that_does_not(bare, takes):
    def means():
        return [float(value.removesuffix(" cm")) for _, value, _ in bare.panel("means").rows]

    bare.enter("agreement", takes, models=[Turner(30)])
    before, turned, after, fit = means()
    assert after == before > 10 and turned == fit == 0
    bare.enter("agreement", takes, models=[Facer()])
    assert means() == [before, 0, 0, 0] and np.nanmax(bare.view("spread").curves.values[:, 2]) < 0.01
    assert bare.find(bare.view("means"), lambda hit: "only centred" in hit.text).y() < bare.view("means").height() / 2

    bare.playback.seek(5)
    bare.click(bare.control("Pin this clip"))
    bare.click(bare.control("Hold their frames"), x=0.05)
    bare.click_row(6)
    bare.settle()
    titles = [cell.cell.heading for cell in bare.cells.values() if cell.view in bare.scenes()]
    assert len(titles) == 4 and titles[1] == "S001C001P001R001A001, frame 6"
    pinned = bare.session.results[PINNED_CLIPS]["S001C001P001R001A001"]
    assert [len(view.scene) for view in bare.scenes()] == [12, 1, 12, 1]
    assert np.array_equal(bare.scenes()[3].scene.bodies.points[0], pinned.after.bodies.points[5])


def test_the_spread_is_that_of_evaluate(bare, takes):
    bare.enter("agreement", takes)
    one = viewshift.open(*takes.glob("*P001*"))
    figure = evaluate(viewshift.load_model("nucla-va"), one)["figures"]["spread_cm"]
    wanted = [figure[key] for key in ("baseline", "s_rota", "value", "whole_clip_fit")]
    assert [mean for _, mean, _ in bare.session.results[TAKE_AGREEMENT].means] == pytest.approx(wanted, abs=1e-3)


def test_dragging_the_input_moves_the_transform_and_the_scores(bare, takes):
    bare.enter("what if", takes, models=[Facer()])
    bare.drag(bare.scenes()[0], 120)
    bare.settle()
    assert bare.session.view_state.turn == 60 and bare.session.orbit_camera is None
    assert bare.view("angles").curves.values[0, 1] == pytest.approx(-60, abs=1.5)
    assert bare.view("scores of view_model").chart.top[0] == ("drink water", pytest.approx(0.75, abs=0.015))
    (one,) = bare.panel("sweeps").curves
    assert one.name.endswith(": drink water") and one.scores == pytest.approx(
        (1 + np.cos(np.radians(TURNS))) / 2, abs=0.015
    )
    polar = bare.view("sweeps")
    bare.click_at(polar, right := bare.find(polar, lambda hit: hit.value == -90))
    assert right.x() > 0.6 * polar.width()
    assert bare.view("angles").curves.values[0, 1] == pytest.approx(90, abs=2)


def test_angles_by_hand_reach_the_classifier(bare):
    bare.enter("what if", clip="sit-down-p1-c1", frame=20, other_classes=True)
    learned = bare.view("scores of view_model").chart.top[0]
    assert (
        learned[0] == "sit down"
        and not bare.session.results[SWEEPS][0].true
        and bare.view("scores of view_model").chart.truth is None
    )
    bare.click(bare.control("Set the angles by hand"), x=0.05)
    bare.settle()
    assert bare.view("scores of view_model").chart.top[0] == ("sit down", pytest.approx(learned[1], abs=0.1))
    bare.click(bare.control("γ"), x=0.99)  # on its head
    bare.settle()
    assert (
        abs(bare.view("angles").curves.values[0, 2]) > 170
        and dict(bare.view("scores of view_model").chart.top).get("sit down", 0) < 0.5
    )


def test_two_models_stand_side_by_side(bare, takes):
    bare.enter("compare", takes, models=[Turner(30), Turner(-50)])
    assert np.allclose(bare.view("angles").curves.values, [30, -50], atol=0.01)
    assert [round(bearing(frustum), -1) for frustum in bare.scenes()[0].scene.frusta] == [30, -50]
    assert "A is turner 30, your own model" in bare.notes
    bare.choose(bare.model_choice("other_view_model").box, "S-trans (fixed)")
    bare.settle()
    assert np.allclose(bare.view("angles").curves.values, [30, 0], atol=0.01)


def test_the_slider_runs_through_a_runs_checkpoints(bare, tmp_path):
    for name in ("first", "second"):
        train(tiny.va_run(tmp_path / name, f"seed={len(name)}"))
    scene = bare.enter("compare", models=[str(tmp_path / "first"), str(tmp_path / "second")])
    runs = scene.findChild(Runs)
    bare.wait(lambda: runs.list.count() == 2)
    assert [line.points[-1, 0] for line in runs.plot.lines if not line.dashed] == [12, 12]
    bare.click(runs.slider, x=0.01)
    bare.settle()
    assert "A is second, untrained" in bare.notes and not bare.view("angles").curves.values[:, 0].any()
    bare.click(runs.slider, x=0.66)
    bare.settle()
    assert "step 8 of 12" in bare.notes and bare.view("angles").curves.values[:, 0].any()


def test_the_data_set_shows_each_clips_angle_and_a_click_opens_the_clips(bare, takes):
    scene = bare.enter("data set", takes, models=[Facer()])
    browser, chart = bare.window.browser, bare.view("facing").chart
    assert chart.points[:, 1] == pytest.approx([0, 40, -70] * 3, abs=1.5)
    assert [chart.names[group] for group in chart.groups[:3]] == ["right 45°", "right side", "front"]
    assert (
        scene.summary.text().startswith(
            "Accuracy 100.0% (always the commonest class 66.7%, mean over 2 classes 100.0%)"
        )
        and scene.summary.text().endswith("on 9 clips. Which of them the model was trained on is not known.")
        and not bare.control("Unseen clips only").isEnabled()
        and "map" not in bare.cells
    )

    bare.click_at(bare.view("facing"), QPointF(*bare.view("facing").to_pixels(chart.points[5])))
    assert bare.session.clip.camera == 3
    matrix = bare.view("confusion")
    bare.click_at(matrix, bare.find(matrix, lambda hit: hit.text.startswith("eat meal") and hit.value))
    assert bare.session.clip.name == "S001C001P003R001A002" and browser.count.text() == "3 of 9 clips"
    assert bare.cells["grid"].cell.title.startswith("3 clips: eat")
    bare.click(*browser.chips.buttons.values())
    bare.choose(browser.order, "Highest error")
    assert [browser.clips.clip(at).camera for at in range(9)] == [3] * 3 + [2] * 3 + [1] * 3
    assert browser.clips.index(0, 2).data() in ("33%", "34%")  # (1 - cos 70°) / 2


def test_a_model_with_one_answer_shows_no_skill_and_no_effect_of_view(bare, tmp_path):
    for performer, camera, action in [(1, 1, 1), (2, 1, 1), (3, 1, 1), (4, 1, 2), (5, 2, 1), (6, 2, 2), (7, 2, 3)]:
        makers.write_ntu(tmp_path, f"S001C00{camera}P00{performer}R001A00{action}", makers.person(6, seed=performer))
    (tmp_path / "S001C002P008R001A001.skeleton").write_text("6\n1\n")

    class Stubborn:
        def predict(self, clip):
            joints = clip.skeleton().joints
            return {
                "skeleton": joints,
                "transformed": joints,
                "scores": np.eye(3)[0],
                "classes": clip.dataset.classes[:3],
            }

    scene = bare.enter("data set", tmp_path, models=[Stubborn()])
    summary = scene.summary.text()
    assert "57.1% (always the commonest class 57.1%, mean over 3 classes 33.3%)" in summary
    assert bare.view("by view").chart.values.tolist() == [0.5, 0.5]  # their plain accuracies are 3/4 and 1/3
    assert "one answer for all gives 50.0%; 1 clip not counted" in bare.panel("by view").basis
    assert "cannot be run on them: 1 clip" in summary
    bare.click(bare.control("Left out (1)…"))
    assert "S001C002P008R001A001.skeleton" in bare.window.findChild(QDialog).findChild(QPlainTextEdit).toPlainText()


def test_other_classes_are_neither_right_nor_wrong_and_the_results_are_cached(bare, takes, monkeypatch):
    scene = bare.enter("data set", takes)
    assert "those of N-UCLA" in bare.notes and "by view" not in bare.cells
    bare.control("Show scores anyway").click()
    bare.settle()
    assert (
        "nothing is right or wrong" in scene.summary.text() and bare.view("by view").chart.title == "Confidence by view"
    )
    assert len(bare.view("map").chart.points) == 9
    bare.choose(bare.window.browser.order, "Highest error")
    assert "No error: that needs a classifier of this data's classes" in bare.window.browser.count.text()

    def headings():
        bare.session.scheduler.renew(VIEW_INFERENCE)
        bare.settle()
        return bare.view("facing").chart.points[:, 0]

    first, runs, real = bare.view("facing").chart.points[:, 0], [], view_measures.heading
    monkeypatch.setattr(view_measures, "heading", lambda result: runs.append(1) or real(result))
    assert np.array_equal(headings(), first) and not runs
    (takes / "S001C001P001R001A001.skeleton").write_bytes((takes / "S001C003P001R001A001.skeleton").read_bytes())
    assert headings()[0] == pytest.approx(first[2], abs=0.01) != first[0]


def test_inference_over_the_data_set_can_be_stopped_and_taken_up_again(bare):
    gate, model = Event(), Turner(10)
    gate.set()
    model.predict = lambda clip: gate.wait() and Turner(10).predict(clip)
    bare.enter("cameras", models=[model])
    gate.clear()
    bare.session.choose(workspace="data set")
    bare.wait(lambda: bare.session.jobs.running(VIEW_INFERENCE))
    bare.click(bare.control("Stop"))
    gate.set()
    bare.settle()
    assert lack(bare.panel("facing"))
    bare.click(bare.control("Go on"))
    bare.settle()
    assert len(bare.view("facing").chart.points) == 96 and not bare.controls("Go on") + bare.controls("Stop")


def test_the_accuracy_on_n_ucla_is_that_of_evaluate(bare, real_data):
    scene = bare.enter("data set", real_data / "nucla")
    figures = evaluate(viewshift.load_model("nucla-va"), bare.session.catalogue)["figures"]
    assert scene.summary.text().startswith(f"Accuracy {figures['accuracy_without_copies']['value']:.1%}")
    assert "on 369 unseen clips" in scene.summary.text()


def test_half_the_flow_has_a_quarter_of_the_error(bare):
    bare.enter("flow error", models=[Halver()])
    assert bare.view("predicted").picture.caption == "from C001 · error 0.25"
    assert np.allclose(bare.view("over time").curves.values, np.array([4, 8]) / np.sqrt(2))
    heat = bare.view("error").picture.frames[0].sum(-1)
    assert heat[:14].min() > heat[14:].max()
    area = bare.view("error").area()
    bare.qtbot.mouseMove(bare.view("error"), (area.center() - QPointF(0, area.height() / 4)).toPoint())
    bare.wait(lambda: "Error: 4.0 mm per frame; predicting no motion has 8.0" in QToolTip.text())
    assert "True: +8.0 right, +0.0 down" in QToolTip.text() and bare.view("true").mark == bare.view("error").mark
    QToolTip.hideText()


def test_arrows_follow_the_body_and_a_wrong_source_raises_the_error(bare):
    bare.enter("flow error", clip="sit-down-p1-c1")
    model, zero = np.square(bare.view("over time").curves.values).sum(0)
    assert bare.view("predicted").picture.caption.endswith(f"error {model / zero:.2f}") and model < 0.6 * zero
    cloud, frame = bare.scenes()[0].scene.cloud, int(bare.view("over time").curves.values[:, 1].argmax())
    for _, arrows in cloud.arrows:
        tails, tips = arrows[frame][np.isfinite(arrows[frame]).all((1, 2))].swapaxes(0, 1)
        assert (tips - tails)[:, 1].mean() < -0.03  # sitting down
        assert np.nanmin(np.linalg.norm(tails[:, None] - cloud.points[frame], axis=-1), 1).mean() < 0.04
    bare.click(bare.control("Swap the source"))
    bare.settle()
    assert "The source is stand-up-p1-c1" in bare.notes
    assert np.square(bare.view("over time").curves.values[:, 0]).sum() > 2 * model


def test_the_waving_hand_is_found_and_has_the_longest_arrow(bare):
    bare.enter("flow error", clip="wave-p1-c1", frame=25)
    assert "studio-parts" in bare.notes and "not the paper's" in bare.notes
    pixels = bare.pixels(bare.view("parts"))
    heights = [where(pixels, DARK[part])[:, 0].mean() for part in ("right hand", "left hand", "left leg")]
    assert heights == sorted(heights)
    bare.click(bare.view("parts"))
    scene = bare.view("cloud").scene
    ((_, arrows),) = scene.cloud.arrows
    longest = np.nanargmax(np.linalg.norm(arrows[25, :, 1] - arrows[25, :, 0], axis=-1))
    assert scene.bodies.layout.joints[longest] in ("right hand", "right wrist")
    assert np.nanmin(np.linalg.norm(scene.cloud.points[25] - arrows[25, longest, 0], axis=-1)) < 0.1
    bare.session.choose(flow_model="studio-depth")
    bare.settle()
    assert "parts" not in bare.cells and bare.view("cloud").scene.bodies is None


def test_every_workspace_fits_a_small_screen_in_the_light_theme(bare, takes):
    bare.window.resize(1366, 700)
    bare.enter("cameras", takes)
    bare.menu("Light or dark")
    navigation = bare.window.navigation
    for workspace, view in navigation.views.items():
        bare.click(navigation.tabs[workspace.tab])
        assert view.isVisible() and bare.session.workspace.tab == workspace.tab
        bare.click(view)
        bare.settle()
        assert bare.session.workspace is workspace and len(bare.window.workspace_stack.sheet()) in (12, LOOP)
        assert bare.window.size().toTuple() == (1366, 700)
        assert all(np.median(pixels) > 220 and (pixels.max(-1) < 200).sum() > 50 for pixels in bare.spaces())


def test_a_model_that_only_classifies_gives_its_scores_and_every_workspace_says_what_it_lacks(bare, takes):
    class Classifier:
        def predict(self, clip):
            return {"scores": [0.7, 0.2, 0.1], "classes": clip.dataset.classes[:3]}

    bare.enter("cameras", takes, models=[Classifier()])
    stack = bare.window.workspace_stack
    for workspace in WORKSPACES:
        bare.menu(f"{workspace.title}: {workspace.question}")
        assert stack.sheet().cells and not bare.window.error_label.isVisible()
    views = bare.session.results[VIEW_PANELS]
    assert views.scores.top[0] == ("drink water", pytest.approx(0.7)) and views.angles is None
    assert "only classifies" in views.after.message
    assert stack.widget(DATA_SET).summary.text().startswith("Accuracy 66.7%")
