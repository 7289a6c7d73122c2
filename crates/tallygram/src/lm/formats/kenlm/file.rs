//! A KenLM file that has been opened, and is used in place.

use std::sync::OnceLock;

use super::header::{KenlmHeader, Structure};
use super::parts::KenlmParts;
use crate::lm::layout::any_tables::AnyTables;
use crate::lm::layout::kenlm::{HashedWords, Numbering, ReversedTables, TrieLevel};
use crate::lm::options::MAX_ORDER;
use crate::store::{ByteReader, Section};
use crate::text::{BEGIN, END, Interner, MARKERS, UNKNOWN, Vocabulary};
use crate::{Error, ErrorKind, Result};

/// The spellings are in the order of the words' numbers, and each ends in a NUL.
const FIRST_SPELLING: &[u8] = b"<unk>\0";
const LEAST_BYTES_PER_SPELLING: usize = 2;

#[derive(Debug)]
pub(crate) struct KenlmFile {
    /// What messages call it.
    pub name: String,
    pub bytes: Section,
    /// How many n-grams each order has.
    pub counts: Vec<u64>,
    header: KenlmHeader,
    numbering: Numbering,
    /// Read when they are first needed, which scoring never does. `None` if they are damaged.
    spellings: OnceLock<Option<Interner>>,
}

impl KenlmFile {
    pub fn open(bytes: Section, name: String) -> Result<Self> {
        let header = KenlmHeader::parse(&bytes, &name)?;
        let Some(words) = checked_words(&bytes, &header) else {
            let problem = "it is cut off, or its parts do not fit its header";
            return Err(Error::damaged(&name, problem));
        };
        let Some(numbering) = numbering_of(words) else {
            let problem = "this KenLM file lacks <s> or </s>, or is damaged; use its ARPA file";
            return Err(Error::in_file(ErrorKind::Unsupported, name, problem));
        };
        Ok(Self {
            name,
            bytes,
            counts: header.counts.clone(),
            header,
            numbering,
            spellings: OnceLock::new(),
        })
    }

    pub fn is_trie(&self) -> bool {
        matches!(self.header.structure, Structure::Trie(_))
    }

    pub fn tables(&self) -> AnyTables<'_> {
        self.parts().tables
    }

    /// Its levels, unless it is a probing file, whose n-grams cannot be listed.
    pub fn trie(&self) -> Option<ReversedTables<TrieLevel<'_>>> {
        match self.tables() {
            AnyTables::Trie(trie) => Some(trie),
            AnyTables::Native(_) | AnyTables::Probing(_) => None,
        }
    }

    pub fn words(&self) -> HashedWords<'_> {
        self.parts().words
    }

    fn parts(&self) -> KenlmParts<'_> {
        KenlmParts::find(&self.bytes, &self.header, self.numbering)
            .expect("they were found on opening")
    }

    /// The words by our numbers.
    pub fn spellings(&self) -> Result<Vocabulary<'_>> {
        if !self.header.has_spellings {
            let problem = "this KenLM file was built without its words (build_binary -v), so it can score text but not name words";
            return Err(Error::in_file(ErrorKind::Unsupported, &self.name, problem));
        }
        let Some(spellings) = self.spellings.get_or_init(|| self.read_spellings()) else {
            let problem = "its list of words is cut off or inconsistent";
            return Err(Error::damaged(&self.name, problem));
        };
        Ok(spellings.view())
    }

    fn read_spellings(&self) -> Option<Interner> {
        let parts = self.parts();
        let mut rest = ByteReader {
            file: &self.bytes,
            at: parts.spellings_at,
        };
        let mut stored = Vec::new();
        for _ in 0..parts.words.count {
            stored.push(rest.string().filter(|spelling| !spelling.is_empty())?);
        }
        let mut words = Interner::new(&MARKERS);
        for word in 0..stored.len() as u32 {
            let spelling = stored[self.numbering.to_stored(word) as usize];
            // Another number means a repeated word, or a marker out of its place.
            if words.intern(spelling).ok()? != word {
                return None;
            }
        }
        Some(Interner::stored(words.view().iter()))
    }
}

/// The vocabulary by the file's own numbers, if all the parts fit.
fn checked_words<'a>(file: &'a [u8], header: &KenlmHeader) -> Option<HashedWords<'a>> {
    if !(2..=MAX_ORDER).contains(&header.counts.len()) {
        return None;
    }
    let unchanged = Numbering::new(BEGIN, END);
    let parts = KenlmParts::find(file, header, unchanged)?;
    let spellings = &file[parts.spellings_at..];
    let could_be_spellings = spellings.starts_with(FIRST_SPELLING)
        && spellings.len() > LEAST_BYTES_PER_SPELLING * parts.words.count;
    if header.has_spellings && !could_be_spellings {
        return None;
    }
    Some(parts.words)
}

/// `None` unless `<unk>`, `<s>` and `</s>` are three different words.
fn numbering_of(words: HashedWords<'_>) -> Option<Numbering> {
    let begin = words.find(MARKERS[BEGIN as usize].as_bytes())?;
    let end = words.find(MARKERS[END as usize].as_bytes())?;
    if begin == UNKNOWN || end == UNKNOWN || begin == end {
        return None;
    }
    Some(Numbering::new(begin, end))
}
