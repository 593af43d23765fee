//! Going back: to a keyframe, and forward again from there by the same steps.

use std::sync::Arc;

use super::history::Keyframe;
use super::{Prepared, Run, StepView};
use crate::error::{Error, Result};
use crate::solver::svm::SupportCounts;
use crate::solver::{self, Solution, Start, State, Status, Step, StepStats};

impl Run {
    /// Moves to any step, earlier or later, or to the last if the run ends before it.
    pub fn go_to(&mut self, step: u64) -> Result<()> {
        if step < self.step && self.history.is_none() {
            return Err(Error::usage("this run keeps no history, and so cannot go back. Start it with Run::new."));
        }
        self.approach(step)?;
        while self.step < step && self.step() {}
        Ok(())
    }

    /// The furthest step that has been reached.
    pub(crate) fn head(&self) -> u64 {
        self.head
    }

    /// Jumps to the nearest known state from which `step` can be reached by stepping.
    pub(crate) fn approach(&mut self, step: u64) -> Result<()> {
        if step < self.step && self.step == self.head {
            // So that coming back costs nothing.
            self.keep_keyframe();
        }
        match self.history.as_ref().and_then(|history| history.keyframe_for(step)) {
            Some(keyframe) if step < self.step || keyframe.step > self.step => self.restore(&keyframe.clone()),
            _ => Ok(()),
        }
    }

    pub(super) fn restore(&mut self, keyframe: &Keyframe) -> Result<()> {
        let misfit = || Error::data("the saved state does not fit this data. Start the run again.");
        if keyframe.change == self.change {
            self.solver.restore(&keyframe.state).then_some(()).ok_or_else(misfit)?;
        } else {
            let prepared = Prepared::new(
                &self.inputs,
                self.changes.get(keyframe.change).ok_or_else(misfit)?.setup.clone(),
                Some(&self.prepared),
            )?;
            let mut solver = solver::build(&prepared.problem, &prepared.plan, Start::Cold)?;
            solver.restore(&keyframe.state).then_some(()).ok_or_else(misfit)?;
            (self.prepared, self.solver) = (Arc::new(prepared), solver);
        }
        (self.step, self.change, self.last, self.strayed) = (keyframe.step, keyframe.change, keyframe.last, false);
        Ok(())
    }

    /// After a step that was taken before, makes the changes that were made there.
    pub(super) fn follow_history(&mut self) {
        let Some(history) = &self.history else { return };
        self.strayed |= history.logged(self.step).is_some_and(|logged| Some(logged) != self.last.as_ref());
        let step = self.step;
        let ended_early = self.solver.ending().is_some_and(|ending| ending != Status::Separable) && step < self.head;
        let changes_here = |run: &Self| {
            run.changes.get(run.change + 1).filter(|next| next.step == step).map(|next| next.setup.clone())
        };
        // Another build rounds differently, and so is brought back to the stored states wherever there is one.
        let stored = history.keyframes().iter().find(|keyframe| keyframe.step >= step).filter(|keyframe| {
            keyframe.step == step && (self.strayed || step == self.head || changes_here(self).is_some())
                || ended_early && changes_here(self).is_none()
        });
        if stored.cloned().is_some_and(|keyframe| self.restore(&keyframe).is_ok()) {
            return;
        }
        while let Some(setup) = changes_here(self) {
            if self.take_up(setup).is_err() {
                return self.forget_the_future();
            }
            self.change += 1;
        }
    }

    /// An SMO step's α and counts, straight from the log, for while the solver is still on its way there.
    pub(crate) fn glimpse(&self, step: u64) -> Option<StepView> {
        let history = self.history.as_ref()?;
        let keyframe = history.keyframe_for(step)?;
        let (State::Smo(state), Solution::Dual(duals)) = (&*keyframe.state, self.solver.solution()) else {
            return None;
        };
        let is_this_stage =
            keyframe.change == self.change && self.changes.get(self.change + 1).is_none_or(|next| next.step > step);
        let (true, Some(_), Some(&Step::Pair(last))) =
            (is_this_stage, history.logged(keyframe.step + 1), history.logged(step))
        else {
            return None;
        };
        let mut alpha = state.alpha().to_vec();
        for (_, logged) in history.between(keyframe.step, step) {
            let Step::Pair(pair) = logged else { return None };
            for (row, after) in pair.rows.into_iter().zip(pair.after) {
                *alpha.get_mut(row as usize)? = after;
            }
        }
        let SupportCounts { free, bounded } = duals.dual.count_support(&alpha);
        Some(StepView {
            prepared: self.prepared.clone(),
            step,
            status: None,
            last: Some(Step::Pair(last)),
            setup_before: None,
            leap_is_next: false,
            can_step_on: true,
            stats: StepStats { objective: last.dual, free, bounded, ..StepStats::default() },
            solution: Solution::Dual(duals.with_alpha(alpha)),
        })
    }

    /// The step of the last change, and those since at which a training row's α moved, from and to.
    ///
    /// A leap's record lists no α. So what a row gains between two steps at which it is known goes to the last leap.
    pub(crate) fn moves_of(&self, index: usize) -> (u64, Vec<(u64, [f64; 2])>) {
        let Some(history) = &self.history else { return (self.step, Vec::new()) };
        let from = self.changes[self.change].counted_from.max(history.forgotten());
        let alpha_in =
            |state: &State| if let State::Smo(state) = state { state.alpha().get(index).copied() } else { None };
        let kept_at = |step: u64| alpha_in(&history.keyframe_for(step).filter(|kept| kept.step == step)?.state);
        let mut moves = Vec::new();
        let mut known = kept_at(from);
        let mut last_leap = None;
        let leap_to = |alpha: f64, known: Option<f64>, leap: Option<u64>| {
            leap.zip(known.filter(|&known| known != alpha)).map(|(step, known)| (step, [known, alpha]))
        };
        for (step, logged) in history.between(from, self.step) {
            match logged {
                Step::Pair(pair) => {
                    let Some(side) = pair.rows.iter().position(|&row| row as usize == index) else { continue };
                    moves.extend(leap_to(pair.before[side], known, last_leap.take()));
                    moves.push((step, [pair.before[side], pair.after[side]]));
                    known = Some(pair.after[side]);
                }
                Step::Leap(_) => last_leap = Some(step),
                Step::Descent(_) | Step::Sweep(_) | Step::ClassPair(_) => {}
            }
        }
        if last_leap.is_some() {
            moves.extend(alpha_in(&self.solver.state()).and_then(|now| leap_to(now, known, last_leap)));
        }
        (from, moves)
    }

    /// The memory that going back takes up, in bytes.
    pub fn history_bytes(&self) -> usize {
        self.history.as_ref().map_or(0, super::History::bytes)
    }
}
