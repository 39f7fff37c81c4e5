"""Files as they really reach the readers: saved in other ways, wrong in the usual ways, and damaged at random."""

import os
import pickle
import struct
import tracemalloc
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image

import makers
from makers import pair, person
from viewshift.data.catalogue import open_catalogue
from viewshift.data.checks import inspect, out_of_step
from viewshift.data.io import images
from viewshift.errors import UserError
from viewshift.geometry.layouts import KINECT20, OPENNI15

NAME = "S001C001P001R001A001"


def nucla_frame(folder, change):
    place = makers.write_nucla_frames(folder, "a01_s01_e00_v01", change(person(1, layout=KINECT20)))
    return next(place.glob("*.txt"))


# Each writes one clip, its joints changed by a function, and returns the file that has them.
TEXTS = {
    "ntu": lambda folder, change: makers.write_ntu(folder, NAME, change(pair(3))),
    "nucla": lambda folder, change: makers.write_nucla(folder, "a01_s01_e00_v01", change(person(3, layout=KINECT20))),
    "nucla frames": nucla_frame,
    "sbu": lambda folder, change: makers.write_sbu(folder, "s01s02/03/001", change(pair(3, layout=OPENNI15))),
    "msr": lambda folder, change: makers.write_msr(folder, "a01_s01_e01", change(person(3, layout=KINECT20)), False),
}
ARRAYS = {
    "own": lambda folder, change: makers.write_own(folder / "own.npz", change(pair(3)), label="wave", performer=1),
    "npy": lambda folder, change: makers.write_ntu_npy(folder, NAME, change(person(3))),
    "npz": lambda folder, change: makers.write_ntu_npz(folder / "NTU60.npz", [(change(pair(3)), 1)], frames=4),
    "gcn": lambda folder, change: makers.write_gcn(folder, "val", {NAME: change(pair(3))}),
    "pyskl": lambda folder, change: makers.write_pyskl(folder / "ntu.pkl", {NAME: change(pair(3))}, {"val": [NAME]}),
}
SKELETONS = TEXTS | ARRAYS
SAVED = {
    "CRLF": lambda text: text.replace(b"\n", b"\r\n"),
    "CR": lambda text: text.replace(b"\n", b"\r"),
    "byte-order mark": lambda text: b"\xef\xbb\xbf" + text,
    "blank lines": lambda text: b"\n \n" + text.replace(b"\n", b"\n\t\n") + b"\r\n\r\n",
    "no last line end": bytes.rstrip,
    "tabs and trailing spaces": lambda text: text.replace(b" ", b" \t").replace(b"\n", b"  \n"),
}


def same(joints):
    return joints


def facts(folder):
    catalogue = open_catalogue(folder)
    (clip,) = catalogue
    assert clip.skeleton().people and not catalogue.problems
    return clip.name, clip.label, clip.performer, clip.camera, clip.modalities, clip.skeleton().fingerprint()


def faults(path, decode=False):
    """All that `viewshift info` would say is wrong."""
    try:
        catalogue = open_catalogue(path)
    except UserError as error:
        return [str(error)]
    return [problem.cause for problem in (*catalogue.problems, *(p for c in catalogue for p in inspect(c, decode)[1]))]


def depth_folder(folder, frames=3, dtype=np.uint16):
    (place := folder / NAME).mkdir()
    for number in range(1, frames + 1):
        Image.fromarray(np.full((424, 512), 200, dtype)).save(place / f"MDepth-{number:08d}.png")
    return place


def video(folder, frames=3, size=(64, 48)):
    cv2, path = images.opencv(), folder / f"{NAME}_rgb.avi"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), 30, size)
    for _ in range(frames):
        writer.write(np.zeros((*size[::-1], 3), np.uint8))
    writer.release()
    return path


@pytest.mark.parametrize("form", TEXTS)
def test_text_saved_in_other_ways(tmp_path, form):
    path = TEXTS[form](tmp_path, same)
    clean, text = facts(tmp_path), path.read_bytes()
    for way, save in SAVED.items():
        path.write_bytes(save(text))
        assert facts(tmp_path) == clean, way


@pytest.mark.parametrize("form", SKELETONS)
def test_folders_as_users_keep_them(tmp_path, form):
    SKELETONS[form](tmp_path / "clean", same)
    SKELETONS[form](folder := tmp_path / "мои данные 数据 [1]", same)
    for path in sorted(folder.rglob("*"), reverse=True):
        path = path.rename(path.with_name(path.name.upper()))
        path.with_name(f"._{path.name}").write_bytes(b"\0\5\26\7")
    (folder / "loop").symlink_to(folder)
    (folder / "knot").symlink_to(folder / "knot")
    for path in (before := sorted(folder.glob("*"))):
        if not path.is_symlink():
            path.chmod(0o555)
    folder.chmod(0o555)
    found, clean = facts(folder), facts(tmp_path / "clean")
    assert found[0].lower() == clean[0].lower() and found[1:] == clean[1:] and sorted(folder.glob("*")) == before


@pytest.mark.parametrize("form", SKELETONS)
def test_wrong_joints_and_cut_files(tmp_path, form):
    def flat(joints):
        return joints * [300, 300, 0] + [500, 500, 0.9]

    for cause, change in {"in millimetres": lambda joints: joints * 1000, "2D keypoints": flat}.items():
        path = SKELETONS[form](tmp_path / cause[:2], change)
        if (form, cause) == ("own", "in millimetres"):  # a user's unit is auto-detected, and a data set's is known
            assert not faults(tmp_path / cause[:2])
            continue
        (fault,) = faults(tmp_path / cause[:2])
        assert cause in fault and (path.name in fault or f"{path.parent}:" in fault)
    path = SKELETONS[form](tmp_path / "whole", same)
    os.truncate(path, int(0.8 * path.stat().st_size))
    (fault,) = faults(tmp_path / "whole")
    assert fault.startswith(f"{path}: ") and "cut short" in fault


def test_a_zip_that_was_never_unpacked(tmp_path):
    with zipfile.ZipFile(packed := tmp_path / "rgb_s001.zip", "w") as archive:
        archive.writestr(f"nturgb+d_rgb/{NAME}_rgb.avi", b"")
    said = [f"{packed}: an archive that was never unpacked; unpack it and open the folder"]
    assert faults(packed) == faults(tmp_path) == said
    makers.write_ntu(tmp_path, NAME, person(3))
    assert faults(tmp_path) == said
    video(tmp_path)
    assert not faults(tmp_path)


def test_depth_of_8_bits(tmp_path):
    depth_folder(tmp_path, dtype=np.uint8)
    assert "MDepth-00000001.png: depth saved as 8 bits" in faults(tmp_path)[0]


@pytest.mark.parametrize("number", [1, 2])
def test_a_missing_frame(tmp_path, number):
    (depth_folder(tmp_path) / f"MDepth-0000000{number}.png").unlink()
    assert faults(tmp_path) == [f"{tmp_path / NAME}: frame {number} is missing"]


def test_pictures_cut_short(tmp_path):
    makers.write_msr(tmp_path, "a01_s01_e01", person(3, layout=KINECT20))
    (jpeg := tmp_path / f"{NAME}_ir" / "1.jpg").parent.mkdir()
    Image.fromarray(np.random.default_rng(0).integers(255, size=(64, 64), dtype=np.uint8)).save(jpeg)
    paths = [video(tmp_path), depth_folder(tmp_path) / "MDepth-00000002.png", jpeg, tmp_path / "a01_s01_e01_depth.bin"]
    for path in paths:
        os.truncate(path, int(0.8 * path.stat().st_size))
    for path, fault in zip(paths, faults(tmp_path, decode=True), strict=True):
        assert fault.startswith(f"{path}: cut short")


def test_video_and_skeleton_of_different_lengths(tmp_path):
    makers.write_ntu(tmp_path, NAME, person(5))
    for frames in (5, 6):  # one too many is a header's usual error
        video(tmp_path, frames)
        assert out_of_step(open_catalogue(tmp_path)[NAME]) is None
    path = video(tmp_path, 3)
    said = f"{path}: has 3 frames, but the skeleton in {NAME}.skeleton has 5; they are out of step"
    assert [out_of_step(open_catalogue(tmp_path)[NAME])] == faults(tmp_path) == [said]


def test_a_long_clip_of_pictures(tmp_path):
    path = video(tmp_path, 3000, (16, 16))
    assert sum(1 for _ in images.colour_frames(path)) == 3000


def forged_npz(folder, **shapes):
    """An own file whose arrays, and its zip entries, only claim their sizes."""
    path = makers.write_own(folder / "own.npz", person(2))
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        for key, shape in shapes.items():
            archive.NameToInfo.pop(f"{key}.npy", None)
            with archive.open(f"{key}.npy", "w") as member:
                np.lib.format.write_array_header_1_0(member, {"descr": "<f4", "fortran_order": False, "shape": shape})
            archive.filelist[-1].file_size = 2**60


def huge_png(folder):
    path = depth_folder(folder, 1) / "MDepth-00000001.png"
    content = bytearray(path.read_bytes())
    content[16:24] = struct.pack(">2I", 30_000, 30_000)
    content[29:33] = zlib.crc32(content[12:29]).to_bytes(4)
    path.write_bytes(content)


def many_ids(folder):
    makers.write_ntu(folder, NAME, person(101), ids=np.arange(101)[:, None])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (f"{NAME}.skeleton", b"999999999\n1\n", "at most 20,000"),
        (f"{NAME}.skeleton", b"1\n999999999\n", "bodies; a frame has at most 6"),
        ("", many_ids, "101 body IDs"),
        ("a01_s01_e01_skeleton.txt", b"999999999 20\n", "at most 20,000"),
        ("a01_s01_e01_skeleton.txt", b"1 20\n400000000\n", "at most 6"),
        ("a01_s01_e01_depth.bin", struct.pack("<3i", 2**31 - 1, 320, 240), "at most 4,000"),
        ("a01_s01_e01_depth.bin", struct.pack("<3i", 1, 10**9, 10**9), "has 320x240"),
        ("ntu.pkl", b"\x80\x02U\x19split" + NAME.encode() + b"r\xff\xff\xff\x0f.", "without pyskl's"),
        ("", lambda folder: forged_npz(folder, skeleton=(10**9, 25, 3)), "at most 20,000"),
        ("", lambda folder: forged_npz(folder, skeleton=(10**9, 9, 1, 25, 3)), "at most 1,000,000"),
        ("", lambda folder: forged_npz(folder, classes=(10**10,)), "'classes' is too large"),
        ("", huge_png, "at most 4096 on a side"),
        ("", lambda folder: video(folder, 1, (4112, 16)), "at most 4096 on a side"),
        ("", lambda folder: video(folder, 4001, (16, 16)), "at most 4,000"),
    ],
)
def test_a_header_that_claims_too_much_costs_little(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content) if name else content(tmp_path)
    images.opencv()
    tracemalloc.start()
    (fault,) = faults(tmp_path / name, decode=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert cause in fault and peak < 20e6


def damaged(content, rng):
    pieces = (b"\n", b" ", b"-", b".", b"e99", b"NaN", b"inf", b"0", b"9" * 9, b"\0" * 4, b"\xff" * 4, b"[", b",")
    content = bytearray(content)
    for _ in range(rng.integers(1, 4)):
        at = rng.integers(min(len(content), rng.choice([30, 300, 10**9])) + 1)  # headers have the most to get wrong
        piece = [pieces[rng.integers(len(pieces))], rng.bytes(1), content[rng.integers(at + 1) : at][:500]]
        piece = piece[rng.integers(3)]
        content[at : at + rng.choice([0, len(piece), len(piece), 200])] = piece
    return content


def msr_depth(folder, change):
    makers.write_msr(folder, "a01_s01_e01", person(1, layout=KINECT20)).unlink()
    return folder / "a01_s01_e01_depth.bin"


def manifest(folder, change):
    makers.write_ntu(folder / "skeletons", NAME, person(1))
    clips = f'{{"{NAME}": {{"source": "a", "label": 0, "view": 0}}}}'
    path = folder / "viewshift-studio.json"
    path.write_text(f'{{"version": 1, "title": "t", "classes": ["a"], "fps": 30, "clips": {clips}}}')
    return path


def labels(folder, change):
    path = ARRAYS["gcn"](folder, change).with_name("val_label.pkl")
    path.write_bytes(pickle.dumps((np.array([NAME]), np.array([0])), 5))
    return path


FUZZED = SKELETONS | {
    "msr depth": msr_depth,
    "manifest": manifest,
    "labels": labels,
    "png": lambda folder, change: depth_folder(folder, 1) / "MDepth-00000001.png",
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("form", FUZZED)
def test_damage_gives_a_clip_or_one_line(tmp_path, form):
    """Set VIEWSHIFT_FUZZ for more rounds."""
    path, rng = FUZZED[form](tmp_path, same), np.random.default_rng(0)
    content, refused = path.read_bytes(), 0
    for _ in range(int(os.environ.get("VIEWSHIFT_FUZZ", 60))):
        path.write_bytes(damaged(content, rng))
        said = faults(tmp_path, decode=True) + faults(path)
        assert all(fault.startswith(str(tmp_path)) and "\n" not in fault for fault in said)
        refused += bool(said)
    assert refused
