"""Reads Iceberg tables with PyIceberg, for PyIcebergTest.

Each line of input is a table's folder, a tab and a row filter. The answer is one line for each row, with the cells
joined by commas, and then an empty line.
"""

import sys

from pyiceberg.table import StaticTable


def read_rows(folder: str, row_filter: str) -> list[str]:
    table = StaticTable.from_metadata(folder)
    rows = table.scan(row_filter=row_filter).to_arrow().to_pylist()
    return [",".join("null" if cell is None else str(cell) for cell in row.values()) for row in rows]


def main() -> None:
    for request in sys.stdin:
        folder, row_filter = request.rstrip("\n").split("\t")
        print(*read_rows(folder, row_filter), "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
