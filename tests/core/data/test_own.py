import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from makers import padded, pair, person, write_own
from viewshift.clip import MAX_FRAMES
from viewshift.data import splits
from viewshift.data.catalogue import open_catalogue
from viewshift.data.discovery.clip_names import safe_name
from viewshift.errors import BadFile, UserError
from viewshift.geometry.layouts import LAYOUTS


@given(st.lists(st.integers(1, 9), min_size=1, max_size=4), st.sampled_from(list(LAYOUTS.values())), st.booleans())
def test_whole_set_round_trip(tmp_path_factory, lengths, layout, fortran):
    clips = [pair(frames, layout=layout)[:, ::-1] for frames in lengths]
    joints = np.asarray(padded(clips), order="F" if fortran else "C")
    path = write_own(tmp_path_factory.mktemp("own") / "set.npz", joints, layout.name, label=lengths)
    for clip, expected in zip(open_catalogue(path), clips, strict=True):
        assert clip.label == len(expected) and clip.skeleton().layout is layout
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(clip.read_skeleton))().joints, expected)


def test_one_clip_keeps_its_empty_frames(tmp_path):
    joints = person()
    joints[-2:] = np.nan
    (clip,) = open_catalogue(write_own(tmp_path / "wave.npz", joints, fps=25, version=1))
    assert (clip.name, clip.label, clip.dataset.fps, clip.dataset.key) == ("wave", None, 25, "own")
    assert clip.skeleton().present[:, 0].tolist() == [True] * 18 + [False] * 2


def test_folder_is_one_data_set(tmp_path):
    for action in ("wave", "sit"):
        write_own(tmp_path / action / "001.npz", person(2), label=action)
    for catalogue in (open_catalogue(tmp_path), open_catalogue(tmp_path / "wave", tmp_path)):
        assert catalogue.dataset.classes == ("sit", "wave")
        assert {clip.name: clip.action for clip in catalogue} == {"sit_001": "sit", "wave_001": "wave"}


def test_class_lists_are_joined_by_name(tmp_path):
    write_own(tmp_path / "a.npz", person(2), label=0, classes=["wave", "sit"])
    write_own(tmp_path / "b.npz", person(2), label=1)
    assert [clip.action for clip in open_catalogue(tmp_path)] == ["wave", "sit"]
    write_own(tmp_path / "b.npz", person(2), label=1, classes=["jump", "wave"])
    catalogue = open_catalogue(tmp_path)
    assert catalogue.dataset.classes == ("wave", "sit", "jump") and [clip.label for clip in catalogue] == [0, 0]


def test_frame_rates_do_not_mix(tmp_path):
    for fps in (15, 30):
        write_own(tmp_path / f"{fps}.npz", person(2), fps=fps)
    with pytest.raises(UserError, match="at 15 fps"):
        _ = open_catalogue(tmp_path).dataset


def test_takes_and_given_split(tmp_path):
    entries = {"take": 1, "camera": [1, 2, 1, 2], "performer": [1, 1, 2, 2], "split": ["train", "train", "val", "test"]}
    catalogue = open_catalogue(write_own(tmp_path / "set.npz", padded([person(2)] * 4), **entries))
    assert [len(take) for take in catalogue.takes] == [2, 2]
    train, test = splits.split(catalogue.clips, splits.protocol_named("auto", catalogue.clips), 1)
    assert [clip.performer for clip in train + test] == [1, 1, 2, 2] and len(test) == 2
    write_own(tmp_path / "later.npz", person(2))
    with pytest.raises(UserError, match="no side for 1 of 5 clips, such as later"):
        splits.split(open_catalogue(tmp_path).clips, splits.GIVEN, 1)


def test_names_are_safe_and_unique(tmp_path):
    path = write_own(tmp_path / "set.npz", padded([person(2)] * 4), names=["../../x", "NUL", "a:b", "A/B"])
    names = [clip.name for clip in open_catalogue(path)]
    assert names[:2] == ["x", "clip_NUL"] and len({name.lower() for name in names}) == 4


@given(st.text(max_size=300))
def test_any_text_makes_a_file_name(text):
    name = safe_name(text)
    assert 0 < len(name.encode()) < 130 and not set(name) & set('/\\:*?"<>|\0 ') and name[0] not in ".-"


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"skeleton": np.ones((5, 77))}, r"shape \(5, 77\)"),
        ({"skeleton": np.ones((0, 25, 3))}, r"shape \(0, 25, 3\)"),
        ({"skeleton": np.ones((5, 3, 25, 3))}, "3 people"),
        ({"skeleton": np.ones((MAX_FRAMES + 1, 25, 3), np.uint8)}, f"at most {MAX_FRAMES:,}"),
        ({"skeleton": person() * 1000, "unit": "m"}, "not in the unit m"),
        ({"skeleton": np.array([person(2), person(3)], object)}, "pad clips with zeros"),
        ({"layout": "kinect20"}, "they fit layout ntu25; to read it so, run"),
        ({"layout": "coco"}, "unknown joint layout 'coco'; the layouts are ntu25"),
        ({"version": 3}, "version 3"),
        ({"fps": np.nan}, "'fps' is nan"),
        ({"label": [1, 2]}, "2 values, not 1"),
        ({"label": 0.5}, "'label' has 0.5"),
        ({"label": 2, "classes": ["a", "b"]}, "count from 0"),
        ({"label": "c", "classes": ["a", "b"]}, "not in 'classes'"),
        ({"classes": ["a", "a"]}, "more than once"),
        ({"label": np.array("a", object)}, "Python objects"),
        ({"performer": "ann"}, "not a whole number"),
        ({"split": "spare"}, "not train, val or test"),
    ],
)
def test_refusals(tmp_path, entries, cause):
    path = write_own(tmp_path / "clip.npz", **{"skeleton": person(), **entries})
    with pytest.raises(BadFile, match=cause) as caught:
        open_catalogue(path).clips[0].skeleton()
    assert "\n" not in str(caught.value)
