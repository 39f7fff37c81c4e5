from pathlib import Path

import pytest
from PIL import Image

import makers
import viewshift
from viewshift.cli.main import main
from viewshift.errors import FileWarning
from viewshift.export.recipe import read_recipe


def run(*words):
    with pytest.raises(SystemExit) as exit_:
        main(list(map(str, words)))
    return exit_.value.code


def test_options_reach_the_recipe_and_outlast_a_redraw(take, tmp_path):
    words = [
        "--rows",
        "picture,original,F-trans",
        "--frames",
        "3,4",
        "--label",
        "$a",
        "--colour",
        "left=#102030",
        "--no-overlay",
    ]
    assert run("figure", "strip", *take.paths, "-o", tmp_path / "a.pdf", *words) == 0
    assert run("figure", tmp_path / "a.pdf", *take.paths, "-o", tmp_path / "b.png", "--dpi", 40) == 0
    assert read_recipe(tmp_path / "b.png").settings.model_dump(exclude_defaults=True) == {
        "rows": ("picture", "original", "f-trans"),
        "frames": (3, 4),
        "labels": ("$a",),
        "colours": {"left": "#102030"},
        "overlay": False,
        "dpi": 40,
    }


def test_one_command_draws_every_clip_of_a_filter(tmp_path, capsys):
    names = [f"S001C00{camera}P00{performer}R001A008" for camera in (1, 2) for performer in (1, 2, 3)]
    paths = [makers.write_ntu(tmp_path / "data", name, makers.person(6)) for name in names]
    paths[-1].write_text("6\n1\n")
    out = tmp_path / "out" / "{clip}.svg"
    assert run("figure", "strip", tmp_path / "data", "--where", "camera=2", "--rows", "original", "-o", out) == 0
    assert {path.stem: read_recipe(path).clips for path in out.parent.iterdir()} == {n: (n,) for n in names[3:5]}
    said = capsys.readouterr().err
    assert "2 of 3 figures" in said and f"left out: {paths[-1]}" in said


@pytest.mark.parametrize(
    "words",
    [
        "figure views DATA -o f.svg --rows original",
        "figure camera DATA -o f.svg --model s-trans",
        "video DATA -o f.mp4 --layout agreement --model s-trans --size 64x36",
    ],
)
def test_files_and_cameras_that_are_left_out_are_counted_and_named(words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    paths = [makers.write_ntu(Path("DATA"), f"S001C00{camera}P001R001A008", makers.person(6)) for camera in (1, 2)]
    paths[1].write_text("6\n1\n")
    for name in ("a", "b"):
        cut = makers.write_own(Path(f"DATA/{name}.npz"), makers.person(6))
        cut.write_bytes(cut.read_bytes()[:200])
    assert run(*words.split()) == 0
    said = capsys.readouterr().err
    assert all(part in said for part in ("left out of DATA: 2", "a.npz", "b.npz", paths[1].name))


@pytest.mark.parametrize(("frames", "cause"), [((1, 2, 3, 4), "out of step"), ((1, 3), "frame 2 is missing")])
def test_pictures_that_cannot_be_trusted_are_named(frames, cause, tmp_path, capsys):
    makers.write_ntu(data := tmp_path / "data", name := "S001C001P001R001A008", makers.person(2))
    (data / f"{name}_rgb").mkdir()
    for frame in frames:
        Image.new("RGB", (192, 108)).save(data / f"{name}_rgb" / f"{frame}.png")
    for words, told in (
        (("figure", "strip", data, "-o", tmp_path / "a.svg", "--rows", "picture"), True),
        (("figure", "strip", data, "-o", tmp_path / "b.svg", "--rows", "original"), False),
        (("video", data, "-o", tmp_path / "c.gif", "--layout", "flow", "--size", "64x36"), True),
    ):
        assert run(*words) == 0
        said = capsys.readouterr().err
        assert (f"warning: {data / name}_rgb: " in said and cause in said) == told


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("figure view DATA -o f.pdf", "is not a kind of figure"),
        ("figure views DATA -o f.jpg", "f.jpg: a figure's name ends in"),
        ("figure views DATA -o old.pdf", "old.pdf: already exists"),
        ("figure views DATA -o DATA/f.pdf", "inside the data folder"),
        ("figure views DATA -o f.pdf --where camera=1", "needs {clip}"),
        ("figure old.pdf DATA -o f.pdf", "old.pdf: has no recipe"),
        ("video DATA -o f.avi", "a film's name ends in"),
        ("video DATA -o f.mp4 --size 720p", "size: '720p'"),
        ("video DATA -o f.mp4 --size 9000x9000", "size: "),
        ("video DATA -o f.mp4 --layout all", "there is no 'all'"),
        ("video DATA -o f.mp4 --layout flow --model nucla-va", "predicts no flow"),
        ("video DATA -o f.mp4 --model nucla-va --model sbu-va", "both view models"),
        ("video DATA -o f.mp4 --layout cameras --model nucla-va --model studio-depth", "places no virtual camera"),
        ("video DATA -o f.gif --picture infrared", "has no infrared"),
        ("figure strip DATA -o f.pdf --rows picture --picture infrared", "has no infrared"),
        ("figure strip DATA -o f.pdf --colour left=red --colour Left=blue", "one name two colours"),
    ],
)
def test_refusals_are_one_line(words, cause, take, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("old.pdf").write_text("mine")
    assert run(*(word.replace("DATA", take.paths[0]) for word in words.split())) == 2
    (said,) = capsys.readouterr().err.splitlines()
    assert cause in said
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("words", "extra", "warning"),
    [
        (
            "figure strip --rows original -o f.svg",
            "--depth rendered",
            "depth changes nothing here: it is for scene flow",
        ),
        ("figure strip --rows original -o f.svg", "--dpi 600", "dpi changes nothing here: it is for a PNG"),
        ("figure strip --rows original -o f.svg", "--model sbu-va", "model changes nothing"),
        ("figure strip --rows original -o f.svg", "--picture infrared", "picture changes nothing"),
        ("figure strip --rows original -o f.svg", "--by view", "by changes nothing here: it is for encodings"),
        ("figure flow --rows true --frames 1 -o f.svg", "--azimuth 10", "azimuth changes nothing"),
        ("figure angles --model raw -o f.csv", "--title T", "title changes nothing"),
        ("figure angles --model raw -o f.svg", "--clip x", "clip changes nothing"),
        ("figure spread --model raw -o f.svg", "--frames 1", "frames changes nothing"),
        ("figure robustness --change roll -o f.csv", "--where camera=9", "where changes nothing"),
        ("video --layout flow --size 64x36 -o f.gif", "--orbit 90", "orbit changes nothing"),
        ("video --flight --model s-trans --size 64x36 -o f.gif", "--azimuth 90", "azimuth changes nothing"),
        ("video --layout agreement --model raw --size 64x36 -o f.gif", "--picture depth", "picture changes nothing"),
    ],
)
def test_an_option_that_changes_nothing_gets_one_warning(words, extra, warning, take, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    out = Path(words.split()[-1])
    assert "changes nothing" not in cli(*words.split(), *take.paths)
    without = out.read_bytes()
    said = cli(*words.split(), *take.paths, *extra.split(), "--overwrite")
    assert f"warning: {warning}" in said and said.count("changes nothing") == 1
    assert out.read_bytes() == without


def test_python_warns_as_the_command_does(tmp_path):
    (tmp_path / "metrics.jsonl").write_text('{"step": 1, "loss": 2.0}\n')
    with pytest.warns(FileWarning) as warned:
        recipe = viewshift.figure(
            "training", tmp_path, tmp_path / "f.svg", device="cuda:7", azimuth=20, hide_faces=True
        )
    assert [str(one.message).partition(" changes nothing")[0] for one in warned] == ["device", "azimuth"]
    assert recipe.settings.azimuth is None


def test_a_gif_says_that_it_plays_slower_than_asked(take, tmp_path, cli):
    words = ("--layout", "agreement", "--model", "raw", "--size", "64x36", "--fps", "60")
    assert "warning: a GIF plays 50 frames" in cli("video", *take.paths, "-o", tmp_path / "f.gif", *words)
