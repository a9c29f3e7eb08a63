import warnings

import pytest

import mfdemo


@pytest.fixture
def load(tmp_path):
    """Write {name: text or bytes} to disk, and load it all."""

    def write_and_load(files, **choices):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return mfdemo.load([tmp_path / name for name in files], **choices)

    return write_and_load
