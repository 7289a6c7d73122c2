//! The words that a reader of an HTML message sees, and where its links lead.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use indexmap::IndexSet;

/// The elements that browsers set on lines of their own. Any other tag, known or not, may stand
/// within a word.
const BLOCKS: &str = "address article aside blockquote body br caption center dd details div dl dt \
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p \
    pre section summary table tr ul";

/// The elements that part words within a line.
const CELLS: &str = "button img input select td textarea th";

/// The elements whose content is not shown.
const HIDDEN: &str = "iframe noembed noscript script style template title";

/// The links follow the text, one on each line, so that they break no phrase.
pub(super) fn text_of_html(html: &str) -> String {
    let mut emitter = DefaultEmitter::default();
    // Without this, a `<` in a script or a style sheet would start a tag.
    emitter.naively_switch_states(true);
    let mut page = Page::default();
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::StartTag(tag) => page.open(&tag),
            Token::EndTag(tag) => page.close(&tag.name),
            Token::String(text) => page.add_text(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    page.finish()
}

#[derive(Default)]
struct Page {
    text: String,
    links: IndexSet<String>,
    /// The name of the hidden element that is open.
    hidden: Option<Vec<u8>>,
}

impl Page {
    fn open(&mut self, tag: &StartTag<()>) {
        if self.hidden.is_some() {
            return;
        }
        if is_among(&tag.name, HIDDEN) {
            self.hidden = Some(tag.name.to_vec());
        }
        self.part_words(&tag.name);
        if is_among(&tag.name, "a area")
            && let Some(target) = tag.attributes.get(b"href".as_slice())
        {
            self.links
                .extend(address_of(&String::from_utf8_lossy(target)));
        }
    }

    fn close(&mut self, name: &[u8]) {
        match &self.hidden {
            Some(hidden) if hidden == name => self.hidden = None,
            Some(_) => {}
            None => self.part_words(name),
        }
    }

    fn part_words(&mut self, element: &[u8]) {
        if is_among(element, BLOCKS) {
            self.text.push('\n');
        } else if is_among(element, CELLS) {
            self.text.push(' ');
        }
    }

    fn add_text(&mut self, text: &str) {
        if self.hidden.is_none() {
            self.text.push_str(&text.replace('\n', " "));
        }
    }

    fn finish(mut self) -> String {
        let mut lines = Vec::new();
        for line in self.text.lines() {
            let words: Vec<&str> = line.split_ascii_whitespace().collect();
            // A link that is spelled out is there already.
            for word in &words {
                self.links.swap_remove(*word);
            }
            if !words.is_empty() {
                lines.push(words.join(" "));
            }
        }
        lines.extend(self.links);
        lines.join("\n")
    }
}

fn is_among(element: &[u8], names: &str) -> bool {
    names.split(' ').any(|name| name.as_bytes() == element)
}

/// The URL or the e-mail address that a link leads to, unless it stays within the message.
fn address_of(target: &str) -> Option<String> {
    let target = target.trim();
    let (scheme, rest) = target.split_once(':').unwrap_or_default();
    if scheme.eq_ignore_ascii_case("mailto") {
        return rest.split('?').next().map(str::to_owned);
    }
    (rest.starts_with("//") || target.starts_with("www.")).then(|| target.to_owned())
}
