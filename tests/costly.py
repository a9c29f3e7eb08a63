"""Small files that a careless reader would spend minutes or gigabytes on."""

import gzip
import io

import openpyxl
from openpyxl.styles import Font


def workbook(rows, far_cell=False):
    book = openpyxl.Workbook()
    book.active.append(["user", "item", "rating"])
    for n in range(60):
        book.active.append([f"u{n % 7}", f"i{n % 9}", 1 + n % 5])
    for row in range(rows):
        book.active.cell(row + 1, 16_384).font = Font(bold=True)
    if far_cell:
        book.active.cell(1_000_000, 16_384, "end")
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def swollen(line, megabytes):
    return gzip.compress(line * (10**7 // len(line))) * (megabytes // 10)


# name → how to make it, and what the outcome must say
COSTLY = {
    "formatted.xlsx": (lambda: workbook(30_000), "60 ratings"),
    "far.xlsx": (lambda: workbook(0, far_cell=True), "60 ratings"),
    "objects.json": (lambda: b"[" + b"{}," * 33_000_000 + b"{}]", "holds no listens"),
    "late.json": (lambda: b'[{"a":1},' + b"{}," * 11_000_000 + b"{}]", "holds no listens"),
    "rows.csv.gz": (lambda: swollen(b"a,x,1\n", 990), "times its packed size"),
    "line.csv": (lambda: b"user,item\na," + b"x" * 30_000_000 + b"\n", "bytes in a line"),
    "ragged.csv": (lambda: b"a," * 15_000 + b"\n" + b"1,2\n" * 12_000, "few of its rows fill"),
}
