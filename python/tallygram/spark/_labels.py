"""Checks a frame's labels on the driver, and settles their form there, so that all partitions agree."""

from pyspark.sql import DataFrame, types
from pyspark.sql import functions as F

from tallygram._targets import marks_of
from tallygram.errors import DataError

PLAIN_TYPES = types.StringType | types.NumericType | types.BooleanType


def with_labels(rows: DataFrame, column: str, name: str) -> DataFrame:
    """The rows whose label is neither null nor NaN. `name` is what the user calls `column`."""
    label_type = rows.schema[column].dataType
    item_type = label_type.elementType if isinstance(label_type, types.ArrayType) else label_type
    if not isinstance(item_type, PLAIN_TYPES):
        raise DataError(
            f"the labels in {name!r} are of the type {label_type.simpleString()}; cast them to string"
        )
    rows = rows.where(F.col(column).isNotNull())
    if isinstance(label_type, types.FloatType | types.DoubleType):
        return rows.where(~F.isnan(column))
    return rows


def indicator_marks(rows: DataFrame, column: str) -> list[int] | None:
    """What stands for "no" and for "yes", if the labels are arrays that make an indicator matrix."""
    label_type = rows.schema[column].dataType
    if not isinstance(label_type, types.ArrayType) or isinstance(label_type.elementType, types.StringType):
        return None
    cells = rows.select(F.size(column).alias("width"), F.explode_outer(column).alias("value"))
    # An indicator matrix has one width and at most two values, so a third pair rules it out.
    pairs = cells.distinct().limit(3).collect()
    widths = {width for width, _ in pairs}
    values = {value for _, value in pairs}
    if len(widths) != 1 or min(widths) < 2 or None in values:
        return None
    return marks_of(values)
