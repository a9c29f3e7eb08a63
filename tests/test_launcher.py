import os
import socket
import tomllib
from types import SimpleNamespace
from unittest.mock import Mock

import psutil
import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from mfdemo import network
from mfdemo.data.reading import limits
from mfdemo.launcher import streamlit_arguments
from mfdemo.paths import ROOT
from mfdemo.ui import server


def test_the_defaults_are_private():
    config = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())
    assert config["server"]["address"] == "127.0.0.1"
    assert set(config["server"]["allowedHosts"]) == {"localhost", "127.0.0.1"}
    assert config["browser"]["gatherUsageStats"] is False
    assert config["server"]["maxUploadSize"] == limits.FILE_MB


def test_flags_pass_to_streamlit_and_classroom_opens_the_server(monkeypatch):
    monkeypatch.setattr(network, "_routed_address", lambda: None)
    assert streamlit_arguments(["--server.port", "9"]) == [
        "run",
        str(ROOT / "app.py"),
        "--server.port",
        "9",
    ]
    assert {"--server.address=0.0.0.0", "--server.allowedHosts=*"} < set(
        streamlit_arguments(["--classroom"])
    )


def test_the_public_address_sets_the_allowed_host_and_the_rooms_address(monkeypatch):
    monkeypatch.setenv(network.PUBLIC_URL, "")
    flags = streamlit_arguments(["--public-url", "https://class.example.org/"])
    assert "--server.allowedHosts=class.example.org" in flags and "0.0.0.0" not in " ".join(flags)
    assert os.environ[network.PUBLIC_URL] == "https://class.example.org"
    with pytest.raises(SystemExit):
        streamlit_arguments(["--public-url", "https://example.org/course"])


@pytest.mark.parametrize(
    ("name", "hardware"),
    [
        ("vEthernet (WSL)", "00-15-5D-01-02-03"),
        ("VMware Network Adapter VMnet8", "00-50-56-C0-00-08"),
        ("Ethernet 2", "0A-00-27-00-00-05"),
        ("vboxnet0", "0a:00:27:00:00:00"),
        ("virbr0", "52:54:00:11:22:33"),
        ("utun3", ""),
    ],
)
@pytest.mark.parametrize("routed", [None, "172.20.0.1", "192.168.1.23"])
def test_no_virtual_adapter_wins_over_wi_fi(monkeypatch, name, hardware, routed):
    def adapter(address, hardware):
        entries = (socket.AF_INET, address), (psutil.AF_LINK, hardware)
        return [SimpleNamespace(family=family, address=value) for family, value in entries]

    adapters = {
        name: adapter("172.20.0.1", hardware),
        "unplugged": adapter("10.0.0.9", "aa-bb-cc-00-00-01"),
        "en0": adapter("192.168.1.23", "aa-bb-cc-00-00-02"),
    }
    states = {each: SimpleNamespace(isup=each != "unplugged") for each in adapters}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: adapters)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    monkeypatch.setattr(network, "_routed_address", lambda: routed)
    assert network.own_address() == "192.168.1.23"
    del adapters["en0"]  # inside a virtual machine, such an adapter is the only way out
    assert network.own_address() == "172.20.0.1"


@pytest.mark.parametrize(("headless", "expected"), [(False, ["http://localhost:8765"]), (True, [])])
def test_the_browser_opens_unless_headless(monkeypatch, headless, expected):
    options, opened = {"server.headless": headless, "server.port": 8765}, []
    monkeypatch.setattr(server.st, "get_option", options.get)
    monkeypatch.setattr(server.webbrowser, "open", opened.append)
    monkeypatch.setattr(server, "Timer", lambda _, call, given: Mock(start=lambda: call(*given)))
    with TestClient(Starlette(lifespan=server.lifespan)):
        assert opened == expected
