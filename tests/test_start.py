import socket
import subprocess

import pytest

import start


@pytest.fixture
def wanted(tmp_path):
    (tmp_path / "wanted.txt").write_text("pip\n")
    return tmp_path / "wanted.txt"


def test_an_environment_whose_python_is_gone_is_made_again(tmp_path, wanted):
    python = start.Path(start.environment(tmp_path / "env", wanted))
    for link in python.parent.glob("python*"):
        link.unlink()
        link.symlink_to(tmp_path / "uninstalled")
    assert start.environment(tmp_path / "env", wanted) == str(python)
    assert subprocess.check_output([python, "-c", "print(7)"]).strip() == b"7"


def test_a_missing_wheel_and_a_missing_network_are_told_apart(tmp_path, wanted, monkeypatch):
    wanted.write_text("--no-index\nnumba\n")
    with pytest.raises(SystemExit, match=r"(?s)numba.*no wheel for Python 3"):
        start.environment(tmp_path / "env", wanted)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        wanted.write_text(f"--index-url http://127.0.0.1:{deaf.getsockname()[1]}\nnumba\n")
        monkeypatch.setenv("PIP_RETRIES", "1")
        with pytest.raises(SystemExit, match="Check the network"):
            start.environment(tmp_path / "env", wanted)
