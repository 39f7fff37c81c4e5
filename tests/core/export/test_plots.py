"""The plots for print, and their numbers."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import makers
import stubs
import viewshift
from figure_reading import overlapping, rows_in, texts_of, words_in
from viewshift.data.formats.ntu import NTU
from viewshift.drawing.charts.axes import Axis, Scale
from viewshift.drawing.charts.matrix import Matrix, matrix_panel
from viewshift.drawing.display_list import Fill
from viewshift.drawing.palette import LIGHT
from viewshift.errors import UserError
from viewshift.evaluation.robustness.measure import measure_robustness
from viewshift.evaluation.robustness.result import RobustnessOptions
from viewshift.export.figure import wording
from viewshift.export.figure.build import draw, draw_runs
from viewshift.export.figure.plots.contents import Numbers, Plot
from viewshift.export.figure.plots.page import lay_out_plot
from viewshift.export.figure.plots.training_plot import run_folders
from viewshift.export.figure.settings import FigureSettings
from viewshift.export.recipe import read_recipe
from viewshift.models.references import as_reference, loaded


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """Two performers' two actions from two cameras, 20 cm apart."""
    folder = tmp_path_factory.mktemp("clips")
    for camera in (1, 2):
        for performer in (1, 2):
            for action in (1, 2):
                joints = makers.person(6, x=camera / 5, seed=2 * performer + action)
                makers.write_ntu(folder, f"S001C00{camera}P00{performer}R001A00{action}", joints)
    return viewshift.open(folder)


class Biased:
    """Right about the first performer, and says the first class of everyone else."""

    name = "biased"

    def predict(self, clip):
        scores = np.zeros(len(clip.dataset.classes))
        scores[clip.label if clip.performer == 1 else 0] = 1
        return {"scores": scores, "classes": clip.dataset.classes}


def write_run(folder, losses, **last):
    folder.mkdir(parents=True)
    rows = [{"step": 10 * step, "loss": loss} for step, loss in enumerate(losses, 1)]
    rows[-1] |= last
    (folder / "metrics.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder


@pytest.mark.parametrize("width", [None, "2.5in"])
@pytest.mark.parametrize(
    ("kind", "models", "options"),
    [
        ("angles", [stubs.Turner(30), "s-trans+s-rota"], {}),
        ("confusion", [Biased(), stubs.Facer()], {}),
        ("encodings", ["nucla-va", "sbu-va"], {}),
        ("spread", ["raw", stubs.Turner(30)], {}),
        ("error", [stubs.Halver()], {}),
        ("robustness", [Biased(), stubs.Facer()], {"clips": 2, "protocol": "all"}),
        ("importance", [stubs.JointReader(7)], {"explained": "high"}),
    ],
)
def test_no_text_of_a_plot_is_small_cut_off_or_over_another(kind, models, options, width, clips):
    models = [as_reference(model, clips.clips[0]) for model in models]
    figure = draw(kind, clips, (), models, FigureSettings.of(width=width, **options))
    assert not overlapping(figure.page) and figure.page.height <= 8 * 72 + 0.01
    assert min(text.size for text in texts_of(figure.page)) >= (5 if width else 6)
    assert all(len(row) == len(figure.numbers.columns) for row in figure.numbers.rows)


def test_a_plot_and_its_numbers_come_from_its_recipe(clips, tmp_path, cli):
    words = ("--model", "raw", "--where", "camera=2", "--height", "2in", "--label", "$β_t$")
    cli("figure", "angles", *clips.paths, "-o", old := tmp_path / "a.svg", *words)
    assert "$β_t$" in words_in(old) and 'height="144pt"' in old.read_text()
    cli("figure", old, *clips.paths, "-o", tmp_path / "b.svg")
    assert (tmp_path / "b.svg").read_bytes() == old.read_bytes()
    viewshift.figure(old, clips, tmp_path / "a.csv", model=stubs.Turner(30))
    rows = rows_in(tmp_path / "a.csv")
    assert [row["clip"] for row in rows] == [clip.name for clip in clips if clip.camera == 2]
    assert {float(row["beta_degrees"]) for row in rows} == {30}


def test_a_confusion_matrix_counts_and_shades_each_rows_answers(clips, tmp_path):
    figure = draw("confusion", clips, (), [as_reference(Biased(), clips.clips[0])], FigureSettings())
    first, second = NTU.classes[:2]
    counts = {(row[1], row[2]): row[3] for row in figure.numbers.rows if row[3]}
    assert counts == {(first, first): 4, (second, first): 2, (second, second): 2}
    full, left, right = (mark.points.min(0) for mark in figure.page.marks if isinstance(mark, Fill))
    assert full[0] == left[0] < right[0] and full[1] < left[1] == right[1]
    assert "Accuracy 75.0%" in figure.recipe.caption and "118 classes" in figure.recipe.caption


@pytest.mark.parametrize(("count", "models"), [(60, 1), (60, 3), (120, 1)])
def test_all_of_ntus_classes_are_named_legibly_on_one_page(count, models):
    names = NTU.classes[:count]
    numbers = tuple(range(1, count + 1))
    counts = np.eye(count, dtype=int)
    chart = Matrix("", actions=names, numbers=numbers, classes=names, counts=counts, rows=None, cells=None)
    plot = Plot([matrix_panel(chart)] * models, Numbers((), ()))
    page = lay_out_plot(plot, ["A note."], 495, LIGHT, FigureSettings())
    texts = texts_of(page)
    assert {text.text.strip("0123456789 ") for text in texts} >= set(names)
    assert page.height <= 8 * 72 + 0.01 and min(text.size for text in texts) >= 6 and not overlapping(page)


def test_a_matrix_too_large_for_any_page_still_gives_its_numbers(tmp_path, recwarn):
    classes = [f"c{number}" for number in range(1000)]

    class OneOff:
        def predict(self, clip):
            return {"scores": np.eye(1, 1000, 2 * clip.label + 1), "classes": classes}

    joints = np.broadcast_to(makers.person(2)[:, None], (500, 2, 1, 25, 3))
    (tmp_path / "data").mkdir()
    np.savez(tmp_path / "data/all.npz", skeleton=joints, layout="ntu25", label=np.arange(500), classes=classes)
    with pytest.raises(UserError, match=r"width: .* NAME\.csv"):
        viewshift.figure("confusion", tmp_path / "data", tmp_path / "c.pdf", model=OneOff())
    viewshift.figure("confusion", tmp_path / "data", tmp_path / "c.csv", model=OneOff())
    counted = [line for line in (tmp_path / "c.csv").read_text().splitlines() if line.endswith(",1,100.0")]
    assert len(counted) == 500 and '"c499","c999"' in counted[-1] and not recwarn


def test_spread_and_error_have_their_known_values(clips, tmp_path):
    viewshift.figure("spread", clips, tmp_path / "s.csv", model="raw")
    spreads = {(row["model"], round(float(row["spread_cm"]), 2)) for row in rows_in(tmp_path / "s.csv")}
    assert spreads == {("Original", 0), ("Torso", 0), ("Raw", 20)}
    viewshift.figure("error", clips, tmp_path / "e.csv", model=stubs.Halver())
    errors = {row["model"]: float(row["error_mm_per_frame"]) for row in rows_in(tmp_path / "e.csv")}
    assert errors == pytest.approx({"No motion": 8 / 2**0.5, "halver": 4 / 2**0.5}, abs=1e-4)


def test_importance_lies_on_the_joint_that_the_model_reads(faultless_demo, tmp_path):
    clip = faultless_demo["wave-p1-c1"]
    layout = clip.bodies().layout
    model = stubs.JointReader(layout.joints.index("right elbow"))
    viewshift.figure("importance", faultless_demo, path := tmp_path / "i.csv", clip=clip, model=model, explained="high")
    assert max(rows_in(path), key=lambda row: abs(float(row["log_odds"])))["joint"] == "right elbow"
    for explained, cause in ((None, "name one of its own with --class"), ("top", "no class 'top'; it has high, low")):
        with pytest.raises(UserError, match=cause):
            viewshift.figure(
                "importance", faultless_demo, tmp_path / "i.pdf", clip=clip, model=model, explained=explained
            )


def test_a_robustness_figure_asks_the_model_nothing_that_the_test_already_has(clips, tmp_path, monkeypatch):
    model = loaded("nucla-va")
    result = measure_robustness([model], clips, RobustnessOptions(("noise",)))
    asked = []
    classify = type(model).classify
    monkeypatch.setattr(type(model), "classify", lambda self, inputs: asked.extend(inputs) or classify(self, inputs))
    viewshift.figure("robustness", clips, tmp_path / "r.csv", model="nucla-va", changes=["noise"])
    assert len(asked) <= 1  # for its classes
    expected = [100 * result.share(result.models[0], condition).value for condition in result.options.conditions]
    assert [float(row["agreement_percent"]) for row in rows_in(tmp_path / "r.csv")] == pytest.approx(expected)


def test_training_curves_of_several_runs_keep_names_as_text(tmp_path, cli):
    write_run(tmp_path / "study/=SUM(A1)/seed0", [3, 2, float("nan"), 1], accuracy=0.5, commonest_class=0.1)
    write_run(tmp_path / "study/plain/seed0", np.linspace(30, 1, 120).tolist())
    cli("figure", "training", tmp_path / "study", "-o", old := tmp_path / "t.svg")
    assert {"=SUM(A1) seed0", "plain seed0", "Commonest class"} <= set(words_in(old))
    assert "plain seed0 has no accuracy" in read_recipe(old).caption and b"study" not in old.read_bytes()
    assert not overlapping(draw_runs("training", run_folders([tmp_path / "study"]), FigureSettings()).page)
    cli("figure", old, tmp_path / "study", "-o", tmp_path / "t.csv", "--metric", "accuracy")
    assert rows_in(tmp_path / "t.csv") == [
        {"run": "'=SUM(A1) seed0", "metric": "accuracy_percent", "step": "40", "value": "50.0"},
        {"run": "'=SUM(A1) seed0", "metric": "commonest_class_percent", "step": "40", "value": "10.0"},
    ]
    assert "they have accuracy, commonest_class, loss" in cli(
        "figure", old, tmp_path, "-o", tmp_path / "u.pdf", "--metric", "f1", status=2
    )


@pytest.mark.parametrize("other", ["home/bob", "mnt/cluster/bob"])
def test_runs_of_one_name_are_not_told_apart_by_whose_they_are(other, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home/alice"))
    runs = [write_run(tmp_path / folder / "run", [2, 1]) for folder in ("home/alice", other)]
    figure = draw_runs("training", run_folders(runs), FigureSettings())
    assert {row[0] for row in figure.numbers.rows} == {"run", "run (2)"}


def test_other_models_lose_the_old_labels(clips, tmp_path):
    viewshift.figure(
        "spread", clips, tmp_path / "a.svg", model=["raw", "s-trans"], model_labels="Ours", hide_faces=True
    )
    assert "Ours: Raw" in read_recipe(tmp_path / "a.svg").caption
    assert "Ours" not in viewshift.figure(tmp_path / "a.svg", clips, tmp_path / "b.svg", model="s-trans").caption


def test_a_note_tells_each_fact_once(clips):
    pairs = ["nucla-va@raw", "nucla-va@s-trans"]
    models = [as_reference(model, clips.clips[0]) for model in ("nucla-va", *pairs)]
    caption = draw("spread", clips, (), models, FigureSettings.of(model_labels=["A", "B", "C"])).recipe.caption
    assert caption.count("trained on N-UCLA") == 1 and "B: nucla-va behind Raw" in caption
    same_clips = ["Accuracy 50.0% (baseline 10.0%) on 4 clips.", "Accuracy 75.0% (baseline 10.0%) on 4 clips."]
    assert wording.summary_notes("AB", same_clips) == ["Accuracy 50.0% / 75.0% (baseline 10.0%) on 4 clips."]
    assert wording.summary_notes("AB", ["4 clips.", "5 clips."]) == ["A: 4 clips.", "B: 5 clips."]


def test_a_plot_counts_all_that_it_leaves_out_but_names_only_the_first(tmp_path):
    class Fussy(Biased):
        def predict(self, clip):
            if clip.performer > 1:
                raise UserError(f"no scores for {clip.name}")
            return super().predict(clip)

    for performer in range(1, 14):
        makers.write_ntu(tmp_path, f"S001C001P{performer:03d}R001A001", makers.person(3))
    data = viewshift.open(tmp_path)
    faults = draw("confusion", data, (), [as_reference(Fussy(), data.clips[0])], FigureSettings()).faults
    assert faults[0].startswith("left out of the plot: 12") and len(faults) == 11


def test_an_accuracy_keeps_its_baseline_without_the_note(clips):
    settings = FigureSettings.of(model_labels="Ours", note=False)
    page = draw("confusion", clips, (), [as_reference(Biased(), clips.clips[0])], settings).page
    assert {"Ours, 75.0%", "commonest class 50.0%"} <= {text.text for text in texts_of(page)}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("strip -o f.csv", "a plot's numbers go in a .csv"),
        ("angles -o {clip}.pdf", "not a figure of one clip"),
        ("angles -o f.pdf --model raw --model-label a --model-label b", "places for 1"),
        ("angles -o f.pdf --model raw --height 0.5in", "height: "),
        ("confusion -o f.pdf --model raw", "has no classifier"),
        ("robustness -o f.pdf --change fog", "changes: "),
        ("training -o f.pdf", "holds no run"),
    ],
)
def test_what_a_plot_cannot_use_is_refused(words, cause, clips, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    kind, *options = words.split()
    assert cause in cli("figure", kind, *clips.paths, *options, status=2)
    assert not list(tmp_path.iterdir())


@settings(derandomize=True)
@given(st.lists(st.integers(-(10**9), 10**9).map(lambda number: number / 1000), max_size=5), st.booleans())
def test_an_axis_covers_its_values_and_its_ticks_say_where_they_stand(values, logarithmic):
    scale = Scale.of(Axis(logarithmic=logarithmic), np.array([*values, np.nan]), 5)
    assert all(0 <= scale.share(value) <= 1 for value in values)
    assert scale.ticks
    for place, text in scale.ticks:
        assert float(text.replace("−", "-").replace(",", "")) == pytest.approx(place, abs=1e-9)


def test_an_axis_fits_its_data_or_takes_limits(tmp_path):
    write_run(tmp_path / "run", [2, 1], accuracy=0.62, commonest_class=0.55)

    def numbers(**limits):
        settings = FigureSettings.of(metrics="accuracy", **limits)
        texts = texts_of(draw_runs("training", run_folders([tmp_path / "run"]), settings).page)
        return [float(text.text) for text in texts if text.align == "right"]

    assert 54 < min(numbers()) < max(numbers()) < 63
    assert {0, 100} < set(numbers(y_limits="0,100"))
    with pytest.raises(viewshift.UserError, match="y_limits: takes the low end"):
        numbers(y_limits="5,1")
