//! Each training row's figures, sorted and filtered.

use std::sync::Arc;

use crate::data::Class;
use crate::run::{Figures, StepView};
use crate::settings::ModelKind;
use crate::solver::svm::AlphaStatus;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Field {
    Id,
    Class,
    Alpha,
    Kind,
    Score,
    Margin,
    Geometric,
    Slack,
    Violation,
    Loss,
    Pull,
    Probability,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Order {
    /// `None` is the model's own: by α, or by loss.
    pub field: Option<Field>,
    pub reversed: bool,
    /// Words that must all be found in a row's id, class or kind.
    pub filter: String,
}

pub struct Ranking {
    pub step_view: Arc<StepView>,
    /// Absent on a large problem until the scores of this step are known.
    pub figures: Option<Arc<Figures>>,
    pub order: Order,
    /// Training rows, as they are listed.
    pub indices: Vec<u32>,
    /// Each training row's place in the list.
    places: Vec<Option<u32>>,
}

impl Field {
    /// A model's columns. As the table narrows they are dropped from the end.
    pub fn of(model: ModelKind) -> &'static [Self] {
        match model {
            ModelKind::Svm => &[
                Self::Id,
                Self::Class,
                Self::Alpha,
                Self::Kind,
                Self::Margin,
                Self::Score,
                Self::Slack,
                Self::Violation,
                Self::Geometric,
            ],
            ModelKind::Logistic => {
                &[Self::Id, Self::Class, Self::Loss, Self::Pull, Self::Probability, Self::Score, Self::Margin]
            }
        }
    }

    /// Its name in a file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Id => "row",
            Self::Class => "class",
            Self::Alpha => "alpha",
            Self::Kind => "kind",
            Self::Score => "score",
            Self::Margin => "margin",
            Self::Geometric => "geometric_margin",
            Self::Slack => "slack",
            Self::Violation => "kkt_violation",
            Self::Loss => "loss",
            Self::Pull => "pull",
            Self::Probability => "probability",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Id => "id",
            Self::Class => "class",
            Self::Alpha => "α",
            Self::Kind => "kind",
            Self::Score => "f(x)",
            Self::Margin => "margin",
            Self::Geometric => "geometric",
            Self::Slack => "slack",
            Self::Violation => "KKT",
            Self::Loss => "loss",
            Self::Pull => "pull",
            Self::Probability => "p(+)",
        }
    }
}

impl Order {
    pub fn field(&self, model: ModelKind) -> Field {
        self.field.filter(|field| Field::of(model).contains(field)).unwrap_or(Field::of(model)[2])
    }

    /// Sizes are listed largest first, and margins smallest first, so that the rows that matter lead.
    pub fn is_descending(&self, model: ModelKind) -> bool {
        matches!(self.field(model), Field::Id | Field::Margin | Field::Geometric | Field::Score) == self.reversed
    }
}

impl Ranking {
    pub fn new(step_view: Arc<StepView>, figures: Option<Arc<Figures>>, order: Order) -> Self {
        let train = step_view.prepared.problem.train.len();
        let model = step_view.prepared.plan.model();
        let mut ranking = Self { step_view, figures, order, indices: Vec::new(), places: vec![None; train] };
        let field = ranking.order.field(model);
        let sign = if ranking.order.is_descending(model) { -1.0 } else { 1.0 };
        let words: Vec<String> = ranking.order.filter.split_whitespace().map(str::to_lowercase).collect();
        let key = |index: usize| {
            let value = |field| ranking.value(index, field).unwrap_or(0.0);
            // Of rows with equal α, such as all those at C, the deepest inside the margin matters most.
            (sign * value(field) + 0.0, value(Field::Margin), index as u32)
        };
        let mut keyed: Vec<_> =
            (0..train).filter(|&index| words.iter().all(|word| ranking.matches(index, word))).map(key).collect();
        keyed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2)));
        ranking.indices = keyed.into_iter().map(|key| key.2).collect();
        (0..).zip(&ranking.indices).for_each(|(place, &index)| ranking.places[index as usize] = Some(place));
        ranking
    }

    fn matches(&self, index: usize, word: &str) -> bool {
        let problem = &self.step_view.prepared.problem;
        let class = problem.classes.name(problem.train.class[index]).to_lowercase();
        match word {
            "sv" | "support" => self.kind(index) != AlphaStatus::Zero,
            "wrong" => self
                .value(index, Field::Score)
                .is_some_and(|score| Class::of_score(score) != problem.train.class[index]),
            _ => {
                class.starts_with(word)
                    || self.kind(index).name().starts_with(word)
                    || problem.train.id(index).to_lowercase().contains(word)
            }
        }
    }

    /// Where a row of the dataset is listed.
    pub fn place_of(&self, row: u32) -> Option<usize> {
        Some(self.places[self.step_view.prepared.problem.train.index_of(row)?]? as usize)
    }

    /// The row of the dataset that is listed at a place.
    pub fn row_at(&self, place: usize) -> Option<u32> {
        Some(self.step_view.prepared.problem.train.rows[*self.indices.get(place)? as usize])
    }

    pub fn kind(&self, index: usize) -> AlphaStatus {
        self.step_view.kind(index)
    }

    pub fn value(&self, index: usize, field: Field) -> Option<f64> {
        field.value(&self.step_view, self.figures.as_deref(), index)
    }
}

impl Field {
    /// How far a row's y·f is from what the KKT conditions ask of its α.
    pub fn violation(status: AlphaStatus, margin: f64) -> f64 {
        match status {
            AlphaStatus::Zero => (1.0 - margin).max(0.0),
            AlphaStatus::Free => (1.0 - margin).abs(),
            AlphaStatus::Bounded => (margin - 1.0).max(0.0),
        }
    }

    /// A training row's figure; `None` where it is not known or not defined.
    pub fn value(self, step_view: &StepView, figures: Option<&Figures>, index: usize) -> Option<f64> {
        let train = &step_view.prepared.problem.train;
        let score = || {
            Some(
                step_view
                    .weights()
                    .map_or(figures.map(|known| known.train.scores[index]), |weights| Some(weights.z[index]))?
                    + 0.0,
            )
        };
        let margin = || Some(train.class[index].sign() * score()? + 0.0);
        let objective = || Some(&*step_view.weights()?.objective);
        Some(match self {
            Self::Id => index as f64,
            Self::Class => train.class[index].sign(),
            Self::Alpha => step_view.duals()?.alpha[index],
            Self::Kind => match step_view.kind(index) {
                AlphaStatus::Zero => 0.0,
                AlphaStatus::Bounded => 1.0,
                AlphaStatus::Free => 2.0,
            },
            Self::Score => score()?,
            Self::Margin => margin()?,
            Self::Geometric => margin()? / figures?.margins.as_ref()?.norm()?,
            Self::Slack => (1.0 - margin()?).max(0.0),
            Self::Violation => Self::violation(step_view.kind(index), margin()?),
            Self::Probability => crate::numeric::scalar::sigmoid(score()?),
            Self::Loss => (objective()?.formula.loss)(objective()?.y[index], score()?),
            Self::Pull => objective()?.pull(index, score()?),
        })
    }
}
