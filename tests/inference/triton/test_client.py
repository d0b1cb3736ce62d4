import signal
import time
from contextlib import suppress

import numpy as np
import pytest

from brandpulse.inference.errors import BrandpulseError, UnavailableError
from brandpulse.inference.scorer import load_scorer
from brandpulse.inference.sentiment import Passage
from brandpulse.inference.triton.repository import write_repository
from tests.inference.tiny import graph, write_bundle
from tests.stack.fixtures import available
from tests.stack.security import make_certificate
from tests.stack.servers import Triton

POSTS = [Passage("The parcel came late"), Passage("Lovely people")]


@pytest.fixture
def model(tmp_path):
    """Multilingual, so that the server has one model to load."""
    folder = str(write_bundle(tmp_path / "model", "mul").folder)
    write_repository(folder, tmp_path / "repository")
    return folder


@pytest.fixture
def server(model, tmp_path):
    with available(Triton, tmp_path, tmp_path / "repository") as running:
        yield running


def score_once_back(scorer):
    for _ in range(100):
        with suppress(UnavailableError):
            return scorer.score(POSTS).probabilities
        time.sleep(0.1)
    raise AssertionError("the scorer never reconnected")


def test_a_server_that_hangs_or_dies_is_unavailable_until_it_is_back(model, server):
    scorer = load_scorer(model, f"grpc://{server.address}?timeout=1")
    before = score_once_back(scorer)
    server.signal(signal.SIGSTOP)
    with pytest.raises(UnavailableError, match="did not answer within 1 seconds"):
        scorer.score(POSTS)
    server.kill()
    with pytest.raises(UnavailableError, match=server.address):
        scorer.score(POSTS)
    with pytest.raises(UnavailableError, match="gRPC port"):
        load_scorer(model, server.address).score(POSTS)
    server.start()
    assert np.array_equal(score_once_back(scorer), before)


def test_another_model_is_noticed_at_the_start_and_after_a_restart(model, server, tmp_path):
    scorer = load_scorer(model, server.address)
    scorer.score(POSTS)
    other = str(write_bundle(tmp_path / "other", "mul", seed=1).folder)
    with pytest.raises(BrandpulseError, match="serves a different model"):
        load_scorer(other, server.address).score(POSTS)
    with pytest.raises(BrandpulseError, match="has no model brandpulse_fr"):
        load_scorer(str(write_bundle(tmp_path / "french", "fr").folder), server.address).score(POSTS)

    server.kill()
    write_repository(other, tmp_path / "repository")
    server.start()
    with pytest.raises(BrandpulseError, match="serves a different model"):
        score_once_back(scorer)


def test_a_server_that_gives_wrong_answers_is_refused(model, tmp_path):
    next(tmp_path.glob("repository/*/*/model.onnx")).write_bytes(graph(seed=1))
    with (
        available(Triton, tmp_path, tmp_path / "repository") as server,
        pytest.raises(BrandpulseError, match="wrong answers"),
    ):
        load_scorer(model, server.address).score(POSTS)


def test_tls_with_a_private_authority_and_a_client_certificate(model, tmp_path):
    certificate, key = available(make_certificate, tmp_path)
    options = [
        "--grpc-use-ssl=true",
        "--grpc-use-ssl-mutual=true",
        f"--grpc-root-cert={certificate}",
        f"--grpc-server-cert={certificate}",
        f"--grpc-server-key={key}",
    ]
    with available(Triton, tmp_path, tmp_path / "repository", *options) as server:
        secure = f"grpcs://{server.address}"
        scorer = load_scorer(model, f"{secure}?cafile={certificate}&certfile={certificate}&keyfile={key}")
        expected = load_scorer(model).score(POSTS).probabilities
        np.testing.assert_allclose(scorer.score(POSTS).probabilities, expected, atol=1e-5)
        with pytest.raises(UnavailableError, match="CERTIFICATE_VERIFY_FAILED"):
            load_scorer(model, secure).score(POSTS)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("http://localhost:8000", "starts with http://"),
        ("localhost:port", "'port'"),
        (":8001", "one host"),
        ("localhost:8001?cafile=ca.pem", "cafile needs grpcs://"),
        ("grpcs://localhost?cafile=absent.pem", "absent.pem"),
        ("grpcs://localhost?certfile=mine.pem", "go together"),
        ("grpcs://localhost?verify=no", "'verify' is not one of"),
        ("localhost?timeout=0", "above 0"),
    ],
)
def test_a_wrong_setting_is_named(model, setting, cause):
    with pytest.raises(BrandpulseError, match=cause):
        load_scorer(model, setting)
