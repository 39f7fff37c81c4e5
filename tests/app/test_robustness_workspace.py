import time

import numpy as np
from PySide6.QtCore import QPointF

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
    plot = widget.plots["yaw"]
    assert len(where(bare.pixels(plot), theme.palette["series 1"])) > 100
    assert "sample" in widget.summary.text()
    assert not widget.stop.isVisible()

    bare.click_at(plot, QPointF(*plot.points(plot.chart, 0)[-1]))
    result = widget.result
    changed = result.names[result.changed_clips(result.models[0], Condition("yaw", 180))].tolist()
    listed = bare.window.browser.clips
    assert changed and [listed.clip(row).name for row in range(listed.rowCount())] == changed
    assert bare.session.clip.name == changed[0]
    shown = bare.session.answers[CHANGED_CLIP]
    before, after = (np.diff(scene.bodies.points[0, 0, [4, 8], 0]) for scene in (shown.recorded, shown.changed))
    assert np.allclose(before, -after, atol=0.01)
    assert "→" in widget.answers.text()
    assert widget.classes.chart.title.startswith("Yaw")


def test_it_shows_partial_results_and_can_be_stopped_and_go_on(bare):
    class Slow(Scorer):
        pause = 0.003

        def predict(self, clip):
            time.sleep(self.pause)
            return super().predict(clip)

    model = Slow()
    widget = enter(bare, [model], 30, robustness_all_sides=True)
    bare.wait(lambda: widget.result is not None)
    bare.click(widget.stop)
    bare.settle()
    assert 0 < len(widget.result) < 30
    assert "Unfinished" in widget.summary.text()
    assert widget.stop.text() == "Go on"
    model.pause = 0
    bare.click(widget.stop)
    bare.settle()
    assert bare.session.answers[ROBUSTNESS_TEST].finished
    assert len(widget.result) == 30


def test_a_model_without_a_classifier_gets_a_reason_and_the_clip_is_still_shown(bare):
    widget = bare.enter("robustness", view_model="s-trans")
    assert "has no classifier" in widget.message.chart.lacks
    assert len(bare.session.answers[CHANGED_CLIP].changed)
    assert not widget.stop.isVisible()
