"""A real server on loopback, and a real browser. The benchmarks use these too."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

from mfdemo.paths import ROOT


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(
    log, command=(sys.executable, "-m", "mfdemo"), cwd=ROOT, flags=(), base="", **environment
):
    """Yields (address, process) once the server answers."""
    port = free_port()
    flags = [f"--server.port={port}", "--server.headless=true", *flags]
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, *flags], cwd=cwd, env=os.environ | environment, stdout=output, stderr=output
        )
    address = f"http://127.0.0.1:{port}{base}"
    try:
        for _ in range(1200):
            assert process.poll() is None, log.read_text()
            try:
                urllib.request.urlopen(f"{address}/_stcore/health", timeout=30).close()
                break
            except OSError:
                time.sleep(0.05)
        yield address, process
    finally:
        process.kill()
        process.wait()


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=find_chromium(), args=["--disable-quic"])
