"""The options of a batch whose file holds observations, from a query string or a command line."""

from collections.abc import Sequence

from schemas.analyses.batch import FileOptions
from schemas.analyses.batch_query import options_in
from schemas.analyses.many_outcomes import ManyOutcomesOptions, ManyOutcomesRequest
from schemas.analyses.many_tests import ManyTestsOptions, ManyTestsRequest
from schemas.analyses.matrix import MatrixOptions, MatrixRequest, asks_for_matrix
from schemas.analyses.table_query import has_formula, table_query
from schemas.data.reducible import TABLE_FORMS
from schemas.wire.fields import Json
from schemas.wire.loading import load


class MatrixFileOptions(FileOptions, MatrixOptions):
    """How to read a file, and weigh its pairs of columns."""


class OutcomesFileOptions(FileOptions, ManyOutcomesOptions):
    """How to read a file, and weigh its outcomes."""


class ManyTestsFileOptions(FileOptions, ManyTestsOptions):
    """How to read a file, and test its outcomes."""


ObservationRequest = MatrixOptions | ManyOutcomesOptions | ManyTestsOptions
ObservationOptions = MatrixFileOptions | OutcomesFileOptions | ManyTestsFileOptions


def observation_request(document: Json) -> type[ObservationRequest] | None:
    """The record for a JSON body that has not been validated, or None if it has a summary in each row."""
    if asks_for_matrix(document):
        return MatrixRequest
    if "formula" in document and document.get("type") in tuple(TABLE_FORMS):
        return ManyTestsRequest
    return ManyOutcomesRequest if document.get("type") == "linear_model" or "formula" in document else None


def observation_options(pairs: Sequence[tuple[str, str]]) -> ObservationOptions | None:
    """None if the file has a summary in each row."""
    if asks_for_matrix(dict(pairs)):
        return options_in(MatrixFileOptions, pairs)
    if not has_formula(pairs):
        return None
    is_model = dict(pairs).get("type") not in TABLE_FORMS
    query = table_query(ManyOutcomesRequest if is_model else ManyTestsRequest, pairs)
    document = query.request | query.data | query.file.to_json()
    return load(OutcomesFileOptions, document) if is_model else load(ManyTestsFileOptions, document)
