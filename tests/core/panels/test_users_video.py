"""The picture of a video that lies beside a user's own skeleton."""

import numpy as np
import pytest

import makers
from viewshift.data.catalogue import open_catalogue
from viewshift.data.io.images import opencv
from viewshift.panels.camera_pictures import camera_panels


@pytest.mark.parametrize(("has_pixels", "frames"), [(True, 6), (True, 12), (False, 6), (False, 12)])
def test_joints_are_drawn_only_where_their_pixels_are_known_and_locate_no_face(tmp_path, has_pixels, frames):
    if has_pixels:
        makers.write_ntu(tmp_path, "take", makers.person(6))
    else:
        np.save(tmp_path / "take.npy", makers.person(6))
    writer = opencv().VideoWriter(
        str(tmp_path / "take.avi"), opencv().VideoWriter_fourcc(*"MJPG"), 5 * frames, (96, 54)
    )
    for _ in range(frames):
        writer.write(np.zeros((54, 96, 3), np.uint8))
    writer.release()
    cameras = camera_panels(open_catalogue(tmp_path).clips[0])
    picture = cameras.pictures[1]
    is_known = has_pixels and frames == 6
    assert (len(picture), picture.faces, picture.located, picture.bodies is not None) == (6, True, False, is_known)
    assert any("places in it are not known" in note for note in cameras.notes) != is_known
    assert any(note.startswith("Read as layout ntu25") for note in cameras.notes) != has_pixels
