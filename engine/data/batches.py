"""A table in batches of rows, with its cells as they are written, so that a long file takes little memory."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, compress

from engine.data.formats.delimited import separator_from
from engine.data.raw import RawTable
from engine.data.reader import is_delimited, read_content
from engine.data.source import opened_bytes, source_name, unpacked
from engine.errors import HedgerowError
from engine.settings import Reading

BATCH_BYTES = 16 << 20
# Gets a way to read the first batch with a header, without, or by guessing; and gives the right reading.
HeaderChoice = Callable[[Callable[[bool | None], RawTable]], RawTable]


def _last_row_end(block: bytes) -> int:
    """After the last line end that is outside quotes. Stray quotes may leave none, and then any will do."""
    last = end = block.rfind(b"\n")
    quotes = block.count(b'"', 0, max(end, 0))
    while quotes % 2 and end > len(block) // 2:
        before = block.rfind(b"\n", 0, end)
        quotes, end = quotes - block.count(b'"', before + 1, end), before
    return (last if quotes % 2 or end < 0 else end) + 1


def _whole_rows(blocks: Iterator[bytes]) -> Iterator[bytes]:
    rest = b""
    for block in blocks:
        rest += block
        if len(rest) > 4 * BATCH_BYTES and b"\n" not in rest:
            raise HedgerowError(f"A line is over the limit of {4 * BATCH_BYTES:,} bytes. Check that this is a table.")
        if len(block) == BATCH_BYTES and (end := _last_row_end(rest)):
            yield rest[:end]
            rest = rest[end:]
    yield rest


def read_batches(path: str, options: Reading, choose: HeaderChoice) -> Iterator[RawTable]:
    """Only delimited text of more than a batch is divided, and then no row of it is taken for totals or a footnote."""
    name = source_name(path)

    def first_of(content: bytes, own: Reading) -> RawTable:
        if own.header is not None:
            return read_content(content, name, own, as_text=True)
        return choose(lambda header: read_content(content, name, replace(own, header=header), as_text=True))

    with opened_bytes(path) as stream:
        head = stream.read(BATCH_BYTES)
        if len(head) < BATCH_BYTES or not is_delimited(head, name):
            yield first_of(unpacked(head, stream, name), options)
            return
        chunks = _whole_rows(chain([head], iter(lambda: stream.read(BATCH_BYTES), b"")))
        options = replace(options, skip_rows=("none",))
        yield (first := first_of(next(chunks), options))

        # Later batches get the first one's names, and so its columns.
        names, separator, rows = iter(first.names), first.guesses["separator"], len(first)
        titles = [
            '"' + next(names).replace('"', '""') + '"' if kept else f"blank_{place}"
            for place, kept in enumerate(first.kept)
        ]
        options = replace(options, separator=separator, header=True, skip_lines=0)
        for chunk in chunks:
            if not chunk.translate(None, b'\r\n "' + separator_from(separator).encode()):
                continue
            later = f"{name} (from row {rows + 1:,})"
            batch = read_content(chunk, later, options, True, separator_from(separator).join(titles))
            if any(
                cells.str.strip_chars().ne("").any()
                for cells, kept in zip(batch.cells, first.kept, strict=False)
                if not kept
            ):
                raise HedgerowError(f"{later} has cells in a column that has no name. Name it in the header.")
            rows += len(batch)
            yield replace(
                batch, names=first.names, cells=tuple(compress(batch.cells, first.kept)), has_header=first.has_header
            )
