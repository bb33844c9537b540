"""The step after validation that reads the moderators, and checks the clusters, of a request's meta-analysis."""

from dataclasses import replace

from schemas.analyses.request import Request
from schemas.analyses.sequential import SequentialRequest
from schemas.data.meta.meta_analysis import MetaAnalysisData
from schemas.data.summary import Summary
from schemas.wire.faults import Cure, Fault, InvalidRequestError, Path, ask, quoted
from service.frames.cells import NO_LEVEL, likeness


def with_studies_read(request: Request) -> Request:
    if not isinstance(request, SequentialRequest):
        return request.replace(data=_read(request.subject, ("data",)))
    *earlier, final = request.looks.groups  # a group for each look, since studies are not scalar fields
    last = _read(final.summary, ("looks", len(earlier)))
    groups = [each._replace(summary=_read(each.summary, ("looks", at), last)) for at, each in enumerate(earlier)]
    return request.replace(looks=replace(request.looks, groups=[*groups, final._replace(summary=last)]))


def _read(data: Summary, path: Path, last_look: MetaAnalysisData | None = None) -> MetaAnalysisData:
    assert isinstance(data, MetaAnalysisData)
    try:
        _check_clusters(data)
        if not data.moderators:
            return data
        from service.analyses.studies.moderators import with_moderators  # it loads polars, which only tables need

        return with_moderators(data, last_look)
    except InvalidRequestError as error:
        raise InvalidRequestError(*(each._replace(path=path + each.path[1:]) for each in error.faults)) from None


def _check_clusters(data: MetaAnalysisData) -> None:
    spellings: dict[str, str] = {}
    for row, study in enumerate(data.studies):
        if (name := study.cluster) is None:
            return
        path = ("data", "studies", row, "cluster")
        if name.strip() in NO_LEVEL:
            detail = f"{quoted(name)} means no value. If the study stands alone, give it a cluster of its own."
            raise InvalidRequestError(Fault(path, detail, code="required"))
        if (first := spellings.setdefault(likeness(name), name)) != name:
            question = (
                f"{quoted(name)} and {quoted(first)} could be one cluster or two. "
                "Spell them alike if they are one, and rename one if they are two."
            )
            alike = {at: {"cluster": first} for at, each in enumerate(data.studies) if each.cluster == name}
            raise InvalidRequestError(ask(path, question, "", Cure("They are one cluster", {"studies": alike}, up=3)))
