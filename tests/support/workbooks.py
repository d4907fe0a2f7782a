"""Made-up workbooks."""

import datetime as dt
import io

import openpyxl

HEADER = ["id", "email", "joined", "amount"]
ROWS = [[1, "kim@example.org", dt.date(2024, 1, 31), 10.5], [2, "lee@example.org", dt.date(2024, 2, 29), 7]]


def saved(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()
