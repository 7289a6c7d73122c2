"""`suggest` and `audit`, and the loop of labelling as someone with a spreadsheet goes through it."""

import datetime
import json

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import tallygram

TEXTS = ["parcel is late", "late parcel", "no parcel", "bad invoice", "my invoice", "lost parcel"]


def records(path):
    header, *rows = openpyxl.load_workbook(path).worksheets[0].values
    return [dict(zip(header, row, strict=True)) for row in rows]


def fill_in(path, column, label_of, rows):
    workbook = openpyxl.load_workbook(path)
    sheet = workbook.worksheets[0]
    place = [cell.value for cell in sheet[1]].index(column)
    for row in sheet.iter_rows(min_row=2, max_row=rows + 1):
        row[place].value = label_of[row[0].value]
    workbook.save(path)


@pytest.mark.parametrize("column", [None, "Category"])
def test_the_loop_in_workbooks(column, tickets, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts, labels = (values[:120] for values in tickets)
    export = openpyxl.Workbook()
    export.active.append(["Ticket", *filter(None, [column]), "Opened", "Message"])
    opened = datetime.datetime(2025, 3, 4)
    for number, text in enumerate(texts):
        export.active.append([number, *([None] if column else []), opened, text])
    export.save("tickets.xlsx")
    own_columns = [cell.value for cell in export.active[1]]
    column = column or "label"

    command("suggest", "tickets.xlsx", "--count", "30", "-o", "round1.xlsx")
    fill_in("round1.xlsx", column, labels, 30)
    command("suggest", "tickets.xlsx", "--labelled", "round1.xlsx", "--count", "30", "-o", "round2.xlsx")
    first, second = records("round1.xlsx"), records("round2.xlsx")
    names = list(second[0])
    assert [name for name in names if name in own_columns] == own_columns
    assert names[names.index(column) + 1] == "suggested_label"
    assert len({row["Ticket"] for row in first + second}) == 60
    for row in second:
        assert (row["Message"], row["Opened"], row[column]) == (texts[row["Ticket"]], opened, None)
        assert row["suggested_label"] in labels

    workbook = openpyxl.load_workbook("round2.xlsx")
    [drop_down] = workbook.worksheets[0].data_validations.dataValidation
    letter = "ABCDE"[names.index(column)]
    assert (str(drop_down.sqref), drop_down.showErrorMessage) == (f"{letter}2:{letter}31", False)
    sheet, cells = drop_down.formula1.split("!")
    assert [cell.value for [cell] in workbook[sheet][cells]] == sorted({row[column] for row in first})

    fill_in("round2.xlsx", column, labels, 10)
    command("audit", "round1.xlsx", "round2.xlsx", "-o", "checked.xlsx")
    checked = records("checked.xlsx")
    assert [row[column] for row in checked] == [labels[row["Ticket"]] for row in checked[:40]] + [None] * 20
    probabilities = [row["label_probability"] for row in checked if row["label_probability"] is not None]
    assert len(probabilities) > 30 and probabilities == sorted(probabilities)
    command("train", "checked.xlsx", "--unlabelled", "tickets.xlsx", "-o", "router.tgm")
    assert json.loads(command("info", "router.tgm", "--json"))["documents"] == 40
    with pytest.raises(tallygram.TallygramError, match="holds the labels of 10 rows"):
        tallygram.suggest(tmp_path / "tickets.xlsx", output="round2.xlsx")


@pytest.mark.parametrize("name", ["pool.xlsx", "pool.csv"])
def test_the_settings_that_read_the_pool_read_its_rounds_too(name, tmp_path):
    pool, round1 = tmp_path / name, tmp_path / name.replace("pool", "round")
    frame = pd.DataFrame({"text": ["crème brûlée", "déjà vu"]})
    if name.endswith("csv"):
        reading = {"encoding": "windows-1252"}
        frame.to_csv(pool, index=False, **reading)
    else:
        reading = {"sheet": "Export"}
        frame.to_excel(pool, index=False, sheet_name="Export")
    [first] = tallygram.suggest(pool, count=1, output=round1, **reading)
    if name.endswith("csv"):
        round1.write_bytes(round1.read_bytes().replace(b",,", b",sweet,"))
    else:
        fill_in(round1, "label", {first.text: "sweet"}, 1)
    [second] = tallygram.suggest(pool, labelled=round1, **reading)
    assert {first.row, second.row} == {1, 2}


def test_parquet_keeps_its_types_in_the_new_order(tmp_path):
    table = pa.table(
        {
            "id": pa.array(range(6), pa.int16()),
            "text": TEXTS,
            "label": pa.array([1, 1, 1, 2, 2, 2], pa.int8()),
        }
    )
    pq.write_table(table, tmp_path / "rows.parquet")
    tallygram.audit(tmp_path / "rows.parquet", output=tmp_path / "checked.parquet")
    checked = pq.read_table(tmp_path / "checked.parquet")
    assert checked["id"][0].as_py() == 5
    assert checked.select(table.column_names).sort_by("id") == table


def test_labels_come_back_as_they_were_given():
    found = tallygram.audit(pd.Series(TEXTS), [1, 1, 1, 2, 2, 2])
    first = found.rows[0]
    assert (first.row, first.label, first.suggested_label, first.words) == (6, 2, 1, ["parcel"])
    assert found.rare_labels == [(1, 3, 3), (2, 3, 3)]
    assert tallygram.audit(["hi", "Hi"], [[True], []]).conflicts == [("hi", [([True], 1), ([], 1)])]

    [chosen] = tallygram.suggest(TEXTS, [1, 1, 1, 2, 2, float("nan")])
    assert (chosen.row, chosen.text, chosen.suggested_label) == (6, "lost parcel", 1)
    assert tallygram.suggest(TEXTS, labelled=(TEXTS[:5], [1, 1, 1, 2, 2])) == [chosen]


@pytest.mark.parametrize("make_frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_brings_its_columns(make_frame, tmp_path):
    queues = ["post", "post", "post", "money", "money", None]
    frame = make_frame({"id": list(range(6)), "note": TEXTS, "queue": queues})
    [chosen] = tallygram.suggest(frame, text="note", label="queue", output=tmp_path / "round.csv")
    assert (chosen.row, chosen.suggested_label) == (6, "post")
    assert (tmp_path / "round.csv").read_text().splitlines()[1].startswith("5,lost parcel,,post,")


def test_bad_arguments_are_refused(examples):
    with pytest.raises(tallygram.DataError, match="6 texts and 2 labels"):
        tallygram.audit(TEXTS, ["a", "b"])
    with pytest.raises(tallygram.DataError, match="pathlib.Path"):
        tallygram.suggest("tickets.csv")
    with pytest.raises(tallygram.DataError, match="only paths"):
        tallygram.audit(examples / "china.csv", ["a"])
    with pytest.raises(tallygram.SettingError, match="at least 1"):
        tallygram.suggest(TEXTS, count=0)
