//! Features beyond words. Each is spelled with a space first, which no token or n-gram has.

use aho_corasick::AhoCorasick;
use linkify::{LinkFinder, LinkKind};

use crate::classify::data::examples::Document;
use crate::classify::recipe::Recipe;
use crate::text::Tokens;
use crate::{Error, Result};

#[derive(Debug)]
pub(crate) struct Extras {
    urls: bool,
    emails: bool,
    /// All dictionaries' entries between spaces, and the feature of each.
    entries: Option<(AhoCorasick, Vec<String>)>,
}

impl Extras {
    pub fn new(recipe: &Recipe) -> Result<Self> {
        let entries = recipe
            .dictionaries
            .iter()
            .flat_map(|(name, entries)| entries.iter().map(move |entry| (name, entry)));
        let (patterns, features): (Vec<_>, Vec<_>) = entries
            .map(|(name, entry)| (format!(" {entry} "), format!(" list:{name}")))
            .unzip();
        let searcher = (!patterns.is_empty())
            .then(|| AhoCorasick::new(patterns))
            .transpose();
        let searcher = searcher
            .map_err(|cause| Error::Data(format!("the dictionaries are too large ({cause})")))?;
        Ok(Self {
            urls: recipe.urls,
            emails: recipe.emails,
            entries: searcher.map(|searcher| (searcher, features)),
        })
    }

    /// Adds the extra features of `document` to its `tokens`.
    pub fn append(&self, document: Document<'_>, tokens: &mut Tokens) {
        if let Some((searcher, features)) = &self.entries {
            let spaced: Vec<u8> = b" "
                .iter()
                .chain(tokens.iter().flat_map(|token| token.iter().chain(b" ")))
                .copied()
                .collect();
            searcher
                .find_overlapping_iter(&spaced)
                .for_each(|hit| tokens.push(features[hit.pattern()].as_bytes()));
        }
        if self.urls || self.emails {
            for link in LinkFinder::new()
                .url_must_have_scheme(false)
                .links(document.text)
            {
                let (kind, address) = (link.kind(), link.as_str().to_lowercase());
                // Without a scheme or "www.", a missing space after a full stop would pass for a URL.
                let (name, host) = match address.split_once("://") {
                    _ if *kind == LinkKind::Email && self.emails => ("email", &address[..]),
                    Some((_, rest)) if self.urls => ("url", rest),
                    None if self.urls && *kind == LinkKind::Url && address.starts_with("www.") => {
                        ("url", &address[..])
                    }
                    _ => continue,
                };
                let host = host
                    .split(['/', '?', '#'])
                    .next()
                    .and_then(|host| host.rsplit('@').next()?.split(':').next());
                tokens.push(format!(" {name}:").as_bytes());
                tokens.push(
                    format!(
                        " {name}:{}",
                        host.unwrap_or_default().trim_start_matches("www.")
                    )
                    .as_bytes(),
                );
            }
        }
        document
            .fields
            .lines()
            .for_each(|field| tokens.push(format!(" {field}").as_bytes()));
    }
}

/// A feature as people are shown it.
pub(crate) fn shown(feature: &[u8]) -> String {
    let feature = String::from_utf8_lossy(feature);
    feature.strip_prefix(" chars:").map_or_else(
        || feature.trim_start_matches(' ').to_owned(),
        |chars| format!("chars:{}", chars.replace(' ', "▁")),
    )
}
