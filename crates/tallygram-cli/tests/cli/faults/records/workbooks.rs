use std::io::{Cursor, Read, Write};

use arrow_schema::{DataType, TimeUnit};
use calamine::{Xlsx, open_workbook};
use rust_xlsxwriter::{Format, Workbook};
use serde_json::json;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::parquet::schema_of;
use super::{KEEP_ALL, labels_of};
use crate::support::Folder;

/// Numbers and their formats. The first is 15 March 2023, and the second noon of that day.
const FORMATTED: [(f64, &str); 7] = [
    (45_000.0, "dd.mm.yyyy"),
    (45_000.5, "yyyy-mm-dd hh:mm"),
    (1234.0, "00000"),
    (0.25, "0%"),
    (1.5, "[h]:mm:ss"),
    (9.5, "#,##0.00 \"€\""),
    (1e18, "General"),
];

fn formatted_workbook() -> Vec<u8> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_column(0, 0, ["text", "fun film"]).unwrap();
    for (column, (number, code)) in (1..).zip(FORMATTED) {
        let format = Format::new().set_num_format(code);
        sheet.write(0, column, format!("c{column}")).unwrap();
        sheet.write_with_format(1, column, number, &format).unwrap();
    }
    workbook.save_to_buffer().unwrap()
}

/// The value and the number format of each cell in the second row.
fn second_row(folder: &Folder, name: &str) -> Vec<String> {
    let mut workbook: Xlsx<_> = open_workbook(folder.path(name)).unwrap();
    let mut reader = workbook.worksheet_cells_reader("Sheet1").unwrap();
    let mut cells = Vec::new();
    while let Some((cell, style)) = reader.next_cell_with_style_id().unwrap() {
        let format = reader.styles()[style].number_format.as_ref().unwrap();
        if cell.get_position().0 == 1 {
            let value = calamine::Data::from(cell.get_value().clone());
            cells.push(format!("{value:?} {}", format.format_code));
        }
    }
    cells
}

/// The workbook with `from` replaced by `to` in all its parts.
fn edited(workbook: &[u8], from: &str, to: &str) -> Vec<u8> {
    let mut archive = ZipArchive::new(Cursor::new(workbook)).unwrap();
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).unwrap();
        let mut xml = String::new();
        part.read_to_string(&mut xml).unwrap();
        let name = String::from_utf8_lossy(part.name_raw());
        writer
            .start_file(name, SimpleFileOptions::default())
            .unwrap();
        writer.write_all(xml.replace(from, to).as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn types_and_number_formats_stay() {
    let folder = Folder::new();
    folder.write("d.xlsx", formatted_workbook());
    let expected = second_row(&folder, "d.xlsx");
    for command in [KEEP_ALL, "lm score positive.arpa"] {
        folder.run(&format!("{command} d.xlsx -o o.xlsx")).ok();
        assert_eq!(second_row(&folder, "o.xlsx")[..=FORMATTED.len()], expected);
    }
    folder.run(&format!("{KEEP_ALL} d.xlsx -o o.parquet")).ok();
    let schema = schema_of(&folder, "o.parquet");
    assert_eq!(schema.field(1).data_type(), &DataType::Date32);
    assert_eq!(
        schema.field(2).data_type(),
        &DataType::Timestamp(TimeUnit::Microsecond, None)
    );
    folder.run(&format!("{KEEP_ALL} o.parquet -o o.csv")).ok();
    assert!(
        folder
            .text("o.csv")
            .contains(",2023-03-15,2023-03-15T12:00:00,1234,")
    );
}

#[test]
fn dates_that_count_from_1904_stay_the_same_days() {
    let folder = Folder::new();
    let workbook = edited(
        &formatted_workbook(),
        "<workbookPr ",
        "<workbookPr date1904=\"1\" ",
    );
    folder.write("d.xlsx", workbook);
    folder.run(&format!("{KEEP_ALL} d.xlsx -o o.xlsx")).ok();
    folder.run(&format!("{KEEP_ALL} o.xlsx -o o.csv")).ok();
    assert!(folder.text("o.csv").contains(",2027-03-16,"));
}

#[test]
fn a_repeated_header_and_a_cover_sheet_are_passed_over() {
    let folder = Folder::new();
    let mut workbook = Workbook::new();
    workbook
        .add_worksheet()
        .write(0, 0, "Exported on Monday")
        .unwrap();
    let header = ["text", "label"];
    let rows = [header, ["red fox", "a"], header, ["text", "b"]];
    workbook
        .add_worksheet()
        .write_row_matrix(0, 1, rows)
        .unwrap();
    folder.write("d.xlsx", workbook.save_to_buffer().unwrap());
    assert_eq!(labels_of(&folder, "d.xlsx"), json!({"a": 1, "b": 1}));
}

#[test]
fn a_damaged_workbook_gets_a_clear_error() {
    let folder = Folder::new();
    for (from, to) in [
        ("<v>0</v>", "<v>99999</v>"),
        ("r=\"A1\"", "r=\"ZZZZZZZZZZ1\""),
    ] {
        folder.write("d.xlsx", edited(&formatted_workbook(), from, to));
        folder
            .run("lm score positive.arpa d.xlsx")
            .fails(&["not a readable xlsx"]);
    }
    folder
        .write("d.xlsx", "")
        .run("lm score positive.arpa d.xlsx")
        .fails(&["empty"]);
}
