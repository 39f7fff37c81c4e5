"""Prepared clips follow their files' contents, and colour is laid over depth as its shape demands."""

import os
import time

import numpy as np
import pytest
from PIL import Image

import makers
import viewshift
from viewshift.errors import BadFile
from viewshift.geometry.cameras import Box, ColourMap
from viewshift.sceneflow import registration
from viewshift.sceneflow.frame_archive import SourceFiles
from viewshift.sceneflow.prepared import prepare, unprepared
from viewshift.sceneflow.prepared_store import PreparedStore

NAME = "S001C001P001R001A001"


def write_frames(folder, picture, start=""):
    folder.mkdir(exist_ok=True)
    for number in (1, 2):
        Image.fromarray(picture).save(folder / f"{start}{number:08d}.png", compress_level=0)
    return folder


def write_clip(folder, colour_size=(320, 180), lost=False):
    joints = makers.person(2)
    if lost:
        joints[1, 7] = 0
    makers.write_ntu(folder, NAME, joints)
    write_frames(folder / NAME, np.full((424, 512), 3000, np.uint16), "MDepth-")
    write_frames(folder / f"{NAME}_rgb", np.full((*colour_size[::-1], 3), 50, np.uint8))
    return viewshift.open(folder)[NAME]


def first_frame(clip):
    return prepare(clip, 28, 1, colour=True, flow=False).read(np.array([0]))


def replace_unnoticed(path, picture):
    before = path.stat()
    time.sleep(0.02)  # a file system's clock ticks coarsely
    Image.fromarray(picture).save(path, compress_level=0)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def prepare_as_version_0_2_did(clip, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(SourceFiles, "facts", lambda self: {})
        first_frame(clip)


@pytest.mark.parametrize("is_old", [False, True])
def test_a_replacement_of_the_same_size_and_time_is_prepared_again(tmp_path, monkeypatch, is_old):
    clip = write_clip(tmp_path)
    if is_old:
        prepare_as_version_0_2_did(clip, monkeypatch)
    else:
        first_frame(clip)
    assert unprepared(clip, True, False, PreparedStore()) == []
    replace_unnoticed(clip.files["colour"] / "00000001.png", np.full((180, 320, 3), 200, np.uint8))
    assert unprepared(clip, True, False, PreparedStore()) == ["colour"]
    assert first_frame(clip).colour.max() > 190
    replace_unnoticed(clip.files["masked depth"] / "MDepth-00000001.png", np.full((424, 512), 2000, np.uint16))
    assert first_frame(clip).depth.max() == 2


def test_new_rights_cost_no_prepared_clip(tmp_path):
    clip = write_clip(tmp_path)
    first_frame(clip)
    time.sleep(0.02)
    for path in tmp_path.rglob("*.png"):
        path.chmod(0o444)
    assert unprepared(clip, True, False, PreparedStore()) == []


@pytest.mark.parametrize(
    ("fault", "stale"), [({"lost": True}, ["depth", "colour"]), ({"colour_size": (512, 424)}, ["colour"])]
)
def test_what_version_0_2_misread_is_prepared_again(tmp_path, monkeypatch, fault, stale):
    clip = write_clip(tmp_path, **fault)
    prepare_as_version_0_2_did(clip, monkeypatch)
    assert unprepared(clip, True, False, PreparedStore()) == stale


def test_colour_on_the_depths_grid_is_not_registered_again(tmp_path):
    picture = np.random.default_rng(0).integers(0, 256, (424, 512, 3), np.uint8)
    depth, box = np.full((2, 64, 64), 3000, np.uint16), Box(100, 50, 164, 114)
    laid = next(registration.registered(write_frames(tmp_path / "aligned", picture), depth, box, ColourMap()))
    assert np.array_equal(laid, picture[50:114, 100:164, ::-1])
    with pytest.raises(BadFile, match="256x256 pixels"):
        next(registration.registered(write_frames(tmp_path / "square", picture[:256, :256]), depth, box, ColourMap()))
