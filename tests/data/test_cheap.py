"""Small files stay cheap. The caps are far above what they need, and below what they once took."""

import subprocess
import sys

import pytest

from tests.costly import COSTLY

CAPPED = """
import resource, sys, warnings, mfdemo
warnings.simplefilter("ignore")
resource.setrlimit(resource.RLIMIT_CPU, (50, 50))
for path in sys.argv[1:]:
    try:
        print(mfdemo.load(path).summary)
    except mfdemo.DataError as error:
        print(error)
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads memory as Linux reports it")
def test_costly_files_are_read_or_refused_under_a_cap(tmp_path, load):
    load({"warm.csv": "user,item,plays\na,x,1\n"})  # so that nothing is compiled under the cap
    for name, (make, _) in COSTLY.items():
        (tmp_path / name).write_bytes(make())
    command = [sys.executable, "-c", CAPPED, *(tmp_path / name for name in COSTLY)]
    *outcomes, peak = subprocess.run(
        command, capture_output=True, text=True, check=True
    ).stdout.splitlines()
    for outcome, (_, expected) in zip(outcomes, COSTLY.values(), strict=True):
        assert expected in outcome
    assert int(peak) < 900_000  # kB
