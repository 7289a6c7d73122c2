use serde_json::json;

use crate::support::Folder;

const CLEAN: &str = "text,label\nmy card was charged twice,billing\nwhere is my café order,delivery\nplease refund the fee,billing\nthe parcel is late,delivery\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{text}")
        .encode_utf16()
        .flat_map(bytes)
        .collect()
}

#[test]
fn a_table_as_people_save_it_gives_the_clean_model() {
    let folder = Folder::new();
    let clean = folder.write("clean.csv", CLEAN).model_of("clean.csv");
    let quoted: String = CLEAN
        .lines()
        .map(|line| format!("\"{}\"\n", line.replace(',', "\", \"")))
        .collect();
    let texts = [
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().to_owned(),
        format!("\u{FEFF}{CLEAN}"),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        format!("Tickets, all queues; \"March\"\n\n{CLEAN}"),
        format!("Comments,\nExported:,1 May\n,\n{CLEAN}"),
        format!("Export of tickets, by day\n{}", CLEAN.replace(',', ";")),
        CLEAN.replace('\n', "\n\n,\n"),
        CLEAN.replace('\n', ",,,\n"),
        CLEAN.replace("text,label", "Text, LABEL "),
        CLEAN.replace("please", "text,label\nplease"),
        CLEAN
            .lines()
            .enumerate()
            .map(|(n, line)| {
                format!(
                    "{},{line}\n",
                    if n == 0 { String::new() } else { n.to_string() }
                )
            })
            .collect(),
        quoted,
    ];
    let encoded = [
        utf16(CLEAN, u16::to_be_bytes),
        utf16(&CLEAN.replace(',', "\t"), u16::to_le_bytes),
    ];
    for bytes in texts.into_iter().map(String::into_bytes).chain(encoded) {
        for name in ["d.csv", "D.TSV"] {
            assert!(
                folder.write(name, &bytes).model_of(name) == clean,
                "{}",
                String::from_utf8_lossy(&bytes)
            );
        }
    }
    assert!(
        folder
            .write("d.txt", CLEAN.replace(',', "\t"))
            .model_of("d.txt")
            == clean
    );
    assert!(
        folder
            .write("d.csv", CLEAN.replace(',', ":"))
            .model_of("d.csv --separator :")
            == clean
    );
}

#[test]
fn quoted_cells_hold_line_breaks_and_quotes() {
    let folder = Folder::new();
    let expected = folder
        .write("d.jsonl", r#"{"text": "a \"b\",\nc", "label": "x"}"#)
        .model_of("d.jsonl");
    assert!(
        folder
            .write("d.csv", "text,label\r\n\"a \"\"b\"\",\r\nc\",x\r\n")
            .model_of("d.csv")
            == expected
    );
    assert!(
        folder
            .write("d.tsv", "text\tlabel\n\"a \"\"b\"\",\nc\"\tx\n")
            .model_of("d.tsv")
            == expected
    );
    assert!(
        folder
            .write("d.csv", "text,label\n'a \"b\",\nc',x\n")
            .model_of("d.csv --quote '")
            == expected
    );
}

#[test]
fn quoted_line_breaks_survive_block_boundaries() {
    let folder = Folder::new();
    folder.write(
        "d.csv",
        format!(
            "text,label\n{}",
            "\"one\ntwo,x\nthree\",a\n\"four\n\",b\n".repeat(30_000)
        ),
    );
    assert_eq!(
        folder
            .run("train d.csv --method multinomial -o m.tgm --json")
            .json()["label_documents"],
        json!([30_000, 30_000])
    );
}

#[test]
fn stray_quotes_in_a_tsv_lose_no_row_however_late_they_come() {
    let folder = Folder::new();
    for before in [2, 40_000] {
        let text = "ham\tsee you at home\n".repeat(before)
            + "spam\t\"win a prize\nham\tall is well\nham\tjust 12\"\nspam\t\"free\" money\nham\t\"open\n";
        let info = folder
            .write("d.tsv", text)
            .run("train d.tsv --method multinomial -o m.tgm --json")
            .json();
        assert_eq!(info["label_documents"], json!([before + 3, 2]));
    }
}

#[test]
fn other_encodings_need_their_name() {
    let folder = Folder::new();
    let clean = folder.write("clean.csv", CLEAN).model_of("clean.csv");
    folder.write("d.csv", CLEAN.chars().map(|c| c as u8).collect::<Vec<_>>());
    folder
        .run("train d.csv -o m.tgm")
        .fails(&["d.csv, line 3", "--encoding windows-1252"]);
    assert!(folder.model_of("d.csv --encoding windows-1252") == clean);
    folder
        .run("train d.csv --encoding klingon -o m.tgm")
        .misused(&["unknown encoding"]);
    folder
        .write("d.csv", &utf16(CLEAN, u16::to_le_bytes)[2..])
        .run("train d.csv -o m.tgm")
        .fails(&["utf-16le"]);
    assert!(folder.model_of("d.csv --encoding UTF-16LE") == clean);
}

#[test]
fn no_row_is_lost_without_a_header() {
    let folder = Folder::new();
    for (text, rows) in [
        (CLEAN.replace("text,label\n", ""), 4),
        ("good movie,pos\nbad movie,neg\n".into(), 2),
        ("question,is the shop open today?\npraise,what a fine shop\nquestion,when is it shut?\n".into(), 3),
        ("1,a fine film\n0,a dull film\n".into(), 2),
    ] {
        let run = folder.write("d.csv", &text).run("train d.csv -o m.tgm --json").says(&["no header"]);
        assert_eq!(run.json()["documents"], rows, "{text}");
    }
    folder.write("d.csv", CLEAN.replace("text,label", "v1,v2"));
    assert_eq!(
        folder
            .run("train d.csv -o m.tgm --json")
            .says(&["as the header", "text from column \"v1\""])
            .json()["documents"],
        4
    );
    assert_eq!(
        folder.run("train d.csv -o m.tgm --json --header no").json()["documents"],
        5
    );
    folder.write(
        "d.csv",
        format!(
            "How can we help you today?,Queue\n{}",
            "the parcel is late,delivery\n".repeat(30)
        ),
    );
    folder.run("train d.csv -o m.tgm").fails(&["--header yes"]);
}

#[test]
fn unclear_columns_are_listed_and_chosen_ones_remembered() {
    let folder = Folder::new();
    folder.write("d.csv", "Subject,Details,Queue,Owner\nlate,parcel missing,delivery,team 1\nfee,charged twice,billing,team 2\n");
    folder.run("train d.csv --header yes -o m.tgm").fails(&[
        "--text COL --label COL",
        "\"Details\", such as \"parcel missing\"",
    ]);
    folder
        .run("train d.csv --text subject --label nope -o m.tgm")
        .fails(&["no column \"nope\"", "\"Queue\""]);
    folder.model_of("d.csv --text subject --text 2 --label QUEUE");
    folder.write("new.csv", "details,id,subject\nparcel,1,\n,2,fee\n");
    let rows = folder.run("predict model.tgm new.csv --json").rows();
    assert_eq!(
        [&rows[0]["label"], &rows[1]["label"]],
        ["delivery", "billing"]
    );
    assert_eq!(
        folder.run("eval model.tgm d.csv --json").json()["accuracy"],
        1.0
    );
    folder
        .write("new.csv", "details,id\nparcel,1\n")
        .run("predict model.tgm new.csv")
        .fails(&["not all are here"]);
    folder
        .write("d.csv", "body,message,label\na,b,c\n")
        .run("train d.csv -o m.tgm")
        .fails(&["not evident", "--text COL"]);
}

#[test]
fn a_table_of_one_column_keeps_its_commas() {
    let folder = Folder::new();
    folder.model_of("china.csv");
    let rows = folder
        .write("d.csv", "text\nwell, Tokyo\nyes, Japan\n\"\"\n")
        .run("predict model.tgm d.csv --json")
        .rows();
    assert_eq!(
        rows.iter()
            .map(|row| row["label"].as_str().unwrap())
            .collect::<Vec<_>>(),
        ["j", "j", "c"]
    );
}

#[test]
fn a_malformed_row_stops_the_run_or_is_reported() {
    let folder = Folder::new();
    let clean = folder.write("clean.csv", CLEAN).model_of("clean.csv");
    for (row, cause) in [
        ("too, many,cells", "3 cells"),
        ("too few", "1 cell"),
        ("\"never closed,x", "never closed"),
        ("\"a\" b,x", "--quote none"),
    ] {
        folder
            .write("d.csv", CLEAN.replace("please", &format!("{row}\nplease")))
            .write("m.tgm", "precious");
        folder
            .run("train d.csv -o m.tgm")
            .fails(&["d.csv, line 4", cause, "--skip-bad-rows"]);
        assert_eq!(folder.text("m.tgm"), "precious");
        folder
            .run("train d.csv --method multinomial -o m.tgm --skip-bad-rows")
            .ok()
            .says(&["skipped 1 bad row", "line 4"]);
        assert!(folder.read("m.tgm") == clean);
    }
}

#[test]
fn a_column_of_labels_is_not_taken_for_the_missing_text() {
    let folder = Folder::new();
    folder.run("train china.csv -o m.tgm").ok();
    folder.write("bare.csv", "id,label,\n1,c,\n2,j,\n");
    let refusal = folder
        .run("predict m.tgm bare.csv")
        .fails(&["which column holds the text", "--text"]);
    assert!(!refusal.err.contains("(no name)"), "{}", refusal.err);
}
