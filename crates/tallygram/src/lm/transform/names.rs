//! The names of files that lead people, and other programs, to expect a certain format.

use std::path::Path;

use crate::Setting;
use crate::file::{extension, without_compression};
use crate::lm::model::LanguageModel;
use crate::lm::options::OutputFormat;

const ARPA_EXTENSIONS: [&str; 7] = ["arpa", "arpabo", "lm", "srilm", "ilm", "iarpa", "txt"];
const KENLM_EXTENSIONS: [&str; 6] = ["bin", "binary", "klm", "kenlm", "trie", "probing"];

/// Those of formats that another toolkit makes from an ARPA file, each with the program that does so.
const COMPILED_EXTENSIONS: [(&str, &str); 5] = [
    ("fst", "Kaldi's arpa2fst"),
    ("carpa", "Kaldi's arpa-to-const-arpa"),
    ("dmp", "sphinx_lm_convert"),
    ("blm", "IRSTLM's compile-lm"),
    ("scorer", "DeepSpeech's tools"),
];

/// A warning, if the name of `path` promises what the file will not be. `chosen` is the format that
/// the user asked for, who then needs none unless other programs are sure to be misled.
pub(super) fn misleading_name(
    model: &LanguageModel,
    path: &Path,
    chosen: Option<OutputFormat>,
) -> Option<String> {
    let extension = extension(path);
    let is_compressed = without_compression(path).as_os_str() != path.file_name()?;
    let format = chosen.unwrap_or_else(|| OutputFormat::of_name(path));
    let problem = match format {
        OutputFormat::Arpa => return None,
        _ if extension == "arpa" => format!("its name means ARPA, but its format is {format}"),
        OutputFormat::Kenlm | OutputFormat::KenlmTrie if is_compressed => {
            "KenLM cannot load a compressed binary; decompress it first".to_owned()
        }
        OutputFormat::Native if chosen.is_none() => {
            let remedy = remedy_for(&extension, model)?;
            format!(
                "despite its name, this is tallygram's native format, which no other program reads; {remedy}"
            )
        }
        OutputFormat::Native | OutputFormat::Kenlm | OutputFormat::KenlmTrie => return None,
    };
    Some(format!("{}: {problem}", path.display()))
}

/// How to get the format that `extension` stands for, if it stands for one.
fn remedy_for(extension: &str, model: &LanguageModel) -> Option<String> {
    let to = Setting::To;
    let mut compiled = COMPILED_EXTENSIONS.iter();
    let is_kenlm = KENLM_EXTENSIONS.contains(&extension);
    if is_kenlm && model.order() > 1 && (extension == "trie" || model.is_compact()) {
        return Some(format!(
            "end its name in .tgm, or for a decoder that loads KenLM files, pass {to} kenlm-trie"
        ));
    }
    let remedy = if ARPA_EXTENSIONS.contains(&extension) {
        format!("for ARPA, pass {to} arpa")
    } else if is_kenlm && model.order() > 1 {
        format!("for a decoder that loads KenLM files, pass {to} kenlm")
    } else if is_kenlm {
        "KenLM's needs an order of 2 or more".to_owned()
    } else {
        let (_, program) = compiled.find(|(known, _)| *known == extension)?;
        format!("pass {to} arpa and give that file to {program}")
    };
    if model.is_compact() {
        return Some("that format cannot be compact, so end its name in .tgm".into());
    }
    Some(remedy)
}
