"""What is left out is named, what is typed is used or refused, and interrupted work is carried on."""

import numpy as np
import pytest
from typer.core import TyperOption
from typer.main import get_command

import makers
import viewshift
from viewshift.cli.main import app
from viewshift.evaluation.data_set_inference import infer_data_set
from viewshift.evaluation.prediction_folder import predict_all
from viewshift.progress import silent
from viewshift.studio.folder_writer import export


@pytest.fixture
def data(tmp_path):
    for seed, name in enumerate("abc"):
        makers.write_own(tmp_path / f"data/{name}.npz", makers.person(2, seed=seed), label="wave")
    return tmp_path / "data"


def stop_after(count, stage):
    def progress(what, done, total):
        if what == stage and done == count:
            raise KeyboardInterrupt

    return progress


def models_in(folder):
    return {path.stem: str(np.load(path)["model"]).split()[0] for path in folder.glob("*.npz")}


@pytest.mark.parametrize(
    "words",
    ["predict {data} --model nucla-va -o {out}", "evaluate --data {data} --model nucla-va", "studio {data} -o {out}"],
)
def test_files_that_are_cut_short_are_counted_and_named(cli, data, tmp_path, words):
    for path in (data / "a.npz", data / "b.npz"):
        path.write_bytes(path.read_bytes()[:300])
    words = [word.format(data=data, out=tmp_path / "out") for word in words.split()]
    text = cli(*words)
    assert "2 clips or files were left out" in text and "a.npz" in text and "b.npz" in text
    assert [problem["clip"] for problem in cli(*words, "--json")["problems"]] == ["a.npz", "b.npz"]


def test_clips_of_other_classes_are_named_beside_an_accuracy(cli, data, tmp_path):
    card = {"name": "mine", "architecture": {"layout": "ntu25", "classes": ["wave", "sit"], "hidden": 4}}
    viewshift.save_model(viewshift.new_network(card).state_dict(), card, model := tmp_path / "mine.safetensors")
    makers.write_own(data / "d.npz", makers.person(seed=4), label="jump")
    result = cli("evaluate", "--model", model, "--data", data, "--protocol", "all", "--json")
    assert result["figures"]["accuracy"]["clips"] == 3 and [one["clip"] for one in result["problems"]] == ["d"]


def test_a_survey_names_what_it_left_out_also_from_its_cache(tmp_path):
    makers.write_ntu(tmp_path, "S001C001P001R001A001", makers.person())
    cut = makers.write_ntu(tmp_path, "S001C001P001R001A002", makers.person())
    cut.write_text(cut.read_text()[:5000])
    for _ in range(2):
        *_, result = infer_data_set(viewshift.open(tmp_path).clips, "nucla-va", silent)
        (problem,) = result.problems
        assert problem.clip == cut.stem and "cut short" in problem.cause and result.usable.tolist() == [True, False]


def test_every_command_refuses_a_second_value_for_an_option_of_one(cli):
    tried = set()
    for name, command in get_command(app).commands.items():
        for option in command.params:
            if isinstance(option, TyperOption) and not option.multiple and not option.is_flag:
                assert "is given 2 times" in cli(name, option.opts[0], 1, option.opts[-1], 2, status=2)
                tried.add((name, option.opts[0]))
    assert tried > {("predict", "--model"), ("open", "--clip"), ("train", "--out"), ("flow-pair", "--fov")}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("video demo -o {out}.mp4 --hide-faces --show-faces", "is given 2 times"),
        ("evaluate --model nucla-va --data demo --depth rendered", "--depth is for models of pictures"),
        ("evaluate --model nucla-va --data demo --protocol=", "cannot split"),
        ("predict demo --model nucla-va -o {out} --clip=", "no clip named ''"),
        ("studio demo -o {out} --clip=", "no clip named ''"),
        ("--version info demo", "takes no command"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(cli, tmp_path, words, cause):
    assert cause in cli(*(word.format(out=tmp_path / "out") for word in words.split()), status=2)


def test_predict_carries_on_but_never_with_another_model_or_other_joints(cli, data, tmp_path):
    out, model = tmp_path / "out", viewshift.load_model("nucla-va")
    with pytest.raises(KeyboardInterrupt):
        predict_all(model, viewshift.open(data), out, progress=stop_after(1, "Predicting"))
    words = ("predict", data, "-o", out, "--model")
    assert "from another model" in cli(*words, "sbu-va", status=2)
    assert "from another model" in cli(*words, "sbu-va", "--clip", "b", "--overwrite", status=2)
    card = model.card.model_dump()
    card["architecture"]["mirror"] = not model.spec.mirror
    viewshift.save_model(model.network.state_dict(), card, other := tmp_path / "other.safetensors")
    assert "another card" in cli(*words, other, status=2)
    result = cli(*words, "nucla-va", "--json")
    assert (result["kept"], result["written"]) == (["a"], ["b", "c"])
    makers.write_own(data / "b.npz", makers.person(2, seed=9), label="wave")
    assert "b.npz: already exists" in cli(*words, "nucla-va", status=2)


def test_an_interrupted_overwrite_leaves_no_result_of_the_old_model(data, tmp_path):
    catalogue, out = viewshift.open(data), tmp_path / "out"
    predict_all(viewshift.load_model("nucla-va"), catalogue, out)
    with pytest.raises(KeyboardInterrupt):
        predict_all(viewshift.load_model("sbu-va"), catalogue, out, None, True, stop_after(1, "Predicting"))
    assert models_in(out) == {"a": "sbu-va"}


def test_predict_does_not_take_a_users_file_for_its_own(cli, data, tmp_path):
    mine = makers.write_own(tmp_path / "out/a.npz", makers.person())
    before = mine.read_bytes()
    assert "already exists" in cli("predict", data, "-o", mine.parent, "--model", "nucla-va", status=2)
    assert mine.read_bytes() == before


def test_studio_carries_on_but_never_with_other_clips(cli, data, tmp_path):
    (data / "c.npz").unlink()
    with pytest.raises(KeyboardInterrupt):
        export(viewshift.open(data), None, out := tmp_path / "out", stop_after(1, "Rendering takes"))
    assert "other clips" in cli("studio", data, "-o", out, "--clip", "b", status=2)
    result = cli("studio", data, "-o", out, "--json")
    assert (len(result["kept"]), len(result["written"])) == (3, 3)
    assert sorted(clip.note for clip in viewshift.open(out)) == ["rendered from a"] * 3 + ["rendered from b"] * 3
    makers.write_own(data / "a.npz", makers.person(2, seed=9), label="wave")
    assert "other clips" in cli("studio", data, "-o", out, status=2)
