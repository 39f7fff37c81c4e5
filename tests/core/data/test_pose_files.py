"""What pose estimators and motion generators write: JSON, and a pickled dict."""

import json
import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import makers
from bare_files import H36M, MEDIAPIPE, NAMES, Y_DOWN, A, assert_holds, crouching, skeleton_in
from viewshift.data.catalogue import open_catalogue
from viewshift.errors import BadFile, UserError
from viewshift.geometry.layouts import SMPL22, SMPL24

PAIR = makers.pair()


def saved(folder, content):
    (folder / "a.json").write_text(json.dumps(content, default=lambda value: value.tolist()))
    return folder


def point(joint, keys="xyz"):
    return dict(zip(keys, joint, strict=True))


FORMS = {
    "nested lists": lambda: A,
    "flat frames": lambda: {"frames": A.reshape(20, -1)},
    "by pictures' names": lambda: dict(sorted((f"frame_{f}.jpg", {"keypoints": body}) for f, body in enumerate(A))),
    "records": lambda: [{"frame": f, "pose": body, "box": [1, 2, 3, 4]} for f, body in enumerate(A)],
    "a Kinect's": lambda: [
        {
            "joints": [
                point(j, ("cameraX", "cameraY", "cameraZ"))
                | point(j[:2] * 300, ("colorX", "colorY"))
                | point(j, ("orientationX", "orientationY", "orientationZ"))
                for j in body
            ]
        }
        for body in A
    ],
    "keyed by joint": lambda: [dict(zip(NAMES, map(point, body), strict=True)) for body in A],
    "keyed by frame": lambda: {f"frame_{f}": A[f] for f in sorted(range(20), key=str)},
    "numbered joints": lambda: [[{"id": j, **point(body[j])} for j in reversed(range(25))] for body in A],
    "named joints": lambda: [
        {"joints": [{"name": n, "position": j} for n, j in zip(NAMES, body, strict=True)]} for body in A
    ],
    "a list for each axis": lambda: [point(body.T) for body in A],
    "a list for each joint": lambda: dict(zip(NAMES, A.swapaxes(0, 1), strict=True)),
    "a data frame": lambda: [{"frame": f, "joint": NAMES[j], **point(A[f, j])} for f, j in np.ndindex(20, 25)],
}


@pytest.mark.parametrize("form", FORMS)
def test_json_in_any_usual_form(tmp_path, form):
    assert_holds(saved(tmp_path, FORMS[form]()), A)


def test_json_lines(tmp_path):
    (tmp_path / "a.jsonl").write_text("".join(json.dumps({"pose": body.tolist()}) + "\r\n" for body in A))
    assert_holds(tmp_path, A)


def test_mmposes_instances_with_their_scores_and_a_frame_without_any(tmp_path):
    joints = H36M - [0, H36M[..., 1].min(), 0]
    scores = np.ones((20, 17))
    scores[4, 13] = 0.1
    frames = [
        {"frame_id": f, "instances": [{"keypoints": body[:, [0, 2, 1]] * [-1, 1, 1], "keypoint_scores": scores[f]}]}
        for f, body in enumerate(joints)
    ]
    frames[0]["instances"] = []
    joints[0] = 0
    saved(tmp_path, {"meta_info": {"skeleton_links": np.ones((16, 2), int)}, "instance_info": frames})
    assert_holds(tmp_path, joints)
    skeleton = skeleton_in(tmp_path)
    assert "h36m17" in skeleton.taken and "z up" in skeleton.taken
    assert np.argwhere(skeleton.inferred).tolist() == [[4, 0, 13]]


@pytest.mark.parametrize("has_ids", [True, False])
def test_people_who_are_listed_in_changing_order_stay_themselves(tmp_path, has_ids):
    def instances(f):
        return [{"keypoints": PAIR[f, p], **({"track_id": p} if has_ids else {})} for p in (f % 2, 1 - f % 2)]

    assert_holds(saved(tmp_path, [{"instances": instances(f)} for f in range(20)]), PAIR)


def test_a_record_for_each_body_is_placed_by_its_frame_and_id(tmp_path):
    records = [{"frame": f, "id": p, "keypoints": PAIR[f, p]} for f, p in np.ndindex(20, 2) if f != 5]
    assert_holds(saved(tmp_path, records), PAIR * (np.arange(20) != 5)[:, None, None, None])


@pytest.mark.parametrize("form", ["fps", "times", "a list of times"])
def test_a_rate_is_read_and_world_landmarks_come_first(tmp_path, form):
    world = (MEDIAPIPE - MEDIAPIPE[:, 23:25].mean(1, keepdims=True)) * Y_DOWN
    frames = [{"landmarks": body * [0.25, 0.4, 0.5] + [0.5, 0.6, 0], "world_landmarks": body} for body in world]
    content = {
        "fps": {"fps": "25", "frames": frames},
        "times": [{"timestamp_ms": 40 * f, **frame} for f, frame in enumerate(frames)],
        "a list of times": {"timestamps": np.arange(20) / 25, "world_landmarks": world},
    }
    assert_holds(saved(tmp_path, content[form]), world * Y_DOWN)
    assert open_catalogue(tmp_path).dataset.fps == 25


def test_other_json_is_passed_over_and_a_cut_one_is_named(tmp_path):
    np.save(tmp_path / "take.npy", A)
    others = {"settings": {"rate": 3}, "flat": {"keypoints": A[..., :2] * 300}, "matrix": np.eye(60), "none": []}
    for name, content in others.items():
        (saved(tmp_path, content) / "a.json").rename(tmp_path / f"{name}.json")
    (tmp_path / "commented.json").write_text('// mine\n{"rate": 3}')
    os.truncate(saved(tmp_path, A) / "a.json", 20_000)
    catalogue = open_catalogue(tmp_path)
    assert (len(catalogue), len(catalogue.passed_over)) == (1, 5)
    assert [problem.clip for problem in catalogue.problems if "cut short" in problem.cause] == ["a.json"]


def test_json_does_not_displace_a_take_in_another_format(tmp_path):
    np.save(tmp_path / "a.npy", A)
    (tmp_path / "b.json").write_bytes((saved(tmp_path, A) / "a.json").read_bytes())
    assert {clip.files["skeleton"].name for clip in open_catalogue(tmp_path)} == {"a.npy", "b.json"}


KEYS = st.sampled_from(["x", "y", "z", "id", "name", "frame", "time", "fps", "score", "keypoints", "0", "1", "person"])
LEAVES = (
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers()
    | st.sampled_from(["", "1:02", 10**400, A[0].tolist(), A[:2].tolist()])
)
ANY_JSON = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4))


@settings(max_examples=int(os.environ.get("VIEWSHIFT_FUZZ", 100)))
@given(content=ANY_JSON, beside=st.dictionaries(KEYS, ANY_JSON, max_size=3), is_in_records=st.booleans())
def test_any_json_is_read_or_refused(tmp_path_factory, content, beside, is_in_records):
    content = [{"pose": A[0], **beside}, {"pose": A[1]}, content] if is_in_records else content
    try:
        assert skeleton_in(saved(tmp_path_factory.mktemp("json"), content) / "a.json").joints.ndim == 4
    except UserError as error:
        assert "a.json" in str(error) and "\n" not in str(error)


def test_a_generators_results_are_clips_of_their_stated_lengths(tmp_path):
    motions = np.stack([crouching(layout=SMPL22), crouching(layout=SMPL22) + np.float32([1, 0, 0])])
    results = {"motion": motions.transpose(0, 2, 3, 1), "text": ["walks"] * 2, "lengths": np.array([20, 12])}
    np.save(tmp_path / "results.npy", results)
    first, second = (clip.skeleton() for clip in open_catalogue(tmp_path))
    np.testing.assert_allclose(first.joints[:, 0], motions[0], atol=1e-5)
    np.testing.assert_allclose(second.joints[:, 0], motions[1, :12], atol=1e-5)
    assert "smpl22" in first.taken and "--fps 20" in first.taken


def test_the_hint_at_20_fps_goes_once_a_rate_is_known(tmp_path):
    np.savez(tmp_path / "a.npz", joints=crouching(layout=SMPL22), fps=30)
    assert "20 fps" not in skeleton_in(tmp_path).taken


def test_a_pickled_dict_runs_no_code(tmp_path):
    class Touch:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    np.save(tmp_path / "a.npy", {"motion": A, "extra": Touch()})
    with pytest.raises(BadFile, match="only plain data"):
        skeleton_in(tmp_path / "a.npy")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("layout", "count"), [(SMPL24, 45), (SMPL22, 55), (SMPL22, 127)])
def test_smpl_may_have_further_joints(tmp_path, layout, count):
    joints = crouching(layout=layout)
    further = np.resize(np.arange(15, 22), count - len(layout.joints))
    np.save(tmp_path / "a.npy", np.hstack([joints, joints[:, further] + 0.03]))
    assert_holds(tmp_path, joints)
    assert f"the {len(further)} further joints are left out" in skeleton_in(tmp_path).taken
