"""A typed setting of the cross-view family that can do nothing gets a warning."""

from dataclasses import replace

import pytest

import tiny
from viewshift.training.config import no_effect_warnings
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
def test_only_a_change_that_the_user_typed_gets_a_warning(tmp_path, preset, changes):
    run = Run(preset, ("demo",), tmp_path, changes)
    settings = settings_of(run, "demo")
    (warning,) = no_effect_warnings(settings, run.typed)
    assert warning.startswith(f"warning: {changes[-1].partition('=')[0]} = ") and "changes nothing" in warning
    assert not no_effect_warnings(settings, replace(run, kept=changes[-1:]).typed)


def test_depth_that_turns_out_to_be_recorded_warns_a_new_run_but_not_a_stored_one(tmp_path, studio_folder):
    run = tiny.flow_run(tmp_path, "steps=1", "slowest=1", "jitter=0.5", data=studio_folder, resume=True)
    for warnings in (1, 0):
        reports = []
        assert train(run, reports.append).step == 1
        assert (
            sum("jitter = 0.5 changes nothing with depth = 'recorded'" in note for note in reports[0].notes) == warnings
        )
