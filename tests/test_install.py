"""The ways to install: without the window, and with another build of torch. Nothing here needs a network."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from email import message_from_bytes
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


def names(requirements):
    return {Requirement(line).name.lower() for line in requirements}


def test_the_server_install_has_everything_but_the_window(tmp_path):
    (built,) = WheelBuilder(str(ROOT / "server")).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(built) as wheel:
        wheel.extractall(tmp_path / "site")
    metadata = message_from_bytes(next(tmp_path.glob("site/*.dist-info/METADATA")).read_bytes())
    desktop = names(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    server = names(line for line in metadata.get_all("Requires-Dist") if "extra ==" not in line)
    assert metadata.get_all("Provides-Extra") == ["pose"]
    assert desktop - server == {"opencv-python", "pyside6-essentials", "pyqtgraph", "threadpoolctl", "vispy"}
    assert server - desktop == {"opencv-python-headless"}

    def viewshift(*words):
        """Run the wheel's code with the installed libraries. -S keeps an editable install of the project away."""
        libraries = [folder for folder in sys.path if folder.endswith("site-packages")]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), *libraries])}
        command = [sys.executable, "-S", "-m", "viewshift", *words]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert viewshift("info", "nucla-va").returncode == 0
    refused = viewshift("open", "demo")
    assert refused.returncode == 2 and "installed without its window" in refused.stderr


def write_wheel(folder, name, version, requires=(), files=()):
    folder.mkdir(exist_ok=True)
    info = f"{name}-{version}.dist-info"
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", "Provides-Extra: dev"]
    metadata.append("Provides-Extra: pose")
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{info}/METADATA", "\n".join(metadata + [f"Requires-Dist: {one}" for one in requires]))
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any")
        wheel.writestr(f"{info}/RECORD", "")
        for path, text in dict(files).items():
            wheel.writestr(path, text)


@pytest.fixture
def run(tmp_path):
    """Run a copy of the script. It installs a toy project, whose one command prints the version of a toy torch.

    Its `pose` extra cannot be had, as on some platforms, and that must not stop the script.
    """
    if sys.platform == "win32":
        pytest.skip("the script needs a Unix shell")
    for version in ("2.13.0", "2.14.0"):
        write_wheel(tmp_path / "index", "torch", version)
    write_wheel(tmp_path / "other", "torch", "2.12.0+cpu")
    program = {
        "toy.py": "from importlib.metadata import version\ndef main(): print(version('torch'))",
        "toy-1.dist-info/entry_points.txt": "[console_scripts]\nviewshift = toy:main",
    }
    write_wheel(tmp_path, "toy", "1", ["torch", "runtime-without-a-wheel; extra == 'pose'"], program)
    (tmp_path / "pyproject.toml").write_text('[build-system]\nrequires=[]\nbuild-backend="build"\nbackend-path=["."]')
    (tmp_path / "build.py").write_text(
        "import os, shutil\n"
        "def build_editable(folder, *_, **__): return os.path.basename(shutil.copy('toy-1-py3-none-any.whl', folder))"
    )
    (tmp_path / ".ci").mkdir()
    (tmp_path / ".ci" / "pins.txt").write_text("# pins\ntorch==2.13.0\n")
    script = shutil.copy(ROOT / "run", tmp_path)
    environment = os.environ | {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path / "index"), "PYTHONPATH": ""}
    environment["PATH"] = f"{tmp_path / 'bin'}{os.pathsep}{environment['PATH']}"

    def run(*words, status=0):
        done = subprocess.run([script, *words], env=environment, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return (done.stderr if status else done.stdout).strip()

    return run


def write_python(path, minor):
    """Write a program that passes for Python 3.`minor` when it is given a line of code, and can do nothing else."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    claim = f"import sys; sys.version_info = (3, {minor}, 0)"
    path.write_text(f'#!/bin/sh\n[ "$1" = -c ] && exec "{sys.executable}" -c "{claim}; $2"\n')
    path.chmod(0o755)


def test_the_run_script_takes_only_a_python_that_the_pins_support(run, tmp_path):
    write_python(tmp_path / ".venv/bin/python", 15)  # as an install that failed has left it
    write_python(tmp_path / "bin/python3", 15)
    for minor in range(11, 15):
        write_python(tmp_path / f"bin/python3.{minor}", 10)
    assert "needs Python 3.11 to 3.14" in run("--version", status=2)
    (supported := tmp_path / "bin/python3.12").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    assert run("--version") == "2.13.0"
    write_python(supported, 10)
    assert run("--version") == "2.13.0"  # the environment's own Python is enough


def test_the_run_script_keeps_a_chosen_torch_when_the_pins_change(run, tmp_path):
    pins = tmp_path / ".ci" / "pins.txt"
    assert run("use-torch", "torch==2.12.0", "--find-links", tmp_path / "other") == "2.12.0+cpu"
    pins.write_text("# pins\ntorch==2.14.0\nrich==15.0.0\n")
    assert run("--version") == "2.12.0+cpu"
    (tmp_path / ".venv" / "torch.txt").unlink()
    assert run("--version") == "2.14.0"
