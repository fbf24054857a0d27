"""The command line: `flatwork ...` beside the bpy module, and `blender -c flatwork ...`."""

import argparse
import json
import os
import re
import signal
import sys
import traceback
from contextlib import ExitStack, closing, redirect_stdout
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from threading import Event
from typing import Any, NoReturn, TextIO

import numpy as np

from .core.checks import number, whole
from .core.colour import to_linear
from .core.errors import FlatworkError
from .core.jobs import Job

TOOLS = ("disc", "fold", "pick", "fog")
FOG_EXAMPLES = """examples:
  flatwork fog level.blend --output textures
  flatwork fog level.blend --frames 1 48 --json
  flatwork fog tower.dd2vtt --viewer 5.5 6.5 --range 8 --player-map
  flatwork fog level.blend --uvtt --square 1.5
  blender level.blend -c flatwork fog --team 1"""
FOLD_EXAMPLES = """examples:
  flatwork fold mailer.dxf --artwork mailer.png --board corrugated
  flatwork fold box.svg --unit point --role "#ff0000=crease" --json"""
DISC_EXAMPLES = """examples:
  flatwork disc portraits --border 0.08 --border-color "#c9a227" --background "#20242c"
  flatwork disc hero.png --outline polygon --sides 6 --corner-radius 0.1 --size 280
  flatwork disc sheet.xml --outline alpha --thickness 0.05 --glb"""
INTERRUPTED = 130
BAR = 30  # letters
_registered = ExitStack()
_asked_to_stop = Event()

Result = dict[str, Any]


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="flatwork",
        description="Blender tools for flat things. In Blender itself: blender [FILE] -c flatwork COMMAND",
        epilog="The exit status is 0 when done, 1 after an error, 2 for bad arguments and 130 when interrupted.",
    )
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, about: str, run: Any, default: str, examples: str | None = None) -> argparse.ArgumentParser:
        own = commands.add_parser(
            name, help=about, description=about, epilog=examples, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        own.add_argument(
            "--output", type=Path, metavar="FOLDER", help=f"where to write (default: a new one, {default})"
        )
        own.add_argument("--overwrite", action="store_true", help="replace files that are in that folder already")
        own.add_argument("--json", action="store_true", help="print the result as one JSON object")
        own.add_argument("--traceback", action="store_true", help="show where an error came from, for a bug report")
        own.set_defaults(run=run)
        return own

    demo = add("demo", "Write a .blend and a rendered PNG of each tool's example.", _demo, "flatwork-demo")
    demo.add_argument("--tool", action="append", choices=TOOLS, help="only this tool's example; may be repeated")
    demo.add_argument("--width", type=int, default=800, help="of the pictures, in pixels (default: %(default)s)")

    about = "Make a token of each portrait, and write them as transparent PNGs or in one .glb."
    _add_disc_options(add("disc", about, _disc, "NAME-tokens", DISC_EXAMPLES))
    about = "Assemble a dieline, and write an animated .glb and a picture of the carton."
    _add_fold_options(add("fold", about, _fold, "NAME-carton", FOLD_EXAMPLES))
    fog = add(
        "fog", "Bake the fog of a .blend file or a Universal VTT map to textures.", _fog, "NAME-fog", FOG_EXAMPLES
    )
    fog.add_argument(
        "file", type=Path, nargs="?", help="a .blend, .dd2vtt, .uvtt or .df2vtt (default: Blender's open file)"
    )
    fog.add_argument("--player-map", action="store_true", help="also write the map from above with the fog applied")
    table = fog.add_argument_group("for a virtual tabletop").add_argument
    table("--uvtt", dest="tabletop", action="store_true", help="also write the level as a Universal VTT map")
    table(
        "--square", type=float, default=1.0, metavar="LENGTH", help="the side of a grid square (default: %(default)s)"
    )
    table("--pixels-per-square", type=int, default=100, metavar="N", help="in its picture (default: %(default)s)")
    when = fog.add_mutually_exclusive_group()
    when.add_argument("--frame", type=int, help="the frame to bake (default: the file's current one)")
    when.add_argument("--frames", type=int, nargs=2, metavar=("FIRST", "LAST"), help="bake an animation")
    option = fog.add_argument_group(
        "what to bake", "Lengths are in world units. The defaults are the plane's settings."
    ).add_argument
    option("--plane", metavar="OBJECT", help="the mesh that the fog covers (default: the one in the Fog panel)")
    option("--obstacles", metavar="COLLECTION", help="what blocks sight")
    option("--team", type=int, metavar="N", help="whose viewers count")
    option(
        "--viewer",
        dest="spots",
        type=float,
        nargs=2,
        action="append",
        metavar=("X", "Y"),
        help="look from this world point of the plane, and not with the file's viewers; may be repeated",
    )
    option("--range", dest="sight_range", type=float, metavar="LENGTH", help="how far every viewer sees")
    option("--resolution", type=int, metavar="TEXELS", help="along the longer side")
    option("--blur", type=float, metavar="LENGTH", help="how far the edge softens, inward")
    option("--reveal", type=float, metavar="LENGTH", help="how far sight enters an obstacle")
    option("--weld", type=float, metavar="LENGTH", help="close gaps between walls up to this wide")
    option("--sight", type=str.upper, choices=("LEVEL", "HEIGHT"), help="look horizontally, or in 3D at the ground")
    option("--ground", metavar="OBJECT", help="for HEIGHT: a terrain mesh")
    option("--target-height", type=float, metavar="LENGTH", help="for HEIGHT: of the points looked at")
    return top


def _add_disc_options(disc: argparse.ArgumentParser) -> None:
    option = disc.add_argument
    option("files", type=Path, nargs="+", metavar="FILE", help="a picture, a folder of pictures, or a sprite atlas")
    option("--size", type=int, default=512, help="of each PNG, in pixels (default: %(default)s)")
    option("--glb", action="store_true", help="write one .glb with all the tokens, in place of the PNGs")
    option = disc.add_argument_group("the tokens", "Lengths are in radii: a token is 2 wide.").add_argument
    outlines = ("ROUND", "POLYGON", "RECTANGLE", "ALPHA")
    option("--outline", type=str.upper, choices=outlines, default="ROUND", help="default: ROUND")
    option("--sides", type=int, default=6, metavar="N", help="of a polygon (default: %(default)s)")
    option("--corner-radius", type=float, default=0.0, metavar="LENGTH", help="of a polygon or a rectangle")
    option("--border", type=float, default=0.0, metavar="LENGTH", help="the width of a band round the picture")
    option("--border-color", type=_colour, metavar="HEX", help="such as #c9a227 (default: white)")
    option("--background", dest="background_color", type=_colour, metavar="HEX", help="behind a transparent picture")
    option("--thickness", type=float, default=0.0, metavar="LENGTH", help="in the .glb")
    fits = ("COVER", "CONTAIN", "STRETCH")
    option("--fit", type=str.upper, choices=fits, default="COVER", help="default: COVER")
    option("--zoom", type=float, default=1.0, help="enlarge each picture about its centre")


def _colour(text: str) -> tuple[float, ...]:
    """Linear, from sRGB as the web writes it."""
    if not (match := re.fullmatch(r"#?((?:[0-9a-f]{2}){3,4}|[0-9a-f]{3})", text, re.IGNORECASE)):
        raise argparse.ArgumentTypeError(f"'{text}' is not a colour such as #c9a227")
    digits = match[1] if len(match[1]) > 3 else "".join(2 * digit for digit in match[1])
    shares = np.array(list(bytes.fromhex(digits))) / 255
    return (*to_linear(shares[:3]).tolist(), *shares[3:].tolist())


def _disc(options: argparse.Namespace) -> Job[Result]:
    from .tools.disc.jobs.command_line import write_tokens

    given = [file.expanduser().resolve() for file in options.files]
    name = given[0].stem if len(given) == 1 else "flatwork"
    used = ("run", "files", "output", "json", "traceback")
    rest = {key: value for key, value in vars(options).items() if key not in used}
    return write_tokens(given, _folder(options, f"{name}-tokens"), name if len(given) == 1 else "tokens", **rest)


def _add_fold_options(fold: argparse.ArgumentParser) -> None:
    option = fold.add_argument
    option("file", type=Path, metavar="DIELINE", help="an .svg, .dxf, .cp or .fold")
    option("--artwork", type=Path, metavar="IMAGE", help="a picture of the dieline's page, for the outside")
    option(
        "--board",
        type=str.upper,
        choices=("WHITE", "KRAFT", "CORRUGATED", "PAPER"),
        default="WHITE",
        help="default: WHITE",
    )
    option("--width", type=int, default=800, help="of the picture, in pixels (default: %(default)s)")
    option("--frames-per-step", type=int, default=24, metavar="N", help="at 24 a second (default: %(default)s)")
    option = fold.add_argument_group("where the dieline is misread").add_argument
    option("--unit", type=str.upper, choices=("MM", "CM", "INCH", "POINT", "PIXEL"), help="of the drawing")
    option("--gap", type=float, metavar="MM", help="the widest gap that is closed (default: about 3)")
    option("--piece", type=int, default=1, metavar="N", help="which of several blanks, from the largest")
    option(
        "--role",
        dest="roles",
        type=_role,
        action="append",
        metavar="LINES=ROLE",
        help="make a layer, class or colour cut, crease, mountain, valley or ignore; may be repeated",
    )


def _role(text: str) -> tuple[str, str]:
    lines, _, role = text.rpartition("=")
    if not lines:
        raise argparse.ArgumentTypeError(f"'{text}' is not of the form LINES=ROLE")
    return lines, role.upper()


def _fold(options: argparse.Namespace) -> Job[Result]:
    from .tools.fold.jobs.command_line import write_carton
    from .tools.fold.jobs.import_dieline import UNITS

    file = options.file.expanduser().absolute()
    return write_carton(
        file,
        _folder(options, f"{file.stem}-carton"),
        overwrite=options.overwrite,
        width=options.width,
        frames_per_step=options.frames_per_step,
        artwork=options.artwork and options.artwork.expanduser().absolute(),
        roles=dict(options.roles or ()),
        gap=None if options.gap is None else number("--gap", options.gap, 0) / 1000,
        unit=UNITS.get(options.unit),
        board=options.board,
        piece=whole("--piece", options.piece, 1) - 1,
    )


def _demo(options: argparse.Namespace) -> Job[Result]:
    from .examples.demo import write_demo

    folder = _folder(options, "flatwork-demo")
    files = yield from write_demo(list(dict.fromkeys(options.tool or TOOLS)), folder, options.width, options.overwrite)
    return {"folder": folder, "files": files}


def _fog(options: argparse.Namespace) -> Job[Result]:
    from .tools.fog.jobs import command_line

    plane, name = command_line.open_level(options.file, options.plane)
    used = ("run", "file", "plane", "output", "json", "traceback")
    given = {key: value for key, value in vars(options).items() if key not in used}
    return (yield from command_line.write_textures(plane, _folder(options, f"{name}-fog"), name, **given))


def _folder(options: argparse.Namespace, default: str) -> Path:
    if options.output:
        return options.output.expanduser().absolute()
    choices = (Path(f"{default}-{number}" if number > 1 else default).absolute() for number in count(1))
    return next(folder for folder in choices if options.overwrite or not os.path.lexists(folder))


def main(arguments: list[str], out: TextIO | None = None) -> int:
    """Run a command, print its result to `out` and its errors to standard error, and return the exit status."""
    from . import register as register_all

    options = None
    try:
        with redirect_stdout(out or sys.stdout):
            options = parser().parse_args(arguments)
        if "bpy" not in sys.modules and not find_spec("bpy"):
            raise FlatworkError("Blender's bpy module is missing. Install Flatwork with its extra: flatwork[bpy]")
        register_all()
        result = _follow(options.run(options))
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        print("flatwork: Interrupted. Nothing was written.", file=sys.stderr)
        return INTERRUPTED
    except Exception as error:
        if options and options.traceback:
            traceback.print_exc()
        print(f"flatwork: {_explained(error)}", file=sys.stderr)
        return 1
    if result.get("warning"):
        print(f"flatwork: warning: {result['warning']}", file=sys.stderr)
    print(json.dumps(result, default=str) if options.json else _described(result), file=out)
    return 0


def _follow(job: Job[Result]) -> Result:
    """Run a job, with a bar if there is a terminal to draw it on."""
    shown = ""
    try:
        with closing(job):
            while True:
                progress = next(job)
                if _asked_to_stop.is_set():
                    raise KeyboardInterrupt
                bar = f"\r[{'#' * int(progress * BAR):<{BAR}}] {progress:4.0%}"
                if bar != shown and sys.stderr.isatty():
                    print(shown := bar, end="", file=sys.stderr, flush=True)
    except StopIteration as stop:
        return stop.value
    finally:
        if shown:
            print("\r" + " " * len(shown), end="\r", file=sys.stderr, flush=True)


def _explained(error: Exception) -> str:
    if isinstance(error, FlatworkError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this."
    return f"Unexpected {type(error).__name__}: {str(error).strip()} (--traceback shows where)"


def _described(result: Result) -> str:
    lines = [f"Wrote {path.name}" for path in result["files"]]
    if "tokens" in result:
        return "\n".join([*lines, f"The tokens are in {result['folder']}"])
    if "size_mm" in result:
        size = " x ".join(f"{side:.1f}" for side in result["size_mm"])
        carton = f"The carton is {size} mm, in {result['steps']} steps. The files are in {result['folder']}"
        return "\n".join(filter(None, [*lines, result["report"], carton]))
    if "explored" not in result:
        return "\n".join([*lines, f"The examples are in {result['folder']}"])
    size = f"{result['width']} x {result['height']}"
    return "\n".join(
        [*lines, f"{result['explored']:.0%} of {size} texels are explored. The files are in {result['folder']}"]
    )


def _note_stop(*_: object) -> None:
    """The job stops at its next step. Raised here, it could land in one of Blender's handlers, which swallow errors."""
    if _asked_to_stop.is_set():
        raise KeyboardInterrupt
    _asked_to_stop.set()


def command(arguments: list[str]) -> int:
    """`main`, for a process that ends after it.

    Blender prints as it loads, saves, renders and quits. That is dropped, so that standard output has the result alone.
    """
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, _note_stop)
    sys.stdout.flush()
    with (
        open(os.dup(1), "w", encoding=sys.stdout.encoding, errors="backslashreplace") as out,
        open(os.devnull, "w") as void,
    ):
        os.dup2(void.fileno(), 1)
        return main(arguments, out)


def console() -> NoReturn:
    """The installed command. The bpy module can crash or hang while Python exits, so this leaves at once."""
    from . import unregister as unregister_all

    status = command(sys.argv[1:])
    unregister_all()
    sys.stderr.flush()
    os._exit(status)


def register() -> None:
    import bpy

    if bpy.app.binary_path:  # the executable has commands; the module has none
        _registered.callback(bpy.utils.unregister_cli_command, bpy.utils.register_cli_command("flatwork", command))


def unregister() -> None:
    _registered.close()
