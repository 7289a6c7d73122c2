//! The settings in the library's messages, which it names as flags, as Python's keywords.
//!
//! Every call that reads a file takes all the keywords of reading, so advice can be pasted into it.

use tallygram::{Setting, spell_settings};

/// Stands for a setting while a message is taken apart. Unicode keeps it for such use within a program.
const PLACEHOLDER: char = '\u{FDD0}';

/// A setting, with the values that a message gives it by repeating its flag.
struct Mention {
    setting: Setting,
    values: Vec<String>,
}

/// `message`, in which `--text 'a' --text 'b' --header no` becomes `text=['a', 'b'], header=False`.
pub fn respell(message: &str) -> String {
    let mut mentions = Vec::new();
    let outline = spell_settings(
        &message.replace(PLACEHOLDER, "\u{FFFD}"),
        |setting, value| {
            let values = value.map(str::to_owned).into_iter().collect();
            mentions.push(Mention { setting, values });
            PLACEHOLDER.into()
        },
    );
    let mut gaps = outline.split(PLACEHOLDER);
    let mut spelled = gaps.next().unwrap_or_default().to_owned();
    let mut rest = mentions.into_iter().zip(gaps).peekable();
    while let Some((mut mention, mut gap)) = rest.next() {
        while gap == " "
            && let Some((repeat, next_gap)) =
                rest.next_if(|(next, _)| next.setting == mention.setting)
        {
            mention.values.extend(repeat.values);
            gap = next_gap;
        }
        spelled += &mention.as_keyword();
        let is_before_another = gap == " " && rest.peek().is_some();
        spelled += if is_before_another { ", " } else { gap };
    }
    spelled
}

impl Mention {
    fn as_keyword(&self) -> String {
        let keyword = self.setting.name().replace('-', "_");
        if is_switch(self.setting) {
            return format!("{keyword}=True");
        }
        let literal = |value: &String| literal(self.setting, value);
        let literals: Vec<String> = self.values.iter().map(literal).collect();
        if literals.len() > 1 || (self.setting == Setting::Prune && !literals.is_empty()) {
            format!("{keyword}=[{}]", literals.join(", "))
        } else {
            format!("{keyword}={}", literals.concat())
        }
    }
}

fn is_switch(setting: Setting) -> bool {
    use Setting::*;
    matches!(
        setting,
        AllowUniqueLabels | Binary | Calibrate | Counts | MultiLabel | NoBoundaries | SkipBadRows
    )
}

/// A flag's value in Python's syntax.
fn literal(setting: Setting, value: &str) -> String {
    use Setting::*;
    match (setting, value) {
        (Header | AtLeastOne, "yes") => "True".into(),
        (Header | AtLeastOne, "no") => "False".into(),
        (MinProbability | Precision, _) => value.into(),
        (Prune, _) => value.into(),
        (Alpha | CharNgrams | MaxSize | Memory | MinCount | Ngrams | Order | Orders, _)
            if value.parse::<f64>().is_ok() =>
        {
            value.into()
        }
        _ => format!("'{}'", value.replace('\\', "\\\\").replace('\'', "\\'")),
    }
}
