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
    let train = &run.stage().problem.train;
    let matrix = train.x.matrix().unwrap();
    (0..train.len())
        .map(|row| ((0..matrix.width()).map(|column| matrix.row(row).get(column)).collect(), train.positive[row]))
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
        (b"PK\x03\x04....", &["spreadsheet", "CSV"]),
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
    let roles: Vec<&str> = data.reading.roles.iter().map(|column| column.1.name()).collect();
    assert_eq!((roles, data.row_id(2)), (vec!["id", "unused", "feature", "unused", "feature", "label"], "7".into()));
    let sequences = read("1,ACGTACGTACGTACGTA\n0,TTGTACGTACGTACGTA\n1,ACGTACGTACGTACGGG\n", "").unwrap();
    assert_eq!((sequences.len(), &sequences.reading.roles[1].1), (3, &Role::Sequence));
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

#[test]
fn categories_merged_by_case_are_reported() {
    let data = read("gene,label\nAA,no\nAa,yes\nbb,no\nAA,yes\n", "").unwrap();
    assert!(data.notes().iter().any(|note| note.contains("AA and Aa in gene")), "{:?}", data.notes());
}
