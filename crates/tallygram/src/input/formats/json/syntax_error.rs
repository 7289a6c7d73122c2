//! Words for JSON that cannot be parsed.

/// A syntax error, without the line number, which counts from the row's start.
pub(super) fn describe(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let cause = match message.rsplit_once(" at line ") {
        Some((cause, _position)) => cause,
        None => &message,
    };
    if cause == "recursion limit exceeded" {
        return "the JSON is nested more than 127 deep, which is the limit".into();
    }
    format!(
        "this is not valid JSON: {cause} at character {}",
        error.column()
    )
}
