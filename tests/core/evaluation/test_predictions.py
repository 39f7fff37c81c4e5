import numpy as np
import pytest

import makers
import tiny
import viewshift
from viewshift.clip import Skeleton
from viewshift.evaluation.metrics import view_measures as measures
from viewshift.evaluation.metrics.squared_error import flow_errors
from viewshift.geometry.layouts import NTU25
from viewshift.geometry.schemes import FIXED, PAPER_SCHEMES
from viewshift.models.bundled import best_view_model
from viewshift.models.fixed import FixedScheme, apply_fixed
from viewshift.models.model_input import ModelInput
from viewshift.models.va_lstm.sequences import SkeletonBatch, sequence
from viewshift.sceneflow.crop_sources import depth_crops
from viewshift.training.loop import train


@pytest.fixture
def gappy(tmp_path):
    """Two people; the main actor is missing at the start and in the middle."""
    joints = makers.pair(30)
    joints[[0, 1, 12], 0] = joints[20:, 1] = 0
    makers.write_ntu(tmp_path / "data", "S001C001P001R001A055", joints)
    return viewshift.open(tmp_path / "data").clips[0]


@pytest.mark.parametrize("name", ["nucla-va", "sbu-va"])
def test_a_model_of_another_layout_moves_all_of_the_clips_joints(gappy, name):
    result = viewshift.load_model(name).predict(gappy)
    assert result.skeleton.shape == (30, 2, 25, 3) and not result.skeleton[2, 0, 1].any()
    expected = np.einsum("tij,tpkj->tpki", result.rotation, result.skeleton - result.translation[:, None, None])
    assert np.allclose(result.transformed[result.present], expected[result.present], atol=1e-5)
    assert not result.transformed[~result.present].any()
    assert np.linalg.det(result.rotation) == pytest.approx(1, abs=1e-4)
    assert np.array_equal(result.rotation[12], result.rotation[11])
    assert result.scores.sum() == pytest.approx(1, abs=1e-5) and len(result.scores) == len(result.classes)


@pytest.mark.parametrize("scheme", PAPER_SCHEMES)
def test_every_scheme_trains_and_shows_what_its_network_was_given(tmp_path, demo, scheme):
    train(tiny.va_run(tmp_path, f"scheme={scheme}", "steps=3", "validation=0"))
    model, clip = viewshift.load_model(tmp_path), demo["two-people-meeting-p1-c2"]
    result = model.predict(clip)
    if scheme in FIXED:
        given = SkeletonBatch.of([sequence(clip.skeleton(), model.spec)]).prepared(model.spec).joints[0]
        assert np.allclose(result.transformed, given, atol=1e-5)
        assert np.allclose(result.transformed, apply_fixed(scheme, clip.skeleton()).transformed, atol=1e-5)
    else:
        assert (result.angles.any(), result.translation.any()) == (scheme != "va-trans", scheme != "va-rota")


def test_a_clip_opens_with_the_model_that_sees_its_people(demo):
    names = [best_view_model(demo[name], demo[name].skeleton()) for name in ("walk-p1-c1", "two-people-meeting-p1-c1")]
    assert names == ["nucla-va", "sbu-va"]


def test_the_measures_of_the_fixed_schemes_are_their_known_values(faultless_demo):
    skeletons = [clip.skeleton() for clip in faultless_demo["walk-p2-c1"].take]

    def under(scheme):
        return lambda some: [apply_fixed(scheme, skeleton) for skeleton in some]

    plain, turned, pinned = (under(scheme) for scheme in ("s-trans", "s-trans+s-rota", "f-trans"))
    inputs = [ModelInput(clip) for clip in faultless_demo["walk-p2-c1"].take]
    assert measures.residual(FixedScheme("s-trans"), inputs) == pytest.approx(1)
    assert measures.residual(FixedScheme("s-trans+s-rota"), inputs) == pytest.approx(0, abs=1e-4)
    assert [measures.travel_kept(adapt(skeletons), NTU25) for adapt in (plain, pinned)] == [1, 0]
    assert measures.spread([plain(skeletons)]) > 0.3
    assert measures.spread([turned(skeletons)]) == pytest.approx(0, abs=1e-4)
    assert measures.spread([plain(skeletons)], fit=True) == pytest.approx(0, abs=1e-4)
    still = Skeleton(makers.person(stride=0)[:, None], np.ones((20, 1), bool), NTU25)
    assert measures.travel_kept(plain([still]), NTU25) is None


def test_flow_comes_for_every_camera_and_frame_with_the_source_first(demo):
    result = viewshift.load_model("studio-depth").predict(clip := demo["sit-down-p1-c3"])
    assert result.views == ("C003", "C001", "C002") and result.rendered and result.box.shape == (3, 4)
    assert result.predicted.shape == result.target.shape == (3, clip.skeleton().frames, 28, 28, 3)
    assert np.array_equal(result.target[:, -1], result.target[:, -3])
    assert result.target[..., 1].sum() > 0  # sitting goes down
    assert np.square(result.predicted - result.target)[1:].sum() < 0.6 * np.square(result.target[1:]).sum()


@pytest.mark.parametrize("frames", [1, 2, 5])
def test_very_short_clips_get_finite_results(tmp_path, frames):
    makers.write_ntu(tmp_path, "S001C001P001R001A001", makers.person(frames))
    clip = viewshift.open(tmp_path).clips[0]
    flow, view = (viewshift.load_model(name).predict(clip) for name in ("studio-depth", "nucla-va"))
    for array in (flow.predicted[0], flow.target[0], view.transformed):
        assert len(array) == frames and np.isfinite(array).all()


def test_the_bundled_flow_model_needs_its_source(demo):
    model = viewshift.load_model("studio-depth")
    takes = [depth_crops(demo[f"{name}-p2-c1"], model.crop_format) for name in ("sit-down", "stand-up", "pick-up")]
    errors = flow_errors(model, takes)
    assert errors["cross_view"] < 0.6 and errors["wrong_source"] > 0.9


def test_a_model_that_does_not_fit_says_why(studio_folder):
    video = viewshift.open(next(studio_folder.glob("*/*_rgb.avi"))).clips[0]
    for name, reason in (
        ("nucla-va", "has no skeleton file"),
        ("studio-depth", "colour only; flow needs masked depth"),
    ):
        with pytest.raises(viewshift.UserError, match=reason):
            viewshift.load_model(name).predict(video)
