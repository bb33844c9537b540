import pytest

from schemas.analyses.endpoints import ENDPOINTS

BODY = {"data": {"type": "t_test", "t": 2.1, "n1": 20}}


@pytest.mark.parametrize("path", [*(each.path for each in ENDPOINTS.values()), "/v1/study", "/v1/batch"])
@pytest.mark.parametrize("key", ["alternative", "confirm", "design", "test.scale", "Null-Value", "level"])
def test_a_field_in_the_query_is_refused_beside_json(client, path, key):
    response = client.post(f"{path}?{key}=1", json=BODY)
    assert (response.status_code, [each["pointer"] for each in response.json["errors"]]) == (422, [f"/{key}"])


def test_other_parameters_are_the_clients_own(client):
    assert client.post("/v1/evidence?_=17&format=json&width=300", json=BODY).status_code == 200
