"""The window's device, on a pretended GPU."""

import subprocess
import sys

import pytest

from viewshift.models.placement import ON_THE_CPU_NOW
from viewshift.workspaces.common_queries import FLOW_PANELS, VIEW_PANELS

pytestmark = pytest.mark.usefixtures("gpus")


def problems(app):
    return [app.session.scheduler.why_unavailable(query) for query in (VIEW_PANELS, FLOW_PANELS)]


@pytest.mark.parametrize("device", ["cuda:1"])
def test_the_window_uses_its_gpu_until_that_is_full_and_then_says_so(gpus, bare, studio_folder):
    notice = bare.window.device_notice
    bare.open(studio_folder)
    assert list(gpus.calls) == ["cuda:1"] and not notice.isVisible()

    gpus.fill(after=20)
    for clip in bare.session.catalogue.clips[-2:]:  # the notice outlasts a clip, as the move does
        bare.session.select(clip)
        bare.settle()
        assert problems(bare) == ["", ""] and bare.session.results[FLOW_PANELS].predicted
        assert notice.isVisible() and notice.text() == ON_THE_CPU_NOW

    bare.window.presenter.present([bare.session.scene()])
    bare.wait(bare.window.caption.isVisible)
    assert not notice.isVisible()
    bare.window.presenter.end()
    assert notice.isVisible()


@pytest.mark.parametrize("device", ["cuda:2"])
def test_the_panels_say_that_a_gpu_is_not_here(bare, studio_folder):
    bare.open(studio_folder)
    assert all("'cuda:2' is not on this machine" in problem for problem in problems(bare))


_UP_TO_THE_WINDOW = """
import sys
from viewshift.cli.main import main
from viewshift_app import main_window

def instead(window, device):
    print(device, "torch" in sys.modules)
    sys.exit()

main_window.MainWindow.__init__ = instead
main(sys.argv[1:])
"""


@pytest.mark.parametrize("command", [(), ("open", "demo")])
def test_the_command_gives_the_window_its_device_without_loading_torch(command):
    words = [sys.executable, "-c", _UP_TO_THE_WINDOW, *command, "--device", "cuda:1"]
    assert subprocess.run(words, capture_output=True, text=True, timeout=120).stdout == "cuda:1 False\n"
