"""The worksheets of an Excel workbook, as tab-separated text."""

import csv
import datetime
import io

from artmi_engine.data.file import File
from artmi_engine.errors import DataError

WORKBOOK_SUFFIXES = (".xlsx", ".xls")


def read_worksheets(file: File) -> dict[str, str]:
    """Return the text of each visible worksheet by its name. Line numbers are row numbers."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    worksheets = {}
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        for metadata in workbook.sheets_metadata:
            if metadata.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=True)
                rows = sheet.to_python(skip_empty_area=False)
                # Cells that are merged down a column hold their value only in the first row.
                for (top, column), (bottom, _) in sheet.merged_cell_ranges:
                    for row in rows[top + 1 : bottom + 1]:
                        row[column : column + 1] = rows[top][column : column + 1]
                stream = io.StringIO()
                writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
                writer.writerows(map(_format_cell, row) for row in rows)
                worksheets[metadata.name] = stream.getvalue()
    except CalamineError as error:
        raise DataError(
            f"it is damaged, encrypted or no workbook ({error}); save it again, or as CSV"
        ) from error
    return worksheets


def _format_cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"  # Excel's precision, and no `.0` after a whole number.
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    return " ".join(str(value).splitlines())
