import io

import pytest

from schemas.wire.formats import Format
from service.tables.options import Limits, ReadOptions
from service.tables.reading import open_table
from service.tables.writing import open_writer


@pytest.fixture(scope="session")
def numbers():
    return lambda block, *positions: [block.numbers(position).values.tolist() for position in positions]


@pytest.fixture(scope="session")
def table():
    def table(data, table_format=Format.CSV, names=("t", "n1", "n2"), limits=None, is_gzipped=False, **options):
        stream = io.BytesIO(data.encode() if isinstance(data, str) else data)
        reading = ReadOptions(limits or Limits(columns=1000), names, **options)
        return open_table(stream, table_format, reading, is_gzipped=is_gzipped)

    return table


@pytest.fixture(scope="session")
def written():
    def written(table, table_format=None):
        sink = io.BytesIO()
        with open_writer(sink, table_format or table.dialect.format, table.dialect) as write:
            for block in table.blocks():
                write(block)
        return sink.getvalue()

    return written
