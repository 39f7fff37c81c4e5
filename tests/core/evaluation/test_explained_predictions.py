"""`predict --explain`."""

import numpy as np

import makers

MODEL = "from stubs import JointReader\nreader = JointReader(11)\n"
NAME = "S001C001P001R001A001"


def test_importance_is_added_and_stored_results_are_refused(cli, tmp_path):
    makers.write_ntu(tmp_path / "data", NAME, makers.person(8))
    (tmp_path / "model.py").write_text(MODEL)
    cli("predict", tmp_path / "data", "--model", f"{tmp_path}/model.py:reader", "-o", tmp_path / "out", "--explain")
    with np.load(tmp_path / "out" / f"{NAME}.npz") as result:
        assert result["importance"].shape == (8, 1, 25) and set(np.nonzero(result["importance"])[2]) == {11}
        assert result["explained"] == result["classes"][result["scores"].argmax()]
    said = cli("predict", tmp_path / "data", "--model", tmp_path / "out", "-o", tmp_path / "b", "--explain", status=2)
    assert "cannot answer for a changed clip" in " ".join(said.split())


def test_results_without_importance_gain_it_and_then_keep_it(cli, tmp_path):
    makers.write_ntu(tmp_path / "data", NAME, makers.person(2))
    command = "predict", tmp_path / "data", "--model", "nucla-va", "-o", tmp_path / "out", "--json"
    written = [len(cli(*command, *more)["written"]) for more in ([], ["--explain"], ["--explain"], [])]
    assert written == [1, 1, 0, 0]
    with np.load(tmp_path / "out" / f"{NAME}.npz") as result:
        assert result["importance"].any()
