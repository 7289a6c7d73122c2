//! Mailboxes and messages.

use std::fs;

use serde_json::Value;

use super::follow_remedy;
use crate::support::Folder;

/// The body is "cheap pills", which shows only once it is decoded.
const SPAM: &str = "From: a@example.org\r\nSubject: offer\r\nContent-Transfer-Encoding: base64\r\n\r\nY2hlYXAgcGlsbHM=\r\n";
const HAM: &str =
    "From: b@example.org\nSubject: lunch\nMessage-ID: <1@example.org>\n\nat noon\n\nFrom here\n";
const SEPARATOR: &str = "From a@example.org Mon Jan  1 10:00:00 2024\n";
const DROP: &str = "--drop model.tgm spam 0.6";

fn in_mbox(message: &str) -> String {
    format!("{SEPARATOR}{message}\n")
}

/// With `model.tgm`, which was trained on mail.
fn with_mail_model() -> Folder {
    let folder = Folder::new();
    folder
        .write("known/spam/1.eml", SPAM)
        .write("known/ham/1.eml", HAM);
    folder.model_of("known");
    folder
}

/// One column of the rows that `data` is read as.
#[track_caller]
fn column(folder: &Folder, data: &str, name: &str) -> Vec<String> {
    folder
        .run(&format!("predict model.tgm {data} -o rows.jsonl"))
        .ok();
    let cell = |line: &str| {
        let row: Value = serde_json::from_str(line).unwrap();
        row[name].as_str().unwrap().to_owned()
    };
    folder.text("rows.jsonl").lines().map(cell).collect()
}

fn files_in(folder: &Folder, name: &str) -> Vec<String> {
    let listing = folder.shell(&format!("cd {name} && find . -type f | LC_ALL=C sort"));
    listing
        .ok()
        .out
        .lines()
        .map(|path| path[2..].to_owned())
        .collect()
}

#[test]
fn a_maildir_is_decoded_and_labelled_by_mailbox() {
    let folder = with_mail_model();
    folder
        .write("m/.Junk/cur/1.host:2,S", SPAM)
        .write("m/.Junk/maildirfolder", "")
        .write("m/Spam/cur/2.host:2,", SPAM)
        .write("m/Spam/tmp/3.host", SPAM)
        .write("m/Spam/courierimapuiddb", "1 2 3\n")
        .write("m/Work/new/4.host", HAM)
        .write("m/Work/dovecot.index", b"\x07\x03\xFF\0")
        .write("m/cur/5.host", HAM);
    assert_eq!(column(&folder, "m", "label"), ["Junk", "Spam", "Work", "m"]);
    assert_eq!(column(&folder, "m/Spam", "text"), ["offer\ncheap pills"]);
    assert_eq!(
        column(&folder, "m/Spam/cur m/Work", "label"),
        ["Spam", "Work"]
    );

    fs::create_dir(folder.path("m/Work/cur")).unwrap();
    folder.run(&format!("filter m {DROP} -o out")).ok();
    assert_eq!(files_in(&folder, "out"), ["Work/new/4.host", "cur/5.host"]);
    assert!(folder.path("out/Work/cur").is_dir());
}

#[test]
fn a_class_called_new_is_no_maildir() {
    let folder = with_mail_model();
    folder.write("m/new/1.eml", SPAM).write("m/done/1.eml", HAM);
    folder.write("d/new/a", "shiny").write("d/cur/a", "dull");
    assert_eq!(column(&folder, "m", "label"), ["done", "new"]);
    assert_eq!(column(&folder, "d", "label"), ["cur", "new"]);
}

#[test]
fn mailboxes_need_no_extension_and_may_start_with_a_blank_line() {
    let folder = with_mail_model();
    let two = format!("\n{}{}", in_mbox(HAM), in_mbox(HAM));
    folder
        .write("bird/Inbox", &two)
        .write("bird/Inbox.msf", "// <!-- <mdb:mork:z v=\"1.4\"/> -->")
        .write("bird/Inbox.sbd/Work", in_mbox(HAM))
        .write("bird/Junk", in_mbox(SPAM))
        .write("bird/Trash", "")
        .write("lists/dovecot.mbox", in_mbox(HAM))
        .write("apple/Junk.mbox/mbox", in_mbox(SPAM))
        .write("apple/Junk.mbox/table_of_contents", b"\0\xFF")
        .write("spam/0001.ab", in_mbox(SPAM))
        .write("marked.mbox", format!("\u{FEFF}{two}"));
    for (data, labels) in [
        ("bird", &["Inbox", "Inbox", "Inbox/Work", "Junk"][..]),
        ("bird/Inbox bird/Junk", &["Inbox", "Inbox", "Junk"]),
        ("lists", &["dovecot"]),
        ("apple", &["Junk"]),
        ("spam", &["spam"]),
        ("marked.mbox", &["marked", "marked"]),
    ] {
        assert_eq!(column(&folder, data, "label"), labels, "{data}");
    }
    assert_eq!(
        folder
            .feed("predict model.tgm", two)
            .ok()
            .out
            .lines()
            .count(),
        2
    );
    let lines = follow_remedy(&folder, "predict model.tgm bird/Junk", "--format text", 2);
    assert_eq!(lines.out.lines().count(), in_mbox(SPAM).lines().count());
}

#[test]
fn lines_that_resemble_mail_stay_lines() {
    let folder = with_mail_model();
    for text in [
        "From 9:00 on\nMonday: closed\nthanks\n",
        "Subject: a\nSubject: b\nSubject: c\n",
    ] {
        folder.write("d.txt", text);
        assert_eq!(column(&folder, "d.txt", "text").len(), 3);
    }
}

#[test]
fn a_model_remembers_that_it_reads_mail() {
    let folder = with_mail_model();
    let encoded = "Subject: =?utf-8?b?Y2hlYXA=?=\n\npills\n";
    folder
        .write("typed/spam/a", encoded)
        .write("typed/ham/a", "Subject: lunch\n\nnoon\n");
    let train = "train typed --method multinomial -o model.tgm";
    follow_remedy(&folder, train, "--format mail", 2);
    assert_eq!(column(&folder, "typed/spam", "text"), ["cheap\npills"]);
    assert_eq!(column(&folder, "typed/spam/a", "text"), ["cheap\npills"]);
    assert_eq!(
        folder.run("eval model.tgm typed --json").json()["accuracy"],
        1.0
    );

    folder.run("update model.tgm --add typed -o twice.tgm").ok();
    let doubled = folder.model_of("typed typed --format mail");
    assert!(folder.read("twice.tgm") == doubled);

    folder.run("lm train typed --format mail -o lm.tgm").ok();
    assert_eq!(
        folder
            .run("lm score lm.tgm typed/spam/a --json")
            .rows()
            .len(),
        1
    );
}

#[test]
fn html_keeps_its_words_apart_and_its_links() {
    let folder = with_mail_model();
    for (html, text) in [
        (
            r#"<td>one</td><td>two</td><a href="http://a.example/x">here</a>"#,
            "one two here\nhttp://a.example/x",
        ),
        (
            r#"<style type="text/css">a>b{}</style><div>ch<b>ea</b>p</div><li>caf&eacute;<br class=x>1 < 2"#,
            "cheap\ncafé\n1 < 2",
        ),
        (
            "<A HREF='http://b.example'>http://b.example</A> <a href=#top>up</a> <a href=mailto:c@example.org?subject=x>us</a>",
            "http://b.example up us\nc@example.org",
        ),
    ] {
        folder.write("a.eml", format!("Content-Type: text/html\n\n{html}"));
        assert_eq!(column(&folder, "a.eml", "text"), [text]);
    }
}

#[test]
fn forwarded_messages_and_html_beside_blank_text_are_read() {
    let folder = with_mail_model();
    let two_parts = |kind: &str, first: &str, second: &str| {
        format!(
            "Subject: Fwd\nContent-Type: multipart/{kind}; boundary=b\n\n--b\nContent-Type: text/plain\n\n{first}\n--b\nContent-Type: {second}\n--b--\n"
        )
    };
    folder
        .write(
            "a.eml",
            two_parts("mixed", "look", &format!("message/rfc822\n\n{SPAM}")),
        )
        .write(
            "b.eml",
            two_parts("alternative", " ", "text/html\n\n<p>hello"),
        );
    assert_eq!(
        column(&folder, "a.eml b.eml", "text"),
        ["Fwd\nlook\noffer\ncheap pills", "Fwd\nhello"]
    );
}

#[test]
fn a_folder_of_messages_is_filtered_file_by_file() {
    let folder = with_mail_model();
    let mailbox = [in_mbox(SPAM), in_mbox(HAM), in_mbox(SPAM)].concat();
    folder
        .write("in/1", SPAM)
        .write("in/2", HAM)
        .write("in/old/3.eml", SPAM)
        .write("in/old/box", mailbox);
    let summary = folder
        .run(&format!("filter in {DROP} -o out --rejected no --json"))
        .json();
    assert_eq!([&summary["rows_in"], &summary["rows_out"]], [6, 2]);
    assert_eq!(files_in(&folder, "out"), ["2", "old/box"]);
    assert_eq!(files_in(&folder, "no"), ["1", "old/3.eml", "old/box"]);
    assert_eq!([folder.text("out/2"), folder.text("no/1")], [HAM, SPAM]);
    assert_eq!(folder.text("out/old/box"), in_mbox(HAM));
    assert_eq!(folder.text("no/old/box"), in_mbox(SPAM).repeat(2));

    // Another condition takes back the copies that it drops, and only those.
    folder
        .run("filter in --keep model.tgm spam 0.6 -o out")
        .ok();
    assert_eq!(files_in(&folder, "out"), ["1", "old/3.eml", "old/box"]);
    folder.write("out/1", "mine");
    folder
        .run(&format!("filter in {DROP} -o out"))
        .ok()
        .says(&["out/1 is not from this run"]);
    assert_eq!(folder.text("out/1"), "mine");
}

#[test]
fn mail_into_one_file_gives_an_mbox() {
    let folder = with_mail_model();
    let mailbox = [in_mbox(HAM), in_mbox(SPAM), in_mbox(HAM)].concat();
    folder.write("in.mbox", &mailbox);
    folder
        .run(&format!(
            "filter in.mbox {DROP} -o out.mbox --rejected no.mbox"
        ))
        .ok();
    assert_eq!(folder.text("out.mbox"), in_mbox(HAM).repeat(2));
    assert_eq!(folder.text("no.mbox"), in_mbox(SPAM));
    folder
        .feed(&format!("filter {DROP} -o piped.mbox"), mailbox)
        .ok();
    assert_eq!(folder.text("piped.mbox"), in_mbox(HAM).repeat(2));

    folder
        .run(&format!("filter known in.mbox {DROP} -o all.mbox.gz"))
        .ok();
    assert_eq!(
        column(&folder, "all.mbox.gz", "text"),
        ["lunch\nat noon\n\nFrom here"; 3]
    );
    folder
        .run(&format!("filter known/ham/1.eml {DROP} -o one.eml"))
        .ok();
    assert_eq!(folder.text("one.eml"), HAM);
    folder
        .run(&format!("filter known {DROP} -o two.eml"))
        .fails(&["one message", ".mbox"]);

    let scored = format!("filter in.mbox {DROP} --scores -o out");
    folder
        .run(&format!("{scored}.mbox"))
        .fails(&["unchanged", ".jsonl"]);
    folder.run(&format!("{scored}.jsonl")).ok();
    assert_eq!(
        folder.text("out.jsonl").matches("probability_spam").count(),
        2
    );
}

#[test]
fn select_keeps_whole_messages() {
    let folder = Folder::new();
    folder.write("sample.txt", "offer\ncheap pills\n".repeat(3));
    folder.write("in/1", HAM).write("in/2", SPAM);
    let select = "select in --like sample.txt --fraction";
    folder.run(&format!("{select} 0.5 -o out")).ok();
    assert_eq!(files_in(&folder, "out"), ["2"]);
    assert_eq!(folder.text("out/2"), SPAM);
    folder.run(&format!("{select} 0.5 -o out.mbox")).ok();
    assert!(folder.text("out.mbox").ends_with(&format!("1970\n{SPAM}")));
}

#[test]
fn a_selection_goes_into_a_folder_again_and_again() {
    let folder = Folder::new();
    folder
        .write("box/cur/1", SPAM)
        .write("box/cur/2", HAM)
        .write("like.txt", "lunch at noon\nlunch at noon\n");
    let select = "select box --like like.txt --fraction";
    folder.run(&format!("{select} 1 -o out/")).ok();
    assert_eq!(files_in(&folder, "out"), ["cur/1", "cur/2"]);
    folder.run(&format!("{select} 0.5 -o out")).ok();
    assert_eq!(files_in(&folder, "out").len(), 1);
    folder.write("out/cur/3", HAM);
    folder
        .run(&format!("{select} 0.5 -o out"))
        .ok()
        .says(&["out/cur/3", "earlier run"]);
    folder
        .run(&format!("{select} 1 -o like.txt"))
        .fails(&["like.txt"]);
    folder
        .run("select box --like out/cur/3 -o out")
        .fails(&["within each other"]);
}

#[test]
fn apple_mail_messages_are_decoded() {
    let folder = with_mail_model();
    let framed = format!(
        "{:<10}\n{SPAM}<?xml version=\"1.0\"?><plist/>\n",
        SPAM.len()
    );
    folder
        .write("apple/Junk.mbox/Data/Messages/1.emlx", &framed)
        .write("apple/Junk.mbox/Data/Messages/2.partial.emlx", &framed)
        .write("apple/Junk.mbox/Data/Attachments/2/2/a.pdf", "%PDF");
    assert_eq!(column(&folder, "apple", "text"), ["offer\ncheap pills"; 2]);
    assert_eq!(column(&folder, "apple", "label"), ["Junk"; 2]);
    for output in ["all.mbox", "all/"] {
        folder
            .run(&format!("filter apple --keep model.tgm spam 0 -o {output}"))
            .ok();
    }
    assert_eq!(
        column(&folder, "all.mbox", "text"),
        ["offer\ncheap pills"; 2]
    );
    assert_eq!(folder.text("all/Junk.mbox/Data/Messages/1.emlx"), framed);
}

#[test]
fn mail_without_a_charset_is_read_in_the_given_encoding() {
    let folder = with_mail_model();
    let multipart = b"Subject: =?utf-8?q?th=C3=A9?=\nContent-Type: multipart/mixed; boundary=b\n\n\
        --b\nContent-Transfer-Encoding: quoted-printable\n\ncr=E8me\n\
        --b\nContent-Type: text/plain; charset=utf-8\n\nd\xC3\xA9j\xC3\xA0\n\
        --b\nContent-Type: message/rfc822\n\nSubject: \xE0\nContent-Transfer-Encoding: base64\n\n6XTp\n\
        --b--\n";
    folder
        .write("old/1.eml", b"Subject: caf\xE9\n\nna\xEFve\n")
        .write("old/2.eml", multipart)
        .write("old/3.eml", HAM);
    let predict = "predict model.tgm old";
    folder
        .run(predict)
        .ok()
        .says(&["2 messages lost characters"]);
    let mended = follow_remedy(&folder, predict, "--encoding", 2);
    assert!(!mended.err.contains("lost"), "{}", mended.err);
    let texts = column(&folder, "old --encoding latin1", "text");
    assert_eq!(texts[..2], ["café\nnaïve", "thé\ncrème\ndéjà\nà\nété"]);
}

#[test]
fn an_unfinished_forwarded_message_does_not_end_the_run() {
    let folder = Folder::new();
    folder.model_of("china.csv");
    let forwarded = "Content-Type: message/rfc822\n\nFrom: b@example.com\n";
    let start = "From: a@example.com\nContent-Type: multipart/mixed; boundary=b\n\n--b\n";
    folder.write(
        "m/1.eml",
        format!("{start}{forwarded}{forwarded}\nA body.\n--b--\n"),
    );
    folder.write("m/2.eml", "From: a@example.com\n\nTokyo Japan\n");
    let rows = folder
        .run("predict model.tgm m --skip-bad-rows --json")
        .rows();
    assert_eq!(rows.last().unwrap()["label"], "j");
}

#[test]
fn lines_may_end_in_a_lone_carriage_return() {
    let folder = with_mail_model();
    let spam = SPAM.replace("\r\n", "\n");
    let mailbox = in_mbox(&spam) + &in_mbox(HAM);
    for (name, content) in [("one.eml", &spam), ("two.mbox", &mailbox)] {
        folder.write(name, content);
        let expected = column(&folder, name, "text");
        assert!(expected[0].contains("cheap pills"));
        folder.write(name, content.replace('\n', "\r"));
        assert_eq!(column(&folder, name, "text"), expected);
    }
}
