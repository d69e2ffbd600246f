"""The one way in for every file: tells the format from the content, and hands it to that format's reader."""

import re

from engine.data.formats import arff, delimited, orange, structured, workbook
from engine.data.raw import RawTable
from engine.data.source import as_utf8, read_bytes, source_name
from engine.errors import HedgerowError
from engine.runtime.progress import report
from engine.settings import Reading

# The settings that decide the raw table. Changing any other needs no new read of the file.
FILE_SETTINGS = ("separator", "header", "skip_lines", "encoding", "sheet", "decimal", "skip_rows")


def read_file(path: str, options: Reading) -> RawTable:
    return read_content(read_bytes(path), source_name(path), options)


def read_content(data: bytes, name: str, options: Reading) -> RawTable:
    if data.startswith(b"PAR1") and b"\0" in data:
        return structured.read_parquet(data, name)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return workbook.read_workbook(data, name, options)
    text, encoding = as_utf8(data, name, options.encoding)
    report("Reading", 0.2)
    head = text[:1_000_000]
    if not head or head.isspace():
        raise HedgerowError(f"{name} is empty.")
    if re.match(rb"\s*(?:%.*\n\s*)*+@relation\b", head, re.IGNORECASE):
        table = arff.read_arff(text.decode(), name)
    elif re.match(rb'\s*(?:(?:```|//|#).*\n\s*)*+(\[\s*)?\{\s*"', head):
        table = structured.read_json(text, name)
    elif re.match(rb"\s*<(!doctype|html|\?xml)", head, re.IGNORECASE):
        raise HedgerowError(f"{name} is a web page or XML, not a table. Download or save the table as CSV.")
    elif orange.is_orange(head, name):
        table = orange.read_orange(text, name, options)
    else:
        table = delimited.read_delimited(text, name, options)
    table.guesses["encoding"] = encoding
    return table
