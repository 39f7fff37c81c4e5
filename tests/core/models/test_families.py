"""A family is one package and one line, and nothing outside its package asks which family a model is of."""

import ast
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest
from PIL import Image

import viewshift
from viewshift.drawing.charts.matrix import Matrix
from viewshift.evaluation.data_set_inference import infer_data_set
from viewshift.models import registry
from viewshift.models.references import describe, loaded
from viewshift.panels import builders
from viewshift.panels.data_set_charts import charts
from viewshift.panels.viewpoint_sweep import sweep_viewpoints
from viewshift.progress import silent
from viewshift.training import config
from viewshift.training.loop import train
from viewshift.training.run import Run

ROOT = Path(__file__).parents[3]
CLIP = "wave-p1-c1"


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    """A trained run of the family in tests/toy_family, which is registered by its line and has a preset."""
    folder = tmp_path_factory.mktemp("toy")
    (folder / "toy.toml").write_text('model = "toy"\nsteps = 60\nchecks = 2\nlr = 0.05\nthreads = 1\nworkers = 0')
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(registry, "FAMILIES", [*registry.FAMILIES, "toy_family.family:FAMILY"])
        patch.setattr(config, "PRESETS", folder)
        train(Run("toy", ("demo",), folder / "run", ("gain=8",)))
        yield str(folder / "run")


def test_a_new_family_is_listed_and_evaluated(toy, cli):
    assert (describe(toy).category, describe(toy).name) == ("view", "run, step 60")
    assert cli("info", toy, "--json")["architecture"]["gain"] == 8
    figures = cli("evaluate", "--model", toy, "--data", "demo", "--json")["figures"]
    assert figures.keys() == {"accuracy", "accuracy_without_copies", "confidence"}
    assert figures["accuracy"]["value"] > 3 * figures["accuracy"]["baseline"]


def test_a_plain_classifiers_predictions_are_a_model_too(toy, cli, demo, tmp_path):
    cli("predict", "demo", "--model", toy, "--clip", CLIP, "-o", tmp_path)
    with np.load(tmp_path / f"{CLIP}.npz") as stored:
        assert stored["classes"][stored["scores"].argmax()] == "wave" and "skeleton" not in stored
    assert builders.views(demo[CLIP], str(tmp_path)).scores.top == builders.views(demo[CLIP], toy).scores.top
    with pytest.raises(viewshift.UserError, match="scores alone; open their data"):
        viewshift.show(tmp_path)


def test_a_plain_classifier_fills_the_panels_that_it_can(toy, demo):
    clip = demo[CLIP]
    views = builders.views(clip, toy)
    assert views.scores.top[0][0] == views.scores.truth == "wave"
    assert views.before.bodies and "places no virtual camera" in views.after.message
    assert builders.what_if(clip, toy, 90, None).scores.top != views.scores.top
    doubt = 1 - sweep_viewpoints(clip, clip.bodies(), loaded(toy), "toy", silent).scores
    assert doubt.max() > 1.5 * doubt.min()
    assert [camera for camera, _ in views.of_other_cameras] == [one.camera_name for one in clip.take if one is not clip]
    room = builders.camera_room(clip, toy)
    assert [frustum.learned for frustum in room.scene.frusta] == [False] * 3 and "only classifies" in room.notes[0]
    agreement = builders.agreement(clip, toy)
    assert agreement.before.bodies and not agreement.after.bodies and not agreement.means
    *_, results = infer_data_set(demo.clips[:12], toy, silent)
    drawn = charts(results)
    assert isinstance(drawn.confusion, Matrix) and drawn.confusion.counts.sum() == 12
    assert drawn.headings.lacks and drawn.map.lacks


def test_a_plain_classifier_is_filmed_and_has_its_answer_in_a_figure(toy, cli, tmp_path):
    options = ("demo", "--clip", CLIP, "--model", toy)
    cli("video", *options, "--layout", "what-if", "--size", "320x180", "-o", tmp_path / "film.gif")
    with Image.open(tmp_path / "film.gif") as film:
        assert film.n_frames > 5
    cli("figure", "views", *options, "--rows", "model", "-o", tmp_path / "f.svg")
    assert any(mark in (tmp_path / "f.svg").read_text() for mark in "✓✗")
    assert "places no virtual camera" in cli("figure", "camera", *options, "-o", tmp_path / "f.png", status=2)


def test_cards_and_settings_are_checked_by_their_own_family(toy):
    with pytest.raises(viewshift.UserError, match="unknown setting 'hidden'"):
        config.load_settings("toy", ["hidden=3"], "demo")
    card = {"name": "mine", "architecture": {"kind": "toy", "layout": "ntu26", "gain": 1, "classes": ["a"]}}
    with pytest.raises(viewshift.UserError, match=r"architecture.layout: unknown joint layout 'ntu26'"):
        viewshift.new_network(card)
    with pytest.raises(viewshift.UserError, match=r"kind is 'tyo', but must be va-lstm or .* toy"):
        viewshift.new_network({"name": "mine", "architecture": {"kind": "tyo"}})


def test_every_lazy_part_of_a_record_exists():
    for family in registry.families().values():
        parts = [family.network, family.predictor, family.metrics, *(one.task for one in family.objectives)]
        assert all(callable(resolve_name(part.path)) for part in parts if part)


def test_cards_and_presets_are_read_without_torch():
    code = (
        "import sys; from viewshift.models.bundled import bundled_cards; from viewshift.training import config;"
        "bundled_cards(); [config.own_settings(name, [], 'demo') for name in config.presets()];"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def mentions(source, package, family):
    """List the lines that import a family's package, spell its kind, or compare a `model` with its objectives."""
    objectives = {objective.name for objective in family.objectives}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            found = any(f"{node.module}.{alias.name}.".startswith(f"{package}.") for alias in node.names)
        elif isinstance(node, ast.Import):
            found = any(f"{alias.name}.".startswith(f"{package}.") for alias in node.names)
        elif isinstance(node, ast.Compare):
            constants = {part.value for part in ast.walk(node) if isinstance(part, ast.Constant)}
            found = "model" in ast.unparse(node) and constants & objectives
        else:
            found = isinstance(node, ast.Constant) and node.value == family.kind
        if found:
            yield node.lineno


def test_nothing_outside_a_familys_package_asks_for_it():
    cross_view = registry.families()["cross-view"]
    asking = "from a.b import spec\nfrom a import b\nx = 'cross-view'\nsettings.model == 'action'\nby = 'action'"
    assert sorted(mentions(asking, "a.b", cross_view)) == [1, 2, 3, 4]

    found = []
    for line in registry.FAMILIES:
        package = line.partition(":")[0].rpartition(".")[0]
        family = resolve_name(line)
        own = ROOT.joinpath("core", *package.split("."))
        for path in (*ROOT.glob("core/**/*.py"), *ROOT.glob("app/**/*.py")):
            source = path.read_text(encoding="utf-8")
            words = (package.rpartition(".")[2], family.kind, *(one.name for one in family.objectives))
            if not path.is_relative_to(own) and any(word in source for word in words):
                found += [f"{path}:{number}" for number in mentions(source, package, family)]
    assert found == []
