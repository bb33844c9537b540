"""Only an ordered categorical gives ratings their order."""

import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

RATINGS = [0, 0, 1, 0, 1, 2, 0, 1, 1, 2, 2, 1, 2, 0, 2, 2]
LEVELS = ["poor", "fair", "good"]
GROUP = ["a"] * 8 + ["b"] * 8


def send(client, fields, *, ordered):
    rating = pa.DictionaryArray.from_arrays(RATINGS, LEVELS, ordered=ordered)
    pq.write_table(pa.table({"rating": rating, "group": GROUP}), file := io.BytesIO())
    query = fields | {"formula": "rating ~ group"}
    return client.post(
        "/v1/evidence", query_string=query, data=file.getvalue(), content_type="application/vnd.apache.parquet"
    )


@pytest.mark.parametrize("fields", [{"type": "linear_model", "family": "ordinal"}, {"type": "mann_whitney"}])
def test_an_unordered_categorical_is_not_ranked(client, fields):
    refusal = send(client, fields, ordered=False)
    assert refusal.status_code == 422
    assert "`levels`" in refusal.json["detail"]


def test_an_ordered_categorical_is_ranked_in_its_order(client, ask):
    fields = {"type": "linear_model", "family": "ordinal"}
    numbers = ask({"data": fields | {"formula": "rating ~ group", "table": {"rating": RATINGS, "group": GROUP}}})
    assert send(client, fields, ordered=True).json["summary"] == numbers["summary"]
