"""The analyses on offer. Routes, the spec and the command line all read this table."""

from typing import NamedTuple

from schemas.contest import Contest
from schemas.evidence import EvidenceAnswer, EvidenceRequest
from schemas.record import Record


class Endpoint(NamedTuple):
    name: str
    summary: str
    request: type[Contest]
    answer: type[Record]

    @property
    def path(self) -> str:
        return f"/v1/{self.name}"


ENDPOINTS = {
    endpoint.name: endpoint
    for endpoint in (
        Endpoint(
            "evidence",
            "How strongly do the data favor one hypothesis over another?",
            EvidenceRequest,
            EvidenceAnswer,
        ),
    )
}
