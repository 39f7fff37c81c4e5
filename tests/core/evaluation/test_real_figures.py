"""The bundled models' headline figures, on real data."""

import numpy as np
import pytest

import viewshift
from viewshift.evaluation.evaluate import evaluate


def figures(name, folder):
    result = evaluate(viewshift.load_model(name), viewshift.open(folder))
    return result, {name: figure["value"] for name, figure in result["figures"].items()}


def test_nucla_va_on_view_3(real_data):
    result, values = figures("nucla-va", real_data / "nucla")
    assert (result["clips"], len(result["copies"])) == (464, 95)
    assert result["figures"]["accuracy_without_copies"]["clips"] == 369
    assert values["accuracy"] >= 0.85 and values["travel_kept"] >= 0.9


def test_nucla_va_plain_finds_a_heading_from_recognition_alone(real_data):
    _, values = figures("nucla-va-plain", real_data / "nucla")
    assert values["accuracy"] >= 0.9 and values["residual"] <= 0.25


def test_sbu_va_on_its_fold(real_data):
    result, values = figures("sbu-va", real_data / "sbu")
    assert result["clips"] == 55 and values["accuracy"] >= 0.9


def test_nucla_va_brings_ntus_cameras_together(real_ntu):
    result, values = figures("nucla-va", real_ntu)
    spread = result["figures"]["spread_cm"]
    assert spread["takes"] == 288 and "accuracy" not in values
    baselines = [spread[name] for name in ("torso", "baseline", "s_rota", "whole_clip_fit")]
    assert baselines == pytest.approx([13.3, 19.1, 16.9, 11.4], abs=0.1)
    assert spread["value"] <= 13.5 and values["tilt_degrees"] <= 15 and values["facing_degrees"] <= 15


def test_real_depth_goes_in_and_flow_comes_out(real_ntu):
    result = viewshift.load_model("studio-depth").predict(viewshift.open(real_ntu)["S001C003P005R001A013"])
    assert result.views == ("C003",) and not result.rendered
    assert np.square(result.predicted - result.target).sum() < 0.9 * np.square(result.target).sum()


def test_studio_parts_between_two_real_cameras(real_two_cameras):
    catalogue = viewshift.open(*real_two_cameras.glob("*/S001C00?P002R001A0[05][89]"))
    figures = evaluate(viewshift.load_model("studio-parts"), catalogue)["figures"]
    assert figures["next_frame_cross_view"]["value"] < 0.5 < 0.9 < figures["next_frame_wrong_source"]["value"]
