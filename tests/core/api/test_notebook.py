"""In a real Jupyter kernel: the example, an interrupt, and the window."""

import os
import sys
from pathlib import Path

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient

EXAMPLE = Path(__file__).parents[3] / "examples/notebook.ipynb"


def test_the_example_runs_with_no_display(tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    notebook = nbformat.read(EXAMPLE, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "store it without outputs"
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())]
    html = "".join(data.get("text/html", "") for data in shown)
    assert html.count("<video") == 2 and "<progress" not in html
    assert any("image/png" in data for data in shown)


@pytest.fixture
def run_cell(tmp_path):
    """Run code in a new kernel, and give all that it shows. It is interrupted once it has shown `until`."""
    manager, client = start_new_kernel(cwd=tmp_path, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"})

    def run(code, until=None):
        shown = []

        def note(message):
            if message["msg_type"] not in ("status", "execute_input"):
                shown.append(str(message["content"]))
                if until and until in shown[-1] and until not in "".join(shown[:-1]):
                    manager.interrupt_kernel()

        client.execute_interactive(code, output_hook=note, timeout=120, stop_on_error=False)
        return "".join(shown)

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.mark.skipif(sys.platform == "win32", reason="a kernel there takes no signals")
def test_a_kernel_shows_a_bar_survives_an_interrupt_and_goes_on_beside_the_window(run_cell):
    train = "viewshift.train('va', 'demo', 'run', steps=10**5, settings={'hidden': 4, 'batch_size': 4}"
    shown = run_cell(f"import viewshift\n{train})\nprint('went', 'on')", until="</progress> Training")
    assert "KeyboardInterrupt" in shown and "resume=True" in shown and "went on" not in shown
    step = int(shown.split("saved at step ")[-1].split()[0])
    assert f"step {step + 1:,} of" in run_cell(f"{train}, resume=True, stop=lambda: True)")
    shown = run_cell("viewshift.open(3)")
    assert "checking.py" not in shown and "line 1: viewshift.open(3)" in shown

    assert "returned" in run_cell("viewshift.show('demo', model='torso'); print('returned')")
    run_cell("import gc; from viewshift_app.notebook import _windows; from PySide6.QtCore import QTimer")
    assert "1 False" in run_cell("print(len(_windows), gc.isenabled()); QTimer.singleShot(0, _windows[0].close)")
    assert any("0 True" in run_cell("print(len(_windows), gc.isenabled())") for _ in range(500))
