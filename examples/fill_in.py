"""Stands in for the person who labels: fills in a workbook of rows from tickets-export.csv.

    python examples/fill_in.py round1.xlsx     gives each row its label, but slips in every 25th
    python examples/fill_in.py checked.xlsx    corrects the first 20 rows

It needs openpyxl. The labels are those of tickets-train.csv.
"""

import csv
import sys
from pathlib import Path

import openpyxl

FORM_LABELS = {"Tracking form": "delivery", "Returns form": "returns", "Invoice form": "billing"}
ROWS_PER_SLIP = 25
ROWS_CHECKED = 20


def main(path: str) -> None:
    with Path(__file__).with_name("tickets-train.csv").open(encoding="utf-8", newline="") as file:
        answers = {row["id"]: row["label"] for row in csv.DictReader(file)}
    workbook = openpyxl.load_workbook(path)
    header, *rows = workbook.worksheets[0].rows
    for number, row in enumerate(rows, start=1):
        cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
        answer = answers.get(cells["id"].value) or FORM_LABELS[cells["message"].value.split(":")[0]]
        if cells["label"].value is None:
            slip = "account" if answer == "delivery" else "delivery"
            cells["label"].value = slip if number % ROWS_PER_SLIP == 0 else answer
        elif number <= ROWS_CHECKED:
            cells["label"].value = answer
    workbook.save(path)


if __name__ == "__main__":
    main(sys.argv[1])
