import tomllib

from mfdemo.data.reading import limits
from mfdemo.launcher import streamlit_arguments
from mfdemo.paths import ROOT


def test_the_defaults_are_private():
    config = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())
    assert config["server"]["address"] == "127.0.0.1"
    assert set(config["server"]["allowedHosts"]) == {"localhost", "127.0.0.1"}
    assert config["browser"]["gatherUsageStats"] is False
    assert config["server"]["maxUploadSize"] == limits.FILE_MB


def test_flags_pass_to_streamlit_and_classroom_opens_the_server():
    assert streamlit_arguments(["--server.port", "9"]) == [
        "run",
        str(ROOT / "app.py"),
        "--server.port",
        "9",
    ]
    assert {"--server.address=0.0.0.0", "--server.allowedHosts=*"} < set(
        streamlit_arguments(["--classroom"])
    )
