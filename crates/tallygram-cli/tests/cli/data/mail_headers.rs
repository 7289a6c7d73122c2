//! The columns that mail has when they are asked for.

use serde_json::{Value, json};

use crate::support::Folder;

const LISTED: &str = "From: Ann <Ann@example.org>\r\nTo: Zoe <ZOE@example.org>,\r\n bob@example.org\r\n\
    Cc: team: bob@example.org, cy@example.org;\r\nDate: Tue, 1 Jul 2003 10:52:37 +0200 (CEST)\r\n\
    List-ID: =?utf-8?q?Caf=C3=A9?=\r\n <cafe.example.org>\r\nX-Queue: news\r\nSubject: hi\r\n\r\nhello\r\n";
const BARE: &str = "From: ann@example.org\nDate: soon\nx-queue: private\nSubject: hi\n\nhello\nList-Id: in the body\n";

fn with_mail() -> Folder {
    let folder = Folder::new();
    folder
        .write("mail/a/1.eml", BARE)
        .write("mail/b/1.eml", LISTED);
    folder
}

#[test]
fn any_header_field_is_a_column() {
    let folder = with_mail();
    folder.model_of("china.csv");
    for (column, expected) in [
        ("list_id", json!([null, "Café <cafe.example.org>"])),
        ("Date", json!([null, "2003-07-01T10:52:37+02:00"])),
        ("to", json!([null, "bob@example.org, zoe@example.org"])),
        (
            "recipients",
            json!([null, "bob@example.org, cy@example.org, zoe@example.org"]),
        ),
        ("X-QUEUE", json!(["private", "news"])),
    ] {
        let rows = folder
            .run(&format!("predict model.tgm mail --id {column} --json"))
            .rows();
        let cells: Vec<&Value> = rows.iter().map(|row| &row["id"]).collect();
        assert_eq!(json!(cells), expected);
    }
}

#[test]
fn a_model_remembers_its_header_fields_and_others_add_no_column() {
    let folder = with_mail();
    let columns_written = || {
        folder.run("predict model.tgm mail -o rows.csv").ok();
        folder.text("rows.csv").lines().next().unwrap().to_owned()
    };
    folder.model_of("mail");
    assert!(columns_written().contains("file,sender,subject,text,label,predicted_label"));

    // The texts are alike, so only the header field tells the classes apart.
    folder.write(
        "mail/a/1.eml",
        "From: ann@example.org\nX-Queue: private\nSubject: hi\n\nhello\n",
    );
    folder.model_of("mail --category list-id --category x-queue");
    // Release 0.1.0 would go by the text alone, so it must refuse the format's version.
    assert_eq!(folder.read("model.tgm")[8], 2);
    assert!(columns_written().contains("label,list-id,x-queue,predicted_label"));
    let run = folder.run("predict model.tgm mail/b/1.eml mail/a/1.eml --json");
    assert!(!run.err.contains("warning"), "{}", run.err);
    let rows = run.rows();
    assert_eq!([&rows[0]["label"], &rows[1]["label"]], ["b", "a"]);

    folder.model_of("mail --label x-queue");
    let figures = folder.run("eval model.tgm mail --json").json();
    assert_eq!(figures["confusion"]["labels"], json!(["news", "private"]));
}

#[test]
fn a_header_field_that_no_message_has_is_pointed_out() {
    let folder = with_mail();
    folder
        .run("train mail --category list-idd -o model.tgm")
        .ok()
        .says(&["mail: no message has the header field \"list-idd\""]);
    folder
        .run("train mail --text body -o model.tgm")
        .fails(&["there is no column \"body\""]);
}
