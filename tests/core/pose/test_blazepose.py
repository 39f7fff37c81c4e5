"""The real networks. They need VIEWSHIFT_POSE_MODELS, and most need NTU's videos."""

import os
import subprocess
import sys

import numpy as np
import pytest

import viewshift
from benchmarks.pose import error_after_similarity_fit, limb_joints
from ntu_videos import write_video
from painted_videos import ffmpeg
from viewshift.errors import BadFile
from viewshift.geometry.layouts import MEDIAPIPE33
from viewshift.panels.camera_pictures import camera_picture
from viewshift.pose import weights
from viewshift.pose.networks import Crop

pytest.importorskip("ai_edge_litert")
pytestmark = pytest.mark.skipif(
    not os.environ.get(weights.VARIABLE), reason=f"{weights.VARIABLE} does not name a folder with BlazePose's weights"
)
DRINK, FALL = "S001C001P001R001A001", "S001C001P003R001A043"


@pytest.fixture
def filmed(real_ntu):
    return lambda name: real_ntu / "nturgb+d_rgb" / f"{name}_rgb.avi"


def test_a_turned_crop_cuts_the_pixels_that_it_maps_back_to():
    picture = np.zeros((200, 300, 3), np.uint8)
    picture[58:62, 178:182] = 255
    crop = Crop.upright(np.array([150.0, 100]), np.array([180.0, 60]))
    rows, columns = np.nonzero(crop.cut(picture, 128)[..., 0] > 0.5)
    shares = (np.array([columns.mean(), rows.mean()]) + 0.5) / 128
    assert np.allclose(shares, [0.5, 0.1], atol=0.01) and np.allclose(crop.to_picture(shares), [180, 60], atol=0.5)


def test_a_video_of_nobody_says_so(tmp_path):
    write_video(tmp_path / "a.avi", [np.full((120, 160, 3), 90, np.uint8)] * 3, original=False)
    with pytest.raises(BadFile, match="nobody was found"):
        viewshift.open(tmp_path).clips[0].skeleton()


def test_neither_the_runtime_nor_the_decoder_of_a_cut_file_prints_anything(tmp_path):
    path = ffmpeg("-f", "lavfi", "-i", "testsrc=s=160x120:d=1", "-movflags", "faststart", tmp_path / "a.mp4")
    path.write_bytes(path.read_bytes()[:-1000])
    program = "import sys, viewshift; viewshift.open(sys.argv[1])[0].source.estimate(); sys.exit('done')"
    assert subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True).stderr == "done\n"


def test_a_phones_upright_hevc_is_within_7_cm_of_the_kinect(filmed, real_ntu, tmp_path):
    sideways = "-frames:v 30 -vf crop=608:1080:760:0,hflip,transpose=2,scale=640:360 -pix_fmt yuv420p10le"
    hevc = "-c:v libx265 -preset ultrafast -crf 18 -x265-params log-level=none -tag:v hvc1"
    stored = ffmpeg("-i", filmed(DRINK), *sideways.split(), *hevc.split(), tmp_path / "stored.mov")
    phone = ffmpeg("-display_rotation", "-90", "-i", stored, "-c", "copy", tmp_path / "IMG_0001.MOV")
    skeleton = viewshift.open(phone).clips[0].bodies()
    measured = limb_joints(viewshift.open(real_ntu / f"nturgb+d_skeletons/{DRINK}.skeleton").clips[0].bodies())
    assert np.mean(list(map(error_after_similarity_fit, limb_joints(skeleton), measured))) < 0.07
    assert (skeleton.joints[:, 0, MEDIAPIPE33.head, 1] - skeleton.joints[:, 0, MEDIAPIPE33.ankles[0], 1]).min() > 1.1


def test_a_fall_falls_and_a_second_person_is_noticed(filmed, tmp_path):
    alone = viewshift.open(ffmpeg("-i", filmed(FALL), "-vf", "scale=640:360,fps=15", tmp_path / "a.mp4")).clips[0]
    hips = alone.bodies().joints[:, 0, MEDIAPIPE33.hips, 1].mean(1)
    assert hips[0] - hips[-1] > 0.3 and not alone.source.remarks()
    beside = "[0]crop=640:720:750:200[a];[1]crop=640:720:700:200[b];[a][b]hstack,scale=640:360"
    path = ffmpeg("-i", filmed(DRINK), "-i", filmed(FALL), "-lavfi", beside, "-frames:v", 20, tmp_path / "b.mp4")
    source = viewshift.open(path).clips[0].source
    assert "Several people" in source.remarks()[0] and not source.estimate().faces_are_placed().any()


def test_a_second_face_in_front_of_the_body_leaves_no_frame_sharp(filmed, tmp_path):
    on_chest = "[1]crop=90:125:1006:236[face];[0][face]overlay=988:412,scale=960:540"
    other = filmed("S001C001P004R001A006")
    path = ffmpeg("-i", filmed(DRINK), "-i", other, "-lavfi", on_chest, "-frames:v", 12, tmp_path / "a.mp4")
    estimate = viewshift.open(path).clips[0].source.estimate()
    assert estimate.is_head_sure.all() and not estimate.faces_are_placed().any()


def test_a_face_that_crosses_the_body_between_two_looks_is_hidden(filmed, tmp_path):
    crossing = "[1]crop=90:125:1006:236[face];[0][face]overlay=988:412:enable='between(n,11,13)',scale=960:540"
    other = filmed("S001C001P004R001A006")
    path = ffmpeg("-i", filmed(DRINK), "-i", other, "-lavfi", crossing, "-frames:v", 18, tmp_path / "a.mp4")
    for whole in (False, True):
        picture = camera_picture(viewshift.open(path).clips[0], whole=whole)
        assert picture.faces_are_placed.all()
        assert [frame for frame in range(18) if not picture.has_only_placed_face(frame)] == list(range(9, 16))
