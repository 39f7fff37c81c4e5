import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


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


@pytest.fixture(autouse=True)
def _own_folders(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's cache, last session or runs."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("CACHE", "STATE", "DATA"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
