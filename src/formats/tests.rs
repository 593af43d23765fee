//! One dataset in every format and spelling, and files that are broken.

use std::io::Write;

use proptest::prelude::*;
use proptest::sample::select;

use crate::data::{Dataset, Role};
use crate::run::Run;
use crate::testing::{cases, csv, libsvm, read, rows, settings, start};

type Rows = Vec<(Vec<f64>, bool)>;

fn values(data: &Dataset) -> Rows {
    let run = start(data, "scale=none");
    let train = &run.prepared().problem.train;
    let matrix = train.x.matrix().unwrap();
    (0..train.len())
        .map(|row| {
            ((0..matrix.width()).map(|column| matrix.row(row).get(column)).collect(), train.class[row].is_positive())
        })
        .collect()
}

fn arff(rows: &Rows, sparse: bool) -> String {
    let attributes: String = (0..rows[0].0.len()).map(|column| format!("@ATTRIBUTE 'f {column}' real\n")).collect();
    let line = |(values, positive): &(Vec<f64>, bool)| {
        let cells =
            values.iter().map(f64::to_string).chain([if *positive { "\"yes\"" } else { "no" }.into()]).enumerate();
        match sparse {
            true => format!(
                "{{{}}}\n",
                cells
                    .filter(|cell| !["0", "no"].contains(&&*cell.1))
                    .map(|(i, cell)| format!("{i} {cell}"))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
            false => cells.map(|cell| cell.1).collect::<Vec<_>>().join(",") + "\n",
        }
    };
    format!(
        "% made up\n@relation r\n{attributes}@attribute class {{no, yes}}\n@data\n{}",
        rows.iter().map(line).collect::<String>()
    )
}

fn table(rows: &Rows, separator: &str, [comma, quoted, header, indexed]: [bool; 4], above: &str) -> String {
    let comma = comma && (quoted || separator.trim() != ",");
    let spell = |cell: &str| if comma { cell.replace('.', ",") } else { cell.into() };
    let spell = |cell: &str| if quoted { format!("\"{}\"", spell(cell)) } else { spell(cell) };
    let line = |(number, line): (usize, &str)| {
        let index = (indexed && header).then(|| if number == 0 { "id".into() } else { format!("r{number}") });
        index.iter().map(String::as_str).chain(line.split(',')).map(spell).collect::<Vec<_>>().join(separator)
            + if number == 3 { "\n\n" } else { "\n" }
    };
    let above = if header { above } else { "" };
    above.to_owned() + &csv(rows).lines().enumerate().skip(usize::from(!header)).map(line).collect::<String>()
}

fn stored(text: &str, line_end: &str, charset: &str, gzip: bool) -> Vec<u8> {
    let text = text.trim_end().replace('\n', line_end);
    let bytes: Vec<u8> = match charset {
        "marked" => format!("\u{feff}{text}").into(),
        "le" => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "be" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        "1252" => encoding_rs::WINDOWS_1252.encode(&text).0.into(),
        _ => text.into(),
    };
    let member = |part: &[u8]| {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(part).unwrap();
        packer.finish().unwrap()
    };
    if gzip { bytes.chunks(100).flat_map(member).collect() } else { bytes }
}

proptest! {
    #![proptest_config(cases(400))]

    #[test]
    fn every_format_and_spelling_reads_back_the_same(
        seed: u64, width in 1..5usize, format in 0..8u8, habits: [bool; 4], gzip: bool,
        separator in select(vec![",", ";", "\t", "|", "  ", ", ", " ; "]),
        above in select(vec!["", "Données du 3 mai\n\n", "# one, two\n# three\n"]),
        line_end in select(vec!["\n", "\r\n", "\r"]),
        charset in select(vec!["utf-8", "marked", "le", "be", "1252"]),
    ) {
        let rows = rows(seed, 25, width);
        let text = match format {
            0 => libsvm(&rows),
            1 | 2 => arff(&rows, format == 2),
            _ => table(&rows, separator, habits, above),
        };
        let data = read(stored(&text, line_end, charset, gzip), "").map_err(|error| TestCaseError::fail(format!("{error}\n{text}")))?;
        prop_assert_eq!(values(&data), rows, "{}", text);
    }

    #[test]
    fn a_damaged_file_never_panics(format in 0..5usize, damage in prop::collection::vec((any::<u16>(), 0..3u8, select(b"\"',;:{}@>%#\n\r\t \0\xff\xc3e-.19".to_vec())), 1..8)) {
        let rows = rows(1, 6, 2);
        let fasta = ">a label=x\nACGT\nAC\n>b label=y\nTTNA\n".into();
        let mut bytes = [csv(&rows), libsvm(&rows), arff(&rows, false), arff(&rows, true), fasta][format].clone().into_bytes();
        for (place, how, byte) in damage {
            let place = usize::from(place) % bytes.len();
            match how {
                0 => bytes[place] = byte,
                1 => bytes.insert(place, byte),
                _ => drop(bytes.remove(place)),
            }
        }
        match read(&bytes, "").and_then(|data| Run::new(&data, &settings("max-steps=20"))) {
            Ok(mut run) => prop_assert!(!run.finish().name().is_empty() && run.steps() <= 20),
            Err(error) => prop_assert!(error.to_string().contains("file"), "{error}"),
        }
    }
}

#[test]
fn numbers_are_read_in_the_spelling_that_the_file_settles() {
    let files = [
        ("a;b;y\n1.234;0,5;p\n2;1,25;q\n", [1234.0, 0.5]),
        ("a,b,y\n\"1,234\",0.5,p\n2,1.25,q\n", [1234.0, 0.5]),
        ("a;b;y\n1,234;0,5;p\n2;1;q\n", [1.234, 0.5]),
        ("a,b,y\n\"$1,234.50\",12%,p\n$2,7%,q\n", [1234.5, 12.0]),
        ("a;b;y\n1 234,5 €;3 kg;p\n2 €;4 kg;q\n", [1234.5, 3.0]),
        ("sep=;\na;b;y\n1;2;p\n3;4;q\n", [1.0, 2.0]),
        ("# a b y\n1 2 0\n3 4 1\n", [1.0, 2.0]),
        ("\"a\" \"b\" \"y\"\n\"1\" 5 6 \"p\"\n\"2\" 7 8 \"q\"\n", [5.0, 6.0]),
        ("Report,,,\n,,,\na,,b,y\n1,,2,p\n3,,4,q\n", [1.0, 2.0]),
        ("a,when,b,y\n1,2024-01-05,2,p\n3,2024-01-05,4,q\n", [1.0, 2.0]),
    ];
    for (text, first_row) in files {
        assert_eq!(values(&read(text, "").unwrap())[0].0, first_row, "{text}");
    }
}

#[test]
fn a_fault_is_named_with_its_place_and_its_remedy() {
    let wide = "1,".repeat(100_001) + "\n";
    let many: String = (0..6006).map(|row| format!("c{},{}\n", row % 1001, row % 2)).collect();
    let faults: [(&[u8], &[&str]); 11] = [
        (b"a;y\n1,234;p\n2;q\n", &["line 2", "\"a\"", "--decimal"]),
        (b"a,b,c\n1.5,x,2.5\n2.5,y,2.5\n3.5,x,2.5\n", &["--label", "two values: b"]),
        (b"a,y\r\n1,p\r\n\r\n\r\n2,q,7\r\n3,p\r\n", &["line 5", "3 cells"]),
        (b"1 1:2\n0 1:nan\n1 1:3\n", &["line 2", "1:nan"]),
        (b"@relation r\n@attribute y {a,b}\n@data\nc\n", &["line 4", "\"c\""]),
        (b">s1 label=a\nAC\n>s2\nGT\n", &["line 3", "s2", "label=NAME"]),
        (b"PK\x03\x04....", &["damaged", "save it again"]),
        (b"\x1f\x8b\x08\0\0\0\0\0\0\x03\x4b", &["cut short"]),
        (b"a,y\n", &["no rows"]),
        (wide.as_bytes(), &["100,000"]),
        (many.as_bytes(), &["1,000 categories", "--ignore x1"]),
    ];
    for (bytes, says) in faults {
        let message = read(bytes, "").map(|data| data.len()).unwrap_err().to_string();
        assert!(says.iter().all(|part| message.contains(part)), "{message}");
    }
}

#[test]
fn columns_get_their_roles_and_rows_keep_their_ids() {
    let line = |row: usize| {
        format!("{},P{row},{},same,{},{}\n", row + 5, row * row % 7, ["female", "male"][row / 3 % 2], row % 2)
    };
    let data = read(format!("n,name,dose,site,sex,Class\n{}", (0..24).map(line).collect::<String>()), "").unwrap();
    let roles: Vec<&str> = data.provenance.roles.iter().map(|column| column.1.name()).collect();
    assert_eq!((roles, data.row_id(2)), (vec!["id", "unused", "feature", "unused", "feature", "label"], "7".into()));
    let sequences = read("1,ACGTACGTACGTACGTA\n0,TTGTACGTACGTACGTA\n1,ACGTACGTACGTACGGG\n", "").unwrap();
    assert_eq!((sequences.len(), &sequences.provenance.roles[1].1), (3, &Role::Sequence));
    assert_eq!(read(">chr=1 p=5 label=a\nAC\n>chr=1 p=9 label=b\nGT\n", "").unwrap().row_id(1), "chr=1 p=9 label=b");
}

#[test]
fn what_could_be_misread_is_read_rightly_or_refused() {
    let right = [
        ("#N/A,2,x\n5,3,y\n5,1,x\n5,2,y\n", 4, vec![5.0, 2.0]),
        ("name,2019,2020,status\nA,1.5,2,good\nB,2.5,3,bad\nC,3.5,1,good\nD,4,1,bad\n", 4, vec![1.5, 2.0]),
        ("1,5 2,5 0\n2,5 3,5 1\n3,5 1,5 0\n4,5 2,5 1\n", 4, vec![1.5, 2.5]),
        ("deck,y\n3rd,p\n3rd,q\n3rd,p\n1st,q\n", 4, vec![0.0, 1.0]),
    ];
    for (text, count, first_row) in right {
        let rows = values(&read(text, "").unwrap());
        assert_eq!((rows.len(), &rows[0].0), (count, &first_row), "{text}");
    }
    let unlabelled = Run::new(&read("a,sex,label\n1,f,\n2,m,\n", "").unwrap(), &settings("")).err().unwrap();
    assert!(unlabelled.to_string().contains("no labelled row"));
    let refused = [
        ("a,y\n1.1,p\n-,q\n2.2,p\n-,q\n3.3,p\n4.4,q\n", "\"-\""),
        ("a,y\n1.5k,p\n300,q\n2k,p\n4k,q\n900,p\n", "300 with no k"),
        ("a,b,y\n\"1,5\",1.234,p\n\"2,5\",2.345,q\n", "--decimal"),
        ("a,b,y\n1.5,2,p\n2,3,q\na,b,y\n3,1,p\n4,2,q\n", "line 4"),
        (">a label=p\nACGT>b label=n\nACGT\n", "middle of this line"),
    ];
    for (text, says) in refused {
        let message = read(text, "").map(|data| data.len()).unwrap_err().to_string();
        assert!(message.contains(says), "{message}");
    }
}

#[test]
fn a_chosen_id_keeps_its_spelling() {
    let data = read("section,x,label\n1.1,3,no\n1.10,4,yes\n", "id=section").unwrap();
    assert_eq!([data.row_id(0), data.row_id(1)], ["1.1", "1.10"]);
}

fn roles(data: &Dataset) -> Vec<&'static str> {
    data.provenance.roles.iter().map(|column| column.1.name()).collect()
}

fn classes(data: &Dataset) -> Vec<String> {
    data.labels.as_ref().unwrap().names.clone()
}

fn refusal(bytes: impl AsRef<[u8]>, words: &str) -> String {
    read(bytes, words).and_then(|data| Run::new(&data, &settings(words))).err().unwrap().to_string()
}

/// A table of 30 rows, whose first column is given.
fn with_column(heading: &str, cell: impl Fn(usize) -> String) -> String {
    let line = |row: usize| format!("{},{}.5,{}\n", cell(row), row % 7, row % 2);
    format!("{heading},dose,label\n{}", (0..30).map(line).collect::<String>())
}

#[test]
fn a_merge_by_case_is_reported_in_every_format_and_can_be_undone() {
    let files = [
        "gene,label\nAA,no\nAa.,yes\nbb,no\nAA,yes\n",
        "gene,x,label\nAA,1,no\nAa,2,yes\nAA,3,no\n",
        "x,label\n1,AA\n2,Aa\n3,bb\n",
        "AA 1:1\nAa 1:2\nbb 1:3\n",
        ">a label=AA\nAC\n>b label=Aa\nAG\n>c label=bb\nAT\n",
        "@relation r\n@attribute x numeric\n@attribute class string\n@data\n1,AA\n2,Aa\n3,bb\n",
    ];
    for text in files {
        let merged = read(text, "").unwrap();
        let apart = read(text, "keep-case=true").unwrap();
        let is_noted =
            |data: &Dataset| data.notes().iter().any(|note| note.contains("AA and Aa") && note.contains("--keep-case"));
        assert!(is_noted(&merged) && !is_noted(&apart) && !merged.reads_like(&apart), "{text}");
    }
    let declared =
        read("@relation r\n@attribute x numeric\n@attribute class {1,01,a,A}\n@data\n1,1\n2,01\n3,a\n4,A\n", "");
    assert_eq!(classes(&declared.unwrap()), ["01", "1", "A", "a"]);
}

#[test]
fn one_encoding_holds_for_the_whole_file() {
    let padding = "0.5,a,plain\n".repeat(40_000);
    for sign in ["bénin", "größe", "µg/L", "°C", "£5", "±", "São Paulo", "“x”", "€€€", "Ärger ÄÖÜ Öl"]
    {
        for before in ["", &padding] {
            let text = format!("x,note,label\n{before}{}", format!("1.5,b,{sign}\n2.5,c,plain\n").repeat(500));
            let data = read(encoding_rs::WINDOWS_1252.encode(&text).0, "").unwrap();
            assert!(classes(&data).contains(&sign.into()), "{sign}: {:?}", classes(&data));
        }
    }
    for (encoding, word) in [(encoding_rs::WINDOWS_1251, "здоровый пациент"), (encoding_rs::SHIFT_JIS, "陰性の結果")]
    {
        let text = format!("x,label\n{}", format!("1,{word}\n2,other\n").repeat(10));
        assert_eq!(classes(&read(encoding.encode(&text).0, "").unwrap()), ["other", word]);
    }

    let stray =
        ["x,note,label\n1,a,bénin\n".as_bytes(), padding.as_bytes(), b"2,caf\xe9,", "bénin\n".as_bytes()].concat();
    assert_eq!(classes(&read(&stray, "ignore=note").unwrap()), ["bénin", "plain"]);
    assert!(refusal(&stray, "").contains("line 40003: column \"note\" has bytes that are not UTF-8"));
    let used: [&[u8]; 4] =
        [b"1 1:1\n\xe9 1:2\n", b">a label=x\nA\xe9\n", b"#\n>a label=\xe9\nAC\n", b"\nx\xe9,y\n1,a\n2,b\n"];
    for bytes in used {
        assert!(refusal(bytes, "charset=utf-8").contains("line 2: "));
    }
    let unused: [&[u8]; 2] = [b"1 1:1 # \xe9\n0 1:2\n", b">a label=x caf\xe9\nAC\n>b label=y\nAG\n"];
    assert_eq!(unused.map(|bytes| read(bytes, "charset=utf-8").unwrap().len()), [2, 2]);
}

#[test]
fn a_stray_quote_swallows_no_row() {
    let rows = ["1|\"so|0", "2|\"a \"\"b\"\"\"|1", "3|20\"|0", "4|\"c|1"].join("\n");
    for separator in ["|", "\t"] {
        let data = read(format!("x|note|label\n{rows}").replace('|', separator), "id=none").unwrap();
        let notes: Vec<String> = (0..data.len()).map(|row| data.cells(row, 2)[1].1.clone()).collect();
        assert_eq!(notes, ["\"so", "a \"b\"", "20\"", "\"c"]);
    }
    assert!(refusal("x,note,label\n1,\"so,0\n2,b,1\n3,20\",0\n4,c,1\n", "").contains("line 2: a quote opens here"));
    assert!(refusal("note,label\nhi,a\n\"so,a\nho,b\nha,a\nno\",b\n", "").contains("line 3: a quote opens here"));
    // Cells that truly run over a line end still do.
    for text in ["x\tnote\tlabel\n1\t\"a\nb\"\t0\n2\t\"c\nd\"\t1\n", "note,label\n\"Hello, you\nthere\",0\nhi,1\n"] {
        assert_eq!(read(text, "").unwrap().len(), 2);
    }
}

#[test]
fn each_kind_of_first_column_gets_its_role() {
    type Cell = fn(usize) -> String;
    let columns: [(&str, Cell, &str, usize); 11] = [
        ("n", |row| (row + row / 11).to_string(), "id", 1),
        ("n", |row| if row == 4 { String::new() } else { row.to_string() }, "id", 1),
        ("row.names", |row| (row * 3).to_string(), "id", 1),
        ("patient_id", |row| if row % 9 == 0 { "NA".into() } else { (row * 37 % 101).to_string() }, "id", 1),
        ("age", |row| (20 + row * 2).to_string(), "feature", 2),
        ("age_years", |row| (20 + row + row / 9).to_string(), "feature", 2),
        ("level", |row| [".", ".a", "1.5", "2.5"][row % 4].into(), "feature", 2),
        ("site", |row| [".", "north", "south"][row % 3].into(), "feature", 4),
        ("children", |row| if row == 7 { "5 or more".into() } else { (row % 3).to_string() }, "feature", 5),
        ("ticket", |row| format!("{}{}", if row % 10 == 0 { "PC " } else { "" }, 17_000 + row / 2), "unused", 1),
        ("remark", |row| if row < 2 { format!("late {row}") } else { String::new() }, "feature", 3),
    ];
    for (heading, cell, role, features) in columns {
        let data = read(with_column(heading, cell), "").unwrap();
        assert_eq!(
            (roles(&data)[0], start(&data, "").prepared().problem.preparation.width()),
            (role, features),
            "{heading}"
        );
    }
    for stray in ["lost", "A1234", "<5", "90+"] {
        let text =
            with_column("weight", |row| if row == 7 { stray.into() } else { (100 + row * 37 % 101).to_string() });
        assert!(refusal(text, "").contains("line 9"), "{stray}");
    }
    let estimates = |row: usize| format!("{}{}", if row % 10 == 7 { "About " } else { "" }, 100 + row * 37 % 101);
    let under_a_limit = |row: usize| if row % 10 == 7 { "<5".into() } else { (5 + row % 9).to_string() };
    for text in [with_column("count", estimates), with_column("level", under_a_limit)] {
        assert!(refusal(text, "").contains("line 9"));
    }
}

#[test]
fn the_label_is_found_by_its_name_or_past_the_ids_and_owned_as_a_guess() {
    let many = |name: &str, cell: fn(usize) -> String| {
        let text = format!(
            "{name},x,sex\n{}",
            (0..60).map(|row| format!("{},1.5,{}\n", cell(row), row % 2)).collect::<String>()
        );
        read(text, "").unwrap().labels.unwrap().column.clone().unwrap()
    };
    assert_eq!(many("class", |row| (row % 26).to_string()), "class");
    assert_eq!(many("target", |row| format!("k{}", row % 26)), "sex");
    assert_eq!(many("y", |row| (row % 26).to_string()), "sex");
    assert_eq!(many("label", |row| format!("node {row}")), "sex");

    let ports = "fare,port\n1,C\n2,Q\n3,S\n4,C\n";
    for (text, words) in [
        (ports, "classes=C,yes"),
        (ports, "positive=yes"),
        (ports, "positive=C class-weight=yes=2"),
        ("x,class\n1,a\n2,a\n", ""),
    ] {
        let message = refusal(text, words);
        assert!(message.contains("a guess") && message.contains("--label"), "{message}");
    }
    assert!(!refusal(ports, "label=port positive=yes").contains("guess"));
}

#[test]
fn the_header_of_a_table_of_words_is_no_row() {
    let body = "a,x,no\nb,x,no\na,z,yes\nb,z,no\na,x,yes\nb,z,yes\n";
    for header in ["stalk_surface_above,veil,edible\n", "a,veil,edible\n", ""] {
        assert_eq!(read(format!("{header}{body}"), "").unwrap().len(), 6, "{header}");
    }
    assert_eq!(read(format!("rare,odd,yes\n{body}"), "").unwrap().len(), 7);
}

#[test]
fn orange_s_types_and_roles_are_followed() {
    let body = "a\t1\t0.5\tno\nb\t2\t1.5\tyes\nc\t3\t2.5\tno\nd\t1\t3.5\tyes\n";
    for types in ["string\tdiscrete\tcontinuous\tno yes\nmeta\tclass\t\t", "s\td\tc\td\nm\tc"] {
        let data = read(format!("name\tgrade\tdose\tsick\n{types}\n{body}"), "").unwrap();
        assert_eq!((data.len(), roles(&data)), (4, vec!["id", "label", "feature", "feature"]), "{types}");
    }
    for rows in ["Ann Lee,text,is spam\n\nBo Li,image,ok\nBo Li,text,is spam\n", "n,c,t\nc,,m\nt,c,m\n"] {
        assert_eq!(read(format!("name,kind,label\n{rows}"), "").unwrap().len(), 3, "{rows}");
    }
    let no_roles = read(format!("name\tgrade\tdose\tsick\nstring\td\tc\td\n\t\t\t\n{body}"), "").unwrap();
    assert_eq!(start(&no_roles, "").prepared().problem.preparation.width(), 4);
}

#[test]
fn odd_packings_and_separators_read_like_plain_ones() {
    let rows = rows(1, 25, 2);
    let padded = [stored(&csv(&rows), "\n", "utf-8", true), vec![0; 100_000]].concat();
    assert_eq!(values(&read(&padded, "").unwrap()), rows);
    assert!(refusal([&padded[..], b"junk after the zeros"].concat(), "").contains("damaged"));

    let header =
        "@relation r\n@attribute x numeric\n@attribute site {'a, b, c', d e}\n@attribute class {n\ty}\n@data\n";
    for body in ["1\t'a, b, c'\tn\n2\td e\ty\n", "1 'a, b, c' n % x, y\n2,d e\ty\n", "{0 1\t2 n}\n2,\td e,\ty\n"] {
        let wanted = [(vec![1.0, 1.0, 0.0], false), (vec![2.0, 0.0, 1.0], true)];
        assert_eq!(values(&read(format!("{header}{body}"), "").unwrap()), wanted, "{body}");
    }
}

#[test]
fn a_column_in_use_that_cannot_be_a_feature_is_refused() {
    let table = "x,blank,label\n1,,a\n2,,b\n";
    assert!(refusal(table, "use=x,blank").contains("since it is empty"));
    assert!(refusal(table, "use=x,label label=label").contains("since it is the label"));
    let sequences = "x,dna,label\n1,ACGTACGTACGTACGTA,a\n2,TTGTACGTACGTACGTA,b\n";
    assert!(refusal(sequences, "use=x,dna").contains("the sequences are the data"));
}

#[test]
fn a_wide_sparse_arff_file_stays_sparse_and_fits_as_its_table_does() {
    let mut rows = rows(5, 60, 120);
    for (row, (values, _)) in rows.iter_mut().enumerate() {
        values.iter_mut().enumerate().filter(|(column, _)| (row + column) % 7 > 0).for_each(|(_, value)| *value = 0.0);
    }
    let [dense, sparse] = [false, true].map(|is_sparse| arff(&rows, is_sparse));
    assert!(!start(&read(&sparse, "").unwrap(), "").prepared().problem.train.x.is_dense());
    for words in ["l2=1 tol=1e-10", "kernel=rbf tol=1e-8", "l2=1 tol=1e-10 ignore=3,4", "l2=1 tol=1e-10 use=1,2,9"] {
        let [of_table, of_sparse] = [&dense, &sparse].map(|file| {
            let mut run = start(&read(file, words).unwrap(), words);
            run.finish();
            let model = run.model();
            [&dense, &sparse].map(|other| {
                let source = super::Source::Memory { name: "new".into(), bytes: other.as_bytes().into() };
                let new = super::read(&[source], &model.read_options(&settings("")), &Default::default());
                model.scores(&new.unwrap()).unwrap()
            })
        });
        for (got, wanted) in of_sparse.concat().into_iter().zip(of_table.concat()) {
            crate::testing::assert_close(got, wanted, 1e-5);
        }
    }
}

#[test]
fn sparse_arff_takes_words_as_features_and_tells_of_missing_values() {
    let words: String = (0..120).map(|word| format!("@attribute w{word} numeric\n")).collect();
    let file = format!(
        "@relation r\n@attribute @@class@@ {{ham,spam}}\n@attribute target numeric\n@attribute size {{s,m,l}}\n{words}\
         @data\n{{1 2,2 l}}\n{{0 spam,5 ?,4 1.5}}\n"
    );
    let data = read(file, "").unwrap();
    assert_eq!(data.labels.as_ref().unwrap().names, ["ham", "spam"]);
    let cells = |row| data.cells(row, 9).iter().map(|(name, value)| format!("{name}:{value}")).collect::<Vec<_>>();
    assert_eq!([cells(0), cells(1)].concat(), ["target:2", "size=l:1", "w1:1.5"]);
    assert!(data.notes().iter().any(|note| note.contains("took 1 missing value as 0")));
}
