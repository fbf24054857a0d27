"""Adding things to Blender so that they can all be taken away again."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Annotated, Any, get_origin

import bpy

# With their kinds of editor. The Tweak tool takes a click before the mode's keymap is asked.
CLICK_KEYMAPS: dict[str, Any] = {"Object Mode": "EMPTY", "3D View Tool: Tweak": "VIEW_3D"}


class Registry:
    """Each method adds something and remembers how to remove it. `close` removes all, last first."""

    def __init__(self) -> None:
        self._undo = ExitStack()

    def close(self) -> None:
        self._undo.close()

    def on_close(self, action: Callable[..., object], *arguments: Any) -> None:
        self._undo.callback(action, *arguments)

    def classes(self, classes: Iterable[type]) -> None:
        for cls in classes:
            _unwrap_properties(cls)
            bpy.utils.register_class(cls)
            self.on_close(bpy.utils.unregister_class, cls)

    def settings(self, owner: type, name: str, group: type) -> None:
        setattr(owner, name, bpy.props.PointerProperty(type=group))
        self.on_close(delattr, owner, name)

    def menu(self, name: str, draw: Callable[..., None]) -> None:
        menu = getattr(bpy.types, name)
        menu.append(draw)
        self.on_close(menu.remove, draw)

    def handler(self, function: Callable[..., None], *events: str) -> None:
        for event in events:
            handlers = getattr(bpy.app.handlers, event)
            handlers.append(bpy.app.handlers.persistent(function))
            self.on_close(handlers.remove, function)

    def drawing(self, draw: Callable[[], None], stage: Any) -> None:
        """Call `draw` in every 3D viewport, at the stage POST_VIEW or POST_PIXEL."""
        handle = bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage)
        self.on_close(bpy.types.SpaceView3D.draw_handler_remove, handle, "WINDOW")

    def click(self, operator: str) -> None:
        """Invoke an operator on each plain left click in a viewport. It must see to the mode by itself."""
        keys = bpy.context.window_manager.keyconfigs.addon
        for name, space in CLICK_KEYMAPS.items() if keys else ():
            items = keys.keymaps.new(name=name, space_type=space).keymap_items
            self.on_close(items.remove, items.new(operator, "LEFTMOUSE", "CLICK"))

    def toolbar(self, tool: type, modes: Iterable[str] = ("OBJECT", "EDIT_MESH")) -> None:
        if bpy.app.background:
            return
        for mode in modes:
            in_mode: Any = type(
                f"{tool.__name__}_{mode}", (tool,), {"bl_context_mode": mode, "bl_space_type": "VIEW_3D"}
            )
            bpy.utils.register_tool(in_mode)
            self.on_close(bpy.utils.unregister_tool, in_mode)


def _unwrap_properties(cls: type) -> None:
    """A setting is declared as `Annotated[float, FloatProperty()]`: a type to check, and a property for Blender."""
    for name, annotation in cls.__annotations__.items():
        if get_origin(annotation) is Annotated:
            cls.__annotations__[name] = annotation.__metadata__[0]
