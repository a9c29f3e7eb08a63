"""The cache of compiled kernels, in new processes on a copy of the package."""

import os
import shutil
import subprocess
import sys

import pytest

from mfdemo.paths import ROOT

SCRIPT = """
from mfdemo.kernels.compiling import kernel
from mfdemo.kernels.helper import answer

@kernel
def ask(x):
    return x + answer()

print(ask(0), "cached" if ask.stats.cache_hits else "compiled")
"""
HELPER = "from mfdemo.kernels.compiling import inlined\n@inlined\ndef answer():\n    return %d\n"


@pytest.fixture
def start(tmp_path):
    (tmp_path / "mfdemo/kernels").mkdir(parents=True)
    (tmp_path / "mfdemo/__init__.py").touch()
    shutil.copy(ROOT / "mfdemo/kernels/compiling.py", tmp_path / "mfdemo/kernels")
    (tmp_path / "mfdemo/kernels/helper.py").write_text(HELPER % 1)
    (tmp_path / "script.py").write_text(SCRIPT)

    def output(**more):
        environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | more
        command = [sys.executable, "-B", "script.py"]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    return output


def test_an_edit_to_a_helper_replaces_the_cached_kernel(start, tmp_path):
    assert [start(), start()] == ["1 compiled", "1 cached"]
    (tmp_path / "mfdemo/kernels/helper.py").write_text(HELPER % 2)
    assert [start(), start()] == ["2 compiled", "2 cached"]
    assert len(list(tmp_path.rglob("*.nbc"))) == 1


def test_a_damaged_file_is_compiled_again(start, tmp_path):
    start()
    [path] = tmp_path.rglob("*.nbc")
    whole = path.read_bytes()
    for damaged in (b"", whole[:500], whole[:900] + bytes(99 * [255]) + whole[999:]):
        path.write_bytes(damaged)
        assert start() == "1 compiled"
    assert start() == "1 cached"


def test_with_nowhere_to_write_it_still_runs(start, tmp_path):
    # A file where each folder should be stops even root.
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(blocked))
    assert start(**homes) == "1 compiled"
    assert not list(tmp_path.rglob("*.nbc"))
