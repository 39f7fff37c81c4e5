"""What a config tells is read from it. What it does not tell is asked for, never guessed."""

import pytest
import yaml

from viewshift.errors import UserError
from viewshift.models.external.classifiers.config import card_from_config, check_against_run, read_config

CTR = "feeders.feeder_ntu.Feeder"
AGCN = "feeders.feeder.Feeder"


@pytest.fixture
def card(tmp_path):
    def make(feeder, data_path, settings=None, model=None, **options):
        fields = {
            "feeder": feeder,
            "test_feeder_args": {"data_path": data_path, "debug": False, **(settings or {})},
            "model": "model.net.Model",
            "model_args": {"num_class": 60, "num_point": 25, **(model or {})},
        }
        (tmp_path / "config.yaml").write_text(yaml.dump(fields))
        return card_from_config(read_config(tmp_path / "config.yaml"), "m", options)

    return make


@pytest.mark.parametrize(
    ("feeder", "data_path", "classes", "expected"),
    [
        (CTR, "data/ntu/NTU60_CV.npz", 60, ("ctr-gcn", "joint", 64, "ntu60-xview")),
        (CTR, "data/ntu120/NTU120_CSet.npz", 120, ("ctr-gcn-120", "joint", 64, "ntu120-xset")),
        (AGCN, "./data/ntu/xsub/val_data_bone.npy", 60, ("2s-agcn", "bone", 300, "ntu60-xsub")),
        (AGCN, r"D:\bone\ntu\val_data_joint_motion.npy", 60, ("2s-agcn", "joint-motion", 300, "")),
        ("feeder.feeder.Feeder", "./data/NTU-RGB-D/xview/val_data.npy", 60, ("st-gcn", "joint", 300, "ntu60-xview")),
    ],
)
def test_the_published_configs_need_no_options(card, feeder, data_path, classes, expected):
    made = card(feeder, data_path, model={"num_class": classes})
    assert (made.convention, made.stream, made.frames, made.protocol) == expected
    assert len(made.classes) == classes


def test_ctr_gcns_settings_are_read_as_a_run_stores_them(card):
    made = card(CTR, "NTU60_CS.npz", {"window_size": 120, "p_interval": (0.9,), "bone": True, "vel": True})
    assert (made.frames, made.crop, made.stream) == (120, 0.9, "bone-motion")


def test_ucla(card):
    model = {"num_class": 10, "num_point": 20, "num_person": 1, "graph": "graph.ucla.Graph"}
    made = card("feeders.feeder_ucla.Feeder", "bone", model=model)
    assert (made.convention, made.layout, made.stream, made.dataset) == ("ctr-gcn-ucla", "kinect20", "bone", "nucla")


@pytest.mark.parametrize(
    ("settings", "model", "options", "message"),
    [
        ({"data_path": "/home/ubuntu/val_data_joint.npy"}, {}, {}, "give --convention"),
        ({"align": True}, {}, {}, "`align` may change the input"),
        ({"align": True}, {}, {"convention": "2s-agcn"}, "give --stream"),
        ({"normalization": True}, {}, {"convention": "2s-agcn"}, "`normalization`"),
        ({}, {"num_class": 12}, {}, "give --classes"),
        ({}, {"num_class": 12}, {"classes": "ntu60"}, "has 12 classes, and --classes names 60"),
        ({}, {"num_point": 21}, {}, "takes 21 joints"),
        ({}, {}, {"convention": "va-cnn"}, "unknown convention"),
        ({}, {}, {"crop": 0.9}, "only the conventions ctr-gcn"),
        ({}, {}, {"joints": [25]}, "from 0 to 24"),
        ({}, {}, {"protocol": "xview"}, "those of ntu60 are"),
    ],
)
def test_what_cannot_be_told_is_refused(card, settings, model, options, message):
    with pytest.raises(UserError, match=message):
        card(AGCN, "data/ntu/xview/val_data_joint.npy", settings, model, **options)


def test_own_classes_and_joints(card, tmp_path):
    (tmp_path / "names.txt").write_bytes("wave\r\nprüfen \r\n\r\n".encode("utf-8-sig"))
    options = {"convention": "st-gcn", "layout": "ntu25", "joints": [0, 3, 7], "classes": str(tmp_path / "names.txt")}
    made = card("my.Feeder", "lab.npy", model={"num_class": 2, "num_point": 3}, **options)
    assert (made.classes, made.dataset, made.input_shapes) == (("wave", "prüfen"), "", [(300, 2, 3, 3)])


@pytest.mark.parametrize("text", ["model: [", "- a list", "model: !!python/name:math.sin ''"])
def test_what_is_no_config_is_refused(tmp_path, text):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(UserError, match=r"not plain YAML|has no `model`"):
        read_config(tmp_path / "config.yaml")


@pytest.mark.parametrize(
    ("weights", "option"),
    [
        ("ctrgcn_bone/runs-65.pt", "stream"),
        ("runs/ntu_cs_agcn_joint_motion-49.pt", "stream"),
        ("ntu_cv/runs-65.pt", "protocol"),
    ],
)
def test_a_checkpoint_that_is_named_after_another_stream_or_split_is_refused(card, tmp_path, weights, option):
    made = card(CTR, "data/ntu/NTU60_CS.npz")
    with pytest.raises(UserError, match=f"give the right one as --{option}"):
        check_against_run(made, tmp_path / weights, {})
    check_against_run(made, tmp_path / weights, {option: getattr(made, option)})
    check_against_run(made, tmp_path / "backbone_level2/runs-65.pt", {})


def test_the_config_that_a_run_left_beside_its_checkpoint_tells_its_stream(card, tmp_path):
    of_joints = card(CTR, "data/ntu/NTU60_CS.npz", {"bone": False})
    of_bones = card(CTR, "data/ntu/NTU60_CS.npz", {"bone": True})
    check_against_run(of_bones, tmp_path / "runs-65.pt", {})
    with pytest.raises(UserError, match=r"its stream is bone, going by the config\.yaml beside it"):
        check_against_run(of_joints, tmp_path / "runs-65.pt", {})
