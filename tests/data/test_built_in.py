import hashlib
import socket
import ssl
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import pytest
import trustme

import mfdemo
from mfdemo.data import lastfm, simulate
from mfdemo.data.laboratory import Laboratory
from mfdemo.engine.metrics import RMSE
from mfdemo.engine.settings import DEFAULTS
from mfdemo.paths import DATA


def test_the_bundled_files_are_what_the_generator_makes(tmp_path):
    simulate.write(tmp_path)
    for name in ("plays.csv.gz", "listeners.csv"):
        assert pd.read_csv(tmp_path / name).equals(pd.read_csv(DATA / name))
    assert sum(path.stat().st_size for path in DATA.iterdir()) < 2_000_000


def test_the_bundled_data_looks_like_listening(bundled):
    assert (len(bundled.listeners), len(bundled.items), len(set(bundled.genres))) == (2000, 600, 20)
    assert 78_000 < len(bundled) < 82_000
    assert np.sort(bundled.pairs.item_counts)[-60:].sum() > 0.25 * len(bundled)
    assert np.quantile(bundled.values, 0.99) > 10 * np.median(bundled.values)
    assert "simulated" in bundled.about.source and "model-labelled" in bundled.about.source


def test_the_noise_floor_is_the_error_of_the_truth(bundled):
    plays, _ = simulate.simulate(pd.read_csv(DATA / "artists.csv"))
    error = np.sqrt(((np.log1p(plays["plays"]) - plays["truth"]) ** 2).mean())
    assert error == pytest.approx(bundled.about.noise_floor, abs=0.005)


def test_lambda_matters_on_the_bundled_data(bundled):
    errors = mfdemo.sweep(bundled, "lam", [0.001, 0.05, 0.1, 0.15, 1], k=16)["holdout_rmse"]
    assert errors.min() <= 0.85 * RMSE.baselines(bundled.split(DEFAULTS.split))["biases alone"]
    assert min(errors.iloc[0], errors.iloc[-1]) >= 1.3 * errors.min()


def test_the_laboratory_default(lab):
    assert (len(lab.listeners), len(lab.items), lab.density, lab.kind) == (100, 50, 0.8, "ratings")
    assert 0.45 < (lab.values < 0).mean() < 0.55


@pytest.mark.parametrize("rank", [3, 10])
def test_the_k_curve_turns_at_the_true_rank(rank):
    swept = mfdemo.sweep(Laboratory(rank=rank).simulate(), "k", range(1, 17), lam=0.001)
    assert swept["k"][swept["holdout_rmse"].idxmin()] == rank


@pytest.fixture
def download_server(lastfm_archive, monkeypatch):
    content, requests = lastfm_archive.read_bytes(), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(int(self.path[1:4]))
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("MFDEMO_CACHE", str(lastfm_archive.parent / "cache"))
        monkeypatch.setattr(lastfm, "URL", f"http://127.0.0.1:{server.server_port}/200.zip")
        monkeypatch.setattr(lastfm, "SHA256", hashlib.sha256(content).hexdigest())
        monkeypatch.setattr(lastfm, "SIZE", len(content))
        yield requests
        server.shutdown()


def test_a_download_reports_progress_and_is_cached(download_server):
    shares = []
    lastfm.download(shares.append)
    lastfm.download()
    assert len(download_server) == 1
    assert shares[0] < 0.1 and shares[-1] == 1 and len(shares) > 10
    data = lastfm.load()
    assert "Metallica" in data.names and not data.notes
    assert data.pairs.listener_counts.min() >= 10 and data.pairs.item_counts.min() >= 5


def test_a_bad_checksum_leaves_nothing_behind(download_server, monkeypatch):
    monkeypatch.setattr(lastfm, "SHA256", "0" * 64)
    with pytest.raises(mfdemo.DataError, match="checksum"):
        lastfm.download()
    assert not list(lastfm.cached_path().parent.iterdir())


def test_offline_says_so(monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setattr(lastfm, "URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/a.zip")
        with pytest.raises(mfdemo.DataError, match="offline"):
            lastfm.download()


@pytest.mark.parametrize(("status", "cause"), [(403, "refused"), (404, "not there"), (503, "503")])
def test_a_refused_download_names_the_cause_and_the_way_by_hand(
    download_server, monkeypatch, status, cause
):
    monkeypatch.setattr(lastfm, "URL", lastfm.URL.replace("200.zip", f"{status}.zip"))
    with pytest.raises(mfdemo.DataError, match=cause) as caught:
        lastfm.download()
    message = str(caught.value)
    assert lastfm.URL in message and str(lastfm.cached_path().parent) in message
    assert "offline" not in message


def test_an_expired_certificate_is_named(monkeypatch, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", not_after=datetime(2020, 1, 1)).configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "authority.pem"))
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.handle_request, daemon=True).start()
        monkeypatch.setattr(lastfm, "URL", f"https://127.0.0.1:{server.server_port}/a.zip")
        with pytest.raises(mfdemo.DataError, match=r"certificate.*by hand"):
            lastfm.download()


def test_a_folder_that_cannot_be_made_is_named(download_server, monkeypatch, lastfm_archive):
    monkeypatch.setenv("MFDEMO_CACHE", str(lastfm_archive / "cache"))
    with pytest.raises(mfdemo.DataError, match="can't be saved"):
        lastfm.download()
