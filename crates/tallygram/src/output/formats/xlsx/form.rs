//! The look of a workbook that is to be filled in, and its drop-down of labels.

use rust_xlsxwriter::{
    Color, DataValidation, Format, FormatAlign, Formula, Workbook, Worksheet, XlsxError,
};

use crate::output::form::Form;

/// In characters.
const TEXT_WIDTH: u8 = 70;
const LABEL_WIDTH: u8 = 24;

const LABEL_BACKGROUND: Color = Color::RGB(0xFF_F8_DC);
const REMARK_COLOR: Color = Color::RGB(0x66_66_66);

/// A list within a drop-down may have neither commas nor more than 255 characters, so the choices
/// are on a hidden sheet, which readers pass over.
const CHOICES_SHEET: &str = "tallygram_labels";

/// This comes before the rows, whose cells take the formats of their columns.
pub(super) fn lay_out(form: &Form, row_count: u32, sheet: &mut Worksheet) -> Result<(), XlsxError> {
    if let Some(name) = &form.sheet {
        sheet.set_name(name)?;
    }
    let plain = Format::new().set_align(FormatAlign::Top);
    let text = plain.clone().set_text_wrap();
    // As text, a label such as 1-2 or 007 stays as it is typed.
    let label = plain.clone().set_num_format("@");
    let label = label.set_background_color(LABEL_BACKGROUND);
    let remark = plain.clone().set_font_color(REMARK_COLOR);
    for (place, column) in (0..form.columns.len()).zip(0..) {
        let (format, width) = if form.text.contains(&place) {
            (&text, Some(TEXT_WIDTH))
        } else if form.label.contains(&place) {
            (&label, Some(LABEL_WIDTH))
        } else if form.remarks.contains(&place) {
            (&remark, Some(LABEL_WIDTH))
        } else {
            (&plain, None)
        };
        sheet.set_column_format(column, format)?;
        if let Some(width) = width {
            sheet.set_column_width(column, width)?;
        }
    }

    if form.choices.is_empty() || row_count == 0 {
        return Ok(());
    }
    let choices = format!("={CHOICES_SHEET}!$A$1:$A${}", form.choices.len());
    // Without the error message, a new label may be typed.
    let drop_down = DataValidation::new()
        .allow_list_formula(Formula::new(choices))
        .show_error_message(false);
    for &place in &form.label {
        let column = place as u16;
        sheet.add_data_validation(1, column, row_count, column, &drop_down)?;
    }
    Ok(())
}

pub(super) fn add_choices(form: &Form, workbook: &mut Workbook) -> Result<(), XlsxError> {
    if form.choices.is_empty() {
        return Ok(());
    }
    let sheet = workbook.add_worksheet();
    sheet.set_name(CHOICES_SHEET)?.set_hidden(true);
    sheet.write_column(0, 0, &form.choices)?;
    Ok(())
}
