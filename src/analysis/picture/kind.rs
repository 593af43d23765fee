//! Which pictures there are, and which suit a run.

use strum::VariantNames;

use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::run::Prepared;
use crate::settings::ModelKind;
use crate::text;

/// Stands for the usual picture of the data.
const BOUNDARY: &str = "boundary";

/// From this many features on, a plane says too little to be the usual picture.
const TOO_WIDE: usize = 5000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum PictureKind {
    Columns,
    Components,
    Histogram,
    Landscape,
    Pair,
    Features,
    Loss,
    Kkt,
}

impl PictureKind {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Columns | Self::Components => "Boundary",
            Self::Histogram => "Scores f(x) by class",
            Self::Landscape => "Landscape",
            Self::Pair => "Pair",
            Self::Features => "Feature space",
            Self::Loss => "Loss",
            Self::Kkt => "KKT",
        }
    }

    /// The kinds that suit a run, the usual one first.
    pub fn choices(prepared: &Prepared) -> Vec<Self> {
        let preparation = &prepared.problem.preparation;
        // A kernel matrix's columns span no space that rows could be seen in.
        let columns = if prepared.problem.train.dataset.provenance.is_gram { 0 } else { preparation.width() };
        let mut kinds = match columns {
            _ if preparation.inputs().len() == 1 => vec![Self::Histogram],
            0 | 1 => vec![Self::Histogram],
            2 => vec![Self::Columns, Self::Histogram],
            3..TOO_WIDE => vec![Self::Components, Self::Columns, Self::Histogram],
            _ => vec![Self::Histogram, Self::Components, Self::Columns],
        };
        kinds.extend_from_slice(match prepared.plan.model() {
            _ if prepared.problem.classes.are_many() => &[Self::Features],
            ModelKind::Logistic => &[Self::Landscape, Self::Loss, Self::Features],
            ModelKind::Svm => &[Self::Pair, Self::Kkt, Self::Features, Self::Loss],
        });
        kinds
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        [BOUNDARY].into_iter().chain(Self::VARIANTS.iter().copied())
    }

    /// The picture of a name, if the run has it.
    pub fn named(name: &str, prepared: &Prepared) -> Result<Self> {
        let choices = Self::choices(prepared);
        let unknown = |_| {
            let own = text::some_of(choices.iter().map(|kind| kind.name()), choices.len());
            let nearest = text::suggestion(name, Self::names());
            Error::usage(format!("there is no picture {}.{nearest} This run has {own}.", text::quoted(name)))
        };
        let lowercase = name.to_lowercase();
        let kind = if lowercase == BOUNDARY { choices[0] } else { lowercase.parse().map_err(unknown)? };
        let model = setting!("model");
        Err(Error::usage(match kind {
            _ if choices.contains(&kind) => return Ok(kind),
            Self::Landscape | Self::Pair | Self::Kkt | Self::Loss if prepared.problem.classes.are_many() => {
                "this picture is of two classes. Open a pair of them: V in the workbench, or --pair A,B.".into()
            }
            Self::Landscape => say!["the landscape is of logistic regression's weights. Use ", model, " logistic."],
            Self::Pair | Self::Kkt => say!["this picture is of an SVM's α. Use ", model, " svm."],
            Self::Components => "principal components need three features or more.".into(),
            Self::Columns | Self::Histogram | Self::Features | Self::Loss => "a plane needs two columns.".into(),
        }))
    }

    /// Itself, or what answers to it under the other model.
    pub fn under(self, model: ModelKind) -> Self {
        match (self, model) {
            (Self::Landscape, ModelKind::Svm) => Self::Pair,
            (Self::Pair, ModelKind::Logistic) => Self::Landscape,
            (Self::Kkt, ModelKind::Logistic) => Self::Loss,
            _ => self,
        }
    }

    /// Whether it shows the mathematics, and not just where the boundary lies among the rows.
    pub fn is_diagram(self) -> bool {
        !matches!(self, Self::Columns | Self::Components | Self::Histogram)
    }

    /// Whether it says little without every row's score.
    pub fn needs_scores(self) -> bool {
        matches!(self, Self::Histogram | Self::Features | Self::Loss | Self::Kkt)
    }
}
