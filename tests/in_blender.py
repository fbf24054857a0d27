"""Run the tests inside the Blender executable, against the installed zip. See docs/architecture.md."""

import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parent
sys.path.insert(0, str(TESTS))

from support.installed import install  # noqa: E402

install()
arguments = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [str(TESTS)]
sys.exit(pytest.main(["-q", "-p", "no:cacheprovider", "-W", "ignore::pytest.PytestAssertRewriteWarning", *arguments]))
