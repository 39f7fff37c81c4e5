"""Picking how a file is read, in the window."""

import numpy as np

import makers
from viewshift.data.autodetect import overrides
from viewshift_app.widgets.interpretation_button import InterpretationButton
from viewshift_app.widgets.interpretation_dialog import InterpretationDialog


def dialog_of(app):
    app.wait(lambda: any(one.isVisible() for one in app.window.findChildren(InterpretationDialog)))
    app.settle()
    return next(one for one in app.window.findChildren(InterpretationDialog) if one.isVisible())


def test_an_open_choice_is_picked_from_moving_previews_and_can_be_changed_and_undone(bare, tmp_path):
    for name in "ab":
        np.save(tmp_path / f"{name}.npy", makers.person()[..., [0, 2, 1]] * [-1, 1, 1])
    bare.window.files.open([str(tmp_path)])
    dialog = dialog_of(bare)
    shown = [preview for preview in dialog.previews if preview.isVisible()]
    assert [preview.pick.text() for preview in shown] == ["✓ z up", "y up", "y down"]
    heights = [np.ptp(preview.view.scene.bodies.points[..., 1]) for preview in shown]
    assert heights[0] > 1.5 > 0.5 > heights[1]
    bare.wait(lambda: shown[2].view.frame > 0)
    bare.click(shown[1].view)
    assert "y up" in dialog.taken.text() and dialog.whole_folder.isChecked()
    bare.click(shown[0].pick)
    bare.click(dialog.save)
    bare.settle()
    np.testing.assert_allclose(bare.session.catalogue["b"].skeleton().joints[:, 0], makers.person(), atol=1e-6)

    bare.click(bare.window.findChild(InterpretationButton))
    dialog = dialog_of(bare)
    dialog.whole_folder.setChecked(False)
    dialog.form.fps.setValue(50)
    bare.settle()
    bare.click(dialog.save)
    bare.settle()
    assert [clip.dataset.fps for clip in sorted(bare.session.catalogue, key=lambda clip: clip.name)] == [50, 30]

    bare.click(bare.window.findChild(InterpretationButton))
    bare.click(dialog_of(bare).forget)
    dialog_of(bare).reject()
    assert not overrides.saved_above(tmp_path / "a.npy")
    bare.open("demo")
    assert not bare.window.findChild(InterpretationButton).isVisible()


def test_the_key_of_the_joints_is_picked_with_a_preview(bare, tmp_path):
    np.savez(tmp_path / "a.npz", truth=makers.person(9), fitted=makers.person())
    bare.window.files.open([str(tmp_path / "a.npz")])
    dialog = dialog_of(bare)
    box = dialog.form.joints_in
    assert [box.itemText(row) for row in range(box.count())] == ["truth", "fitted"] and not dialog.save.isEnabled()
    box.setCurrentIndex(1)
    bare.settle()
    assert len(dialog.previews[0].view.scene) == 20
    bare.click(dialog.save)
    bare.settle()
    np.testing.assert_allclose(bare.session.clip.skeleton().joints[:, 0], makers.person(), atol=1e-6)


def test_the_columns_of_the_joints_are_typed_with_a_preview(bare, tmp_path):
    with_rotations = np.dstack([makers.person(), np.random.default_rng(0).uniform(-1, 1, (20, 25, 4))])
    np.savetxt(tmp_path / "a.csv", with_rotations.reshape(20, -1), "%.4f", ",")
    bare.window.files.open([str(tmp_path / "a.csv")])
    bare.settle()
    bare.click(bare.window.findChild(InterpretationButton))
    dialog = dialog_of(bare)
    assert "175:" in dialog.form.contents.text() and not dialog.save.isEnabled()
    dialog.form.joints_in.setEditText("1-3/7")
    bare.settle()
    bare.click(dialog.save)
    bare.settle()
    np.testing.assert_allclose(bare.session.clip.skeleton().joints[:, 0], makers.person(), atol=1e-4)


def test_the_answer_for_a_subfolder_that_is_unlike_the_rest_is_saved_for_it_alone(bare, tmp_path):
    centred = makers.person() - makers.person()[:, :1]
    for number in range(12):
        (folder := tmp_path / ("test" if number < 3 else "train")).mkdir(exist_ok=True)
        np.save(folder / f"{number}.npy", centred[..., [0, 2, 1]] * [-1, 1, 1] if number < 3 else centred)
    bare.window.files.open([str(tmp_path)])
    dialog = dialog_of(bare)
    assert dialog.whole_folder.text().endswith("folder test")
    bare.click(dialog.save)
    bare.settle()
    for clip in bare.session.catalogue:
        np.testing.assert_allclose(clip.skeleton().joints[:, 0], centred, atol=1e-6)
