import numpy as np

from viewshift.evaluation.metrics.view_measures import spread
from viewshift.geometry.layouts import NTU25
from viewshift.models.model_input import ModelInput
from viewshift.models.references import loaded


def test_a_clip_has_the_same_faults_every_time(demo):
    clip = demo["wave-p1-c1"]
    assert np.array_equal(clip.skeleton().joints, clip.skeleton().joints)


def test_the_cameras_disagree_as_real_ones_do_and_the_learned_camera_beats_the_fixed_scheme(demo):
    takes = [[ModelInput(clip) for clip in take] for take in demo.takes if take.clips[0].performer == 1]
    fixed, learned = (spread([loaded(name).adapt(take) for take in takes]) for name in ("s-trans+s-rota", "nucla-va"))
    assert 0.06 < learned < fixed < 0.25


def test_limbs_stay_in_one_piece(demo):
    joints = demo["kick-p2-c2"].skeleton().joints[:, 0]
    parents, children = np.transpose(NTU25.bones)
    assert np.linalg.norm(joints[:, children] - joints[:, parents], axis=-1).std(0).max() < 0.025
