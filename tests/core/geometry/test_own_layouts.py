"""Every built-in layout, and a user's own from a small file, works everywhere."""

import json
import subprocess
import sys

import numpy as np
import pytest

import viewshift
from makers import write_own
from tiny import VA, sets
from viewshift.data.autodetect.detection import Convention, auto_detect
from viewshift.data.own_layouts import layout_from_names, read_layout
from viewshift.errors import BadFile
from viewshift.geometry.floor import level
from viewshift.geometry.joint_names import understood
from viewshift.geometry.layouts import COCO17, LAYOUTS, MEDIAPIPE33, NTU25, convert, layout_named
from viewshift.geometry.schemes import fixed_transform
from viewshift.models.va_lstm.augment import _bone_basis

# No spine, head, hands or feet, and a joint that means nothing to viewshift.
NAMES = [f"{side}_{part}" for side in "lr" for part in ("hip", "knee", "ankle", "shoulder", "elbow", "wrist")] + ["Tag"]
PARENTS = [-1, 0, 1, 0, 3, 4, 0, 6, 7, 6, 9, 10, 3]
OWN = layout_from_names(NAMES, PARENTS)
NEW = [*(layout for layout in LAYOUTS.values() if layout.name not in ("ntu25", "kinect20", "openni15")), OWN]


@pytest.mark.parametrize(
    "spelling",
    [
        "mixamorig:{Side}Shoulder mixamorig:{Side}Arm mixamorig:{Side}ForeArm mixamorig:{Side}Hand "
        "mixamorig:{Side}UpLeg mixamorig:{Side}Leg mixamorig:{Side}Foot mixamorig:{Side}ToeBase",
        "clavicle_{s} upperarm_{s} lowerarm_{s} hand_{s} thigh_{s} calf_{s} foot_{s} ball_{s}",
        "shoulder.{S} upper_arm.{S} forearm.{S} hand.{S} thigh.{S} shin.{S} foot.{S} toe.{S}",
        "{s}clavicle {s}humerus {s}radius {s}wrist {s}femur {s}tibia {s}foot {s}toes",
        "{S}Collar {S}Shoulder {S}Elbow {S}Wrist {S}Hip {S}Knee {S}Ankle {S}Foot",
        "CLAVICLE_{SIDE} K4ABT_JOINT_SHOULDER_{SIDE} Elbow{Side} {side}wrist {SIDE}_HIP {side}-knee Ankle{Side} "
        "{SIDE}_FOOT_INDEX",
        "Bip01_{S}_Clavicle Bip01_{S}_UpperArm Bip01_{S}_Forearm Bip01_{S}_Hand Bip01_{S}_Thigh Bip01_{S}_Calf "
        "Bip01_{S}_Foot Bip01_{S}_Toe0",
    ],
)
def test_usual_spellings_are_understood(spelling):
    parts = ("collar", "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "foot")
    names = []
    for side in ("left", "right"):
        names += spelling.format(side=side, Side=side.title(), SIDE=side.upper(), s=side[0], S=side[0].upper()).split()
    assert understood(names) == [f"{side} {part}" for side in ("left", "right") for part in parts]


def test_names_of_a_built_in_layout_give_it():
    for layout in (COCO17, MEDIAPIPE33):
        assert layout_from_names([name.upper().replace(" ", "_") for name in layout.joints]) is layout


@pytest.mark.parametrize("seed", range(5))
def test_any_further_joints_in_any_order_make_a_layout_that_its_name_brings_back(seed, demo):
    rng = np.random.default_rng(seed)
    odd = [
        "left",
        "left_tail",
        "r_foot",
        "l_hip",
        "a:b,c",
        "",
        "Läufer",
        "左手",
        "l_wing",
        "r_wing",
        "l_wing",
        "1",
        "L",
    ]
    for _ in range(10):
        names = list(rng.permutation(NAMES + list(rng.choice(odd, 8))))
        layout = layout_from_names(
            names, [int(rng.integers(-1, joint)) if joint else -1 for joint in range(len(names))]
        )
        assert layout_named(layout.name) == layout
        assert sorted(layout.mirror) == list(range(len(names)))
        joints = demo["wave-p1-c1"].skeleton().joints[0]
        assert np.allclose(convert(convert(joints, NTU25, layout), layout, NTU25)[:, 4:7], joints[:, 4:7], atol=1e-5)


@pytest.mark.parametrize("layout", NEW, ids=lambda layout: layout.title)
def test_a_layout_stands_in_for_ntu_s_upright_and_in_one_piece(layout, demo):
    original = demo["wave-p1-c1"].skeleton().joints
    joints = convert(original, NTU25, layout)
    assert np.linalg.norm(convert(joints, layout, NTU25) - original, axis=-1).mean(0).max() < 0.2
    assert auto_detect(joints, Convention(layout.name)).interpretations[0].convention.up == "y"
    assert np.abs(level(joints[:, 0], layout).rotation - level(original[:, 0], NTU25).rotation).max() < 0.05
    turns = [fixed_transform("s-trans+s-rota", *pair)[0][0] for pair in ((joints, layout), (original, NTU25))]
    assert np.abs(turns[0] - turns[1]).max() < 0.15
    to_bones = _bone_basis(layout)[0]
    assert np.count_nonzero(to_bones.sum(1)) == 1  # moving the body changes only its root


def rows(separator, parent=lambda place: NAMES[place] if place >= 0 else ""):
    return "".join(f"{name}{separator}{parent(place)}\n" for name, place in zip(NAMES, PARENTS, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        rows(","),
        rows(" "),
        rows("\t", str),
        "\ufeffMy rig\r\n\r\nJoint;Parent\r\n" + rows(";").replace("\n", "\r\n") + ";\r\n",
        "index,name,parent\n" + "".join(f"{i},{row}\n" for i, row in enumerate(rows(",", float).split())),
        json.dumps({"joints": NAMES, "parents": PARENTS}),
        json.dumps({"Joint names": NAMES, "Parents": [NAMES[place] if place >= 0 else None for place in PARENTS]}),
    ],
    ids=range(7),
)
def test_a_layout_file_may_be_a_table_or_json(text, tmp_path):
    (tmp_path / "rig").write_bytes(text.encode())
    assert read_layout(tmp_path / "rig") == OWN


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (rows(",").replace("r_knee", "r_nee"), "no joint is understood as the left knee, right knee"),
        (rows(",") + "Cap,Hat\n", "the parent 'Hat' is not one of the joints"),
        (rows(",") + "Tag,l_hip\n", "has the joint 'Tag' 2 times"),
        (rows(",", lambda place: place + 1), "go round in a circle; count joints from 0"),
        (json.dumps({"joints": NAMES, "parents": [-1]}), "13 joints and 1 parents"),
        ('{"joints": 3}', "should be like"),
        ("{", "not valid JSON"),
    ],
    ids=range(7),
)
def test_a_bad_layout_file_names_the_cause(text, cause, tmp_path):
    (tmp_path / "rig").write_text(text)
    with pytest.raises(BadFile, match=cause):
        read_layout(tmp_path / "rig")


@pytest.mark.parametrize(
    "name", ["own:", "own:a:b", "own:a,a:-1,0", OWN.name.replace("tag", "left tag"), OWN.name + "9"]
)
def test_a_damaged_name_is_refused(name):
    with pytest.raises(viewshift.UserError):
        layout_named(name)


def saved(layout, demo, folder):
    for action in ("wave", "kick"):
        for performer in range(1, 5):
            joints = convert(demo[f"{action}-p{performer}-c1"].skeleton().joints[10:50:5], NTU25, layout)
            write_own(folder / f"{action}{performer}.npz", joints, layout.name, label=action, performer=performer)
    return viewshift.open(folder)


def test_the_bundled_models_take_every_layout(demo, tmp_path):
    model = viewshift.load_model("nucla-va", device="cpu")
    for layout in NEW:
        clip = saved(layout, demo, tmp_path / layout.title)["wave1"]
        result = model.predict(clip)
        assert layout_named(result.layout) == layout and result.transformed.shape == clip.skeleton().joints.shape
    flow = viewshift.load_model("studio-parts", device="cpu").predict(clip)
    assert np.abs(flow.target).max() > 0.005 and np.isfinite(flow.predicted).all()


def test_a_model_of_an_own_layout_opens_in_a_process_that_never_saw_it(demo, tmp_path, cli):
    saved(OWN, demo, tmp_path / "data")
    cli("train", "va", "--data", tmp_path / "data", "--out", tmp_path / "run", *sets([*VA, "steps=2", "checks=1"]))
    model = viewshift.load_model(tmp_path / "run", device="cpu")
    assert model.predict(demo["kick-p1-c1"]).classes == ("kick", "wave")
    script = (
        "import sys; from viewshift.models.va_lstm.spec import VaSpec; from viewshift.geometry import layouts;"
        "print(layouts.layout_named(VaSpec.model_validate_json(sys.argv[1]).layout).joints)"
    )
    stored = model.card.architecture.model_dump_json()
    assert subprocess.check_output([sys.executable, "-c", script, stored], text=True).strip() == str(OWN.joints)


def test_motion_capture_of_a_jump_down_keeps_its_own_floor(demo):
    joints = demo["wave-p1-c1"].skeleton().joints[:, 0]
    standing = level(joints, NTU25)(joints)
    jumping = standing + np.linspace([0, 0.8, -1], [0, 0, 1], len(joints))[:, None]
    assert np.array_equal(level(jumping, NTU25).rotation, np.eye(3))
    assert not np.allclose(level(jumping + np.array([0, -1, 3]), NTU25).rotation, np.eye(3), atol=0.05)
