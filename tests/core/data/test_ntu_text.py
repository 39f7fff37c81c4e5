import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from makers import chair, pair, person, pixels, write_ntu
from viewshift.clip import MAX_FRAMES, VIEWS
from viewshift.data import tracking
from viewshift.data.catalogue import open_catalogue
from viewshift.data.formats import ntu, ntu_text
from viewshift.errors import BadFile, Unfit
from viewshift.geometry.layouts import NTU25
from viewshift.geometry.rotations import yaw

NAME = "S001C002P003R002A013"


def read(folder, joints, **options):
    return ntu.read_skeleton(write_ntu(folder, NAME, joints, **options))


@pytest.fixture(scope="module")
def real(real_ntu):
    return open_catalogue(real_ntu)


def test_name_gives_the_fields():
    fields = ntu.name_fields(NAME.lower())
    assert [fields[key] for key in ("name", "setup", "camera", "performer", "label")] == [NAME, 1, 2, 3, 12]
    views = [VIEWS[ntu.name_fields(f"S001C00{c}P001R00{r}A001")["view"]] for r in (1, 2) for c in (1, 2, 3)]
    assert views == ["right 45°", "right side", "front", "left 45°", "front", "left side"]


@given(st.lists(st.booleans(), min_size=1, max_size=8), st.integers(0, 99), st.sampled_from(["\n", "\r\n"]))
def test_round_trip_keeps_empty_frames(tmp_path_factory, present, seed, newline):
    joints = person(len(present), seed=seed) * np.array(present)[:, None, None]
    skeleton = read(tmp_path_factory.mktemp("ntu"), joints, newline=newline)
    assert skeleton.frames == len(present) and skeleton.people == any(present)
    if any(present):
        assert skeleton.present[:, 0].tolist() == present
        np.testing.assert_array_equal(skeleton.joints[:, 0], joints)
        np.testing.assert_allclose(skeleton.depth_pixels[present, 0], pixels(joints[present])[..., :2], rtol=1e-5)


def test_a_second_reading_is_from_the_cache_until_the_file_changes(tmp_path, monkeypatch):
    first = read(tmp_path, np.concatenate([pair(), chair()[:, None]], 1))
    with monkeypatch.context() as patch:
        patch.setattr(ntu_text, "parse", None)
        again = ntu.read_skeleton(tmp_path / f"{NAME}.skeleton")
    np.testing.assert_equal(vars(again), vars(first))
    assert again.ghosts == 1 and again.joints.flags.writeable
    assert read(tmp_path, person(7)).frames == 7


def test_written_text_reads_back(tmp_path):
    skeleton = read(tmp_path, pair())
    (tmp_path / "again").write_text(ntu.skeleton_text(skeleton))
    np.testing.assert_allclose(ntu.read_skeleton(tmp_path / "again").joints, skeleton.joints, atol=1e-5)


def test_clip_without_a_body_keeps_its_video(tmp_path):
    write_ntu(tmp_path, NAME, np.zeros((5, 25, 3)))
    (tmp_path / f"{NAME}_rgb.avi").touch()
    clip = open_catalogue(tmp_path)[NAME]
    assert clip.has("colour") and clip.skeleton().frames == 5
    with pytest.raises(Unfit, match="no body in any frame"):
        clip.bodies()


@pytest.mark.parametrize("kind", ["small", "squat", "brief"])
def test_ghost_is_left_out(tmp_path, kind):
    ghost = {
        "small": chair(30),
        "squat": person(30, x=1) * [3, 0.8, 1],
        "brief": person(30, x=1) * (np.arange(30) < 11)[:, None, None],
    }[kind]
    skeleton = read(tmp_path, np.stack([ghost, person(30)], 1))
    assert (skeleton.people, skeleton.ghosts) == (1, 1)
    np.testing.assert_array_equal(skeleton.joints[:, 0], person(30))


def test_people_do_not_depend_on_the_action(tmp_path):
    for action in ("001", "050"):
        write_ntu(tmp_path, f"S001C001P001R001A{action}", pair())
    alone, together = (clip.skeleton() for clip in open_catalogue(tmp_path))
    assert alone.people == 2 and alone.fingerprint() == together.fingerprint()


def test_changed_id_is_one_person(tmp_path):
    skeleton = read(tmp_path, person(), ids=(np.arange(20) >= 15)[:, None])
    assert skeleton.people == 1 and skeleton.present.all() and not skeleton.ghosts


def test_two_people_follow_their_ids(tmp_path):
    joints, ids = pair(), np.tile([0, 1], (20, 1))
    joints[::3], ids[::3] = joints[::3, ::-1], [1, 0]
    np.testing.assert_array_equal(read(tmp_path, joints, ids=ids).joints, pair())


def test_third_person_counts_as_a_ghost():
    joints = np.concatenate([person(x=2, stride=0)[:, None], pair()], 1)
    skeleton = tracking.people_from_slots(joints, NTU25)
    assert skeleton.ghosts == 1
    np.testing.assert_array_equal(skeleton.joints, pair())


def test_cameras_agree_on_who_is_first():
    reference = tracking.people_as_given(pair(), NTU25)
    other = tracking.people_as_given(pair() @ yaw(45).T, NTU25)
    np.testing.assert_array_equal(tracking.ordered_like(other.only([1, 0]), reference).joints, other.joints)


def test_nan_pixels_leave_the_joints(tmp_path):
    skeleton = read(tmp_path, person(), nan_pixels=True)
    assert skeleton.present.all() and np.isfinite(skeleton.joints).all() and np.isnan(skeleton.depth_pixels).all()


def test_cameras_of_a_take_keep_their_lengths(tmp_path):
    for camera, frames in ((1, 20), (2, 38), (3, 23)):
        write_ntu(tmp_path, f"S001C00{camera}P001R001A050", pair(frames))
    (take,) = open_catalogue(tmp_path).takes
    assert [clip.skeleton().frames for clip in take] == [20, 38, 23]


@given(st.floats(0.01, 0.99))
def test_cut_file_names_the_frame(tmp_path_factory, share):
    path = write_ntu(tmp_path_factory.mktemp("ntu"), NAME, person(3))
    text = path.read_text()
    path.write_text(text[: int(share * len(text))])
    with pytest.raises(BadFile, match=rf"{NAME}.skeleton: cut short in frame [123] of 3"):
        ntu.read_skeleton(path)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: b"", "empty"),
        (lambda text: b"\xff\xfe" + text, "not UTF-8"),
        (lambda text: b"<html>\n" + text, "line 1 should be the number of frames"),
        (lambda text: b"%d\n" % (MAX_FRAMES + 1), "at most"),
        (lambda text: text + text, "goes on at line"),
        (lambda text: text.replace(b"\n25\n", b"\n20\n"), "20 joints"),
        (lambda text: text.replace(b" 1 0 0 0 2", b" 1 0 0 0 x", 1), "line 5 has 'x'"),
    ],
)
def test_bad_text_gives_its_cause(tmp_path, spoil, cause):
    path = write_ntu(tmp_path, NAME, person(2))
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(BadFile, match=cause):
        ntu.read_skeleton(path)


@pytest.mark.parametrize(
    ("name", "people", "ghosts"),
    [
        ("S006C002P023R001A023", 0, 0),
        ("S001C001P005R002A023", 1, 1),
        ("S005C002P004R001A023", 1, 0),
        ("S017C003P020R002A050", 2, 0),
    ],
)
def test_real_traps(real, name, people, ghosts):
    skeleton = real[name].skeleton()
    assert (skeleton.people, skeleton.ghosts) == (people, ghosts)
    if people:
        assert skeleton.present[:, 0].mean() > 0.9
        assert np.ptp(skeleton.joints[skeleton.present[:, 0], 0, :, 1], axis=1).mean() > 1.1


def test_real_nan_pixels(real):
    path = real["S018C001P008R002A116"].files["skeleton"]
    skeleton = ntu.read_skeleton(path)
    assert "nan" in path.read_text().lower() and skeleton.people and np.isfinite(skeleton.joints).all()
