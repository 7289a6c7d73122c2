//! One cell as a moment. Its words are sorted into a date, a time of day and a zone, which `chrono`
//! then reads.

use chrono::{FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Weekday};

use crate::evaluate::validation::options::DateOrder;

pub(super) const ORDERS: [DateOrder; 3] = [
    DateOrder::DayFirst,
    DateOrder::MonthFirst,
    DateOrder::YearFirst,
];

const SECONDS_PER_HOUR: i32 = 3600;
const SECONDS_PER_DAY: f64 = 86_400.0;
/// The serial number that spreadsheets give the first day of 1970.
const SERIAL_OF_1970: f64 = 25_569.0;
/// Smaller numbers are such serial numbers.
pub(super) const SERIAL_LIMIT: f64 = 1e6;
/// Seconds since 1970, from 1973 on. Milliseconds and finer units are a thousand times more each.
const EPOCH_SECONDS: std::ops::Range<f64> = 1e8..1e11;

/// Words that say nothing more, beside the names of the days.
const FILLERS: [&str; 10] = [
    "at", "of", "on", "the", "uhr", "tues", "thur", "thurs", "·", "-",
];
const ORDINAL_ENDINGS: [&str; 4] = ["st", "nd", "rd", "th"];
const DATE_SEPARATORS: [char; 7] = ['-', '/', '.', '\'', '年', '月', '日'];

/// With their hours ahead of UTC. Any other name counts as UTC, as it does in mail.
const ZONES: [(&str, i32); 16] = [
    ("pst", -8),
    ("pdt", -7),
    ("mst", -7),
    ("mdt", -6),
    ("cst", -6),
    ("cdt", -5),
    ("est", -5),
    ("edt", -4),
    ("bst", 1),
    ("cet", 1),
    ("cest", 2),
    ("eet", 2),
    ("eest", 3),
    ("jst", 9),
    ("aest", 10),
    ("aedt", 11),
];

/// A cell as seconds since 1970 in each of the [`ORDERS`] that it can be read in. A time without a
/// zone counts as UTC.
pub(super) type Readings = [Option<f64>; 3];

/// `None` if it is no date in any order.
pub(super) fn readings_of(cell: &str) -> Option<Readings> {
    let readings = match number_of(cell) {
        Some(number) => read_number(number),
        None => read_words(cell)?,
    };
    readings.iter().any(Option::is_some).then_some(readings)
}

/// Its decimal mark may be a comma.
pub(super) fn number_of(cell: &str) -> Option<f64> {
    let number: f64 = cell.replace(',', ".").parse().ok()?;
    number.is_finite().then_some(number)
}

fn read_number(number: f64) -> Readings {
    if number < SERIAL_LIMIT {
        return [Some((number - SERIAL_OF_1970) * SECONDS_PER_DAY); 3];
    }
    // A spreadsheet drops the leading zero of a day or a month.
    let digits = format!("{number:08}");
    if digits.starts_with("19") || digits.starts_with("20") {
        let padding = match digits.len() {
            8 => "000000",
            12 => "00",
            _ => "",
        };
        let whole = digits.clone() + padding;
        let moment = NaiveDateTime::parse_from_str(&whole, "%Y%m%d%H%M%S");
        if let (Ok(moment), 14) = (moment, whole.len()) {
            return [Some(seconds_of(moment)); 3];
        }
    }
    if number < EPOCH_SECONDS.start {
        let has_year = digits[4..].starts_with("19") || digits[4..].starts_with("20");
        let read = |format| {
            let date = NaiveDate::parse_from_str(&digits, format).ok()?;
            has_year.then(|| seconds_of(date.into()))
        };
        return [read("%d%m%Y"), read("%m%d%Y"), None];
    }
    let mut seconds = number;
    while seconds >= EPOCH_SECONDS.end {
        seconds /= 1000.0;
    }
    [Some(seconds); 3]
}

fn read_words(cell: &str) -> Option<Readings> {
    let mut words = words_of(cell);
    let mut time = NaiveTime::MIN;
    let mut zone_seconds = 0;
    if let Some(start) = clock_start(&words) {
        let mut rest = words.split_off(start);
        time = take_time(&mut rest)?;
        zone_seconds = take_zone(&mut rest)?;
        words.append(&mut rest);
    }
    let parts = date_parts(&words);
    Some(ORDERS.map(|order| {
        let local = read_date(&parts, order)?.and_time(time);
        Some(seconds_of(local) - f64::from(zone_seconds))
    }))
}

fn seconds_of(moment: NaiveDateTime) -> f64 {
    moment.and_utc().timestamp_micros() as f64 / 1e6
}

/// In lower case, without those that say nothing, and with the time of day apart from the date.
fn words_of(cell: &str) -> Vec<String> {
    // What is in brackets names the zone once more.
    let before_brackets = cell.split(['(', '[']).next().unwrap_or(cell);
    let lower = before_brackets.to_lowercase();
    let plain = lower.replace("a.m.", "am").replace("p.m.", "pm");
    let chars: Vec<char> = plain.chars().collect();

    let mut spaced = String::new();
    for (index, &character) in chars.iter().enumerate() {
        let follows_digit = index > 0 && chars[index - 1].is_ascii_digit();
        let is_within_digits =
            follows_digit && chars.get(index + 1).is_some_and(char::is_ascii_digit);
        let word = spaced.rsplit(' ').next().unwrap_or_default();
        spaced.push(match character {
            't' | '_' if is_within_digits => ' ',
            'h' if is_within_digits => ':',
            ',' if is_within_digits && word.contains(':') => '.',
            // As in a web server's 10/Oct/2024:13:55:36.
            ':' if word.contains('/') => ' ',
            ',' => ' ',
            _ if character.is_whitespace() => ' ',
            _ => character,
        });
    }
    let says_nothing = |word: &str| {
        FILLERS.contains(&word) || word.trim_end_matches('.').parse::<Weekday>().is_ok()
    };
    let words = spaced.split_whitespace().filter(|word| !says_nothing(word));
    words.map(str::to_owned).collect()
}

/// The place of the word with the time of day.
fn clock_start(words: &[String]) -> Option<usize> {
    let is_meridiem = |word: &str| word.ends_with("am") || word.ends_with("pm");
    (0..words.len()).find(|&index| {
        let word = &words[index];
        let follows_whole_date = index == 1 && date_parts(&words[..1]).len() == 3;
        word.starts_with(|first: char| first.is_ascii_digit())
            && (word.contains(':')
                || is_meridiem(word)
                || words
                    .get(index + 1)
                    .is_some_and(|next| next == "am" || next == "pm")
                || follows_whole_date)
    })
}

/// Takes the time of day from the start of `words`.
fn take_time(words: &mut Vec<String>) -> Option<NaiveTime> {
    let mut clock = words.remove(0);
    let is_of_clock =
        |character: char| character.is_ascii_digit() || matches!(character, ':' | '.');
    if let Some(end) = clock.find(|character| !is_of_clock(character)) {
        words.insert(0, clock.split_off(end));
    }
    if !clock.contains(':') {
        clock = clock.replacen('.', ":", 2);
    }
    if clock.len() <= 2 {
        clock += ":00";
    }
    let mut formats = ["%H:%M:%S%.f", "%H:%M", "%H%M%S", "%H%M"].as_slice();
    if words
        .first()
        .is_some_and(|word| word == "am" || word == "pm")
    {
        clock += &words.remove(0);
        formats = &["%I:%M:%S%.f%p", "%I:%M%p"];
    }
    let mut formats = formats.iter();
    formats.find_map(|format| NaiveTime::parse_from_str(&clock, format).ok())
}

/// Takes any zone from the start of `words`, and gives its seconds ahead of UTC.
fn take_zone(words: &mut Vec<String>) -> Option<i32> {
    let mut named = 0;
    let mut given = None;
    while let Some(word) = words.first() {
        let (name, offset) = word.split_at(word.find(['+', '-']).unwrap_or(word.len()));
        let is_month = name.trim_end_matches('.').parse::<chrono::Month>().is_ok();
        if is_month || word.starts_with(|first: char| first.is_ascii_digit()) {
            break;
        }
        if let Some((_, hours)) = ZONES.iter().find(|(zone, _)| *zone == name) {
            named = hours * SECONDS_PER_HOUR;
        }
        if !offset.is_empty() {
            given = Some(offset_seconds(offset)?);
        }
        words.remove(0);
    }
    Some(given.unwrap_or(named))
}

/// Of `+01:00`, `-0500`, `+01`, `+1` or `+5:30`.
fn offset_seconds(offset: &str) -> Option<i32> {
    let (sign, digits) = offset.split_at(1);
    let digits = digits.replace(':', "");
    let minutes = if digits.len() <= 2 { "00" } else { "" };
    let offset: FixedOffset = format!("{sign}{:0>4}", digits + minutes).parse().ok()?;
    Some(offset.local_minus_utc())
}

/// The day, the month and the year, in their written order.
fn date_parts(words: &[String]) -> Vec<&str> {
    let mut parts = Vec::new();
    for word in words {
        if word.len() == 8 && word.bytes().all(|byte| byte.is_ascii_digit()) {
            parts.extend([&word[..4], &word[4..6], &word[6..]]);
            continue;
        }
        for part in word.split(DATE_SEPARATORS).filter(|part| !part.is_empty()) {
            let mut endings = ORDINAL_ENDINGS.iter();
            let ordinal = endings.find_map(|ending| part.strip_suffix(ending));
            parts.push(match ordinal {
                Some(number) if is_number(number) => number,
                _ if part == "sept" => "sep",
                _ => part,
            });
        }
    }
    parts
}

fn is_number(part: &str) -> bool {
    !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit())
}

/// `order` matters only where the parts do not show their own.
fn read_date(parts: &[&str], order: DateOrder) -> Option<NaiveDate> {
    // N is a number of one or two digits, Y one of four, and M a name.
    let shape_of = |part: &&str| match part.len() {
        _ if !is_number(part) => 'M',
        1 | 2 => 'N',
        4 => 'Y',
        _ => '?',
    };
    let shape: String = parts.iter().map(shape_of).collect();
    let format = match (shape.as_str(), order) {
        ("YNN", _) => "%Y %m %d",
        ("YMN", _) => "%Y %B %d",
        ("NMY", _) => "%d %B %Y",
        ("MNY", _) => "%B %d %Y",
        ("MNN", _) => "%B %d %y",
        ("NMN", DateOrder::YearFirst) => "%y %B %d",
        ("NMN", _) => "%d %B %y",
        ("NNY", DateOrder::DayFirst) => "%d %m %Y",
        ("NNY", DateOrder::MonthFirst) => "%m %d %Y",
        ("NNN", DateOrder::DayFirst) => "%d %m %y",
        ("NNN", DateOrder::MonthFirst) => "%m %d %y",
        ("NNN", DateOrder::YearFirst) => "%y %m %d",
        // A month stands for its first day.
        ("YN" | "YM", _) => return read_date(&[parts[0], parts[1], "1"], order),
        ("NY" | "MY", _) => return read_date(&[parts[1], parts[0], "1"], order),
        _ => return None,
    };
    NaiveDate::parse_from_str(&parts.join(" "), format).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 1 March 2024 began 54 years of 365 days, 13 leap days and 60 days after 1970.
    const MIDNIGHT: f64 = (54.0 * 365.0 + 13.0 + 60.0) * SECONDS_PER_DAY;

    fn assert_read_as(expected: f64, cells: &str) {
        for cell in cells.split('|').map(str::trim) {
            let day_first = readings_of(cell).and_then(|readings| readings[0]);
            assert_eq!(day_first, Some(expected), "{cell}");
        }
    }

    #[test]
    fn a_day_is_the_same_however_it_is_written() {
        assert_read_as(
            MIDNIGHT,
            "2024-03-01 | 2024/3/1 | 20240301 | 45352 | 1/3/2024 | 01.03.24 | 1. 3. 2024 | 1032024 |
             1-Mar-24 | March 1, 2024 | Friday, the 1st of March 2024 | Mar. 1st '24 | 2024-03 |
             March 2024 | 03/2024 | 2024年3月1日 | 2024-03-01 12:00 AM | 1709251200",
        );
    }

    #[test]
    fn so_is_a_time_in_any_zone() {
        assert_read_as(
            MIDNIGHT + 18.0 * 3600.0,
            "2024-03-01T18:00:00Z | 2024-03-01 18:00:00.000 | 2024-03-01T19:00:00+01:00 | 45352,75 |
             2024-03-01 23:30+05:30 | 2024-03-01 13:00:00-05 | 20240301T180000Z | 20240301180000 |
             Fri, 1 Mar 2024 10:00:00 -0800 (PST) | 1 Mar 2024 13:00 EST | 1/3/24 6:00 PM |
             01/Mar/24 6:00\u{202F}pm | March 1, 2024 at 6pm | 6:00 p.m. · Mar 1, 2024 |
             Fri Mar 01 18:00:00 +0000 2024 | Fri Mar  1 18:00:00 UTC 2024 | 1.3.2024 18.00 |
             Fri Mar 01 2024 19:00:00 GMT+0100 (Central European Time) | 2024/03/01 7:00:00 PM GMT+1 |
             01/Mar/2024:11:00:00 -0700 | 2024-03-01 18:00:00,000 | 01/03/2024 18h00 |
             2024-03-01T19:00+01:00[Europe/Paris] | 1709316000000 | 1709316000000000000",
        );
    }

    #[test]
    fn what_is_no_date_has_no_reading() {
        for cell in [
            "soon",
            "31/02/2024",
            "13/13/2024",
            "2024-03-01 25:00",
            "18:00",
            "1 March",
            "é:é",
            "1:+é",
        ] {
            assert_eq!(readings_of(cell), None, "{cell}");
        }
    }
}
