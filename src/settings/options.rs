//! The settings that act before a model is fitted: on reading a file, and on choosing its rows.

use super::{Settings, split_list};
use crate::data::{Alphabet, ColumnChoice, Content, Dataset, Format, Missing, ProblemOptions, Scale};
use crate::formats::{Layout, ReadOptions};

impl Settings {
    fn pick<T: Copy>(&self, name: &str, meanings: &[(&str, T)]) -> Option<T> {
        meanings.iter().find(|meaning| Some(meaning.0) == self.get(name)).map(|meaning| meaning.1)
    }

    pub(crate) fn read_options(&self) -> ReadOptions {
        let formats = [Format::Csv, Format::Libsvm, Format::Arff, Format::Fasta].map(|format| (format.name(), format));
        let separators =
            [("comma", b','), ("semicolon", b';'), ("tab", b'\t'), ("pipe", b'|'), ("space", b' '), ("colon", b':')];
        ReadOptions {
            layout: Layout {
                format: self.pick("format", &formats),
                charset: self.get("charset").and_then(|name| encoding_rs::Encoding::for_label(name.as_bytes())),
                separator: self.pick("separator", &separators),
                header: self.parsed("header"),
                skip: self.parsed("skip"),
            },
            decimal_comma: self.pick("decimal", &[("point", false), ("comma", true)]),
            label: self.parsed("label"),
            chosen: ColumnChoice {
                only: self.get("use").map(split_list).unwrap_or_default(),
                ignore: self.get("ignore").map(split_list).unwrap_or_default(),
                id: self.parsed("id"),
            },
            keep_case: self.get("keep-case") == Some("true"),
            sequence: self.parsed("sequence"),
            alphabet: self.pick("alphabet", &[("dna", Alphabet::Dna), ("protein", Alphabet::Protein)]),
            seed: self.parsed("seed").unwrap_or(0),
            ..ReadOptions::default()
        }
    }

    pub(crate) fn problem_options(&self, dataset: &Dataset) -> ProblemOptions {
        let scale =
            self.pick("scale", &[("none", Scale::None), ("standard", Scale::Standard), ("maxabs", Scale::MaxAbs)]);
        ProblemOptions {
            positive: self.parsed("positive"),
            negative: self.parsed("negative"),
            missing: self.pick("missing", &[("drop", Missing::Drop), ("error", Missing::Error)]).unwrap_or_default(),
            scale: scale.unwrap_or(if matches!(dataset.content, Content::Table(_)) {
                Scale::Standard
            } else {
                Scale::None
            }),
            holdout: self.parsed("holdout").filter(|&share| share > 0.0),
            sample: self.parsed("sample"),
            seed: self.parsed("seed").unwrap_or(0),
        }
    }
}
