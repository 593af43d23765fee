//! What a library's user can ask of a run at its current step. None of it changes the run.

use super::Run;
use super::diagnosis::Finding;
use crate::error::Result;
use crate::model::{Metrics, Model};
use crate::solver::Step;

impl Run {
    /// The record of the step that led here; `None` at step 0.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings, Step};
    ///
    /// let settings = Settings::new().with("kernel", "rbf")?;
    /// let data = Dataset::open("sonar", &settings)?;
    /// let mut run = Run::new(&data, &settings)?;
    /// run.step();
    /// let Some(Step::Pair(pair)) = run.last_step() else { unreachable!() };
    /// let first = pair.rows[0] as usize;
    /// assert_eq!(run.alpha().map(|alpha| alpha[first]), Some(pair.after[0]));
    /// println!("row {} now has α = {}", data.row_id(run.training_rows()[first]), pair.after[0]);
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn last_step(&self) -> Option<Step> {
        self.last
    }

    /// The places in the dataset of the rows that train, ascending. Rows that are held out or left out are not among them.
    pub fn training_rows(&self) -> Vec<usize> {
        self.prepared.problem.train.rows.iter().map(|&row| row as usize).collect()
    }

    /// A two-class SVM's α for each of [`Self::training_rows`]. Among many classes, each [`Self::pair`] has its own.
    pub fn alpha(&self) -> Option<Vec<f64>> {
        self.step_view().duals().map(|duals| duals.alpha.to_vec())
    }

    /// `w` by feature name, in the features' order and the scaled units. An error if the kernel has no finite feature map,
    /// or there are many classes: see [`Model::weights_by_class`].
    pub fn weights(&self) -> Result<Vec<(String, f64)>> {
        self.step_view().scorer(&self.threads()).0.all_weights()
    }

    /// How well the current step does on the training rows.
    pub fn metrics(&self) -> Metrics {
        self.step_view().examine(&self.threads()).train.metrics
    }

    /// How well it does on the rows that `holdout` keeps back, if there are any.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let settings = Settings::new().with("holdout", 0.3)?;
    /// let mut run = Run::new(&Dataset::open("sonar", &settings)?, &settings)?;
    /// run.finish();
    /// assert!(run.held_out_metrics().is_some_and(|held_out| held_out.accuracy < run.metrics().accuracy));
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn held_out_metrics(&self) -> Option<Metrics> {
        self.step_view().examine(&self.threads()).test.map(|test| test.metrics)
    }

    /// What the data and the fit show, warnings first, each with any settings that would mend it.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let data = Dataset::from_columns([("dose", vec![1.0, 2.0, 3.0, 4.0])], &["no", "no", "yes", "yes"])?;
    /// let mut run = Run::new(&data, &Settings::new())?;
    /// run.finish();
    /// let separable = &run.diagnose()[0];
    /// assert!(separable.is_warning() && separable.remedy().eq([("l2", Some("1"))]));
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn diagnose(&self) -> Vec<Finding> {
        self.step_view().examine(&self.threads()).findings
    }

    /// The model as it stands at the current step.
    ///
    /// With the setting `probability`, or a `threshold` that has to be chosen, this fits five folds as well. If they do not
    /// give what was asked for, the model goes without, and [`Self::try_model`] says why.
    pub fn model(&self) -> Model {
        self.step_view().fit(&self.threads()).0
    }

    /// As [`Self::model`], but an error if its numbers are not finite or it lacks the probabilities or the threshold that
    /// were asked for.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let settings = Settings::new().with("C", 1)?.with("probability", true)?.with("sample", 12)?;
    /// let mut run = Run::new(&Dataset::open("sonar", &settings)?, &settings)?;
    /// run.finish();
    /// assert!(run.try_model().is_err_and(|error| error.to_string().contains("too little data")));
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn try_model(&self) -> Result<Model> {
        let model = self.model();
        self.step_view().check_model(&model).map(|()| model)
    }

    /// Why the fit at the current step may mislead, as `train` would say it.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let data = Dataset::from_columns([("dose", vec![1.0, f64::NAN, 3.0, 4.0])], &["no", "no", "yes", "yes"])?;
    /// let mut run = Run::new(&data, &Settings::new())?;
    /// run.finish();
    /// assert!(run.warnings()[0].contains("separable"));
    /// assert!(run.notes()[0].contains("filled 1 missing number"));
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn warnings(&self) -> Vec<String> {
        self.step_view().examine(&self.threads()).said(true)
    }

    /// What was guessed, left out, filled in or ignored, as `train` would say it.
    pub fn notes(&self) -> Vec<String> {
        self.step_view().examine(&self.threads()).said(false)
    }
}
