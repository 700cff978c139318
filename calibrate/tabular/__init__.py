"""Read a table as people and programs save it: CSV, a workbook, JSON or Parquet.

`read_columns` gives columns of text. `NumberReader` and `read_times` say what that text means.
"""

from calibrate.tabular.column import Column, Flags, Floats, key
from calibrate.tabular.files import UTF_8, Defect, FileOptions, TableFile
from calibrate.tabular.hashes import Hashes, hash_numbers, hash_texts
from calibrate.tabular.nested import spellings
from calibrate.tabular.numbers import NumberReader, Size, plain_label, plain_text
from calibrate.tabular.table import TextTable, column_keys, read_columns, read_first_rows
from calibrate.tabular.times import Times, holds_dates, parse_moment, read_times

__all__ = [
    "UTF_8",
    "Column",
    "Defect",
    "FileOptions",
    "Flags",
    "Floats",
    "Hashes",
    "NumberReader",
    "Size",
    "TableFile",
    "TextTable",
    "Times",
    "column_keys",
    "hash_numbers",
    "hash_texts",
    "holds_dates",
    "key",
    "parse_moment",
    "plain_label",
    "plain_text",
    "read_columns",
    "read_first_rows",
    "read_times",
    "spellings",
]
