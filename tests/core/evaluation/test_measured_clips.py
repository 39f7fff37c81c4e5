"""Choosing clips by a model's measures, and the figures that show such clips."""

import csv

import numpy as np
import pytest

import makers
import viewshift
from viewshift.data.measure_names import MEASURES
from viewshift.data.selection import Filter, select
from viewshift.evaluation.data_set_inference import finished_results
from viewshift.evaluation.measured_clips import measures_of, select_by_models
from viewshift.geometry.rotations import yaw
from viewshift.models.external.user_model import ExternalModel
from viewshift.panels.data_set_charts import charts
from viewshift.progress import silent

TURNS = (0, 50, 20, 35)  # degrees by which each performer turns in the course of a clip
HEADINGS = {1: 0, 2: 40, 3: -60}  # of each camera


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("turning")
    pose = makers.person(1)[0]
    centre = pose.mean(0)
    for performer, turn in enumerate(TURNS, 1):
        for camera, heading in HEADINGS.items():
            angles = heading + turn * np.array([0, 0, 0, 0.5, 1, 0.5, 0, 0])
            joints = np.array([(pose - centre) @ yaw(angle) + centre for angle in angles])
            makers.write_ntu(folder, f"S001C00{camera}P00{performer}R001A00{1 + performer % 2}", joints)
    return viewshift.open(folder)


def right_on(data, performers):
    class Partly:
        name = f"right on {len(performers)}"

        def predict(self, clip):
            scores = np.array([0.8, 0.2] if (clip.label == 0) == (clip.performer in performers) else [0.2, 0.8])
            return {"scores": scores, "classes": clip.dataset.classes[:2]}

    return ExternalModel.of(Partly(), data.clips[0])


def test_clips_are_filtered_and_sorted_by_swing(data):
    clips = select_by_models(data, "camera=2 swing > 15 sort=-swing", ["f-trans+f-rota"])
    assert [clip.performer for clip in clips] == [2, 4, 3]
    clips = select_by_models(data, "camera=1 swing>15 swing<=40° spread<1 sort=swing", ["f-trans+f-rota"])
    assert [clip.performer for clip in clips] == [3, 4]  # spread is of the whole take, though one camera is chosen


def test_clips_are_filtered_by_one_models_answers_or_by_two(data):
    models = [right_on(data, {1, 2}), right_on(data, {2, 3})]
    for text, performers in {
        "answer=wrong": {3, 4},
        "change=fixed": {3},
        "change=broken": {1},
        "error<50": {1, 2},
    }.items():
        assert {clip.performer for clip in select_by_models(data, text, models)} == performers


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("swing=30", "compare swing with a number"),
        ("swing>nan", "compare swing with a number"),
        ("flow_error>50%", "as in flow_error>0.5"),
        ("confidence>0.9", "is in percent; write 90, or else 0.9%"),
        ("swng>3", "there is no field 'swng'"),
        ("camera>1", "give camera one value"),
        ("answer=maybe", "answer=right or answer=wrong"),
        ("sort=camera", "sort by one of"),
        ("flow_error>1", "that needs a flow model"),
        ("change=fixed", "that needs two classifiers"),
        ("swing>170", "no clip matches"),
        ("clips=nobody", "no clip named"),
    ],
)
def test_a_bad_measure_is_refused_with_its_cause(data, text, cause):
    with pytest.raises(viewshift.UserError, match=cause):
        select_by_models(data, text, ["f-trans+f-rota"])


def test_spaces_round_a_sign_count_only_within_quotes():
    assert Filter.parse("camera = 2 spread > 3cm") == Filter.parse("camera=2 spread>3")
    assert Filter.parse("""action="a < b" clips='c = d'""") == Filter(action="a < b", clips=("c = d",))


def test_models_are_not_compared_on_clips_that_are_chosen_by_the_outcome(data):
    models = [right_on(data, {1, 2}), right_on(data, {2, 3})]
    with pytest.raises(viewshift.UserError, match="would decide the comparison"):
        viewshift.figure("paired", data, model=models, where="answer=wrong")


def test_a_grids_numbers_list_its_clips_though_no_model_answers(data):
    table = viewshift.figure("grid", data, model="torso", tiles=2).table
    assert table["clip"].tolist() == [clip.name for clip in data[:2]] and table.score.isna().all()


def test_a_filter_reads_its_own_text_and_needs_a_model_for_measures(data):
    wanted = Filter.parse("wave clips=b,a tilt>=-2.5 error>0.5% answer=wrong sort=-swing camera=2")
    assert Filter.parse(str(wanted)) == wanted and wanted.measures == {"tilt", "error", "answer", "swing"}
    with pytest.raises(viewshift.UserError, match="there is no model here"):
        select(data, "swing>1")
    assert measures_of(finished_results(data.clips, "raw", silent)).keys() >= MEASURES.keys()


@pytest.mark.parametrize(("scheme", "share"), [("f-trans+f-rota", "100%"), ("s-trans", "0%")])
def test_the_angle_against_the_bodys_facing_tells_what_a_model_follows(data, scheme, share):
    chart = charts(finished_results(data.clips, scheme, silent)).facing
    assert chart.points[:3, 0] - chart.points[0, 0] == pytest.approx(list(HEADINGS.values()), abs=0.5)
    assert f"follows {share} of" in chart.finding


def test_the_figures_of_two_models_carry_their_numbers(data, tmp_path):
    def numbers(kind, **settings):
        viewshift.figure(kind, data, tmp_path / f"{kind}.svg", **settings)
        viewshift.figure(kind, data, tmp_path / f"{kind}.csv", **settings)
        return list(csv.DictReader((tmp_path / f"{kind}.csv").read_text("utf-8-sig").splitlines()))

    models = [right_on(data, {1}), right_on(data, {1, 2, 3})]
    whole = numbers("paired", model=models)[0]
    assert (whole["a"], whole["b"], whole["better"], whole["takes"]) == ("0.25", "0.75", "6", "4")
    shown = numbers("grid", model=models, where="change=fixed camera=3", tiles=1)
    assert [(row["clip"], row["top_class"] == row["action"]) for row in shown] == [
        ("S001C003P002R001A001", False),
        ("S001C003P002R001A001", True),
    ]
    assert len(numbers("facing", model="f-trans+f-rota", where="swing>30 sort=-swing")) == 6
    with pytest.raises(viewshift.UserError, match="give two or more"):
        viewshift.figure("paired", data, tmp_path / "one.svg", model=models[0])
