"""`--device` for figures, films and talks, and going on with the CPU when the GPU is full."""

import numpy as np
import pytest

import viewshift
from viewshift.errors import FileWarning
from viewshift.models import prediction
from viewshift.models.card import bundled
from viewshift.models.placement import ON_THE_CPU_NOW, Placement
from viewshift.models.references import describe, loaded
from viewshift.sceneflow.crop_sources import depth_crops
from viewshift.session_file import SavedScene, SessionFile, write_saved
from viewshift.workspaces.view_state import ViewState

SMALL = ("--size", "320x180")


@pytest.fixture(params=["figure", "figures", "video", "talk"])
def export(request, cli, studio_folder, tmp_path):
    """Runs one of the commands with more words, and gives what it said and the bytes that it wrote."""
    talk = tmp_path / "talk.viewshift"
    scene = SavedScene(paths=(str(studio_folder),), choices=ViewState(workspace="cameras"), seconds=0.1)
    write_saved(talk, SessionFile(bookmarks=(scene,)))
    out = tmp_path / "out"
    out.mkdir()
    strip = ("figure", "strip", studio_folder, "--frames", "1", "--dpi", "50")
    words = {
        "figure": (*strip, "-o", out / "a.png"),
        "figures": (*strip, "--where", "camera=1", "-o", out / "{clip}.png"),
        "video": ("video", studio_folder, "--layout", "before-after", *SMALL, "-o", out / "a.gif"),
        "talk": ("talk", talk, *SMALL, "-o", out / "a.mp4"),
    }[request.param]

    def run(*more, status=0):
        said = cli(*words, "--overwrite", *more, status=status)
        return said, [path.read_bytes() for path in sorted(out.iterdir())]

    return run


def test_an_export_takes_the_device_that_is_named_and_holds_no_trace_of_it(export, gpus):
    said, written = export("--device", "cuda:2", status=2)
    assert "'cuda:2' is not on this machine" in said and not written

    _, on_cpu = export("--device", "cpu")
    assert on_cpu and not gpus.calls

    said, written = export("--device", "cuda:1")
    assert written == on_cpu and list(gpus.calls) == ["cuda:1"] and "memory" not in said

    gpus.fill()
    said, written = export("--device", "cuda:1")
    assert written == on_cpu and said.count(f"warning: {ON_THE_CPU_NOW}") == 1


def test_the_next_figure_tries_the_gpu_again(gpus, studio_folder, tmp_path):
    gpus.fill()
    with pytest.warns(FileWarning, match="now run on the CPU"):
        viewshift.figure("strip", studio_folder, tmp_path / "a.svg", frames=[1])
    assert not gpus.calls
    gpus.room = float("inf")
    viewshift.figure("strip", studio_folder, tmp_path / "b.svg", frames=[1])
    assert list(gpus.calls) == ["cuda:0"]


@pytest.mark.parametrize("name", bundled())
def test_a_model_goes_on_wherever_the_gpu_fills(name, gpus, studio_folder):
    clip = viewshift.open(studio_folder).clips[0]
    on_gpu = viewshift.load_model(name, "cuda")
    gpus.calls.clear()
    wanted = prediction.predict(on_gpu, clip)
    calls = gpus.calls.total()
    for room in (0, calls // 2, calls - 1):
        said = []
        gpus.room = float("inf")
        with Placement("cuda", said.append).in_force():
            model = loaded(name)
        gpus.fill(after=room)
        if "flow" in model.capabilities:  # step by step, as in the window
            take = depth_crops(clip, model.crop_format)
            np.testing.assert_equal(prediction.take_flows(model, take), wanted.predicted)
        else:
            np.testing.assert_equal(vars(prediction.predict(model, clip)), vars(wanted))
        assert said == [ON_THE_CPU_NOW]
        assert describe(model).card == on_gpu.card


@pytest.mark.parametrize("name", [name for name in bundled() if describe(name).category == "flow"])
def test_a_source_that_the_gpu_read_serves_on_the_cpu(name, gpus, studio_folder):
    with Placement("cuda").in_force():
        model = loaded(name)
    take = depth_crops(viewshift.open(studio_folder).clips[0], model.crop_format)
    source = model.read_source(take[0])
    gpus.fill()
    assert len(model.cross_flow(model.loop_source(source, 5), take[1])) == 5


def test_a_device_that_would_change_nothing_or_is_misspelt_is_refused(cli, tmp_path):
    assert "none of auto, cpu" in cli("open", "demo", "--device", "gpu", status=2)
    assert "give `info` first" in cli("--device", "cpu", "info", "demo", status=2)
