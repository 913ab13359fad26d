"""The files of Stata, SPSS and SAS."""

import re
from dataclasses import replace
from pathlib import Path

from learners.core.errors import BestkError
from runner.data import limits
from runner.data.formats.frame import from_pandas, typed_table
from runner.data.options import FileOptions
from runner.data.raw_table import RawTable
from runner.data.types.stored import texts_of

# pyreadstat's function for the files that begin so.
READERS = {
    "read_dta": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "read_sav": rb"\$FL[23]",
    "read_por": rb"(?s).{40}ASCII SPSS PORT FILE",
    "read_sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "read_xport": rb"HEADER RECORD\*{7}LIB",
}


def reader_for(start: bytes) -> str | None:
    return next((reader for reader, signature in READERS.items() if re.match(signature, start)), None)


def read(path: Path, reader: str, options: FileOptions) -> RawTable:
    """Values that the file declares missing are gaps."""
    import pyreadstat

    read_with = getattr(pyreadstat, reader)
    given = {} if options.encoding == "auto" or reader == "read_por" else {"encoding": options.encoding}
    try:
        _, about = read_with(path, metadataonly=True, **given)
        limits.check_shape(about.number_rows or 0, about.number_columns)
        frame, about = read_with(path, **given)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise BestkError(f"It cannot be read ({error}). Check that it is whole, or set data.encoding.") from None
    nominal = {name for name, measure in about.variable_measure.items() if measure == "nominal"}
    decoded = {}
    for name, labels in about.variable_value_labels.items():
        codes = frame[name]
        decoded[name] = texts_of(labels.get(code, code) for code in codes.astype(object).where(codes.notna(), None))
        # Labels on the two ends of a scale, or on 99 among ages, leave it an amount.
        if 2 * codes.drop_duplicates().isin(list(labels)).sum() > codes.nunique():
            nominal.add(name)
    raw = typed_table(list(frame), [from_pandas(column) for _, column in frame.items()], len(frame), nominal)
    return replace(raw, decoded=decoded)
