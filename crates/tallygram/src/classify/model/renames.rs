//! The names that a model's labels have had, and the labels that it gives as a result.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use indexmap::IndexMap;

use crate::classify::data::classes::Classes;
use crate::classify::predict::merging::Merging;

/// The renamings that a model has been through.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Renames {
    /// Each gives new names for old ones. Those of one step take effect together, so two can swap.
    pub steps: Vec<BTreeMap<String, String>>,
}

impl Renames {
    /// What a name that was in use before the step `first` has become.
    fn after<'a>(&'a self, first: usize, mut name: &'a str) -> &'a str {
        for step in &self.steps[first..] {
            if let Some(new_name) = step.get(name) {
                name = new_name;
            }
        }
        name
    }

    /// What each name that was given up has become. One that was given up twice has its later meaning.
    fn former_names(&self) -> BTreeMap<String, String> {
        let mut names = BTreeMap::new();
        for (index, step) in self.steps.iter().enumerate() {
            for old_name in step.keys() {
                names.insert(old_name.clone(), self.after(index, old_name).to_owned());
            }
        }
        names
    }
}

/// The labels of a model that does not give just the classes that it learned.
#[derive(Clone, Debug)]
pub(super) struct Relabelling {
    /// The labels, with the rows of their classes together.
    pub labels: Classes,
    pub merging: Merging,
    /// For each name that is no label's any more, the name that stands for it.
    pub former_names: BTreeMap<String, String>,
    /// Every name that data may have for a class.
    pub all_names: Vec<String>,
}

impl Relabelling {
    /// Only the labels that are `wanted` remain, and never the `none_label`.
    pub fn new(
        learned: &Classes,
        renames: &Renames,
        none_label: Option<&str>,
        are_exclusive: bool,
        wanted: impl Fn(&str) -> bool,
    ) -> Self {
        let mut groups = IndexMap::<&str, Vec<usize>>::new();
        for (class, name) in learned.labels.iter().enumerate() {
            groups
                .entry(renames.after(0, name))
                .or_default()
                .push(class);
        }
        let mut former_names = renames.former_names();
        former_names.retain(|name, _| !groups.contains_key(name.as_str()));
        let mut all_names: Vec<String> = groups.keys().map(|&name| name.to_owned()).collect();
        all_names.extend(former_names.keys().cloned());

        // An update may have removed all other classes.
        let none_label = none_label.filter(|_| groups.len() > 1);
        let none_classes = none_label.and_then(|label| groups.shift_remove(label));
        let all_labels = groups.len();
        groups.retain(|name, _| wanted(name));
        groups.sort_by_cached_key(|_, members| Reverse(sum_over(members, &learned.label_rows)));
        // Another program's model may lack either list.
        let sums = |values: &[u64]| -> Vec<u64> {
            let sums = groups.values().map(|members| sum_over(members, values));
            sums.take(values.len()).collect()
        };
        let mut labels = learned.clone();
        labels.labels = groups.keys().map(|&name| name.to_owned()).collect();
        labels.label_rows = sums(&learned.label_rows);
        labels.label_weights = sums(&learned.label_weights);
        let merging = Merging {
            is_partial: groups.len() < all_labels,
            members: groups.into_values().collect(),
            none_classes: none_classes.unwrap_or_default(),
            are_exclusive,
        };
        Self {
            labels,
            merging,
            former_names,
            all_names,
        }
    }

    /// The merging, unless each class is still a label in its own place.
    pub fn needed_merging(&self) -> Option<&Merging> {
        let mut members = self.merging.members.iter().enumerate();
        let is_one_to_one = members.all(|(label, classes)| *classes == [label]);
        let hides_classes = self.merging.is_partial || !self.merging.none_classes.is_empty();
        (hides_classes || !is_one_to_one).then_some(&self.merging)
    }

    /// For each label, up to `most` of the entries in its classes' lists, which take turns.
    pub fn interleaved(&self, by_class: &[Vec<String>], most: usize) -> Vec<Vec<String>> {
        let mut by_label = Vec::new();
        for members in self.merging.members.iter().take(by_class.len()) {
            let mut entries: Vec<String> = Vec::new();
            for rank in 0..most {
                for entry in members
                    .iter()
                    .filter_map(|&class| by_class[class].get(rank))
                {
                    if entries.len() < most && !entries.contains(entry) {
                        entries.push(entry.clone());
                    }
                }
            }
            by_label.push(entries);
        }
        by_label
    }
}

fn sum_over(members: &[usize], values: &[u64]) -> u64 {
    let found = members.iter().filter_map(|&class| values.get(class));
    found.fold(0, |sum, &value| sum.saturating_add(value))
}
