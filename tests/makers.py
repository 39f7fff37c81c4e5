"""Made-up skeletons, and writers of each data format, independent of the readers."""

import json
import pickle

import numpy as np

from viewshift.geometry.layouts import NTU25, convert

_ARM = [(0.18, 0.48, 0), (0.24, 0.22, 0), (0.25, 0, -0.03), (0.25, -0.07, -0.04)]
_LEG = [(0.08, 0, 0), (0.1, -0.4, -0.02), (0.1, -0.8, 0), (0.1, -0.85, -0.1)]
_FINGERS = [(0.25, -0.14, -0.05), (0.21, -0.08, -0.06)]


def _both(right):
    return [*((-x, y, z) for x, y, z in right), *right]


_TRUNK = [(0, 0, 0), (0, 0.28, 0), (0, 0.56, 0), (0, 0.7, -0.02)]
STANDING = np.array([*_TRUNK, *_both(_ARM), *_both(_LEG), (0, 0.49, 0), *_both(_FINGERS)])
BODY_ID = 72057594037931100  # neighbouring IDs are the same float


def person(frames=20, x=0.0, z=3.0, stride=0.3, seed=0, layout=NTU25):
    """(T, J, 3) metres: someone who faces the sensor and moves `stride` along x, with a sensor's jitter."""
    path = np.linspace([x, 0, z], [x + stride, 0, z], frames)[:, None]
    joints = STANDING + path + np.random.default_rng(seed).normal(0, 0.002, (frames, 25, 3))
    return convert(joints, NTU25, layout).astype(np.float32)


def pair(frames=20, seed=0, layout=NTU25):
    """(T, 2, J, 3) metres; the first moves more."""
    return np.stack([person(frames, -0.8, 3, 0.5, seed, layout), person(frames, 0.6, 3.2, 0.1, seed + 1, layout)], 1)


def chair(frames=20):
    """(T, 25, 3) metres: the small, narrow body that a sensor sees in furniture."""
    return (person(frames, stride=0, seed=9) * 0.5 + [1.2, -0.4, 2]).astype(np.float32)


def slots(joints):
    """(T, P, J, 3) from that or (T, J, 3)."""
    return joints[:, None] if joints.ndim == 3 else joints


def pixels(joints):
    """(..., 3) metres -> (..., 4): depth pixel, then colour pixel."""
    x, y, z = np.moveaxis(joints, -1, 0)
    z = np.where(z == 0, 1, z)
    u, v = 256.3 + 366 * x / z, 208.5 - 366 * y / z
    return np.stack([u, v, 2.9 * u + 191 + 58 / z, 2.9 * v - 66], -1)


def _place(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_ntu(folder, name, joints, ids=None, newline="\n", nan_pixels=False):
    """`<name>.skeleton` from (T, [P,] 25, 3) metres, zero where absent. `ids` (T, P) are added to BODY_ID."""
    joints = slots(joints)
    ids = np.broadcast_to(np.arange(joints.shape[1]) if ids is None else ids, joints.shape[:2])
    lines = [str(len(joints))]
    for bodies, numbers in zip(joints, ids, strict=True):
        here = np.flatnonzero(bodies.any((1, 2)))
        lines.append(str(len(here)))
        for slot in here:
            lines += [f"{BODY_ID + int(numbers[slot])} 0 1 1 1 1 0 0.02 -0.1 2", "25"]
            rows = np.concatenate([bodies[slot], pixels(bodies[slot]) * (np.nan if nan_pixels else 1)], 1)
            lines += [" ".join(f"{v:.9g}" for v in row).replace("nan", "NaN") + " 1 0 0 0 2" for row in rows.tolist()]
    path = _place(folder / f"{name}.skeleton")
    path.write_text("\n".join(lines) + "\n", newline=newline)
    return path


def write_ntu_npy(folder, name, joints, with_pixels=False):
    """`<name>.skeleton.npy` from (T, [P,] 25, 3) metres."""
    content = {"file_name": name, "nbodys": [slots(joints).shape[1]] * len(joints), "njoints": 25}
    for slot, body in enumerate(slots(joints).swapaxes(0, 1).astype(float)):
        content[f"skel_body{slot}"] = body
        if with_pixels:
            content[f"depth_body{slot}"], content[f"rgb_body{slot}"] = np.split(pixels(body), 2, -1)
    path = _place(folder / f"{name}.skeleton.npy")
    np.save(path, content)
    return path


def write_nucla(folder, name, joints):
    """`<name>.json` from (T, 20, 3) metres."""
    path = _place(folder / f"{name}.json")
    path.write_text(json.dumps({"file_name": name, "skeletons": joints.tolist(), "label": int(name[1:3])}))
    return path


def first_kinect_depth(joints):
    """(T, 240, 320) millimetres: a patch at each joint of (T, 20, 3) metres, before a wall at 4 m."""
    depth = np.full((len(joints), 240, 320), 4000, np.uint16)
    for frame, body in zip(depth, joints, strict=True):
        for x, y, z in body if body.any() else ():
            u, v = round(160 + 285.63 * x / z), round(120 - 285.63 * y / z)
            frame[max(v - 4, 0) : v + 5, max(u - 4, 0) : u + 5] = min(round(1000 * z), 4000)
    return depth


def write_nucla_frames(folder, name, joints, skeletons=True):
    """N-UCLA as first published, for a name such as a01_s01_e00_v01, from (T, 20, 3) metres, zero where absent."""
    from PIL import Image

    place = folder / f"view_{name[-1]}" / name[:-4]
    for number, (body, depth) in enumerate(zip(joints, first_kinect_depth(joints), strict=True), 98):
        start = f"frame_{number}_tc_{90467351 + 66 * number}"
        Image.fromarray(depth).save(_place(place / f"{start}_depth.png"))
        (place / f"{start}_maprgbd.png").touch()
        if skeletons and body.any():
            (place / f"{start}_skeletons.txt").write_text(
                "3\n" + "".join(f"{x},{y},{z},2\n" for x, y, z in body.tolist())
            )
    return place


def write_msr(folder, name, joints, depth=True):
    """`<name>_skeleton.txt`, which is returned, and `<name>_depth.bin` from (T, [P,] 20, 3) metres."""
    lines = [f"{len(joints)} 20"]
    for bodies in slots(joints):
        rows = bodies[bodies.any((1, 2))].reshape(-1, 3).tolist()
        lines.append(str(2 * len(rows)))
        lines += [
            f"{x} {y} {z} 1\n{0.5 + 0.893 * x / z:.6f} {0.5 - 1.19 * y / z:.6f} {8000 * z:.0f} 1" for x, y, z in rows
        ]
    path = _place(folder / f"{name}_skeleton.txt")
    path.write_text("\n".join(lines) + "\n")
    if depth:
        rows = first_kinect_depth(slots(joints)[:, 0]).astype("<i4")
        content = np.concatenate([rows.view(np.uint8), (rows < 4000).view(np.uint8)], -1).tobytes()
        (folder / f"{name}_depth.bin").write_bytes(np.array([len(joints), 320, 240], "<i4").tobytes() + content)
    return path


def write_sbu(folder, where, joints):
    """`<where>/skeleton_pos.txt`, as in s01s02/03/001, from (T, 2, 15, 3) metres."""
    stored = (joints - [1.28, 0.96, 0]) / [-2.56, -1.92, 1.28] * joints.any((2, 3), keepdims=True)
    path = _place(folder / where / "skeleton_pos.txt")
    path.write_text("".join(",".join(map(str, [i, *row.ravel()])) + "\n" for i, row in enumerate(stored, 1)))
    return path


def write_sysu(folder, performer, video, joints):
    """`<performer>/video<video>/sklWorld.mat` from (T, 20, 3) metres."""
    from scipy.io import savemat

    path = _place(folder / performer / f"video{video}" / "sklWorld.mat")
    savemat(path, {"SW": joints.transpose(1, 2, 0).astype(float)})
    return path


def write_own(path, skeleton, layout="ntu25", **entries):
    np.savez(_place(path), skeleton=skeleton, layout=layout, **entries)
    return path


def padded(clips, frames=60):
    """(N, frames, 2, J, 3) from clips of (T, [P,] J, 3)."""
    out = np.zeros((len(clips), frames, 2, clips[0].shape[-2] if clips else 25, 3), np.float32)
    for row, joints in zip(out, map(slots, clips), strict=True):
        row[: len(joints), : joints.shape[1]] = joints
    return out


def write_ntu_npz(path, train=(), test=(), classes=60, frames=60, dtype=np.float32, save=np.savez):
    """The form of NTU60_CS.npz, from lists of (joints, label). The joints are stored as they are given."""
    arrays = {}
    for part, clips in (("train", train), ("test", test)):
        arrays[f"x_{part}"] = padded([joints for joints, _ in clips], frames).reshape(-1, frames, 150).astype(dtype)
        arrays[f"y_{part}"] = np.eye(classes)[[label for _, label in clips]]
    save(_place(path), **arrays)
    return path


def write_gcn(folder, part, clips, turn=None, ending="_data_joint.npy"):
    """ST-GCN's pair of files from {name: joints}; with a (3, 3) `turn`, 2s-AGCN's repeated, centred, turned pair."""
    data = padded(list(clips.values()))
    for row in data if turn is not None else ():
        for body in row.swapaxes(0, 1):
            if body.any():
                body[:] = np.resize(body[: np.flatnonzero(body.any((1, 2)))[-1] + 1], body.shape)
        row[:] = ((row - row[:, :1, 1:2]) * row.any(-1, keepdims=True)) @ np.transpose(turn)
    labels = [int(name[-3:]) - 1 for name in clips]
    _place(folder / f"{part}_label.pkl").write_bytes(pickle.dumps(([f"{name}.skeleton" for name in clips], labels)))
    np.save(folder / f"{part}{ending}", data.transpose(0, 4, 1, 3, 2))
    return folder / f"{part}{ending}"


def write_pyskl(path, clips, split, **extra):
    """pyskl's annotations from {name: joints}."""
    annotations = [
        {"frame_dir": name, "label": int(name[-3:]) - 1, "total_frames": len(joints), **extra}
        | {"keypoint": slots(joints).swapaxes(0, 1).astype(np.float16)}
        for name, joints in clips.items()
    ]
    _place(path).write_bytes(pickle.dumps({"split": split, "annotations": annotations}, 2))
    return path


def write_utd(folder, name, joints, lag=2):
    """UTD-MHAD's two files from (T, 20, 3) metres in kinect20's order. As there, the depth runs `lag` frames late."""
    from scipy.io import savemat

    head_first = joints[:, [3, 2, 1, 0, *range(4, 20)]]
    savemat(_place(folder / "Skeleton" / f"{name}_skeleton.mat"), {"d_skel": head_first.transpose(1, 2, 0)})
    depth = first_kinect_depth(joints[np.maximum(np.arange(len(joints)) - lag, 0)])
    depth[depth == 4000] = 0
    path = _place(folder / "Depth" / f"{name}_depth.mat")
    savemat(path, {"d_depth": depth.transpose(1, 2, 0)}, do_compression=True)
    return path
