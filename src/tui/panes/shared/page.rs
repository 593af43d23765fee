//! The Weights view's pages: ways to say what a model goes by.

use strum::{EnumString, IntoStaticStr};

use crate::analysis::{Coefficients, check_shuffling};
use crate::error::{Error, Result};
use crate::run::Prepared;
use crate::tui::keys::Rank;
use crate::tui::message::{DONE, Reply};
use crate::tui::panes::RankedHint;
use crate::tui::requests::run::no_data;
use crate::tui::state::{App, PaneState, View};

/// More terms than anyone would read through.
const MOST_TERMS: usize = 5000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Page {
    Coefficients,
    Weights,
    Motifs,
    Importance,
}

#[derive(Default, Clone)]
struct Chosen(Option<Page>);

impl PaneState for Chosen {}

impl Page {
    const ALL: [Self; 4] = [Self::Coefficients, Self::Weights, Self::Motifs, Self::Importance];

    /// Says why a model does not have it, if it does not.
    fn check(self, prepared: &Prepared) -> Result<()> {
        let preparation = &prepared.problem.preparation;
        match self {
            Self::Coefficients if preparation.width() > MOST_TERMS => Err(Error::usage(
                "there are too many coefficients to list here. marginscope coefficients writes them all.",
            )),
            Self::Coefficients => Coefficients::check(prepared),
            Self::Weights => Ok(()),
            Self::Motifs if prepared.problem.train.x.sequences().is_some() => Ok(()),
            Self::Motifs => Err(Error::usage("motifs and letters are of sequences, and this data has none.")),
            Self::Importance => check_shuffling(preparation, &prepared.plan.kernel_spec.kernel),
        }
    }

    /// The one that the user has chosen, or else the one that says most of this model.
    pub fn shown(app: &App) -> Self {
        let Some(prepared) = app.prepared() else { return Self::Weights };
        let usual = match prepared.plan.kernel_spec.kernel.has_weights() {
            true => (!prepared.problem.preparation.inputs().is_empty()).then_some(Self::Coefficients),
            false => Some(Self::Importance),
        };
        let mut wanted = app.kept.copy::<Chosen>().0.into_iter().chain(usual);
        wanted.find(|page| page.check(prepared).is_ok()).unwrap_or(Self::Weights)
    }

    fn following(app: &App) -> Option<Self> {
        let prepared = app.prepared()?;
        let shown = Self::shown(app);
        let others = Self::ALL.into_iter().cycle().skip_while(|&page| page != shown).skip(1).take(Self::ALL.len() - 1);
        others.into_iter().find(|page| page.check(prepared).is_ok())
    }

    pub fn show(self, app: &mut App) -> Reply {
        self.check(app.prepared().ok_or_else(no_data)?)?;
        app.kept.set(Chosen(Some(self)));
        app.go_to(View::Weights);
        app.focus = None;
        DONE
    }
}

/// Where there is no other, it says why there is no importance.
pub fn turn(app: &mut App) -> Reply {
    Page::following(app).unwrap_or(Page::Importance).show(app)
}

/// The key that turns the page, and among many classes those that go through them.
pub fn hints(app: &App) -> &'static [RankedHint] {
    const CLASS: RankedHint = (Rank::First, ("←→", "class"));
    let all: &[RankedHint] = match Page::following(app) {
        Some(Page::Coefficients) => &[CLASS, (Rank::First, ("s", "coefficients"))],
        Some(Page::Weights) => &[CLASS, (Rank::First, ("s", "weights"))],
        Some(Page::Importance) => &[CLASS, (Rank::First, ("s", "importance"))],
        Some(Page::Motifs) => &[CLASS, (Rank::First, ("s", "logos"))],
        None => &[CLASS],
    };
    &all[usize::from(!app.has_many_classes())..]
}
