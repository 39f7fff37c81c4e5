"""A kind of figure is one record, and an option is one field. Both are added to a copy of the source, and used."""

import inspect
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import makers
import viewshift
from figure_reading import rows_in, words_in
from viewshift.drawing.charts.axes import Axis, Series, XYPanel
from viewshift.export.figure.plots.contents import Numbers, Plot
from viewshift.export.figure.request import FigureContent
from viewshift.export.figure.settings import FigureSettings
from viewshift.export.recipe import read_recipe
from viewshift_app.export.figure_dialog import FigureDialog

KIND = """
    FigureKind("height", "Plot: a joint's height", Lazy("test_one_place:height"), workspace="agreement"),
"""
OPTION = """
    joint: Annotated[int, Field(ge=0), Option("Joint", "Whose height is plotted.", "N", only_for=("height",))] = 0
"""
IS_IN_THE_COPY = "joint" in FigureSettings.model_fields


def height(request):
    """The new kind's content."""
    joint = request.settings.joint
    metres = request.skeleton(request.clips[0]).joints[:, 0, joint, 1]
    curve = Series(f"joint {joint}", np.arange(1.0, len(metres) + 1), metres, "series 1")
    numbers = Numbers(("joint", "metres"), [(joint, value) for value in metres.tolist()])
    return FigureContent(Plot([XYPanel("", Axis("Frame"), Axis("Height"), [curve])], numbers), ["A note."])


def insert(path, after, text):
    source = path.read_text()
    assert source.count(after) == 1
    path.write_text(source.replace(after, after + text))


if not IS_IN_THE_COPY:

    def test_a_kind_and_an_option_each_take_one_place(tmp_path):
        core = shutil.copytree(Path(viewshift.__file__).parent, tmp_path / "viewshift")
        insert(core / "export/figure/kinds.py", "_KINDS = (", KIND)
        insert(core / "export/figure/settings.py", "    ] = DEFAULT_CLIPS", OPTION)
        paths = os.pathsep.join([str(tmp_path), str(Path(__file__).parent), os.environ.get("PYTHONPATH", "")])
        command = [sys.executable, "-m", "pytest", "-q", __file__, "--basetemp", tmp_path / "inner"]
        done = subprocess.run(command, env=os.environ | {"PYTHONPATH": paths}, capture_output=True, text=True)
        assert done.returncode == 0 and "3 passed" in done.stdout, done.stdout

else:

    @pytest.fixture
    def data(tmp_path):
        return makers.write_ntu(tmp_path / "data", "S001C001P001R001A008", makers.person(6)).parent

    def test_through_the_command(data, tmp_path, cli):
        manual = " ".join(cli("figure", "--help").split())
        assert "--joint N Whose height is plotted." in manual and "Kinds of plot: height," in manual
        cli("figure", "height", data, "--joint", 3, "-o", first := tmp_path / "a.svg")
        assert "joint 3" in words_in(first)
        cli("figure", first, data, "-o", tmp_path / "a.csv")
        assert {row["joint"] for row in rows_in(tmp_path / "a.csv")} == {"3"}
        assert "joint: " in cli("figure", "height", data, "--joint", -1, "-o", tmp_path / "b.svg", status=2)
        said = cli("figure", "strip", data, "--rows", "original", "--joint", 3, "-o", tmp_path / "c.svg")
        assert "joint changes nothing here: it is for height" in said

    def test_through_python(data, tmp_path):
        keyword = inspect.signature(viewshift.figure).parameters["joint"]
        assert (keyword.annotation, keyword.default) == (int, 0)
        assert "joint: Whose height is plotted." in viewshift.figure.__doc__
        viewshift.figure("height", data, tmp_path / "a.svg", joint=5)
        assert "joint 5" in words_in(tmp_path / "a.svg") and read_recipe(tmp_path / "a.svg").settings.joint == 5

    def test_through_the_dialog(bare, data, tmp_path):
        bare.enter("cameras", data, view_model="raw")
        dialog = FigureDialog(bare.session, bare.window)
        dialog.show()
        assert not dialog.fields["joint"].isVisible()
        bare.choose(dialog.kind, "Plot: a joint's height")
        assert dialog.fields["joint"].isVisible()
        dialog.fields["joint"].setText("7")
        bare.wait(dialog.save_button.isEnabled)
        dialog.figure.save(path := tmp_path / "a.svg")
        assert "joint 7" in words_in(path)
        dialog.reject()
        bare.drop(path)
        assert bare.session.view_state.workspace == "agreement"
        assert [one.fields["joint"].text() for one in bare.window.findChildren(FigureDialog) if one.isVisible()] == [
            "7"
        ]
