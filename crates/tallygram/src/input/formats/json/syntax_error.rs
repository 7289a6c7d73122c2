//! Words for JSON that cannot be parsed.

/// A syntax error, without the line number, which counts from the row's start. `line` starts
/// with the row or the line that has it.
pub(super) fn describe(error: &serde_json::Error, line: &[u8]) -> String {
    match line.trim_ascii_start() {
        [b'`', b'`', b'`', ..] => {
            return "this is a Markdown code fence, not JSON; delete the lines with ```".into();
        }
        [b'/', b'/' | b'*', ..] | [b'#', ..] => {
            return "this is a comment, which JSON does not allow; delete it".into();
        }
        [b'{', b'\'', ..] => {
            return "this is a Python dict, not JSON; write it with json.dumps".into();
        }
        _ => {}
    }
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
