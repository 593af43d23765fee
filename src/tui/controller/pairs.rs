//! Going into one pair of many classes, and out again. Settings and edits are the whole's, and go out too.

use super::motion::Motion;
use super::state::Controller;
use super::workspace::Workspace;
use crate::data::{Class, Edit, Problem, place_of_pair};
use crate::error::{Error, Result};
use crate::run::{Run, Setup};
use crate::tui::notice::Notice;

impl Controller {
    /// A pair that has been fitted is fitted again at once, by the same steps, so that they can be gone through.
    pub(super) fn enter_pair(&mut self, [one, other]: &[String; 2]) -> Result<()> {
        self.leave_pair()?;
        let Some(around) = &mut self.workspace else { return Ok(()) };
        let step_view = around.front.step_view();
        let classes = &step_view.prepared.problem.classes;
        let place = place_of_pair(classes.pair_named(one, other)?, classes.len());
        let was_fitted = step_view.pairs().map_or(step_view.status.is_some(), |fits| fits.0[place].is_some());
        if around.other.is_some() {
            around.ready_other()?;
        }
        let mut inner = Workspace::new(around.origin.clone(), around.front.pair(one, other)?);
        inner.other = around.other.as_ref().map(|run| run.pair(one, other)).transpose()?;
        inner.save_name.clone_from(&around.save_name);
        around.front.release();
        inner.around = self.workspace.take().map(Box::new);
        self.go_to_workspace(inner);
        if was_fitted {
            self.motion = Motion::Full;
        }
        let what = if step_view.is_svm() { "This pair's own SVM" } else { "A fit of these two classes alone" };
        self.notices.push(Notice::info(format!("{what}. Settings and edits apply to all classes. V leaves.")));
        Ok(())
    }

    pub(super) fn leave_pair(&mut self) -> Result<()> {
        let Some(mut inner) = self.workspace.take_if(|workspace| workspace.around.is_some()) else { return Ok(()) };
        inner.around.take().into_iter().for_each(|around| self.go_to_workspace(*around));
        // The other model first, so that the one in front stays so.
        if inner.other.is_some() {
            inner.ready_other()?;
        }
        inner.other.iter().chain([&inner.front]).try_for_each(|run| self.take_up_from(run))
    }

    fn go_to_workspace(&mut self, workspace: Workspace) {
        self.workspace = Some(workspace);
        self.motion = Motion::Paused;
        self.before = None;
        self.saved = None;
        self.past_separable = false;
    }

    /// Brings the whole's run of the same model to the front, under a pair's settings and edits.
    fn take_up_from(&mut self, of_pair: &Run) -> Result<()> {
        let model = of_pair.prepared().plan.model();
        let was_finished = self.workspace.as_ref().is_some_and(|workspace| workspace.front.status().is_some());
        if self.workspace.as_ref().is_some_and(|workspace| workspace.front.prepared().plan.model() != model) {
            self.switch_model()?;
        }
        let Some(front) = self.workspace.as_mut().map(|workspace| &mut workspace.front) else { return Ok(()) };
        let setup = Setup { pair: None, ..of_pair.prepared().setup.clone() };
        if setup.edits != front.prepared().setup.edits || setup.settings.differences(front.settings()).next().is_some()
        {
            // At its furthest step, so that none of its steps is lost. Each change can be undone already.
            front.go_to(front.head())?;
            self.change(setup)?;
        }
        if was_finished
            && self.workspace.as_ref().is_some_and(|workspace| {
                workspace.front.status().is_none() && workspace.front.steps() == workspace.front.head()
            })
        {
            self.motion = Motion::Full;
        }
        Ok(())
    }
}

/// An edit as it holds for all the classes. Within a pair, a side is one of its two labels.
pub(super) fn among_all(edit: Edit, problem: &Problem) -> Result<Edit> {
    let Problem { train, classes, whole, .. } = problem;
    let label = |class| train.dataset.label_code(classes.name(class));
    Ok(match edit {
        _ if edit.needs_two_sides() && classes.are_many() => {
            return Err(Error::usage("many classes have no positive side. t and i ask for the class."));
        }
        Edit::Flip { row } if whole.is_some() => {
            train.index_of(row).map_or(edit, |index| Edit::Relabel { row, label: label(train.class[index].opposite()) })
        }
        Edit::Add { at, positive } if whole.is_some() => Edit::Place { at, label: label(Class::of_side(positive)) },
        Edit::Remove { .. }
        | Edit::Flip { .. }
        | Edit::Move { .. }
        | Edit::Add { .. }
        | Edit::Relabel { .. }
        | Edit::Place { .. } => edit,
    })
}
