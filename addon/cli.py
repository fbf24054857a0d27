"""The command line: `flatwork ...` beside the bpy module, and `blender -c flatwork ...`."""

import argparse
import os
import sys
import traceback
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NoReturn

from .core.errors import FlatworkError

TOOLS = ("disc", "fold", "pick", "fog")
_commands: list[Any] = []


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="flatwork", description="Blender tools for flat things.")
    commands = top.add_subparsers(required=True, metavar="command")
    about = "Build each tool's example scene, and write a .blend and a rendered PNG of it."
    demo = commands.add_parser("demo", help=about, description=about)
    demo.add_argument("--tool", action="append", choices=TOOLS, help="only this tool's example; may be repeated")
    demo.add_argument("--output", type=Path, help="the folder to write to (default: a new one, flatwork-demo)")
    demo.add_argument("--overwrite", action="store_true", help="replace files that are in that folder already")
    demo.add_argument("--width", type=int, default=800, help="of the pictures, in pixels (default: %(default)s)")
    demo.set_defaults(run=_demo)
    return top


def main(arguments: list[str]) -> int:
    try:
        options = parser().parse_args(arguments)
    except SystemExit as stop:
        return int(stop.code or 0)
    try:
        if "bpy" not in sys.modules and not find_spec("bpy"):
            raise FlatworkError(
                "Blender's bpy module is missing. Install Flatwork with its extra: pip install '.[bpy]'"
            )
        options.run(options)
    except FlatworkError as error:
        print(f"flatwork: {error}", file=sys.stderr)
        return 1
    return 0


def _demo(options: argparse.Namespace) -> None:
    from . import register as register_all
    from .examples.demo import write_demo

    register_all()
    folder = options.output or Path("flatwork-demo")
    number = 1
    while not (options.output or options.overwrite) and folder.exists():
        number += 1
        folder = Path(f"flatwork-demo-{number}")
    for path in write_demo(options.tool or TOOLS, folder.resolve(), options.width, options.overwrite):
        print(f"Wrote {path.name}")
    print(f"The examples are in {folder.resolve()}")


def console() -> NoReturn:
    """The installed command. The bpy module can crash or hang while Python exits, so this leaves at once."""
    from . import unregister as unregister_all

    try:
        status = main(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    except Exception:
        traceback.print_exc()
        status = 1
    unregister_all()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def register() -> None:
    import bpy

    if bpy.app.binary_path:  # the executable has commands; the module has none
        _commands.append(bpy.utils.register_cli_command("flatwork", main))


def unregister() -> None:
    import bpy

    while _commands:
        bpy.utils.unregister_cli_command(_commands.pop())
