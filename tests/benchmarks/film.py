"""A 1080p before-and-after film, against matplotlib's 3D FuncAnimation of the same scene.

python tests/benchmarks/film.py

Both draw two skeletons with their shadows on a floor, and are timed by CPU, ffmpeg's included. The baseline keeps its
artists between frames, and saves with matplotlib's own settings for H.264.
"""

import os
import tempfile
from pathlib import Path

import imageio_ffmpeg
import matplotlib
import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d.art3d import Line3DCollection

import viewshift
from viewshift.drawing.palette import DARK
from viewshift.export.video.layouts import film_sheet
from viewshift.export.video.settings import FilmSettings
from viewshift.export.video.shots import write_film
from viewshift.workspaces.overview import BEFORE_AFTER

matplotlib.rcParams["animation.ffmpeg_path"] = imageio_ffmpeg.get_ffmpeg_exe()
demo = viewshift.open("demo")
sheet = film_sheet(BEFORE_AFTER, demo, demo["pick-up-p1-c1"], {"view_model": "s-trans+s-rota"}, FilmSettings())


def ours(path, orbit):
    write_film([sheet], path, FilmSettings(orbit=orbit))


def baseline(path, orbit):
    figure = Figure((19.2, 10.8), 100)  # one of pyplot's would draw each frame twice
    figure.suptitle(sheet.title)
    parts = []
    for place, cell in enumerate(sheet.cells, 1):
        axes, bodies = figure.add_subplot(1, 2, place, projection="3d"), cell.panel.bodies
        axes.set(title=cell.title, xlim=(-1, 1), ylim=(-1, 1), zlim=(0, 2))
        joints, bones = bodies.points[:, 0][..., [0, 2, 1]], np.array(bodies.layout.bones)
        colours = np.array([DARK[bodies.colour_name(0, joint)] for joint in range(joints.shape[1])]) / 255
        shadow = axes.add_collection(Line3DCollection(joints[0, bones], colors="0.7", linewidths=8))
        limbs = axes.add_collection(Line3DCollection(joints[0, bones], colors=colours[bones[:, 1]], linewidths=12))
        balls = axes.scatter(*joints[0].T, c=colours, s=300, depthshade=False)
        parts.append((axes, joints, bones, shadow, limbs, balls))

    def show(frame):
        for axes, joints, bones, shadow, limbs, balls in parts:
            axes.view_init(10, -90 + orbit * frame / len(sheet))
            shadow.set_segments(joints[frame, bones] * [1, 1, 0])
            limbs.set_segments(joints[frame, bones])
            balls._offsets3d = joints[frame].T

    FuncAnimation(figure, show, len(sheet)).save(path, fps=sheet.fps)


def rate(write, orbit):
    with tempfile.TemporaryDirectory() as folder:
        start = sum(os.times()[:4])
        write(Path(folder, "film.mp4"), orbit)
        return len(sheet) / (sum(os.times()[:4]) - start)


for name, orbit in (("still eye", 0), ("orbit", 360)):
    fast, slow = rate(ours, orbit), rate(baseline, orbit)
    print(f"{name}: {fast:.1f} frames per CPU second, against {slow:.1f}: {fast / slow:.1f} times")
