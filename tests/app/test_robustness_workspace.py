import time

import numpy as np

from driver import where
from stubs import Facer, Scorer
from viewshift.evaluation.robustness.changes import Condition
from viewshift.models.external.user_model import ExternalModel
from viewshift.workspaces.robustness import CHANGED_CLIP, ROBUSTNESS_TEST
from viewshift_app import theme


def enter(app, models, clips, **choices):
    """Without waiting for the test to end."""
    widget = app.enter("robustness", view_model="s-trans", robustness_clips=clips, **choices)
    app.session.open_models([ExternalModel.of(model, app.session.clip) for model in models])
    return widget


def test_a_click_on_a_point_lists_the_clips_that_changed_and_shows_the_change(bare):
    widget = enter(bare, [Facer()], 6)
    bare.settle()
    plot = bare.view("yaw")
    assert len(where(bare.pixels(plot), theme.palette["series 1"])) > 100
    assert "sample" in widget.summary.text()
    assert not bare.controls("Stop") + bare.controls("Go on")

    bare.click_at(plot, bare.find(plot, lambda hit: hit.value == (0, ("yaw", 180))))
    result = bare.session.results[ROBUSTNESS_TEST]
    changed = result.names[result.changed_clips(result.models[0], Condition("yaw", 180))].tolist()
    listed = bare.window.browser.clips
    assert changed and [listed.clip(row).name for row in range(listed.rowCount())] == changed
    assert bare.session.clip.name == changed[0]
    shown = bare.session.results[CHANGED_CLIP]
    before, after = (np.diff(scene.bodies.points[0, 0, [4, 8], 0]) for scene in (shown.recorded, shown.changed))
    assert np.allclose(before, -after, atol=0.01)
    assert "→" in bare.notes and f"On this clip, {Condition('yaw', 180).title}: " in bare.notes
    assert bare.view("classes").chart.title.startswith("Yaw")


def test_it_shows_partial_results_and_can_be_stopped_and_go_on(bare):
    class Slow(Scorer):
        pause = 0.003

        def predict(self, clip):
            time.sleep(self.pause)
            return super().predict(clip)

    model = Slow()
    widget = enter(bare, [model], 30, robustness_all_sides=True)
    bare.wait(lambda: bare.session.results[ROBUSTNESS_TEST] is not None)
    bare.click(bare.control("Stop"))
    bare.settle()
    assert 0 < len(bare.session.results[ROBUSTNESS_TEST]) < 30
    assert "Unfinished" in widget.summary.text()
    model.pause = 0
    bare.click(bare.control("Go on"))
    bare.settle()
    assert bare.session.results[ROBUSTNESS_TEST].finished
    assert len(bare.session.results[ROBUSTNESS_TEST]) == 30


def test_a_model_without_a_classifier_gets_a_reason_and_the_clip_is_still_shown(bare):
    bare.enter("robustness", view_model="s-trans")
    assert "has no classifier" in bare.notes
    assert len(bare.session.results[CHANGED_CLIP].changed)
    assert not bare.controls("Stop") + bare.controls("Go on")
