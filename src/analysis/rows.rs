//! Each training row's figures, sorted and filtered.

use std::sync::Arc;

use crate::numeric::scalar::{sigmoid, softplus};
use crate::run::{Figures, StepView};
use crate::settings::{ModelKind, Plan};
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
    /// Among many classes: the one that wins, the row's probability of its own, and the pairs that it supports.
    Predicted,
    OwnProbability,
    Pairs,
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
    pub fn of(plan: &Plan) -> &'static [Self] {
        match plan.model() {
            ModelKind::Svm if plan.is_one_against_one() => {
                &[Self::Id, Self::Class, Self::Alpha, Self::Predicted, Self::Margin, Self::Kind, Self::Pairs]
            }
            ModelKind::Logistic if plan.is_softmax() => {
                &[Self::Id, Self::Class, Self::Loss, Self::Predicted, Self::OwnProbability, Self::Margin]
            }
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
            Self::Probability | Self::OwnProbability => "probability",
            Self::Predicted => "prediction",
            Self::Pairs => "pairs",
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
            Self::OwnProbability => "p(own)",
            Self::Predicted => "called",
            Self::Pairs => "pairs",
        }
    }
}

impl Order {
    /// Until the user chooses, it is the field after the id and the class: α, or the loss.
    pub fn field(&self, plan: &Plan) -> Field {
        self.field.filter(|field| Field::of(plan).contains(field)).unwrap_or(Field::of(plan)[2])
    }

    /// Sizes are listed largest first, and margins smallest first, so that the rows that matter lead.
    pub fn is_descending(&self, plan: &Plan) -> bool {
        matches!(self.field(plan), Field::Id | Field::OwnProbability | Field::Margin | Field::Geometric | Field::Score)
            == self.reversed
    }
}

impl Ranking {
    pub fn new(step_view: Arc<StepView>, figures: Option<Arc<Figures>>, order: Order) -> Self {
        let train = step_view.prepared.problem.train.len();
        let field = order.field(&step_view.prepared.plan);
        let sign = if order.is_descending(&step_view.prepared.plan) { -1.0 } else { 1.0 };
        let mut ranking = Self { step_view, figures, order, indices: Vec::new(), places: vec![None; train] };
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
                .value(index, Field::Predicted)
                .is_some_and(|class| class as usize != problem.train.class[index].index()),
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

    /// The outer `None` is a figure that is the same as among two classes.
    fn among_many(self, step_view: &StepView, figures: Option<&Figures>, index: usize) -> Option<Option<f64>> {
        let own = step_view.prepared.problem.train.class[index];
        let support = step_view.support_of(index);
        let log_odds = || Some(figures?.train.scores.of(index, own));
        let lead = || {
            let weights = step_view.softmax()?;
            let z = weights.objective.of_row(&weights.z, index);
            let others = (0..z.len()).filter(|&class| class != own.index());
            Some(z[own.index()] - others.map(|class| z[class]).fold(f64::NEG_INFINITY, f64::max))
        };
        Some(match self {
            Self::Id | Self::Class | Self::Kind => return None,
            Self::Alpha => support.map(|support| support.alpha),
            Self::Pairs => support.map(|support| support.pairs.into()),
            Self::Margin => support.map(|support| support.margin).filter(|margin| margin.is_finite()).or_else(lead),
            Self::Predicted => figures.map(|figures| figures.train.scores.predicted(index).index() as f64),
            Self::OwnProbability => log_odds().map(sigmoid),
            Self::Loss => log_odds().map(|odds| softplus(-odds)),
            Self::Score | Self::Geometric | Self::Slack | Self::Violation | Self::Pull | Self::Probability => None,
        })
    }

    /// A training row's figure; `None` where it is not known or not defined.
    pub fn value(self, step_view: &StepView, figures: Option<&Figures>, index: usize) -> Option<f64> {
        let train = &step_view.prepared.problem.train;
        if step_view.has_many_classes()
            && let Some(value) = self.among_many(step_view, figures, index)
        {
            return value;
        }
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
            Self::Class => train.class[index].index() as f64,
            Self::Predicted => f64::from(score()? >= figures.map_or(0.0, |known| known.model.threshold())),
            Self::OwnProbability => sigmoid(margin()?),
            Self::Pairs => return None,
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
            Self::Probability => sigmoid(score()?),
            Self::Loss => (objective()?.formula.loss)(objective()?.y[index], score()?),
            Self::Pull => objective()?.pull(index, score()?),
        })
    }
}
