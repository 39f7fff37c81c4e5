"""Fetching the weights, from a server that the tests start."""

from contextlib import suppress

import pytest

import viewshift
from viewshift.cli.pose_commands import attending_videos
from viewshift.errors import BadFile, UserError
from viewshift.pose import weights


def test_the_weights_are_fetched_only_once_the_user_agrees(makers_site, cli):
    with pytest.raises(weights.NotFetched, match="viewshift pose-weights"):
        weights.paths()
    assert "--yes" in cli("pose-weights", status=2) and not makers_site.asked
    for _ in range(2):
        cli("pose-weights", "--yes")
    assert makers_site.asked == ["/one.tflite", "/two.tflite"]
    assert [path.read_bytes() for path in weights.paths()] == list(makers_site.files.values())


@pytest.mark.parametrize("agrees", [True, False])
def test_a_terminal_is_asked_once_at_first_use(makers_site, monkeypatch, agrees):
    questions = []
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setattr("typer.confirm", lambda question, **_: questions.append(question) or agrees)
    with attending_videos():
        for _ in range(2):
            with suppress(weights.NotFetched):
                weights.paths()
    assert len(questions) == 1 and len(makers_site.asked) == 2 * agrees


def test_a_wrong_or_missing_download_is_not_kept(makers_site):
    makers_site.files["one.tflite"] = b"3" * 99
    with pytest.raises(UserError, match="did not give the expected file"):
        viewshift.fetch_pose_weights()
    makers_site.files.clear()
    with pytest.raises(UserError, match=r"could not be downloaded.*copy one.tflite and two.tflite"):
        viewshift.fetch_pose_weights()
    assert not weights.folder().exists()


def test_a_named_folder_is_checked_and_never_written_to(makers_site, monkeypatch, tmp_path):
    monkeypatch.setenv(weights.VARIABLE, str(tmp_path))
    (tmp_path / "one.tflite").write_bytes(b"3" * 99)
    with pytest.raises(BadFile, match="not the makers' file"):
        viewshift.fetch_pose_weights()
    assert not makers_site.asked and (tmp_path / "one.tflite").read_bytes() == b"3" * 99
