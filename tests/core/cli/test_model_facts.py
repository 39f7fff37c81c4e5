"""`info` on models that have no card of their own."""

import numpy as np

import makers


def test_a_pair_is_described_with_both_of_its_parts(cli):
    facts = cli("info", "nucla-va@s-trans", "--json")
    assert facts["classifier"] == cli("info", "nucla-va", "--json") and "classify" in facts["capabilities"]
    assert facts["camera"]["kind"] == "a fixed viewpoint"


def test_a_python_file_is_named_and_not_run(cli, tmp_path):
    (code := tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert cli("info", f"{code}:Mine", "--json")["name"] == "mine.py:Mine"
    assert cli("info", f"{code}:Mine@nucla-va", "--json")["camera"]["name"] == "nucla-va"
    assert "nothing is no model" in cli("info", f"{code}:Mine@nothing", status=2)
    assert not (tmp_path / "ran").exists()


def test_a_folder_of_predictions_is_described_as_a_model(cli, tmp_path):
    cli("predict", "demo", "--clip", "throw-p1-c1", "--model", "s-trans", "-o", tmp_path / "out")
    facts = cli("info", tmp_path / "out", "--json")
    assert (facts["kind"], facts["results"], facts["capabilities"]) == ("stored results", 1, ["adapt"])
    np.save(tmp_path / "out" / "take.npy", makers.person())
    assert cli("info", tmp_path / "out", "--json")["clips"] == 1
