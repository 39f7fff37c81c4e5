from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import makers
from viewshift.clip import Clip, ClipTable
from viewshift.data import splits
from viewshift.data.catalogue import open_catalogue
from viewshift.data.formats import ntu
from viewshift.data.formats.sysu import SYSU
from viewshift.errors import UserError


def split(clips, name, fold=1):
    return splits.split(clips, splits.protocol_named(name, clips), fold)


def performers(clips):
    return {clip.performer for clip in clips}


def ntu_clips(names):
    return [Clip(dataset=ntu.NTU, files={}, **ntu.name_fields(name)) for name in names]


def sysu_clips(people):
    return [Clip(f"{p}_{a}", SYSU, f"{p}_{a}", a, {}, performer=p) for p in people for a in range(12)]


def test_ntu_cross_subject():
    train, test = split(ntu_clips(f"S001C001P{p:03d}R001A001" for p in range(1, 41)), "auto")
    assert performers(train) == {1, 2, 4, 5, 8, 9, 13, 14, 15, 16, 17, 18, 19, 25, 27, 28, 31, 34, 35, 38}
    assert len(test) == 20
    clips = ntu_clips(f"S018C001P{p:03d}R001A061" for p in range(1, 107))
    assert splits.protocols(clips)[0].name == "ntu120-xsub"
    assert [len(side) for side in split(clips, "auto")] == [53, 53]


def test_ntu_cross_view_and_setup():
    clips = ntu_clips(f"S{s:03d}C00{c}P001R001A{a:03d}" for s, a in ((1, 1), (2, 60), (18, 61)) for c in (1, 2, 3))
    train, test = split(clips, "ntu60-xview")
    assert [clip.camera for clip in train] == [2, 3, 2, 3] and [clip.camera for clip in test] == [1, 1]
    assert {clip.setup for clip in split(clips, "ntu120-xset")[0]} == {2, 18}


def test_ntu_cross_view_for_flow_keeps_whole_takes_and_never_camera_1():
    names = [f"S001C00{c}P{p:03d}R001A{a:03d}" for p in range(1, 31) for a in range(1, 62) for c in (1, 2, 3)]
    train, test = split(clips := ntu_clips(names), "ntu60-xview-8to1")
    assert {*train, *test} == set(split(clips, "ntu60-xview")[0]) and 7 < len(train) / len(test) < 9
    assert not {clip.take_name for clip in train} & {clip.take_name for clip in test}
    assert len(performers(test)) == 30 and len({clip.label for clip in test}) > 55
    assert set(split(clips[:900], "ntu60-xview-8to1")[1]) == set(test) & set(clips[:900])


@given(st.sets(st.integers(1, 60), min_size=2), st.integers(1, 30))
def test_sysu_halves_any_performers(people, fold):
    clips, half = sysu_clips(people), len(people) // 2
    assert Counter(clip.label for clip in split(clips, "sysu-1", fold)[1]) == dict.fromkeys(range(12), half)
    train, test = split(clips, "sysu-2", fold)
    assert len(performers(test)) == half and not performers(train) & performers(test)


@pytest.mark.parametrize("name", ["sysu-1", "sysu-2"])
def test_sysu_has_30_repeatable_splits(name):
    clips = sysu_clips(range(1, 41))
    tests = [frozenset(split(clips, name, fold)[1]) for fold in range(1, 31)]
    assert len(set(tests)) == 30 and {len(test) for test in tests} == {240}
    assert frozenset(split(clips[::-1], name)[1]) == tests[0]
    assert (len(performers(tests[0])) > 20) == (name == "sysu-1")


def test_wrong_protocol_or_fold():
    with pytest.raises(UserError, match="it has sysu-1, sysu-2, performers"):
        split(sysu_clips([1, 2]), "ntu60-xsub")
    with pytest.raises(UserError, match="has 30"):
        split(sysu_clips([1, 2]), "sysu-1", 31)


def test_validation_is_seeded_and_keeps_performers_apart():
    clips = sysu_clips(range(10))
    train, held = splits.carve(clips, 0.2, seed=1)
    assert len(performers(held)) == 2 and not performers(train) & performers(held)
    nameless = [Clip(str(i), ntu.NTU, str(i), 0, {}) for i in range(100)]
    first, again, other = (splits.carve(nameless, 0.1, seed)[1] for seed in (1, 1, 2))
    assert 4 < len(first) < 18 and first == again != other


def nameless_clips(count):
    return [Clip(f"clip{i}", ntu.NTU, f"clip{i}", 0, {}) for i in range(count)]


@given(st.sets(st.integers(0, 299), min_size=100), st.integers(0, 3))
def test_a_clips_side_does_not_depend_on_the_others(chosen, seed):
    clips = nameless_clips(300)
    some = [clips[i] for i in chosen]
    train, test = split(clips, "auto")
    held = splits.carve(train, 0.2, seed)[1]
    assert 40 < len(test) < 80 and 30 < len(held) < 70
    some_train, some_test = split(some, "auto")
    assert set(some_test) == set(test) & set(some)
    assert set(splits.carve(some_train, 0.2, seed)[1]) == set(held) & set(some)


@pytest.mark.parametrize("count", range(2, 9))
def test_a_handful_of_clips_has_two_sides(count):
    assert all(split(nameless_clips(count), "auto"))
    assert all(splits.carve(nameless_clips(count), 0.1, seed=0))
    assert not splits.carve(nameless_clips(count), 0, seed=0)[1]


@pytest.mark.parametrize("with_takes", [False, True])
def test_own_clips_keep_their_sides_when_a_new_clip_renames_them(tmp_path, with_takes):
    def write(folder, label, number):
        take = {"take": number} if with_takes else {}
        joints = makers.person(3, seed=number + ord(label[0]) * 100)
        makers.write_own(tmp_path / folder / f"{number}.npz", joints, label=label, **take)

    def sides():
        return [{clip.files["skeleton"] for clip in side} for side in split(open_catalogue(tmp_path).clips, "auto")]

    for number in range(25):
        write("wave", "wave", number)
    before = sides()
    for number in range(25):
        write("kick", "kick", number)
    assert all(old <= new for old, new in zip(before, sides(), strict=True))


def test_rule_1_gives_the_split_that_stored_runs_had():
    clips = nameless_clips(10)
    shuffled = [clips[i] for i in np.random.default_rng(0).permutation(10)]
    assert set(splits.split(clips, splits.PERFORMERS, 1, rule=1)[1]) == set(shuffled[:2])
    assert set(splits.carve(clips, 0.3, 0, rule=1)[1]) == set(shuffled[:3])
    listed = ntu_clips(ntu.MISSING_SKELETONS[:5])
    protocol = splits.protocol_named("ntu60-xsub", listed)
    assert sum(map(len, splits.split(listed, protocol, 1, rule=1))) == 5
    assert not splits.excluded(listed, protocol, rule=1)


def test_ntu_60_has_the_published_counts():
    # NTU-60 has 360 clips for each of 158 pairs of a setup and a performer; 112 of the pairs train in cross-subject.
    pairs = {(name[:4], name[8:12]) for name in ntu.MISSING_SKELETONS if int(name[-3:]) <= 60}
    trainers = {f"P{p:03d}" for p in (1, 2, 4, 5, 8, 9, 13, 14, 15, 16, 17, 18, 19, 25, 27, 28, 31, 34, 35, 38)}
    training = sum(performer in trainers for _, performer in pairs)
    testing = len(pairs) - training
    pairs |= {(f"S{100 + i}", "P001") for i in range(112 - training)}
    pairs |= {(f"S{100 + i}", "P003") for i in range(46 - testing)}
    endings = [f"R00{r}A{a:03d}" for r in (1, 2) for a in range(1, 61)]
    clips = ClipTable.of(ntu_clips(f"{s}C00{c}{p}{end}" for s, p in pairs for c in (1, 2, 3) for end in endings))
    assert len(clips) == 56_880
    assert [len(side) for side in split(clips, "ntu60-xsub")] == [40_091, 16_487]
    assert [len(side) for side in split(clips, "ntu60-xview")] == [37_646, 18_932]
    assert len(splits.excluded(clips, splits.protocol_named("ntu60-xview", clips))) == 302


def test_excluded_clips_are_named():
    clips = ntu_clips([*ntu.MISSING_SKELETONS, "S001C001P001R001A001"])
    problems = splits.excluded(clips, splits.protocol_named("ntu120-xset", clips))
    assert len(problems) == 535 and all(problem.clip in problem.cause for problem in problems)
    assert split(clips, "ntu120-xset") == ([], clips[-1:])
    assert not splits.excluded(clips, splits.PERFORMERS)


def test_real_nucla(real_data):
    train, test = split(open_catalogue(real_data / "nucla").clips, "auto")
    assert (len(train), len(test)) == (1020, 464)


def test_real_sbu(real_data):
    clips = open_catalogue(real_data / "sbu").clips
    sizes = [[len(side) for side in split(clips, "auto", fold)] for fold in range(1, 6)]
    assert sizes == [[282 - test, test] for test in (55, 52, 56, 54, 65)]
