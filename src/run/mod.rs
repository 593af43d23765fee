//! [`Run`], the one thing that drives a solver, with its history, diagnosis and report.

mod breakpoint;
mod clock;
mod command;
mod curves;
pub mod diagnosis;
mod history;
mod inspect;
mod open;
mod overlay;
mod prepared;
mod report;
mod saved;
mod step_view;
#[cfg(test)]
mod tests;
mod trail;
mod travel;
pub mod validation;

use std::path::Path;
use std::sync::Arc;

pub use breakpoint::Breakpoint;
use clock::Clock;
pub use curves::{Curves, Series};
use history::{History, Keyframe};
pub use open::Origin;
pub use overlay::Overlay;
pub use prepared::{Change, Prepared, Setup};
pub use report::{PairReport, Report};
pub use saved::{AUTOSAVE, Saved};
pub use step_view::{Figures, StepView};
pub use trail::Trail;

use crate::data::{Dataset, Inputs};
use crate::error::{Error, Result};
use crate::formats;
use crate::numeric::Threads;
use crate::settings::{Optimizer, Settings};
use crate::solver::{self, Solution, Solver, Start, Status, Step, StepStats, Unbuilt};
use crate::system::cancel::{self, Cancel};

/// A fit that can be stepped, taken back and changed. However it is driven, it gives the same numbers.
///
/// ```
/// use marginscope::{Dataset, Run, Settings, Status};
///
/// let settings = Settings::new().with("kernel", "rbf")?.with("C", 10)?;
/// let data = Dataset::open("sonar", &settings)?;
/// let mut run = Run::new(&data, &settings)?;
/// run.step();
/// let after_one_step = run.objective();
///
/// assert_eq!(run.finish(), Status::Converged);
/// let model = run.model();
/// assert_eq!(model.class_of(model.scores(&data)?[0]), "rock");
///
/// run.go_to(1)?;
/// assert_eq!(run.objective(), after_one_step);
/// # Ok::<(), marginscope::Error>(())
/// ```
pub struct Run {
    inputs: Inputs,
    prepared: Arc<Prepared>,
    solver: Box<dyn Solver>,
    step: u64,
    last: Option<Step>,
    /// Every setup that the run has had, from its first; and which of them is in force.
    changes: Vec<Change>,
    change: usize,
    /// The furthest step reached, and why no step could be taken from it.
    head: u64,
    stop: Option<Status>,
    clock: Clock,
    curves: Curves,
    trail: Trail,
    /// Absent when nobody will go back.
    history: Option<History>,
    /// Set when repeated steps differ from the log, as they may in a file from another build.
    strayed: bool,
}

/// Builds the solver. For a run that nobody will come back to, `max-seconds` limits that too.
fn set_up(prepared: &Prepared, start: Start, keeps_history: bool) -> Result<(Box<dyn Solver>, Clock)> {
    let Prepared { problem, plan, .. } = prepared;
    let mut clock = Clock::default();
    let built = clock.time(plan.max_seconds.filter(|_| !keeps_history), || solver::build(problem, plan, start));
    Ok((built.transpose()?.unwrap_or_else(|| Box::new(Unbuilt::new(problem, plan))), clock))
}

impl Run {
    /// A run at step 0, from `w = 0` or `α = 0`.
    pub fn new(data: &Dataset, settings: &Settings) -> Result<Self> {
        Self::start(Inputs { train: data.clone(), test: None }, settings.clone().into(), true)
    }

    /// As [`Self::new`], with the same numbers, for a run that will never go back. It spares the history's memory.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let settings = Settings::new().with("kernel", "rbf")?;
    /// let mut run = Run::without_history(&Dataset::open("sonar", &settings)?, &settings)?;
    /// run.finish();
    /// assert!(run.go_to(0).is_err());
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn without_history(data: &Dataset, settings: &Settings) -> Result<Self> {
        Self::start(Inputs { train: data.clone(), test: None }, settings.clone().into(), false)
    }

    pub(crate) fn start(inputs: Inputs, setup: Setup, keeps_history: bool) -> Result<Self> {
        let prepared = Prepared::new(&inputs, setup, None)?;
        Self::of_prepared(inputs, Arc::new(prepared), keeps_history)
    }

    pub(crate) fn of_prepared(inputs: Inputs, prepared: Arc<Prepared>, keeps_history: bool) -> Result<Self> {
        Self::starting(inputs, prepared, Start::Cold, keeps_history)
    }

    fn starting(inputs: Inputs, prepared: Arc<Prepared>, start: Start, keeps_history: bool) -> Result<Self> {
        let (solver, clock) = set_up(&prepared, start, keeps_history)?;
        // An SMO step costs far less than a copy of the state; the other solvers' steps cost more.
        let stride = if prepared.plan.optimizer() == Optimizer::Smo && !prepared.plan.is_one_against_one() {
            (prepared.problem.train.len() as u64 / 2).max(16)
        } else {
            1
        };
        let mut run = Self {
            changes: vec![Change { step: 0, setup: prepared.setup.clone(), counted_from: 0 }],
            history: keeps_history.then(|| History::new(stride)),
            inputs,
            prepared,
            solver,
            step: 0,
            last: None,
            change: 0,
            head: 0,
            stop: None,
            clock,
            curves: Curves::default(),
            trail: Trail::default(),
            strayed: false,
        };
        run.record(true);
        Ok(run)
    }

    /// A run of one pair of this run's many classes, at step 0. For an SVM it takes the very steps that lie within
    /// this run's step for that pair.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings, Step};
    ///
    /// let settings = Settings::new().with("kernel", "rbf")?;
    /// let mut run = Run::new(&Dataset::open("wine", &settings)?, &settings)?;
    /// run.step();
    /// let Some(Step::ClassPair(first)) = run.last_step() else { unreachable!() };
    ///
    /// let mut pair = run.pair("cultivar_1", "cultivar_2")?;
    /// pair.finish();
    /// assert_eq!(pair.steps(), first.steps);
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn pair(&self, one: &str, other: &str) -> Result<Self> {
        let classes = &self.prepared.problem.classes;
        let pair = classes.pair_named(one, other)?.map(|class| classes.name(class).into());
        let setup = Setup { pair: Some(pair), ..self.prepared.setup.clone() };
        Self::of_prepared(
            self.inputs.clone(),
            Arc::new(Prepared::new(&self.inputs, setup, Some(&self.prepared))?),
            true,
        )
    }

    /// The number of the current step.
    pub fn steps(&self) -> u64 {
        self.step
    }

    /// How the run has ended; `None` while there are steps to take.
    pub fn status(&self) -> Option<Status> {
        self.solver.ending().or(self.halt())
    }

    /// Why no step can be taken, apart from what the solver says of its own state.
    fn halt(&self) -> Option<Status> {
        let plan = &self.prepared.plan;
        // Pairs of classes each count their own steps.
        let out_of_steps =
            !plan.is_one_against_one() && self.step - self.changes[self.change].counted_from >= plan.max_steps;
        let out_of_time = self.clock.has_passed(plan.max_seconds);
        let limit = out_of_steps.then_some(Status::MaxSteps).or(out_of_time.then_some(Status::MaxSeconds));
        self.stop.or(limit).filter(|_| self.step == self.head)
    }

    /// Separable classes end a run, but steps can still be taken. One that was taken before is always repeated.
    pub(crate) fn can_step(&self, past_separable: bool) -> bool {
        match self.status() {
            None => true,
            Some(Status::Separable) => self.step < self.head || past_separable && self.halt().is_none(),
            Some(_) => false,
        }
    }

    /// The weighted NLL plus the penalty, or an SVM's dual, summed over the pairs of many classes.
    pub fn objective(&self) -> f64 {
        self.stats().objective
    }

    /// The settings in force at the current step.
    pub fn settings(&self) -> &Settings {
        self.prepared.settings()
    }

    /// Takes one step, and says whether it could.
    pub fn step(&mut self) -> bool {
        self.step_on(false)
    }

    pub(crate) fn step_on(&mut self, past_separable: bool) -> bool {
        if !self.can_step(past_separable) {
            return false;
        }
        cancel::check();
        // A step that is being repeated has been paid for already.
        let is_new = self.step == self.head;
        let limit = self.prepared.plan.max_seconds.filter(|_| is_new);
        let record = match self.clock.time(limit, || self.solver.step()) {
            None | Some(Err(Status::Interrupted)) => return false,
            Some(Ok(record)) => record,
            Some(Err(status)) => {
                self.forget_the_future();
                self.stop = Some(status);
                return false;
            }
        };
        (self.step, self.last) = (self.step + 1, Some(record));
        if is_new {
            self.head = self.step;
            if let Some(history) = &mut self.history {
                history.log(record);
            }
            // A leap is dear to repeat, so the state after it is kept.
            let is_leap = matches!(record, Step::Leap(_));
            self.record(is_leap);
            if is_leap {
                self.curves.mark_leap();
            }
        } else {
            self.follow_history();
        }
        true
    }

    /// Steps until the run ends.
    pub fn finish(&mut self) -> Status {
        while self.step() {}
        self.status().unwrap_or(Status::Stalled)
    }

    /// Steps until the run ends, or gives `None` soon after `cancel` is raised. The run can then go on.
    ///
    /// ```
    /// use marginscope::{Cancel, Dataset, Run, Settings, Status};
    ///
    /// let settings = Settings::new().with("kernel", "rbf")?;
    /// let mut run = Run::new(&Dataset::open("sonar", &settings)?, &settings)?;
    /// let cancel = Cancel::default();
    /// cancel.clone().cancel();
    /// assert_eq!(run.finish_unless(&cancel), None);
    /// assert_eq!(run.finish_unless(&Cancel::default()), Some(Status::Converged));
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn finish_unless(&mut self, cancel: &Cancel) -> Option<Status> {
        cancel.interrupting(|| while !cancel.is_cancelled() && self.step() {});
        self.status()
    }

    /// Goes on from the current solution under other settings. Any steps after the current one are forgotten.
    ///
    /// The model cannot change, and settings that concern reading have no effect. On an error nothing changes.
    pub fn change(&mut self, settings: &Settings) -> Result<()> {
        self.change_setup(Setup { settings: settings.clone(), ..self.prepared.setup.clone() })
    }

    /// Relabels and removes the rows that a file of `row,action,label` lists, and goes on as [`Self::change`] does.
    pub fn apply_edits(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let mut setup = self.prepared.setup.clone();
        setup.edits.extend(formats::read_edits(path.as_ref(), &self.inputs.train)?);
        self.change_setup(setup)
    }

    pub(crate) fn change_setup(&mut self, setup: Setup) -> Result<()> {
        let is_new_work = self.take_up(setup.clone())?;
        let stop = self.stop.filter(|&stop| self.step == self.head && !is_new_work && stop != Status::Interrupted);
        self.forget_the_future();
        let counted_from = if is_new_work { self.step } else { self.changes[self.change].counted_from };
        self.changes.push(Change { step: self.step, setup, counted_from });
        self.change += 1;
        self.stop = stop;
        self.record(true);
        Ok(())
    }

    /// Moves the solver to a new setup, and says whether that gave it new work.
    fn take_up(&mut self, setup: Setup) -> Result<bool> {
        let old = &self.prepared;
        let new = Prepared::new(&self.inputs, setup, Some(&self.prepared))?;
        if new.plan.model() != old.plan.model() {
            return Err(Error::usage("a run cannot change its model. Start another run."));
        }
        let is_new_work = !old.aims_like(&new);
        if is_new_work {
            let start = Start::Warm(&self.solver.solution(), &old.problem);
            (self.solver, self.clock) = set_up(&new, start, self.history.is_some())?;
        } else if old.plan.needs_new_solver(&new.plan) {
            // The same state, evaluated by the other formula or with other resources.
            let mut solver = solver::build(&new.problem, &new.plan, Start::Cold)?;
            solver.restore(&self.solver.state());
            self.solver = solver;
        }
        self.prepared = Arc::new(new);
        Ok(is_new_work)
    }

    fn forget_the_future(&mut self) {
        if self.step < self.head {
            self.curves.truncate(self.step);
            self.trail.truncate(self.step);
            if let Some(history) = &mut self.history {
                history.truncate(self.step);
            }
        }
        self.changes.truncate(self.change + 1);
        (self.head, self.stop) = (self.step, None);
    }

    /// Adds the current step to the curves and the trail, and to the keyframes if one is due or `is_landmark`.
    fn record(&mut self, is_landmark: bool) {
        let stats = self.stats();
        let is_due = self.curves.starts_bucket(self.step)
            || self.solver.ending().is_some()
            || self.prepared.problem.train.len() > solver::svm::ONE_BLOCK;
        let extra =
            (self.history.is_some() && is_due).then(|| self.solver.primal().or_else(|| self.held_out_nll())).flatten();
        self.curves.push(self.step, &stats, extra);
        if self.history.is_some()
            && (self.trail.wants(self.step) || self.solver.ending().is_some())
            && let Some(theta) = self.solver.theta()
        {
            self.trail.push(self.step, self.prepared.feature_space(), self.prepared.plan.optimizer(), theta);
        }
        if self.history.as_ref().is_some_and(|history| is_landmark || history.wants_keyframe(self.step)) {
            self.keep_keyframe();
        }
    }

    fn keyframe(&self) -> Keyframe {
        Keyframe { step: self.step, change: self.change, last: self.last, state: Arc::new(self.solver.state()) }
    }

    /// Gives back the memory that only makes further steps faster.
    pub(crate) fn release(&mut self) {
        self.solver.release();
    }

    fn keep_keyframe(&mut self) {
        let keyframe = self.keyframe();
        if let Some(history) = &mut self.history {
            history.keep(keyframe);
        }
    }

    fn held_out_nll(&self) -> Option<f64> {
        (self.prepared.problem.test.is_some() && self.stats().nll.is_some())
            .then(|| self.step_view().held_out_loss(&self.threads()))?
    }

    /// False if the time ran out before there was a solver, and so a state to save.
    pub(crate) fn is_built(&self) -> bool {
        !matches!(self.solver.solution(), Solution::Zero)
    }

    pub(crate) fn interrupt(&mut self) {
        if self.status().is_none() {
            self.stop = Some(Status::Interrupted);
        }
    }

    pub(crate) fn threads(&self) -> Threads {
        Threads::new(self.prepared.plan.threads)
    }

    pub(crate) fn stats(&self) -> StepStats {
        self.solver.stats()
    }

    pub(crate) fn leap_is_next(&self) -> bool {
        self.solver.leap_is_next()
    }

    pub(crate) fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    pub(crate) fn prepared(&self) -> &Arc<Prepared> {
        &self.prepared
    }

    pub(crate) fn curves(&self) -> &Curves {
        &self.curves
    }

    pub(crate) fn trail(&self) -> &Trail {
        &self.trail
    }

    pub(crate) fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// A copy of the current step, to be looked at on any thread.
    pub(crate) fn step_view(&self) -> StepView {
        let just_changed = self.change > 0 && self.changes[self.change].step == self.step;
        StepView {
            prepared: self.prepared.clone(),
            step: self.step,
            status: self.status(),
            last: self.last,
            setup_before: just_changed.then(|| self.changes[self.change - 1].setup.clone()),
            leap_is_next: self.leap_is_next(),
            can_step_on: self.can_step(true),
            stats: self.stats(),
            solution: self.solver.solution(),
        }
    }
}
