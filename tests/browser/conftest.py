"""Exports, tried in Chromium and by the Khronos validator. `.ci/browser` installs those, and runs this folder."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from blender.conftest import *  # noqa: F403


@pytest.fixture
def node():
    """Runs a script of this folder on some JSON, and gives what it prints."""

    def run(script, **given):
        command = ["node", Path(__file__).with_name(script), json.dumps(given, default=str)]
        environment = os.environ | {"NODE_PATH": os.environ["FLATWORK_NODE_MODULES"]}
        return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)

    return run
