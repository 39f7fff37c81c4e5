"""Turn a skeleton yourself, and see how far the learned camera follows it."""

from scipy.spatial.transform import Rotation

import viewshift

model = viewshift.load_model("nucla-va")
joints = viewshift.open("demo")["wave-p1-c1"].skeleton().joints  # (frames, people, joints, 3), in metres
centre = joints.mean(axis=(0, 1, 2))

for degrees in (-60, -30, 0, 30, 60):
    turn = Rotation.from_euler("y", degrees, degrees=True).as_matrix()
    result = model.predict((joints - centre) @ turn.T + centre)
    print(f"body turned by {degrees:+3}°: camera at {result.per_frame.beta.mean():+4.0f}°")
