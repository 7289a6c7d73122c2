//! Finds the rows in a file that is one object, such as `{"version": 2, "examples": [...]}`.
//!
//! That object may also be a row itself, with a list among its fields. Column names decide: the
//! rows are where the known ones are.

use std::ops::Range;

use super::lenient::{Member, members, parts};
use super::paths::path_after;
use crate::error::{excerpt, some_of};
use crate::input::columns::NameEvidence;
use crate::input::formats::reader::ReaderSetup;
use crate::{Error, ErrorKind, Result, Setting};

/// How many keys deep the rows, and the names in them, are sought.
const DEEPEST_KEY: usize = 6;

/// How many lists a message names.
const LISTS_NAMED: usize = 10;

/// A list of objects, which may be the rows.
pub(super) struct RowList {
    /// The keys that lead to it, joined by dots.
    pub path: String,
    /// The offset of its opening bracket.
    pub start: usize,
    /// The fields of its first item.
    fields: Vec<Member>,
}

/// What an object holds, outside any list. Each key is a whole path.
#[derive(Default)]
pub(super) struct Outline {
    values: Vec<Member>,
    lists: Vec<Member>,
    has_nesting: bool,
}

impl Outline {
    pub fn of(bytes: &[u8], object: Range<usize>) -> Self {
        let mut outline = Self::default();
        outline.add(bytes, object, "", DEEPEST_KEY);
        outline
    }

    fn add(&mut self, bytes: &[u8], object: Range<usize>, prefix: &str, depth_left: usize) {
        for mut member in members(bytes, object) {
            member.key.insert_str(0, prefix);
            self.has_nesting |= b"{[".contains(&bytes[member.value.start]);
            match bytes[member.value.start] {
                b'{' if depth_left > 0 => {
                    let prefix = format!("{}.", member.key);
                    self.add(bytes, member.value, &prefix, depth_left - 1);
                }
                b'[' => self.lists.push(member),
                _ => self.values.push(member),
            }
        }
    }

    /// Whether the object is flat, or has a value that is certainly a column.
    pub fn is_row(&self, setup: &ReaderSetup<'_>) -> bool {
        let is_certain = |key: &str| setup.known_names.evidence(key) == NameEvidence::Certain;
        !self.has_nesting || self.values.iter().any(|value| is_certain(&value.key))
    }

    /// The list that holds the rows; `None` if the object is a row itself.
    pub fn row_list(
        &self,
        file: &str,
        bytes: &[u8],
        setup: &ReaderSetup<'_>,
    ) -> Result<Option<RowList>> {
        let mut lists = self.lists_of_objects(bytes);
        if let Some(index) = lists.iter().position(|list| is_chosen(list, setup)) {
            return Ok(Some(lists.swap_remove(index)));
        }
        let points_of = |list: &RowList| name_points(&list.fields, setup);
        let Some(most_points) = lists.iter().map(points_of).max() else {
            return Ok(None);
        };
        let own_points = name_points(&self.values, setup);
        if own_points > 0 && own_points >= most_points {
            return Ok(None);
        }
        lists.retain(|list| most_points == 0 || points_of(list) > 0);
        if lists.len() > 1 {
            return Err(several_lists_error(file, bytes, &lists));
        }
        let list = lists.swap_remove(0);
        let path = excerpt(&list.path);
        setup
            .job
            .note(format!("{file}: taking the rows from {path}"));
        Ok(Some(list))
    }

    fn lists_of_objects(&self, bytes: &[u8]) -> Vec<RowList> {
        let mut lists = Vec::new();
        for list in &self.lists {
            let first_item = parts(bytes, list.value.clone()).next();
            if let Some(item) = first_item.filter(|item| bytes[item.start] == b'{') {
                let mut outline = Self::of(bytes, item);
                outline.values.append(&mut outline.lists);
                lists.push(RowList {
                    path: list.key.clone(),
                    start: list.value.start,
                    fields: outline.values,
                });
            }
        }
        lists
    }
}

/// Whether the user has named a column by a path through `list`.
fn is_chosen(list: &RowList, setup: &ReaderSetup<'_>) -> bool {
    let columns = &setup.options.columns;
    let given = columns.text.iter().chain(&columns.label);
    let mut rests = given.filter_map(|name| path_after(name, &list.path));
    // A number picks one item, so the items are not rows.
    rests.any(|rest| rest.starts_with(|first: char| !first.is_ascii_digit()))
}

fn name_points(fields: &[Member], setup: &ReaderSetup<'_>) -> usize {
    let points_of = |field: &Member| setup.known_names.evidence(&field.key).points();
    fields.iter().map(points_of).sum()
}

fn several_lists_error(file: &str, bytes: &[u8], lists: &[RowList]) -> Error {
    let paths = some_of(lists.iter().map(|list| excerpt(&list.path)), LISTS_NAMED);
    let first = &lists[0];
    let texts = first.fields.iter();
    let texts = texts.filter(|field| bytes[field.value.start] == b'"');
    let longest = texts.max_by_key(|field| field.value.len());
    let column = format!("{}.{}", first.path, longest.map_or("text", |f| &f.key));
    let problem = format!(
        "there are rows under each of {paths}; choose by the text's whole path, such as {} {column:?}",
        Setting::Text
    );
    Error::in_file(ErrorKind::Ambiguous, file, problem)
}
