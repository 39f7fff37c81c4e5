"""What is written once over the capabilities, checked on models whose answers are known."""

from dataclasses import replace

import numpy as np
import pytest

import makers
import viewshift
from stubs import Facer
from viewshift.data.catalogue import Catalogue
from viewshift.evaluation.data_set_inference import infer_data_set
from viewshift.evaluation.metrics.squared_error import FlowErrors, ScoredTake
from viewshift.export.figure.automatic_selection import fitting_clip
from viewshift.geometry.layouts import KINECT20, NTU25, convert
from viewshift.models.external.result_validation import as_result
from viewshift.models.external.stored_results import read_result
from viewshift.models.external.user_model import ExternalModel
from viewshift.models.va_lstm.network import VaLstm
from viewshift.panels import builders
from viewshift.panels.flows import flow_panels
from viewshift.progress import silent
from viewshift.sceneflow.depth_crop import DepthCrop


class Copier:
    """Says that every camera moves as the source does, but by 1 at most. Its source is no array."""

    def read_source(self, crop):
        return {"speed": min(crop.flow.max(), 1), "frames": len(crop.depth)}

    def loop_source(self, source, frames):
        return source | {"frames": frames}

    def own_flow(self, source, crop):
        return np.full((source["frames"], 2, 2, 3), source["speed"])

    cross_flow = own_flow


def test_the_median_clip_is_not_swayed_by_one_large_motion():
    errors = FlowErrors(Copier())
    for frames, speed in ((2, 1), (3, 0.5), (4, 10)):
        take = [DepthCrop(n, None, np.ones((frames, 2, 2)), np.full((frames, 2, 2, 3), speed)) for n in (1, 2)]
        errors.add(ScoredTake.by_true_flow(take), Copier().read_source(take[0]))
    pooled = errors.finish()
    energy = 2 * 1 + 3 * 0.25 + 4 * 100
    assert pooled["cross_view"].relative == pytest.approx(4 * 81 / energy)
    assert pooled["cross_view"].median_clip == pooled["reconstruction"].median_clip == 0
    assert pooled["wrong_source"].relative == pytest.approx((3 * 0.25 + 4 * 9.5**2) / energy)
    assert pooled["wrong_source"].median_clip == pytest.approx(0.95**2)


def test_each_camera_beside_real_depth_says_that_it_is_rendered(tmp_path, cli):
    makers.write_utd(tmp_path / "data", "a1_s1_t1", convert(makers.person(6, stride=0.1), NTU25, KINECT20))
    clip = viewshift.open(tmp_path / "data").clips[0]
    result = viewshift.load_model("studio-depth").predict(clip)
    result.save(tmp_path / "result.npz")
    assert result.rendered and read_result(tmp_path / "result.npz").rendered_views == (False, True, True)

    *_, run = builders.flows(clip, "studio-depth")
    panels = flow_panels(clip, run)
    assert [panels.predicted[camera].rendered for camera in (1, 2, 3)] == [False, True, True]
    assert panels.true[2].caption == "skeleton of C001"
    assert "From real depth" in panels.predicted[2].detail

    options = ("--model", "studio-depth", "--data", tmp_path / "data", "--json")
    mixed = cli("evaluate", *options, "--depth", "mixed")
    assert mixed["rendered"] and "the source is real depth" in mixed["notes"][0]
    assert mixed["figures"]["cross_view"]["median_clip"] == pytest.approx(mixed["figures"]["cross_view"]["value"])
    recorded = cli("evaluate", *options, "--depth", "recorded")
    assert not recorded["rendered"] and "cross_view" not in recorded["figures"]


def test_data_set_inference_classifies_each_clip_once(demo, monkeypatch):
    batches = []
    encode = VaLstm.encode
    monkeypatch.setattr(VaLstm, "encode", lambda *given: batches.append(len(given[1])) or encode(*given))
    *_, results = infer_data_set(demo.clips[:6], "nucla-va", silent)
    assert batches == [6 * 2]  # each clip and its mirror image
    assert results.usable.all() and results.shares and np.isfinite(results.numbers["heading"]).all()


def test_a_users_model_is_asked_once_for_its_camera_and_its_scores(demo):
    class Counted(Facer):
        calls = 0

        def predict(self, clip):
            self.calls += 1
            return super().predict(clip)

    theirs = Counted()
    model = ExternalModel.of(theirs, demo.clips[0])
    views = builders.views(demo.clips[1], model)
    assert theirs.calls == 2 and views.angles and views.scores.top


def test_a_result_names_its_layout():
    joints = makers.person(3)
    given = {"skeleton": joints, "transformed": joints}
    assert as_result(given, "mine").layout == "ntu25"
    with pytest.raises(viewshift.UserError, match="25 joints, and the layout kinect20 has 20"):
        as_result(given | {"layout": "kinect20"}, "mine")


def test_picking_a_clip_for_a_figure_makes_few_of_a_large_catalogue(demo):
    lone = [replace(demo.clips[0], name=f"c{n}", take_name=f"t{n}", neighbours={}) for n in range(2000)]
    catalogue = Catalogue([*lone, *(replace(clip, neighbours={}) for clip in demo["wave-p1-c1"].take)])
    made = set()
    table = catalogue.clips
    catalogue.clips = replace(table, clip=lambda row: made.add(row) or table.clip(row))
    assert fitting_clip(catalogue).name.startswith("wave-p1") and len(made) < 200
