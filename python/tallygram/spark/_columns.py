"""Finds a frame's columns, whatever characters their names have."""

from typing import Any

import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame, types
from pyspark.sql import functions as F

from tallygram.errors import DataError

#: A column's place in the frame, and then that of a field in each struct on the way down.
Place = list[int]


def find(struct: types.StructType, name: str) -> Place | None:
    """As for the command, capitals matter only in a tie, and `outer.inner` is a field of a struct."""
    if name in struct.names:
        return [struct.names.index(name)]
    wanted = name.strip().lower()
    own_names = [own.strip().lower() for own in struct.names]
    if wanted in own_names:
        return [own_names.index(wanted)]
    for index, outer in enumerate(own_names):
        inner = struct[index].dataType
        if isinstance(inner, types.StructType) and wanted.startswith(outer + "."):
            if below := find(inner, wanted.removeprefix(outer + ".")):
                return [index, *below]
    return None


def require(df: DataFrame, name: str, keyword: str) -> Place:
    place = find(df.schema, name)
    if place is None:
        raise DataError(f"there is no column {name!r}; choose with {keyword}=, from {df.columns}")
    return place


def numbered(df: DataFrame) -> DataFrame:
    """`df` with plain names, since `mapInArrow` trips over dots, backticks and repeats in any column's."""
    return df.toDF(*(f"c{index}" for index in range(len(df.columns))))


def selected(df: DataFrame, places: list[Place]) -> DataFrame:
    """The columns at these places, `numbered`."""
    columns: list[Column] = []
    for outer, *below in places:
        column = F.col(f"c{outer}")
        field: Any = df.schema[outer]
        for index in below:
            field = field.dataType[index]
            column = column.getField(field.name)
        columns.append(column)
    return numbered(numbered(df).select(*columns))


def column_at(batch: Any, place: Place) -> Any:
    """The same on an executor, in an Arrow batch."""
    outer, *below = place
    return pc.struct_field(batch.column(outer), below) if below else batch.column(outer)
