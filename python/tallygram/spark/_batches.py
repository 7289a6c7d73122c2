"""A frame's Arrow batches on the executors."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

#: About how much text an executor counts at a time.
COUNTED_BYTES = 16 << 20


def strings(array: Any) -> Any:
    """A column as text. As for the command, a missing text is an empty one."""
    if not pa.types.is_string(array.type):
        # The native module checks that it is UTF-8, and tells where it is not.
        array = array.cast(pa.large_string(), safe=False)
    return array.fill_null("")


def joined(columns: list[Any]) -> Any:
    """Several columns as one text. As for the command, a line break parts those that are not empty."""
    text = strings(columns[0])
    for column in columns[1:]:
        more = strings(column)
        has_both = pc.and_(pc.not_equal(text, ""), pc.not_equal(more, ""))
        parts = [text, more, pc.if_else(has_both, "\n", "")]
        text = pc.binary_join_element_wise(*(part.cast(pa.large_string()) for part in parts))
    return text


def gathered(batches: Iterator[Any]) -> Iterator[Any]:
    """Tables of several batches each, since counting has a cost for each call."""
    pending = []
    pending_bytes = 0
    for batch in batches:
        pending.append(batch)
        pending_bytes += batch.nbytes
        if pending_bytes >= COUNTED_BYTES:
            yield pa.Table.from_batches(pending)
            pending = []
            pending_bytes = 0
    if pending:
        yield pa.Table.from_batches(pending)
