"""Picking how a file is read, in the window."""

import numpy as np

import makers
from viewshift.data import answers
from viewshift_app.widgets.reading_button import ReadingButton
from viewshift_app.widgets.reading_dialog import ReadingDialog


def dialog_of(app):
    app.wait(lambda: any(one.isVisible() for one in app.window.findChildren(ReadingDialog)))
    app.settle()
    return next(one for one in app.window.findChildren(ReadingDialog) if one.isVisible())


def test_an_open_choice_is_picked_from_moving_previews_and_can_be_changed_and_undone(bare, tmp_path):
    for name in "ab":
        np.save(tmp_path / f"{name}.npy", makers.person()[..., [0, 2, 1]] * [-1, 1, 1])
    bare.window.open([str(tmp_path)])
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

    bare.click(bare.window.findChild(ReadingButton))
    dialog = dialog_of(bare)
    dialog.whole_folder.setChecked(False)
    dialog.form.fps.setValue(50)
    bare.settle()
    bare.click(dialog.save)
    bare.settle()
    assert [clip.dataset.fps for clip in sorted(bare.session.catalogue, key=lambda clip: clip.name)] == [50, 30]

    bare.click(bare.window.findChild(ReadingButton))
    bare.click(dialog_of(bare).forget)
    dialog_of(bare).reject()
    assert not answers.saved_above(tmp_path / "a.npy")
    bare.open("demo")
    assert not bare.window.findChild(ReadingButton).isVisible()
