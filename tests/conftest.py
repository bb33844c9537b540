import numpy as np
import pytest

from service.api.app import create_app


@pytest.fixture(scope="session")
def client():
    app = create_app()
    app.json.sort_keys = False  # so that requests go as they are written
    return app.test_client()


@pytest.fixture(scope="session")
def ask(client):
    """Post a request that must succeed, and return its answer."""

    def ask(request, analysis="evidence"):
        response = client.post(f"/v1/{analysis}", json=request)
        assert response.status_code == 200, (request, response.json)
        return response.json

    return ask


@pytest.fixture(scope="session")
def faults(client):
    """Post a request that must be refused, and return its faults by pointer."""

    def faults(request, analysis="evidence"):
        response = client.post(f"/v1/{analysis}", json=request)
        assert (response.status_code, response.mimetype) == (422, "application/problem+json"), response.json
        found = {}
        for error in response.json["errors"]:
            found[error["pointer"]] = found.get(error["pointer"], "") + error["detail"]
        return found

    return faults


@pytest.fixture(scope="session")
def log_marginals(ask):
    """The log marginal likelihood of the data under each prior."""

    def log_marginals(data, *priors, **more):
        rivals = priors if len(priors) > 1 else priors * 2
        hypotheses = [{"name": f"H{index}", "prior": prior} for index, prior in enumerate(rivals)]
        answer = ask({"data": data, "hypotheses": hypotheses, **more})
        return [hypothesis["log_marginal_likelihood"] for hypothesis in answer["hypotheses"]][: len(priors)]

    return log_marginals


@pytest.fixture
def log_scale():
    """For calls below the analyses, which would otherwise set this up."""
    with np.errstate(all="ignore"):
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(20140210)
