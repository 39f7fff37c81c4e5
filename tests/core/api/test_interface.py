"""What `import viewshift` offers, what that costs, and what a wrong argument is told."""

import ast
import inspect
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import makers
import viewshift
from viewshift.export import keywords
from viewshift.export.figure.settings import FigureSettings
from viewshift.export.video.settings import FilmSettings, talk_options

JOINTS = makers.person(6)


def test_every_public_name_is_listed_typed_and_documented():
    assert set(dir(viewshift)) == {*viewshift.__all__, "__version__"}
    assert (Path(viewshift.__file__).parent / "py.typed").is_file()
    source = ast.walk(ast.parse(inspect.getsource(viewshift)))
    imported = {name.asname or name.name for node in source if isinstance(node, ast.ImportFrom) for name in node.names}
    assert imported >= set(viewshift.__all__), "type checkers must see each name"
    assert all(getattr(viewshift, name).__doc__ for name in viewshift.__all__)


def test_neither_the_package_nor_the_windows_launch_loads_a_large_library():
    code = """if True:
        import sys, viewshift
        repr(viewshift.open("demo").where(camera=2)[0].skeleton())
        print(*{"torch", "PySide6", "pandas", "matplotlib", "IPython"} & set(sys.modules), end="|")
        import viewshift.cli.main, viewshift.launch_window, viewshift_app.main
        print(*{"torch", "pandas", "IPython"} & set(sys.modules), end="|")
    """
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "||"


@pytest.mark.parametrize(
    ("typed", "options"),
    [
        (keywords.FigureKeywords, FigureSettings.options()),
        (keywords.FilmKeywords, FilmSettings.options()),
        (keywords.TalkKeywords, talk_options()),
    ],
)
def test_type_checkers_know_each_setting(typed, options):
    assert typed.__optional_keys__ == options.keys(), "give a new option its line in export/keywords.py"


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("viewshift.open(3)", "path must be text, a path or a list of such, not 3"),
        ("demo[96]", "has 96 clips"),
        ("demo[1.5]", "a name, a number, a slice"),
        ("demo['a':'b']", "whole numbers"),
        ("demo[[True, False]]", "the mask has 2"),
        ("demo.where(camera=9)", "it has 1, 2, 3"),
        ("viewshift.evaluate('torso')", "missing a required argument: 'data'"),
        ("viewshift.evaluate(demo, 'torso')", "model must be .* a model with a predict"),
        ("viewshift.evaluate(['torso', 3], demo)", "a list with 'torso' and 3"),
        ("viewshift.evaluate('torso', JOINTS)", "data must be .* not an array"),
        ("viewshift.evaluate('torso', demo[:0])", "no clips"),
        ("viewshift.evaluate('torso', demo, depth='real')", "'auto' or 'rendered'"),
        ("viewshift.evaluate('torso', demo, device='tpu')", "none of auto"),
        ("viewshift.evaluate('torso', demo, split='all')", "it takes model, data, protocol"),
        ("viewshift.robustness('nucla-va', demo, clips=2.5)", "a whole number or 'all'"),
        ("viewshift.robustness('nucla-va', demo, changes='spin')", "there are yaw"),
        ("viewshift.explain('nucla-va', 'throw-p1-c1')", r"catalogue\['throw-p1-c1'\]"),
        ("viewshift.explain('nucla-va', JOINTS, explained='trow')", "did you mean 'throw'"),
        ("viewshift.Skeleton(JOINTS[..., :2])", r"not \(frames, joints, 3\)"),
        ("viewshift.Skeleton(1000 * JOINTS)", "millimetres"),
        ("viewshift.Skeleton(JOINTS[:, :17])", "h36m17 or coco17"),
        ("viewshift.Skeleton(np.nan * JOINTS)", "in no frame"),
        ("viewshift.train('va', demo, 'run', settings='steps=3')", "a dict or a list, each item text"),
        ("viewshift.figure('strip', demo, colors={})", "did you mean 'colours'"),
        ("viewshift.figure('strip', demo, width=3)", "such as 120mm"),
        ("viewshift.video(demo, layout=3)", "layout must be text"),
        ("viewshift.show(demo, modle='torso')", "did you mean 'model'"),
        ("viewshift.save_answer('demo', upp='z')", "did you mean 'up'"),
    ],
)
def test_a_wrong_argument_is_told_what_was_expected(call, expected, demo):
    with pytest.raises(viewshift.UserError, match=expected):
        eval(call, {"viewshift": viewshift, "demo": demo, "JOINTS": JOINTS, "np": np})


def test_train_gives_the_commands_run(cli, demo, tmp_path):
    run = viewshift.train("va", demo, tmp_path / "a", steps=2, settings={"hidden": 4, "mirror": False})
    changes = ("--set", "steps=2", "--set", "hidden=4", "--set", "mirror=false")
    printed = cli("train", "va", "--data", "demo", "-o", tmp_path / "b", *changes, "--json")
    assert run.to_dict() | {"checkpoint": ""} == printed | {"checkpoint": ""}
    assert viewshift.load_model(run).weights_hash == viewshift.load_model(tmp_path / "b").weights_hash
    assert run.history.step.tolist() == [1, 2]
