import pytest
from hypothesis import given
from hypothesis import strategies as st

from makers import pair, person, write_ntu, write_ntu_npz, write_own
from viewshift.data import splits
from viewshift.data.catalogue import Catalogue, open_catalogue
from viewshift.data.selection import FIELDS, Filter, FilterIndex, select
from viewshift.errors import UserError

OF_MANY = ("split", "people", "cameras")  # the fields that are no attribute of a clip


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    for name in (f"S00{s}C00{c}P00{s + c}R001A{a:03d}" for s in (1, 2) for c in (1, 2) for a in (8, 23, 61, 999)):
        (folder / f"{name}.skeleton").touch()
    (folder / "S001C002P003R001A023_rgb.avi").touch()
    (folder / "a01_s02_e01_depth.bin").touch()
    return open_catalogue(folder, "demo")


@given(st.data())
def test_rows_are_the_clips_that_match(mixed, data):
    index = FilterIndex(mixed)
    fields = data.draw(st.lists(st.sampled_from([field for field in FIELDS if field not in OF_MANY]), max_size=2))
    chosen = {field: data.draw(st.sampled_from(index.options(field)))[1] for field in fields}
    wanted = Filter(**chosen, words=data.draw(st.sampled_from(["", "WAV", "a02 c002", "up p1", "unlab"])))
    expected = [
        row
        for row, clip in enumerate(mixed)
        if all(clip.has(value) if f == "modality" else getattr(clip, f) == value for f, value in chosen.items())
        and all(word in f"{clip.action} {clip.name}".lower() for word in wanted.words.lower().split())
    ]
    assert index.rows(wanted).tolist() == expected and Filter.parse(str(wanted)) == wanted


def test_splits_are_those_of_training(mixed):
    ntu = [clip for clip in mixed if clip.dataset.key == "ntu"]
    assert ("ntu60-xview: test", "ntu60-xview:test") in FilterIndex(mixed).options("split")
    assert select(mixed, "split=NTU60-xview:test") == splits.split(ntu, splits.protocol_named("ntu60-xview", ntu), 1)[1]
    assert {clip.dataset.key for clip in select(mixed, "split=performers:train")} == {"ntu", "msr", "demo"}


def test_a_split_that_cannot_be_made_says_why(tmp_path):
    for name in ("NTU60_CS.npz", "NTU60_CV.npz"):
        write_ntu_npz(tmp_path / name, [(person(2), 1)], [(person(2), 2)])
    index = FilterIndex(open_catalogue(tmp_path))
    assert len(index.rows(Filter())) == 4
    with pytest.raises(UserError, match="same recordings"):
        index.rows(Filter(split="given:test"))


def test_text(mixed):
    assert {clip.action for clip in select(mixed, "action=wav camera=C002")} == {"wave", "hand waving"}
    (clip,) = select(mixed, 'Action="Hand waving" modality=colour s001')
    assert mixed.clips[FilterIndex(mixed).row(clip)] is clip is mixed["S001C002P003R001A023"]
    assert [clip.name for clip in select(mixed, "modality=depth")] == ["a01_s02_e01"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("colour=red", "no field 'colour'"),
        ("camera=left", "must be a number"),
        ("camera=1 camera=2", "one value"),
        ('action="wave', "not closed"),
        (f"camera={10**30}", "no clip has camera 10+; it has 1, 2, 3"),
        ("modality=sound", "it has skeleton, colour, masked depth"),
        ("camera=1 modality=colour", "no clip matches"),
    ],
)
def test_bad_text(mixed, text, cause):
    with pytest.raises(UserError, match=cause):
        select(mixed, text)


def test_takes_are_chosen_by_their_number_of_cameras(mixed):
    for cameras in (1, 3):
        assert select(mixed, f"cameras={cameras}") == [clip for clip in mixed if len(clip.take) == cameras]


def test_the_action_tells_the_people_where_it_can_and_else_the_skeleton_is_read(tmp_path):
    write_ntu(tmp_path, "S001C001P001R001A001", pair(4))  # one person drinks, so the other is a ghost
    (tmp_path / "S001C001P001R001A058_rgb.avi").touch()
    write_own(tmp_path / "two.npz", pair(4))
    write_own(tmp_path / "one.npz", person(4))
    catalogue = open_catalogue(tmp_path)
    assert FilterIndex(catalogue).uncounted == 2
    assert {clip.name for clip in select(catalogue, "people=2")} == {"S001C001P001R001A058", "two"}
    assert {clip.name for clip in select(catalogue, "people=1")} == {"S001C001P001R001A001", "one"}


def test_no_clips():
    index = FilterIndex(Catalogue([]))
    assert not len(index.rows(Filter(action="wave", words="x"))) and not any(map(index.options, FIELDS))
