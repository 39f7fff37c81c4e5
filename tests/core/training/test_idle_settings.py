"""A typed setting of the cross-view family that can do nothing is refused."""

from dataclasses import replace

import pytest

import tiny
import viewshift
from viewshift.training.loop import train
from viewshift.training.resuming import settings_of
from viewshift.training.run import Run

STUDIO_ONLY = ("jitter", "pairs", "walks", "props", "gestures", "sensor_noise", "slowest", "fastest", "heading")


@pytest.mark.parametrize(
    ("preset", "changes"),
    [
        *(("xview", ("depth=recorded", f"{key}=0.5")) for key in STUDIO_ONLY),
        ("xview", ("depth=recorded", "mirror=true")),
        ("xview-paper", ("quiet=0.1",)),
        ("action", ("encoder=studio-depth", "mode=fix", "encoder_lr=0.1")),
    ],
)
def test_only_a_change_that_the_user_typed_is_refused(tmp_path, preset, changes):
    run = Run(preset, ("demo",), tmp_path, changes)
    with pytest.raises(viewshift.UserError, match=f"{changes[-1].partition('=')[0]} = .* does nothing"):
        settings_of(run, "demo")
    settings_of(replace(run, kept=changes[-1:]), "demo")


def test_depth_that_turns_out_to_be_recorded_refuses_a_new_run_but_not_a_stored_one(tmp_path, studio_folder):
    run = tiny.flow_run(tmp_path, "steps=1", "slowest=1", "jitter=0.5", data=studio_folder, resume=True)
    with pytest.raises(viewshift.UserError, match=r"jitter = 0\.5 does nothing with depth = 'recorded'"):
        train(run)
    train(replace(run, kept=("jitter=0.5",)))
    assert train(run).step == 1
