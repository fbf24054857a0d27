import re

import pytest

from flatwork import api
from support.data import ROOT

SNIPPETS = {
    f"{page.stem} {number}": code
    for page in sorted((ROOT / "docs").glob("*.md"))
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
}


@pytest.mark.parametrize("name", SNIPPETS)
def test_the_manuals_scripts_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(SNIPPETS[name], {"api": api})
