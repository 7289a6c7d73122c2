//! JSON Lines from a program that waits for an answer to each line, however bad.
//!
//! No line may be waited for to judge the columns by, and none may spoil those that follow. So the
//! columns are the ones that were asked for, whether or not the first line has them. Only the text's
//! may have to be found, and each line before the first that shows it is an input of its own.

use super::row::JsonRowParser;
use super::sample::JsonSample;
use crate::input::columns::{AskedBy, InputColumns, Role, folded_name};
use crate::input::files::Chunks;
use crate::input::formats::lines::next_lines;
use crate::input::formats::reader::{BoxedReader, FormatReader, ReaderSetup, UnparsedBlock};
use crate::input::options::Format;
use crate::input::rows::{RowPlan, RowSyntax};
use crate::{Result, Setting};

/// The text's field, unless something points to another.
const USUAL_TEXT: &str = "text";

struct RequestReader {
    chunks: Chunks,
    names: Vec<String>,
    /// Whether it has just one line, in which no text was found.
    lacks_text: bool,
}

/// Also returns the rest of `chunks`, if the reader has only their first line.
pub(in crate::input) fn open_requests(
    mut chunks: Chunks,
    setup: &ReaderSetup<'_>,
) -> Result<(BoxedReader, Option<Chunks>)> {
    let line = chunks.next_line()?;
    let length = line.len();
    let mut sample = JsonSample::default();
    sample.add_row(line);
    let columns = sample.columns(setup.known_names.paths()).columns;
    let present: Vec<String> = columns.into_iter().flat_map(|column| column.name).collect();

    let text = text_fields(&present, setup);
    let lacks_text = text.is_empty();
    let others = setup
        .asked
        .iter()
        .filter(|asked| asked.role != Some(Role::Text));
    let mut wanted = if lacks_text { vec![USUAL_TEXT] } else { text };
    wanted.extend(others.map(|asked| asked.name.as_str()));
    let mut names: Vec<String> = Vec::new();
    for name in wanted {
        if spelled_in(&names, name).is_none() {
            names.push(spelled_in(&present, name).unwrap_or(name).to_owned());
        }
    }

    let (chunks, rest) = if lacks_text && length > 0 {
        (chunks.split_off(length), Some(chunks))
    } else {
        (chunks, None)
    };
    let reader = RequestReader {
        chunks,
        names,
        lacks_text,
    };
    Ok((Box::new(reader), rest))
}

fn spelled_in<'a>(names: &'a [String], name: &str) -> Option<&'a str> {
    let folded = folded_name(name);
    let exact = names.iter().find(|other| *other == name);
    let alike = || names.iter().find(|other| folded_name(other) == folded);
    exact.or_else(alike).map(String::as_str)
}

/// The fields that hold the text, given those that are `present` in a line; none if that is not evident.
fn text_fields<'a>(present: &'a [String], setup: &'a ReaderSetup<'_>) -> Vec<&'a str> {
    let asked_for_text = |is_given: bool| -> Vec<&str> {
        let asked = setup
            .asked
            .iter()
            .filter(|asked| asked.role == Some(Role::Text));
        let asked = asked.filter(|asked| (asked.by == AskedBy::User) == is_given);
        asked.map(|asked| asked.name.as_str()).collect()
    };
    let given = asked_for_text(true);
    if !given.is_empty() {
        return given;
    }
    let remembered = asked_for_text(false);
    let is_present = |name: &&str| spelled_in(present, name).is_some();
    if remembered.iter().any(is_present) {
        return remembered;
    }
    if is_present(&USUAL_TEXT) {
        return vec![USUAL_TEXT];
    }
    let mut likely: Vec<&str> = present.iter().map(String::as_str).collect();
    likely.retain(|name| setup.known_names.is_name_of_text(name));
    if likely.len() == 1 {
        likely
    } else {
        Vec::new()
    }
}

impl FormatReader for RequestReader {
    fn columns(&self) -> InputColumns {
        let names: Vec<&str> = self.names.iter().map(String::as_str).collect();
        InputColumns::fixed(&names)
    }

    fn syntax(&self) -> RowSyntax {
        RowSyntax::of_lines(Format::JsonLines)
    }

    fn next_block(&mut self, plan: &RowPlan) -> Result<Option<UnparsedBlock>> {
        let mut parser = JsonRowParser::new(plan);
        let lacks_text = self.lacks_text;
        next_lines(&mut self.chunks, move |rows, place, line| {
            if lacks_text {
                let problem = format!(
                    "it is not evident which field holds the text; call it {USUAL_TEXT:?}, or choose with {}",
                    Setting::Text
                );
                parser.refuse(line, place, &problem, rows);
            } else {
                parser.add_line(line, place, rows);
            }
        })
    }
}
