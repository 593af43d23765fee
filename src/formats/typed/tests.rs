//! Files that pandas, polars, openpyxl and NumPy wrote, beside the CSV of the same table.

use std::io::Write;

use crate::data::{Dataset, Role};
use crate::error::Result;
use crate::formats::{self, Source};
use crate::testing::{read, settings, start};

const OF_THE_TABLE: [(&str, &str); 7] = [
    ("snappy.parquet", ""),
    ("gzip.parquet", ""),
    ("zstd.parquet", ""),
    ("polars.parquet", ""),
    ("table.xlsx", "sheet=data"),
    ("columns.npz", ""),
    ("records.npy", ""),
];

fn path(name: &str) -> String {
    format!("{}/tests/fixtures/typed/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap()
}

fn open(name: &str, words: &str) -> Result<Dataset> {
    Dataset::open(path(name), &settings(words))
}

/// Each row as its id, its values and its label.
fn spelled(data: &Dataset) -> Vec<String> {
    let row = |row| {
        let cells: Vec<String> = data.cells(row, 99).iter().map(|(name, value)| format!("{name}={value}")).collect();
        format!("{} {} {}", data.row_id(row), cells.join(" "), data.labels.as_ref().unwrap().name_of(row).unwrap())
    };
    (0..data.len()).map(row).collect()
}

#[test]
fn every_format_reads_as_the_csv_does() {
    for choice in ["", "use=dose,site", "ignore=count,site", "use=seen,dose id=none label=smoker", "categorical=count"]
    {
        let without_ids = |rows: Vec<String>| match choice.contains("id=none") {
            true => rows.iter().map(|row| row.split_once(' ').unwrap().1.into()).collect(),
            false => rows,
        };
        let wanted = without_ids(spelled(&open("table.csv", choice).unwrap()));
        for (name, words) in OF_THE_TABLE {
            let data = open(name, &format!("{words} {choice}")).unwrap();
            assert_eq!(without_ids(spelled(&data)), wanted, "{name} {choice}");
        }
    }
}

#[test]
fn a_pipe_and_gzip_read_as_the_file_does() {
    for (name, words) in OF_THE_TABLE {
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packed.write_all(&bytes(name)).unwrap();
        assert_eq!(spelled(&read(packed.finish().unwrap(), words).unwrap()), spelled(&open(name, words).unwrap()));
    }
}

#[test]
fn a_model_from_any_format_scores_every_other() {
    let all = || OF_THE_TABLE.into_iter().chain([("table.csv", "")]);
    let mut scores = Vec::new();
    for (name, words) in all() {
        let mut run = start(&open(name, words).unwrap(), &format!("l2=1 {words}"));
        run.finish();
        let model = run.model();
        // The workbook's sheet has to be remembered.
        for (other, _) in all().filter(|other| other.1.is_empty() || other.0 == name) {
            let data = model.read(path(other)).unwrap();
            assert_eq!(data.row_id(5), "p05", "{name} on {other}");
            scores.push(model.scores(&data).unwrap());
        }
    }
    assert!(scores.iter().all(|own| *own == scores[0]));
}

#[test]
fn types_keep_their_values() {
    let data = open("kinds.parquet", "use=unsigned,half,wide,day,at,country,zip,weight id=big").unwrap();
    assert_eq!(
        spelled(&data)[..2],
        [
            "18446744073709551615 unsigned=4294967295 half=0.5 wide=-0.1 day=1969-12-31 at=23:05:09 country=NA zip=01067 weight=1.5 0",
            "18446744073709551614 unsigned=1 half=-2 wide=1.2345678901234567e19 day=2024-02-29 at=00:00:00 country=DE zip=10115 weight=missing 1"
        ]
    );
    let notes = data.notes().join("\n");
    assert!(notes.contains("they spell (weight)") && notes.contains("count as words (zip)"), "{notes}");
}

#[test]
fn arrays_are_read_in_either_order_and_byte_order() {
    let wanted = ["1 x1=0 x2=1 x3=4 0", "2 x1=9 x2=16 x3=25 1", "3 x1=36 x2=49 x3=64 1", "4 x1=81 x2=100 x3=121 0"];
    assert_eq!(spelled(&open("matrix.npy", "").unwrap()), wanted);
    assert_eq!(spelled(&open("xy.npz", "").unwrap()), wanted);
    assert_eq!(open("xy.npz", "weight=w").unwrap().weight(2), 0.5);

    let objective = |words: &str| {
        let mut run = start(&open("xy.npz", words).unwrap(), words);
        run.finish();
        run.objective()
    };
    let of_gram = objective(&format!("gram={} tol=1e-9", path("gram.npy")));
    crate::testing::assert_close(
        of_gram,
        objective("kernel=poly degree=1 gamma=0.01 coef0=0 scale=none tol=1e-9"),
        1e-6,
    );
}

#[test]
fn a_column_that_is_not_used_is_not_read() {
    let mut file = bytes("snappy.parquet");
    let reader = parquet::file::reader::SerializedFileReader::new(bytes::Bytes::from(file.clone())).unwrap();
    let (start, length) = parquet::file::reader::FileReader::metadata(&reader).row_group(0).column(2).byte_range();
    file[start as usize..][..length as usize].fill(0xff);

    assert!(read(&file, "").unwrap_err().to_string().contains("damaged"));
    for words in ["ignore=site", "use=dose,price"] {
        assert_eq!(spelled(&read(&file, words).unwrap()), spelled(&open("table.csv", words).unwrap()));
    }
}

#[test]
fn parquet_is_scored_in_batches_under_its_frames_index() {
    let whole = open("counted.parquet", "").unwrap();
    assert_eq!(spelled(&whole)[2999], "6008 x=0.75 1");
    let options = start(&whole, "").model().read_options(&settings(""));
    let mut batches = Vec::new();
    let visit = |batch| {
        batches.push(spelled(&batch));
        Result::Ok(())
    };
    formats::each_batch(&[Source::File(path("counted.parquet").into())], &options, 1000, visit).unwrap();
    assert_eq!(batches.iter().map(Vec::len).collect::<Vec<_>>(), [1024, 1024, 452, 500]);
    assert_eq!(batches.concat(), spelled(&whole));
}

#[test]
fn what_cannot_be_read_is_named() {
    let refusals = [
        ("kinds.parquet", "", "column \"tags\" is nested"),
        ("brotli.parquet", "", "Brotli"),
        ("pickled.npz", "", "y holds pickled Python objects"),
        ("list.pickle", "", "a Python pickle"),
        ("cube.npy", "", "the shape (2, 2, 2)"),
        ("no-labels.npz", "", "has no labels"),
        ("table.xlsx", "", "sheet \"About\", and not Data; --sheet"),
        ("table.xlsx", "sheet=Dta", "Did you mean Data?"),
        ("table.xlsx", "sheet=2 weight=dose", "table.xlsx, row 5: the weight"),
        ("table.csv", "format=parquet", "is text"),
    ];
    for (name, words, wanted) in refusals {
        let said = open(name, words).unwrap_err().to_string();
        assert!(said.contains(wanted), "{name}: {said}");
    }
    assert!(read(b"PARE\x10\0\0\0", "").unwrap_err().to_string().contains("encrypted"));
    assert_eq!(
        read("PAR1,PARE,label\n1,2,a\n3,4,b\n", "").unwrap().provenance.roles[0],
        ("PAR1".into(), Role::Feature)
    );
}

#[test]
fn damage_anywhere_is_an_error_or_a_table() {
    for (name, words) in OF_THE_TABLE {
        let file = bytes(name);
        assert!(read(&file[..file.len() - 9], words).unwrap_err().to_string().contains("cut short"), "{name}");
        let is_refused = |place: usize| {
            let mut damaged = file.clone();
            damaged[place] ^= 0x5b;
            read(damaged, words).is_err()
        };
        assert!((0..file.len()).step_by(5).filter(|&place| is_refused(place)).count() > 10, "{name}");
    }
}

#[test]
fn a_duration_is_no_number_in_any_unit() {
    for name in ["spans.parquet", "spans-polars.parquet", "spans.npz"] {
        assert_eq!(
            spelled(&open(name, "use=wait id=none").unwrap()),
            ["1 wait=00:01:30 0", "2 wait=25:00:00 1"],
            "{name}"
        );
    }
    assert!(open("spans.parquet", "").unwrap().notes()[0].contains("left out 2 columns (wait, month)"));
    assert_eq!(spelled(&open("spans-polars.parquet", "").unwrap()), ["1 n=-3 0", "2 n=7 1"]);
}

#[test]
fn merged_cells_fill_their_rows_and_a_remark_is_no_column() {
    let data = open("merged.xlsx", "").unwrap();
    assert_eq!(spelled(&data)[2..], ["4 ward=a bed=3 0", "5 ward=b bed=1 1", "6 ward=b bed=2 1"]);
    assert!(data.notes().iter().any(|note| note.contains("left out 1 cell beside the table")));

    let both = crate::run::Origin::named(&[path("merged.xlsx")], &[path("merged.xlsx")]);
    let test_rows = |words| both.load(&settings(words), &Default::default()).unwrap().test.unwrap();
    assert_eq!(test_rows("sheet=train test-sheet=test").len(), 2);
    assert!(test_rows("sheet=train").notes()[0].ends_with("and not test; --test-sheet overrides"));
}

#[test]
fn names_that_cannot_be_read_are_told() {
    assert!(open("names.npz", "").unwrap().notes()[0].contains("did not read feature_names"));
}
