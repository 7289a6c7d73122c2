//! Phrases, vocabularies, dictionaries, alphabets and n-best lists as people save them.

use std::io::Cursor;

use rust_xlsxwriter::Workbook;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{Folder, assert_near};

const LETTERS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ'";

fn workbook(rows: &[&[&str]]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    for (row, cells) in (0..).zip(rows) {
        for (column, &cell) in (0..).zip(*cells) {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number).unwrap(),
                Err(_) => sheet.write(row, column, cell).unwrap(),
            };
        }
    }
    workbook.save_to_buffer().unwrap()
}

/// Checks that `command` writes the same `out` with each of the files in place of `LIST`.
#[track_caller]
fn assert_all_alike(command: &str, files: &[(&str, &[u8])]) {
    let folder = Folder::new();
    folder.write("prose.txt", "Let's take the red fox, it isn't well-known\n");
    let mut outputs = Vec::new();
    for (name, content) in files {
        folder.write(name, content);
        folder.run(&command.replace("LIST", name)).ok();
        outputs.push(folder.read("out"));
        assert!(outputs[0] == outputs[outputs.len() - 1], "{name}");
    }
}

#[test]
fn phrases_from_a_spreadsheet_keep_their_factors() {
    let rows: [&[&str]; 5] = [
        &["Our range"],
        &["Product", "Factor"],
        &["zorvex plus", "20"],
        &["flimbex", "2.5"],
        &["quillo"],
    ];
    assert_all_alike(
        "lm train animals.txt --phrases LIST -o out",
        &[
            ("clean.txt", b"zorvex plus\t20\nflimbex\t2.5\nquillo\n"),
            (
                "noted.txt",
                b"# new\nProduct list\nzorvex plus\t20\nflimbex\t2.5\nquillo\n",
            ),
            (
                "quoted.tsv",
                b"\"zorvex plus\"\t\"20\"\nflimbex\t2.5\nquillo\n",
            ),
            (
                "bare.csv",
                b"zorvex plus,20\r\n,\r\nflimbex,2.5\r\nquillo\r\n",
            ),
            (
                "german.csv",
                b"Produkt;Faktor\nzorvex plus;20\nflimbex;2,5\nquillo;\n",
            ),
            (
                "indented.csv",
                b",zorvex plus,20\n,\"flimbex\",\"2,5\"\n,quillo,\n",
            ),
            (
                "pandas.csv",
                b",name,factor\n0,zorvex plus,20\n1,flimbex,2.5\n2,quillo,\n",
            ),
            ("book.xlsx", &workbook(&rows)),
        ],
    );
}

#[test]
fn a_spoilt_factor_makes_no_header_of_its_row() {
    let folder = Folder::new();
    for factor in ["n/a", "about 20", "#REF!", "ten"] {
        folder.write("names.csv", format!("zorvex,{factor}\nflimbex,3\n"));
        let run = folder.run("lm train animals.txt --phrases names.csv -o out");
        run.fails(&["line 1", "zorvex"]);
    }
}

#[test]
fn a_lexicon_from_a_spreadsheet_gives_its_words() {
    let rows: [&[&str]; 3] = [
        &["Word", "Pronunciation"],
        &["red", "R EH1 D"],
        &["fox", "F AA1 K S"],
    ];
    assert_all_alike(
        "lm train animals.txt --vocabulary LIST -o out",
        &[
            ("clean.txt", b"red\nfox\n"),
            ("numbered.csv", b"id,word,count\n1,red,30\n2,fox,7\n"),
            ("column.csv", b"Words\nred\nfox\n"),
            ("commas.csv", b"word,phones\nred,R EH1 D\nfox,F AA1 K S\n"),
            ("semicolons.csv", b"red;R EH1 D\nfox;F AA1 K S\n"),
            ("book.xlsx", &workbook(&rows)),
        ],
    );
}

#[test]
fn a_comma_may_be_a_word_of_a_csv_file() {
    assert_all_alike(
        "lm train animals.txt --vocabulary LIST -o out",
        &[
            ("clean.txt", b"red\n,\nfox\n"),
            ("column.csv", b"red\n,\nfox\n"),
            ("counted.csv", b"red,3\n,,2\nfox,1\n"),
            ("quoted.csv", b"red,3\n\",\",2\nfox,1\n"),
        ],
    );
}

#[test]
fn a_dictionary_takes_no_scores_into_its_phrases() {
    let rows: [&[&str]; 3] = [&["Term", "Score"], &["Tokyo Japan", "3"], &["Macao", "-1"]];
    assert_all_alike(
        "train china.csv --method multinomial --dictionary places=LIST -o out",
        &[
            ("clean.txt", b"Tokyo Japan\nMacao\n"),
            ("scored.txt", b"Tokyo Japan\t3\nMacao\t-1\n"),
            ("book.xlsx", &workbook(&rows)),
        ],
    );
}

#[test]
fn an_alphabet_takes_no_letters_from_its_heading_or_its_numbers() {
    let lines = |line: fn(usize, char) -> String| -> String {
        let letters = LETTERS.chars().enumerate();
        letters.map(|(id, letter)| line(id, letter)).collect()
    };
    let column = lines(|_, letter| format!("{letter}\n"));
    let numbered = lines(|id, letter| format!("{letter},{id}\n"));
    let printed = lines(|_, letter| format!(", '{letter}'")).replace("'''", "\"'\"");
    assert_all_alike(
        "prepare prose.txt --alphabet LIST --format text -o out",
        &[
            ("clean.txt", LETTERS.as_bytes()),
            (
                "titled.txt",
                format!("Alphabet of model two\n\n{column}").as_bytes(),
            ),
            ("column.csv", format!("Letter\n{column}").as_bytes()),
            (
                "ids.csv",
                format!("token,id\n<pad>,99\n{numbered}").as_bytes(),
            ),
            (
                "reversed.csv",
                lines(|id, letter| format!("{id};{letter}\n")).as_bytes(),
            ),
            ("printed.txt", format!("['<pad>'{printed}]").as_bytes()),
        ],
    );
}

#[test]
fn words_that_a_lexicon_lacks_or_spells_otherwise_are_named() {
    let folder = Folder::new();
    folder.write("letters.txt", LETTERS.to_lowercase());
    folder.write("words.txt", "!SIL\n[noise]\nred\nfox\ncafé\n");
    folder.write("names.txt", "zorvex\n");
    let training =
        "lm train animals.txt --alphabet letters.txt --vocabulary words.txt --phrases names.txt";
    for limit in [
        "--order 2",
        "--max-ngrams 12",
        "--max-ngrams 12 --smoothing katz",
    ] {
        let run = folder.run(&format!("{training} {limit} -o m.arpa")).ok();
        assert_eq!(run.err.matches("add 1 word: \"zorvex\"").count(), 1);
        run.says(&["changes 1 word of the vocabulary: \"café\" to \"cafe\""]);
        let model = folder.text("m.arpa");
        assert!(model.contains("cafe") && !model.contains("sil") && !model.contains("noise"));
    }
}

#[test]
fn a_name_in_another_case_than_all_words_gets_a_warning() {
    let folder = Folder::new();
    let words: Vec<String> = (0..100).map(|number| format!("W{number}")).collect();
    folder.write("text.txt", words.join(" "));
    folder.write("names.txt", "Zorvex\n");
    folder.run("lm train text.txt -o m.arpa").ok();
    let run = folder.run("lm boost m.arpa --phrases names.txt -o b.arpa");
    run.ok()
        .says(&["\"Zorvex\" has a small letter", "--alphabet"]);
}

#[test]
fn word_errors_are_counted_in_the_alphabet_and_a_column_settles_its_commas() {
    let folder = Folder::new();
    folder.write("letters.txt", LETTERS);
    folder
        .run("lm train animals.txt --alphabet letters.txt -o m.tgm")
        .ok();
    folder.write(
        "lists.csv",
        "clip;text;score;truth\n1;RED\u{A0}FOX 4;-2,194;Red fox, 5.\n1;OLD HEN;-6,51;\n",
    );
    let flags = "--group clip --score score --truth truth --lm-weight 0 --word-bonus 0 --json";
    let rates = folder
        .run(&format!("lm rescore m.tgm lists.csv {flags}"))
        .json();
    // The first wins with -2.194, and has one of three words wrong.
    assert_near(&rates["word_error_rate"], 1.0 / 3.0, 1e-9);
}

#[test]
fn a_word_document_is_refused_as_one() {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    archive
        .start_file("word/document.xml", SimpleFileOptions::default())
        .unwrap();
    let folder = Folder::new();
    folder.write("note.docx", archive.finish().unwrap().into_inner());
    folder
        .run("prepare note.docx")
        .fails(&["Word document", "plain text"]);
}

#[test]
fn a_phrase_that_looks_like_a_heading_stays_below_a_header() {
    let folder = Folder::new();
    folder.write("names.csv", "phrase\nIndex\nzorvex\n");
    folder
        .run("lm train animals.txt --phrases names.csv -o m.arpa")
        .ok();
    assert!(folder.text("m.arpa").contains("\tIndex\t"));
}
