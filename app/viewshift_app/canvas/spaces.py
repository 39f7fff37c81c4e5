"""The two 3D views, in the window's one OpenGL canvas."""

from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget
from vispy import gloo, scene, visuals

from viewshift.scene.mesh import BACKGROUND, Figure, Mesh, floor
from viewshift.scene.panels import Space

_VERTEX = """
attribute vec3 position;
attribute vec3 colour;
varying vec3 shade;
void main() {
    // The Kinect's images are mirrored. Swapping two axes mirrors the scene to match, and puts up along z.
    gl_Position = $transform(vec4(position.xzy, 1));
    shade = colour;
}"""
_FRAGMENT = "varying vec3 shade; void main() { gl_FragColor = vec4(shade, 1); }"
_FIELD = 30  # degrees


class _Triangles(visuals.Visual):
    def __init__(self) -> None:
        super().__init__(_VERTEX, _FRAGMENT)
        self._positions, self._colours = (gloo.VertexBuffer(np.zeros((3, 3), np.float32)) for _ in range(2))
        self._faces: np.ndarray | None = None
        self._index_buffer = gloo.IndexBuffer(np.arange(3, dtype=np.uint32))
        self._draw_mode = "triangles"
        self.set_gl_state(depth_test=True, blend=False, cull_face=False)

    def show_mesh(self, mesh: Mesh) -> None:
        self._positions.set_data(mesh.vertices)
        self._colours.set_data(mesh.colours)
        if mesh.faces is not self._faces:
            self._faces = mesh.faces
            self._index_buffer.set_data(mesh.faces)
        self.update()

    def _prepare_transforms(self, view: Any) -> None:
        view.view_program.vert["transform"] = view.get_transform()

    def _prepare_draw(self, view: Any) -> None:
        self.shared_program["position"], self.shared_program["colour"] = self._positions, self._colours


_Node = scene.visuals.create_visual_node(type("TrianglesVisual", (_Triangles,), {}))


class SpacesCanvas:
    """Before and after, side by side. Orbiting or zooming one does the same to the other."""

    def __init__(self) -> None:
        self.canvas = scene.SceneCanvas(app="pyside6", bgcolor=tuple(BACKGROUND), config={"samples": 4})
        grid = self.canvas.central_widget.add_grid(spacing=0)
        self.views = [grid.add_view(0, column, border_width=0, margin=2) for column in range(2)]
        self._bodies = []
        for view in self.views:
            view.camera = scene.TurntableCamera(fov=_FIELD, up="+z")
            view.camera.depth_value = 400
            _Node(parent=view.scene).show_mesh(floor())
            self._bodies.append(_Node(parent=view.scene))
        self.views[0].camera.link(self.views[1].camera)
        self._figures: list[Figure | None] = [None, None]
        self._home = Space(), Space()
        self._at_home: dict[str, Any] = {}
        self.canvas.events.mouse_double_click.connect(lambda _: self.reset_view())
        self.canvas.events.resize.connect(lambda _: self._follow())
        self.reset_view()

    @property
    def widget(self) -> QWidget:
        return self.canvas.native

    def show_spaces(self, before: Space, after: Space, frame: int) -> None:
        self._figures = [Figure(space) if space.bodies else None for space in (before, after)]
        if before.bodies:
            self._home = before, after
            self._follow()
        self.show_frame(frame)

    def show_frame(self, frame: int) -> None:
        for node, figure in zip(self._bodies, self._figures, strict=True):
            node.visible = figure is not None
            if figure:
                node.show_mesh(figure.at(frame))

    def reset_view(self) -> None:
        """Look from where the real camera stood, with everyone in view throughout."""
        reach, top = 0.6, 1.8
        for bodies in filter(None, (space.bodies for space in self._home)):
            points = bodies.points[:, ~np.array(bodies.faint)]
            reach = max(reach, float(np.nanmax(np.abs(points[..., 0]))))
            top = max(top, float(np.nanmax(points[..., 1])))
        if (frustum := self._home[0].camera) is not None:  # it is nearer than the people, so looks farther out
            reach = max(reach, 1.1 * float(np.abs(frustum[..., 0]).max()))
        width, height = self.canvas.size
        aspect = max(width, 2) / 2 / max(height, 1)
        # vispy's scale is the extent of the view's shorter side.
        scale = max(1.35 * top * min(aspect, 1), 2.25 * reach / max(aspect, 1))
        camera = self.views[0].camera
        camera.set_state(azimuth=0, elevation=self._home[0].elevation, center=(0, 0, 0.46 * top), scale_factor=scale)
        self._at_home = camera.get_state()

    def _follow(self) -> None:
        """A view that the user has not moved follows the clip and the window's size."""
        if self.views[0].camera.get_state() == self._at_home:
            self.reset_view()
