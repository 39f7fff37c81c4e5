"""A session's bookmarks as an MP4, a PDF and a PowerPoint file."""

import io
import os
import re
import shutil
import subprocess
import zipfile

import imageio_ffmpeg
import numpy as np
import pptx
import pytest
from PIL import Image
from pypdf import PdfReader

import viewshift
from chromium import played_in_chromium
from viewshift.errors import UserError
from viewshift.models.card import bundled
from viewshift.session_file import SavedScene, SessionFile, write_saved
from viewshift.workspaces.view_state import ViewState

CAPTIONS = ["Cameras <agree> & $x$", "Held at one frame\nüber zwei Zeilen", ""]
FRAMES = [45, 158, 138]  # 1.5 s; 3 s and the caption's 34 letters; six passes of 12 frames at half speed
SIZE = (480, 270)


def save_talk(path, data, *bookmarks):
    scenes = [SavedScene(paths=tuple(map(str, data)), **bookmark) for bookmark in bookmarks]
    write_saved(path, SessionFile(bookmarks=tuple(scenes)))
    return path


def other_program(name):
    if not os.environ.get("VIEWSHIFT_TEST_PLAYERS"):
        pytest.skip("VIEWSHIFT_TEST_PLAYERS=1 checks talks in LibreOffice and Chromium")
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="module")
def session(take, tmp_path_factory):
    choices = ViewState(workspace="agreement", view_model="s-trans")
    return save_talk(
        tmp_path_factory.mktemp("secret-user") / "talk.viewshift",
        take.paths,
        {"choices": choices, "caption": CAPTIONS[0], "seconds": 1.5},
        {"choices": choices.changed(workspace="cameras"), "caption": CAPTIONS[1], "playing": False, "frame": 5},
        {"choices": choices.changed(workspace="what if"), "speed": 0.5},
    )


def exported(session, suffix):
    path = session.with_suffix(suffix)
    if not path.exists():
        assert viewshift.talk(session, path, size=SIZE) == 3
    return path


def test_the_mp4_gives_each_slide_its_time(session):
    reader = imageio_ffmpeg.read_frames(exported(session, ".mp4"), "gray", bits_per_pixel=8)
    assert next(reader)["fps"] == 30
    frames = np.array([np.frombuffer(frame, np.uint8) for frame in reader]).astype(np.int16)
    assert len(frames) == sum(FRAMES)
    looping, held, slowed = np.split(frames, np.cumsum(FRAMES)[:2])
    assert (looping[12:] == looping[:-12]).all() and np.abs(looping[5] - looping[0]).max() > 60
    assert np.abs(held - held[0]).max() < 25
    assert (slowed[23:] == slowed[:-23]).all() and np.abs(np.diff(slowed[:23], axis=0)).max(1).min() > 25


def test_the_pdf_has_a_page_of_real_text_for_each_slide(session):
    pages = PdfReader(exported(session, ".pdf")).pages
    assert [tuple(map(round, page.mediabox)) for page in pages] == [(0, 0, 960, 540)] * 3
    for page, caption in zip(pages, CAPTIONS, strict=True):
        text = page.extract_text()
        assert all(line in text for line in caption.splitlines()) and "S-trans, a fixed rule" in text


@pytest.mark.parametrize("asked", [True, False])
def test_a_slide_has_the_curve_of_an_opened_model_of_other_classes_only_if_asked(asked, take, tmp_path):
    opened = shutil.copy(bundled()["sbu-va"], tmp_path / "mine.safetensors")
    choices = ViewState(workspace="what if", view_model="s-trans", other_view_model="raw", other_classes=asked)
    scene = SavedScene(paths=tuple(map(str, take.paths)), choices=choices)
    write_saved(tmp_path / "talk.viewshift", SessionFile(bookmarks=(scene,), opened=(str(opened),)))
    viewshift.talk(tmp_path / "talk.viewshift", tmp_path / "talk.pdf")
    assert ("sbu-va" in PdfReader(tmp_path / "talk.pdf").pages[0].extract_text()) == asked


def test_the_powerpoint_file_has_real_captions_and_films_that_start_and_loop(session, tmp_path):
    slides = list(pptx.Presentation(exported(session, ".pptx")).slides)
    assert [slide.shapes.title.text if slide.shapes.title else "" for slide in slides] == CAPTIONS
    assert [slide.element.xpath("p:transition/@advTm") for slide in slides] == [["1500"], [], []]
    assert all("S-trans, a fixed rule" in slide.notes_slide.notes_text_frame.text for slide in slides)
    assert slides[1].shapes[-1].image.size[0] == SIZE[0] and not slides[1].element.xpath("p:timing")
    for slide, frames in ((slides[0], 12), (slides[2], 23)):
        film = slide.shapes[-1]
        find = slide.element.xpath
        assert find(".//p:cmd[@cmd='playFrom(0.0)']//p:spTgt/@spid") == [str(film.shape_id)]
        assert find(".//p:cMediaNode/p:cTn/@repeatCount") == ["indefinite"]
        (tmp_path / "film.mp4").write_bytes(slide.part.related_part(find(".//a:videoFile/@r:link")[0]).blob)
        assert imageio_ffmpeg.count_frames_and_secs(tmp_path / "film.mp4")[0] == frames
        width, height = film.poster_frame.size
        assert film.width / film.height == pytest.approx(width / height, rel=1e-3)


def test_no_form_tells_of_folders_or_people(session):
    with zipfile.ZipFile(exported(session, ".pptx")) as archive:
        parts = [archive.read(name) for name in archive.namelist()]
    pdf = PdfReader(exported(session, ".pdf"))
    parts += [str(pdf.metadata).encode(), *(page.extract_text().encode() for page in pdf.pages)]
    parts += [exported(session, suffix).read_bytes() for suffix in (".mp4", ".pdf")]
    assert not [part[:80] for part in parts if re.search(rb"secret-user|pytest-of|\.partial|Canny", part)]


def test_faces_are_hidden_unless_they_are_asked_for(tmp_path):
    stripes = np.zeros((3, 108, 192, 3), np.uint8)
    stripes[:, :, ::2] = 255
    (tmp_path / "data").mkdir()
    writer = imageio_ffmpeg.write_frames(tmp_path / "data/S001C001P001R001A008_rgb.avi", (192, 108), macro_block_size=2)
    for frame in (
        None,
        *stripes,
    ):
        writer.send(frame)
    writer.close()
    session = save_talk(tmp_path / "t.viewshift", [tmp_path / "data"], {"playing": False})
    for hide_faces in (True, False):
        options = {} if hide_faces else {"hide_faces": False}

        viewshift.talk(session, tmp_path / "t.pdf", overwrite=True, **options)
        (page,) = PdfReader(tmp_path / "t.pdf").pages
        contrast = np.abs(np.diff(np.array(page.images[0].image.convert("L"), int))).mean()
        assert (contrast < 20) == hide_faces == ("faces hidden" in page.extract_text())


@pytest.mark.parametrize("suffix", [".mp4", ".pdf", ".pptx"])
def test_an_old_file_is_kept_unless_it_may_go_and_the_talk_is_written_whole(suffix, session, tmp_path):
    def stop(what, done, total):
        if (what, done) == ("Slides", 1):
            raise KeyboardInterrupt

    (path := tmp_path / f"talk{suffix}").write_text("the old talk")
    with pytest.raises(UserError, match="already exists"):
        viewshift.talk(session, path)
    with pytest.raises(KeyboardInterrupt):
        viewshift.talk(session, path, size=(64, 36), overwrite=True, progress=stop)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "the old talk"


def test_the_command_names_what_is_wrong(take, session, cli, tmp_path):
    def refusal(*bookmarks, data=take.paths):
        return cli("talk", save_talk(tmp_path / "t.viewshift", data, *bookmarks), "-o", tmp_path / "t.pdf", status=2)

    assert "has no bookmarks" in refusal()
    assert "Bookmark 2: " in refusal({}, {"clip": "gone"})
    assert "Bookmark 1: " in refusal({"choices": ViewState(view_model=str(tmp_path / "gone.safetensors"))})
    assert "Bookmark 1: " in refusal({}, data=[tmp_path / "gone"])
    assert "a talk's name ends in" in cli("talk", session, "-o", tmp_path / "t.gif", status=2)
    assert "inside the data folder" in cli("talk", session, "-o", f"{take.paths[0]}/t.pdf", status=2)
    assert "no FILE.py:NAME of this talk" in cli(
        "talk", session, "-o", tmp_path / "t.pdf", "--model", "sbu-va", status=2
    )


def test_a_talk_runs_code_only_when_the_user_names_it(take, cli, tmp_path):
    (tmp_path / "mine.py").write_text(f"""
open({str(tmp_path / "ran")!r}, "w").close()

class Mine:
    def predict(self, clip):
        joints = clip.bodies().joints
        return {{"skeleton": joints, "transformed": joints}}
""")
    name = f"{tmp_path / 'mine.py'}:Mine"
    bookmark = {"choices": ViewState(workspace="what if", view_model=name)}
    words = ["talk", save_talk(tmp_path / "t.viewshift", take.paths, bookmark), "-o", tmp_path / "t.pdf"]
    assert "has not been run" in cli(*words, status=2) and not (tmp_path / "ran").exists()
    assert "1 slide" in cli(*words, "--model", name) and (tmp_path / "ran").exists()
    assert tmp_path.name not in PdfReader(tmp_path / "t.pdf").pages[0].extract_text()


def test_libreoffice_shows_the_captions_and_the_posters(session, tmp_path):
    program = other_program("soffice")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [program, profile, "--headless", "--convert-to", "pdf", "--outdir", tmp_path, exported(session, ".pptx")]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    pages = PdfReader(tmp_path / "talk.pdf").pages
    assert [page.extract_text().split() for page in pages] == [caption.split() for caption in CAPTIONS]
    for page in pages:
        assert np.array(Image.open(io.BytesIO(page.images[0].data)).convert("L")).std() > 10


def test_chromium_plays_the_mp4_to_its_end(session, tmp_path):
    facts = played_in_chromium(other_program("chromium"), exported(session, ".mp4"), tmp_path)
    assert (facts["error"], facts["size"], facts["frames"]) == (None, list(SIZE), sum(FRAMES))
    assert facts["time"] == pytest.approx(sum(FRAMES) / 30, abs=0.05)
