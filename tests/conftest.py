import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

import makers
import recordings
import viewshift
from painted_videos import fake_tracker, makers_site  # noqa: F401 (fixtures)
from viewshift.cli.main import main
from viewshift.progress import silent
from viewshift.studio.folder_writer import export
from viewshift.studio.sensor_rig import place_sensors

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The window's tests read the screen, so only one process may run them."""
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent / "app"):
            item.add_marker(pytest.mark.xdist_group("screen"))


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("VIEWSHIFT_TEST_DATA")
    if not folder:
        pytest.skip("VIEWSHIFT_TEST_DATA does not name a folder of real data")
    return Path(folder)


@pytest.fixture(scope="session")
def real_ntu(real_data):
    if not (real_data / "ntu").is_dir():
        pytest.skip("VIEWSHIFT_TEST_DATA has no ntu folder")
    return real_data / "ntu"


@pytest.fixture(scope="session")
def real_two_cameras(real_data):
    if not (real_data / "ntu-s001").is_dir():
        pytest.skip("VIEWSHIFT_TEST_DATA has no ntu-s001 folder")
    return real_data / "ntu-s001"


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """For the fixtures that tests share."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VIEWSHIFT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def _own_folders(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's cache, last session or runs."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("VIEWSHIFT_CACHE", str(home / "cache/viewshift"))
    for kind in ("CACHE", "STATE", "DATA"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))


@pytest.fixture(autouse=True)
def _no_webcam_and_no_download(monkeypatch):
    """Not even random clicks turn on a real camera, or reach the makers of the pose weights."""
    monkeypatch.setenv("VIEWSHIFT_CAMERA", "no-camera.mp4")
    monkeypatch.setattr("viewshift.pose.weights.ADDRESS", "file:///no-download/")


@pytest.fixture(scope="session")
def demo():
    return viewshift.open("demo")


@pytest.fixture(scope="session")
def studio_folder(tmp_path_factory):
    """Two short takes as the studio writes them: skeleton, colour, depth and flow from three cameras."""
    source, folder = tmp_path_factory.mktemp("skeletons"), tmp_path_factory.mktemp("studio")
    for performer in (1, 2):
        makers.write_ntu(source, f"S001C001P00{performer}R001A008", makers.person(8, stride=0.12, seed=performer))
    export(viewshift.open(source), None, folder, silent)
    return folder


@pytest.fixture(scope="session")
def walkers(demo):
    return recordings.two_walkers(place_sensors(demo["wave-p1-c1"]).mannequin.joints[0, 0])


@pytest.fixture(scope="session")
def two_cameras(walkers, tmp_path_factory):
    """One take of those walkers, as masked depth from two cameras and nothing else."""
    folder = tmp_path_factory.mktemp("two-cameras")
    recordings.write_take(folder, walkers)
    return folder


@pytest.fixture
def gpus():
    """Two pretended GPUs and Apple's, for this test and its threads."""
    from pretended_gpu import pretended_gpus

    with pretended_gpus() as pretended:
        yield pretended


@pytest.fixture
def cli(capsys):
    def run(*words, status=0):
        with pytest.raises(SystemExit) as exit_:
            main(list(map(str, words)))
        out, err = capsys.readouterr()
        assert exit_.value.code == status, err
        return json.loads(out) if "--json" in words and not status else out + err

    return run


@pytest.fixture
def faultless_demo(monkeypatch):
    """The demo without its trackers' faults: a take's cameras then see exactly one body, as in 0.1.0 and 0.2.0."""
    monkeypatch.setattr("viewshift.demo.clips.tracked", lambda joints, rng: joints)
    return viewshift.open("demo")
