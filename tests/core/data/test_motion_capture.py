"""BVH, C3D and TRC files give the joints that they were written from, or a message."""

import struct

import ezc3d
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import viewshift
from viewshift.data.autodetect.detection import auto_detect
from viewshift.data.formats import bvh, c3d, trc
from viewshift.data.io import c3d_file
from viewshift.data.io.c3d_file import read_header
from viewshift.errors import BadFile


# A figure in centimetres that faces +z: each joint's name in the file and in viewshift, its offset, and its children.
def limbs(side, x):
    arm = [("Arm", "shoulder", (18 * x, 0, 0)), ("ForeArm", "elbow", (28 * x, 0, 0)), ("Hand", "wrist", (25 * x, 0, 0))]
    leg = [("UpLeg", "hip", (9 * x, 0, 0)), ("Leg", "knee", (0, -42, 0)), ("Foot", "ankle", (0, -41, 0))]
    return [
        chain([(f"rig:{side} {name}", f"{side.lower()} {ours}", offset) for name, ours, offset in limb])
        for limb in (arm, leg)
    ]


def chain(links, last=()):
    return (*links[0], [chain(links[1:], last)] if links[1:] else list(last))


(LEFT_ARM, LEFT_LEG), (RIGHT_ARM, RIGHT_LEG) = limbs("Left", 1), limbs("Right", -1)
TRUNK = chain(
    [("Spine", "spine", (0, 25, 0)), ("Neck", "neck", (0, 24, 0))],
    [("Head", "head", (0, 12, 0), []), LEFT_ARM, RIGHT_ARM],
)
FIGURE = ("Hips", "pelvis", (0, 90, 0), [TRUNK, LEFT_LEG, RIGHT_LEG])


def bvh_text(seed, frames=6):
    """Write the figure with random turns, orders of turning and position channels. Also give its joints' places."""
    rng = np.random.default_rng(seed)
    lines = ["HIERARCHY"]
    columns = []
    places = {}

    def write(joint, origin, turn):
        name, ours, offset, children = joint
        order = "".join(rng.permutation(list("XYZ")))
        angles = rng.uniform(-12, 12, (frames, 3))
        channels = [f"{axis}rotation" for axis in order]
        position = np.tile(offset, (frames, 1))
        if joint is FIGURE or rng.random() < 0.3:
            position = position + rng.uniform(-1, 1, (frames, 3))
            channels = ["Xposition", "Yposition", "Zposition", *channels]
            columns.append(position)
        columns.append(angles)
        places[ours] = origin + turn.apply(position.astype(float))
        lines.extend([f"{'ROOT' if joint is FIGURE else 'JOINT'} {name}", "{", "OFFSET {} {} {}".format(*offset)])
        lines.append(f"CHANNELS {len(channels)} {' '.join(channels)}")
        for child in children:
            write(child, places[ours], turn * Rotation.from_euler(order, angles, degrees=True))
        lines.extend(["}"] if children else ["End Site", "{", "OFFSET 0 0 0", "}", "}"])

    write(FIGURE, 0, Rotation.identity())
    lines += ["MOTION", f"Frames: {frames}", "Frame Time: .0083333"]
    lines += [" ".join(f"{value:.6f}" for value in row) for row in np.hstack(columns)]
    return "\n".join(lines) + "\n", places


def in_metres(capture):
    interpretation = auto_detect(capture.joints, capture.stated).interpretations[0]
    return interpretation, dict(
        zip(interpretation.layout.joints, np.moveaxis(interpretation.joints(capture.joints), 2, 0), strict=True)
    )


@pytest.mark.parametrize("seed", range(6))
def test_bvh_joints_are_where_the_channels_put_them(seed, tmp_path):
    text, places = bvh_text(seed)
    if seed % 2:
        text = "\ufeff" + text.replace("\n{", " {").replace("\n", "\r\n\r\n").replace("Hips", "Hüfte:Hips")
    (tmp_path / "a.bvh").write_bytes(text.encode())
    capture = bvh.read(tmp_path / "a.bvh")
    interpretation, joints = in_metres(capture)
    assert capture.fps == bvh.frame_rate(tmp_path / "a.bvh") == 120
    assert (interpretation.convention.up, interpretation.convention.unit, set(joints)) == ("y", "cm", set(places))
    for name, expected in places.items():
        assert np.allclose(joints[name][:, 0], expected / 100, atol=1e-5)


def test_a_leading_t_pose_is_left_out_and_named(tmp_path):
    head, _, motion = bvh_text(0)[0].partition(".0083333\n")
    first = motion.splitlines()[0].split()
    moved = " ".join(["80", *first[1:]]) + "\n"
    (tmp_path / "a.bvh").write_text(f"{head}.0083333\n{' '.join(first)}\n{moved * 5}")
    capture = bvh.read(tmp_path / "a.bvh")
    assert len(capture.joints) == 5 and "T-pose" in capture.note


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:400], "is cut short"),
        (lambda text: text[:-40], r"line \d+ has \d+ values"),
        (lambda text: text.replace("Frames: 6", "Frames: 9"), "has 9 frames, and has 6 lines"),
        (lambda text: text.replace(".0083333", "0"), "Frame Time is '0'"),
        (lambda text: text.replace("}", "", 1), "hierarchy cannot be read"),
        (lambda text: text.replace("MOTION", "}\nMOTION"), "hierarchy cannot be read at line"),
        (lambda text: text.replace("OFFSET 0 90", "OFFSET 0 ninety"), "at line 4: 'OFFSET 0 ninety"),
        (lambda text: text.replace("Xposition", "Wobble", 1), "at line 5: 'Wobble'"),
        (lambda text: text.replace("ForeArm", "Wing"), "understood as the left elbow"),
    ],
)
def test_a_bad_bvh_file_names_the_cause(change, cause, tmp_path):
    (tmp_path / "a.bvh").write_text(change(bvh_text(0)[0]))
    with pytest.raises(BadFile, match=cause):
        bvh.read(tmp_path / "a.bvh")


def markers():
    """Plug-in Gait's markers, in millimetres, on someone who stands on z = 0 and faces +x."""
    left = {
        **{"ASI": (90, 120, 990), "PSI": (-90, 45, 990), "KNE": (20, 140, 500), "ANK": (0, 125, 80)},
        **{"TOE": (150, 100, 40), "SHO": (0, 180, 1450), "ELB": (0, 230, 1130), "WRA": (120, 210, 920)},
        **{"WRB": (80, 230, 900), "FHD": (80, 60, 1650), "BHD": (-80, 60, 1650)},
    }
    return {
        f"{side}{name}": (x, sign * y, z) for side, sign in (("L", 1), ("R", -1)) for name, (x, y, z) in left.items()
    }


def write_c3d(path, points, frames=8, gap=None, fps=100, channels=0, samples=10, **options):
    file = ezc3d.c3d()
    places = np.array(list(points.values()), float).T[..., None] + np.outer((10, 0, 0), range(frames))[:, None]
    if gap:
        places[:, list(points).index(gap), 3] = np.nan
    file["data"]["points"] = places
    labels = list(points)
    for key, value in {"RATE": [fps], "UNITS": ["mm"], "LABELS": labels[:255]}.items():
        file["parameters"]["POINT"][key]["value"] = value
    if labels[255:]:
        file["parameters"]["POINT"]["LABELS2"] = {**file["parameters"]["POINT"]["LABELS"], "value": labels[255:]}
    if channels:
        file["parameters"]["ANALOG"]["RATE"]["value"] = [fps * samples]
        file["parameters"]["ANALOG"]["LABELS"]["value"] = [f"force {number}" for number in range(channels)]
        file["data"]["analogs"] = np.ones((1, channels, frames * samples))
    file.write(str(path), **options)
    return path


def test_markers_give_joints_inside_the_body_and_a_gap_loses_only_its_joint(tmp_path):
    capture = c3d.read(write_c3d(tmp_path / "a.c3d", markers(), gap="LKNE"))
    interpretation, joints = in_metres(capture)
    assert (capture.fps, interpretation.convention.up, interpretation.convention.unit) == (100, "z", "mm")
    assert np.allclose(joints["left hip"][0, 0], (-0.044, 0.918, 0.086), atol=0.002)
    assert np.allclose(joints["right knee"][0, 0], (-0.02, 0.5, -0.087), atol=0.002)
    assert [name for name in joints if not joints[name][3].any()] == ["left knee"]


def test_subjects_are_people_and_a_prop_is_named(tmp_path):
    points = {
        f"{who}:{name}": np.add(at, (0, y, 0)) for who, y in (("A", 0), ("B", 900)) for name, at in markers().items()
    }
    capture = c3d.read(write_c3d(tmp_path / "a.c3d", {**points, "Box:M1": (1, 2, 3)}))
    assert np.allclose(capture.joints[:, 1] - capture.joints[:, 0], (0, 900, 0)) and capture.note.endswith("body: Box")


def test_points_that_are_named_as_joints_are_the_joints(tmp_path):
    places = {name: 10 * at[0] for name, at in bvh_text(0)[1].items()}
    capture = c3d.read(
        write_c3d(tmp_path / "a.c3d", {name.title().replace(" ", ""): at for name, at in places.items()})
    )
    joints = in_metres(capture)[1]
    assert all(np.allclose(joints[name][0, 0], at / 1000, atol=1e-5) for name, at in places.items())


def test_a_bad_c3d_file_names_the_cause(tmp_path):
    with pytest.raises(BadFile, match="lacks the markers LELB; a whole body"):
        c3d.read(write_c3d(tmp_path / "a.c3d", {name: at for name, at in markers().items() if name != "LELB"}))
    with pytest.raises(BadFile, match=r"points \(M1, M2, ...\) are neither"):
        c3d.read(write_c3d(tmp_path / "a.c3d", {"M1": (1, 2, 3), "M2": (4, 5, 6)}))
    path = write_c3d(tmp_path / "a.c3d", markers(), frames=40)
    path.write_bytes(path.read_bytes()[:-3000])
    with pytest.raises(BadFile, match=r"is cut short: it has \d+ of its 40 frames"):
        c3d.read(path)


def test_anatomical_markers_give_each_limb_joint_between_two(tmp_path):
    names = {"ASI": "IAS", "PSI": "IPS", "SHO": "SAJ", "TOE": "FM1", "WRA": "RSP", "WRB": "UHE"}
    pairs = {"KNE": ("FLE", "FME"), "ANK": ("FAL", "TAM"), "ELB": ("HLE", "HME")}
    points = {f"{name[0]}_{names[name[1:]]}": at for name, at in markers().items() if name[1:] in names}
    for name, at in markers().items():
        for marker, step in zip(pairs.get(name[1:], ()), (40, -40), strict=False):
            points[f"{name[0]}_{marker}"] = np.add(at, (0, step, 0))
    joints = in_metres(c3d.read(write_c3d(tmp_path / "a.c3d", points)))[1]
    for joint, at in {"left knee": "LKNE", "right ankle": "RANK", "left elbow": "LELB"}.items():
        assert np.allclose(joints[joint][0, 0], np.take(markers()[at], [0, 2, 1]) * [-1e-3, 1e-3, 1e-3])


@pytest.mark.parametrize(
    "options",
    [
        {"first_frame_as_zero": True},
        {"channels": 1},
        *({"fps": fps, "channels": 3, "samples": samples} for fps in (59.94, 119.88) for samples in (7, 10, 15)),
    ],
    ids=str,
)
def test_valid_c3d_files_of_any_make_give_the_same_joints(tmp_path, options):
    plain = c3d.read(write_c3d(tmp_path / "plain.c3d", markers()))
    path = write_c3d(tmp_path / "a.c3d", markers(), **options).rename(tmp_path / "ход 1.C3D")
    np.testing.assert_array_equal(c3d.read(path).joints, plain.joints)
    assert c3d.read(path).fps == c3d.frame_rate(path) == options.get("fps", 100)


@pytest.mark.parametrize(("processor", "rate"), [(84, "0000c842"), (85, "c8430000"), (86, "42c80000")])
def test_the_rate_in_a_header_is_read_for_each_processor(tmp_path, processor, rate):
    header = b"\2\x50".ljust(20, b"\0") + bytes.fromhex(rate)
    (tmp_path / "a.c3d").write_bytes(header.ljust(515, b"\0") + bytes([processor]))
    assert c3d.frame_rate(tmp_path / "a.c3d") == 100


def test_a_second_person_may_come_after_the_255th_label(tmp_path):
    first, second = (
        {f"{who}:{name}": np.add(at, (0, y, 0)) for name, at in markers().items()} for who, y in (("A", 0), ("B", 900))
    )
    spare = {f"A:M{number}": (1, 2, 3) for number in range(250)}
    assert c3d.read(write_c3d(tmp_path / "a.c3d", first | spare | second)).joints.shape[1] == 2


def test_a_c3d_file_that_is_one_frame_short_is_read_with_a_remark(tmp_path):
    path = write_c3d(tmp_path / "a.c3d", markers(), frames=30)
    content = path.read_bytes()
    start = (struct.unpack_from("<H", content, 16)[0] - 1) * 512
    path.write_bytes(content[: start + 29 * len(markers()) * 16])
    capture = c3d.read(path)
    assert len(capture.joints) == 29 and "one frame fewer" in capture.note


def test_a_c3d_file_that_ezc3d_would_read_for_ever_is_refused_and_the_next_is_read(tmp_path, monkeypatch):
    whole = write_c3d(tmp_path / "a.c3d", markers()).read_bytes()
    (cut := tmp_path / "cut.c3d").write_bytes(whole[:700])
    with pytest.raises(BadFile, match="ends before its first frame"):
        c3d.read(cut)

    def hangs(size):
        cut.write_bytes(whole[:size])
        try:
            c3d_file.read_points(cut, read_header(tmp_path / "a.c3d"))
        except BadFile as fault:
            return "found no end" in fault.cause

    with monkeypatch.context() as patch:
        patch.setattr(c3d_file, "_SECONDS", 0.5)
        assert any(map(hangs, range(516, 1000, 37)))
    assert len(c3d.read(tmp_path / "a.c3d").joints) == 8


def trc_text(frames=6):
    """Write the figure's joints in millimetres, with one point more and a gap. Also give their places in metres."""
    places = {name: at / 100 for name, at in bvh_text(0, frames)[1].items()}
    labels = [*(name.title().replace(" ", "") for name in places), "r.ASIS_study"]
    lines = [
        "PathFileType\t4\t(X/Y/Z)\ta.trc",
        "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits",
        f"60.0\t60.0\t{frames}\t{len(labels)}\tmm",
        "Frame#\tTime\t" + "\t\t\t".join(labels) + "\t\t\t",
        "\t\t" + "\t".join(f"{axis}{number}" for number in range(1, len(labels) + 1) for axis in "XYZ"),
        "",
    ]
    for frame in range(frames):
        cells = [f"{1000 * value:.3f}" for at in places.values() for value in at[frame]]
        cells[9:12] = [""] * 3 if frame == 2 else cells[9:12]
        lines.append("\t".join([str(frame + 1), f"{frame / 60:.3f}", *cells, "1", "2", "3", ""]))
    return "\n".join(lines) + "\n", places


def test_trc_gives_its_named_joints_at_its_rate(tmp_path):
    text, places = trc_text()
    (tmp_path / "a.trc").write_bytes(text.replace("\n", "\r\n").encode())
    (clip,) = viewshift.open(tmp_path)
    skeleton = clip.skeleton()
    assert clip.dataset.fps == 60 and "1 further points are left out" in skeleton.taken
    assert np.argwhere(skeleton.lost).tolist() == [[2, 0, 3]] and skeleton.layout.joints == tuple(places)
    np.testing.assert_allclose(skeleton.joints[3:, 0], np.stack(list(places.values()), 1)[3:], atol=1e-5)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.rsplit("\n", 4)[0], "cut short: it has 3 of its 6 frames"),
        (lambda text: text[:-24], r"line 12 has \d+ values"),
        (lambda text: text.replace("60.0", "fast", 1), "DataRate is 'fast'"),
        (lambda text: text.replace("Frame#", "Row"), "starts with Frame#"),
    ],
)
def test_a_bad_trc_file_names_the_cause(change, cause, tmp_path):
    (tmp_path / "a.trc").write_text(change(trc_text()[0]))
    with pytest.raises(BadFile, match=cause):
        trc.read(tmp_path / "a.trc")


@pytest.mark.parametrize("reader", [bvh, c3d, trc])
def test_a_damaged_file_is_read_or_refused(reader, tmp_path, monkeypatch):
    monkeypatch.setattr(c3d_file, "_SECONDS", 0.5)
    path = write_c3d(tmp_path / "a.c3d", markers())
    whole = path.read_bytes() if reader is c3d else (bvh_text(0) if reader is bvh else trc_text())[0].encode()
    rng = np.random.default_rng(0)
    refused = 0
    rounds = 60 if reader is c3d else 150
    for _ in range(rounds):
        damaged = bytearray(whole[: rng.integers(len(whole))] if rng.random() < 0.2 else whole)
        for place in rng.integers(min(len(damaged), 2000) or 1, size=1 if damaged else 0):
            damaged[place] = rng.choice(list(b"\n {}09-eX")) if reader is not c3d else rng.integers(256)
        path.write_bytes(damaged)
        try:
            assert reader.read(path).joints.ndim == 4
        except BadFile:
            refused += 1
    assert 0 < refused < rounds
