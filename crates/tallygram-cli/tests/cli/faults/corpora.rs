//! Count files, tables of frequencies and indexes, as those who explore a corpus meet them.

use crate::support::Folder;

#[test]
fn a_bad_first_count_is_not_taken_for_a_header() {
    let folder = Folder::new();
    for first in ["red\t3x", "text\t12k", "red\t#N/A", "red\t####", "red\tNA"] {
        let rows = format!("{first}\nfox\t20\nhen\t1\n");
        folder.write("c.txt", &rows).write("c.tsv", &rows);
        folder.write("c.csv", rows.replace('\t', ","));
        for input in ["c.txt --counts", "c.csv --counts", "c.tsv --weight 2"] {
            let train = format!("lm train {input} -o m.tgm");
            folder.run(&train).fails(&["header or a row of data"]);
            let as_data = format!("{train} --header no");
            folder.run(&as_data).fails(&["line 1"]);
        }
    }
}

#[test]
fn a_first_count_with_marks_for_thousands_is_counted() {
    let folder = Folder::new();
    for first in ["red;1 234 567", "red;1,234,567", "text;1'234'567"] {
        folder.write("c.csv", format!("{first}\nfox;20\nhen;1\n"));
        for flag in ["--counts", "--weight 2"] {
            let train = format!("lm train c.csv --separator ; {flag} --no-boundaries");
            let model = folder.run(&format!("{train} -o m.tgm --json")).json();
            assert_eq!(model["tokens"], 1_234_567 + 20 + 1, "{first} {flag}");
        }
    }
}

#[test]
fn a_header_may_start_with_a_digit() {
    let folder = Folder::new();
    folder.write("q.csv", "query,2019_hits\nfox,20\nhen,1\n");
    for flags in ["--weight 2019_hits", "--weight 2 --header yes"] {
        let counts = folder.run(&format!("count q.csv --no-boundaries {flags}"));
        assert_eq!(counts.ok().out, "fox\t20\nhen\t1\n");
    }
}

#[test]
fn frequencies_in_a_text_file_point_to_its_format() {
    let folder = Folder::new();
    folder.write("q.txt", "fox\t20\nhen\t1\n");
    let count = "count q.txt --weight 2 --no-boundaries";
    folder.run(count).fails(&["--format tsv"]);
    let counts = folder.run(&format!("{count} --format tsv")).ok();
    assert_eq!(counts.out, "fox\t20\nhen\t1\n");
}

#[test]
fn phrases_without_spaces_are_not_taken_for_words_unremarked() {
    let folder = Folder::new();
    folder.write("zh.txt", "这个手机的质量很好我很喜欢\n送货太慢了\n");
    folder.write("th.txt", "วันนี้อากาศดีมากเราไปเที่ยวทะเลกัน\n");
    folder.write("cut.txt", "这个 手机 的 质量 很 好\n送货 太 慢 了\n");
    for command in ["count", "index -o i.tgi"] {
        for file in ["zh.txt", "th.txt"] {
            let run = folder.run(&format!("{command} {file}"));
            run.ok().says(&["without spaces", "--tokenizer folded"]);
        }
        for input in ["cut.txt", "zh.txt --tokenizer folded"] {
            let run = folder.run(&format!("{command} {input}")).ok();
            assert!(!run.err.contains("without spaces"), "{}", run.err);
        }
    }
}

#[test]
fn errors_do_not_take_an_index_for_a_model() {
    let folder = Folder::new();
    folder.run("index animals.txt -o a.tgi").ok();
    let index = folder.read("a.tgi");
    folder.write("cut.tgi", &index[..index.len() - 1]);
    let damaged = folder.run("search cut.tgi fox").fails(&["damaged"]);
    assert!(!damaged.err.contains("model"), "{}", damaged.err);
    folder.run("count a.tgi").fails(&["or an index"]);
    let other_case = folder.run("explain a.tgi fox --case lower");
    other_case.fails(&["this index was built with"]);
}
