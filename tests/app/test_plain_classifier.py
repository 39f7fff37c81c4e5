"""A model that gives only scores, in every workspace."""

import pytest

import makers
from stubs import Scorer
from viewshift.workspaces.registry import WORKSPACES


def test_a_plain_classifier_shows_its_scores_and_breaks_no_workspace(bare, tmp_path):
    for camera in (1, 2):
        makers.write_ntu(tmp_path, f"S001C00{camera}P001R001A001", makers.person(6))
    bare.enter("what if", tmp_path, models=[Scorer()])
    assert bare.view("scores of view_model").chart.top[0] == ("drink water", pytest.approx(0.7))
    for workspace in WORKSPACES:  # the fixture fails the test if a job crashes
        bare.session.choose(workspace=workspace.name)
        bare.settle()
