//! The settings that act before a model is fitted: on reading a file, and on choosing its rows.

use super::Settings;
use super::value::DecimalMark;
use crate::data::{ClassChoice, ColumnChoice, Content, Dataset, Format, ProblemOptions, Scale};
use crate::formats::{Layout, ReadOptions};
use crate::kernel::KernelName;

impl Settings {
    pub(crate) fn read_options(&self) -> ReadOptions {
        let params = self.params();
        ReadOptions {
            layout: Layout {
                format: params.format,
                charset: params.charset.as_ref().and_then(|label| encoding_rs::Encoding::for_label(label.as_bytes())),
                separator: params.separator.map(|separator| separator as u8),
                header: params.header,
                skip: params.skip,
            },
            decimal_comma: params.decimal.map(|mark| mark == DecimalMark::Comma),
            sheet: params.sheet.clone(),
            label: params.label.clone(),
            weight: params.weight.clone(),
            chosen: ColumnChoice {
                only: params.only.clone().unwrap_or_default().0,
                ignore: params.ignore.clone().unwrap_or_default().0,
                id: params.id.clone(),
            },
            categorical: params.categorical.clone().unwrap_or_default().0,
            keep_case: params.keep_case.unwrap_or(false),
            sequence: params.sequence.clone(),
            alphabet: params.alphabet,
            genome: params.genome.as_ref().map(Into::into),
            negatives: params.negatives,
            gram: params.gram.as_ref().map(Into::into),
            wants_gram: params.kernel == Some(KernelName::Precomputed),
            seed: self.seed(),
            ..ReadOptions::default()
        }
    }

    pub(crate) fn problem_options(&self, dataset: &Dataset) -> ProblemOptions {
        let params = self.params();
        let usual_scale = match dataset.content {
            Content::Table(_) => Scale::Standard,
            // An ARFF file is a table, however it is held.
            Content::Sparse { .. } if dataset.provenance.format == Format::Arff => Scale::Standard,
            Content::Sparse { .. } | Content::Sequences(_) => Scale::None,
        };
        ProblemOptions {
            classes: ClassChoice {
                kept: params.classes.clone().unwrap_or_default().0,
                positive: params.positive.clone(),
                negative: params.negative.clone(),
            },
            missing: params.missing.unwrap_or_default(),
            scale: params.scale.filter(|_| !dataset.provenance.is_gram).unwrap_or(usual_scale),
            holdout: params.holdout.filter(|&share| share > 0.0),
            sample: params.sample,
            seed: self.seed(),
        }
    }

    pub(crate) fn seed(&self) -> u64 {
        self.params().seed.unwrap_or(0)
    }
}
