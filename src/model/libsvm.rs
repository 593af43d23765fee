//! A model in LIBSVM's format, and its scaling in that of `svm-scale`.

use std::fmt::Write;

use super::{Model, Predictor};
use crate::data::{Matrix, Preparation};
use crate::diagnostic::{Diagnostic, say, setting};
use crate::error::{Error, Result};
use crate::kernel::{Kernel, gamma_of_width};
use crate::text::{self, exact};

pub struct Exported {
    pub model: String,
    /// For `svm-scale -r`, if the model scales its features.
    pub range: Option<String>,
    /// What the user must know to give it the same data.
    pub notes: Vec<Diagnostic>,
}

impl Model {
    pub(crate) fn to_libsvm(&self) -> Result<Exported> {
        let refuse = |what: &str| {
            Error::data(format!("LIBSVM cannot express {what}. Use `marginscope predict` with this model."))
        };
        if self.kernel_spec.normalize && self.kernel().decay().is_none() && self.kernel().counting().is_none() {
            return Err(refuse("a normalised kernel"));
        }
        let kernel = match *self.kernel() {
            Kernel::Linear => "linear".into(),
            Kernel::Poly { degree, gamma, coef0 } => {
                format!("polynomial\ndegree {degree}\ngamma {}\ncoef0 {}", exact(gamma), exact(coef0))
            }
            Kernel::Tanh { k1, k2 } => format!("sigmoid\ngamma {}\ncoef0 {}", exact(k1), exact(k2)),
            Kernel::Rbf { gamma } => format!("rbf\ngamma {}", exact(gamma)),
            Kernel::Gaussian { sigma } => format!("rbf\ngamma {}", exact(gamma_of_width(sigma))),
            Kernel::Spectrum { .. } | Kernel::MixedSpectrum { .. } | Kernel::WeightedDegree { .. } => {
                return Err(refuse("a kernel on sequences"));
            }
        };
        let (x, coefficients) = match &self.predictor {
            Predictor::Support(support) => {
                (support.features().matrix().ok_or_else(|| refuse("sequences"))?.clone(), support.coefficients())
            }
            // With the linear kernel, w itself serves as the one support vector.
            Predictor::Weights { map, w } if map.is_identity() => {
                (Matrix::Dense(ndarray::aview1(w).insert_axis(ndarray::Axis(0)).to_owned()).into(), vec![1.0])
            }
            Predictor::Weights { .. } => return Err(refuse("logistic regression on a feature map")),
        };
        let names = self.preparation.feature_names();
        let index = |(place, name): (usize, &str)| {
            if matches!(self.preparation, Preparation::Sparse { .. }) {
                name.parse().ok()
            } else {
                i32::try_from(place + 1).ok()
            }
        };
        let indices: Vec<i32> = names
            .iter()
            .enumerate()
            .map(index)
            .collect::<Option<_>>()
            .ok_or_else(|| refuse("indices past 2,147,483,647"))?;

        let mut notes = Vec::new();
        let whole = |name: &String| name.parse::<f64>().ok().filter(|label| label.fract() == 0.0 && label.abs() < 2e9);
        let (positive, negative) =
            whole(&self.classes.positive).zip(whole(&self.classes.negative)).unwrap_or_else(|| {
                notes.push(
                    format!("the label 1 is {} and -1 is {}", self.classes.positive, self.classes.negative).into(),
                );
                (1.0, -1.0)
            });
        if matches!(self.preparation, Preparation::Table(_)) {
            let listed = text::some_of(names.iter().zip(&indices).map(|(name, index)| format!("{index}:{name}")), 12);
            notes.push(say![
                "features are numbered in the model's order, with missing values filled beforehand: {listed}"
            ]);
        }
        let (first, second): (Vec<usize>, Vec<usize>) =
            (0..coefficients.len()).partition(|&row| coefficients[row] > 0.0);
        let total = coefficients.len();
        let rho = exact(-self.bias);
        let mut model = format!(
            "svm_type c_svc\nkernel_type {kernel}\nnr_class 2\ntotal_sv {total}\nrho {rho}\nlabel {positive} {negative}\n"
        );
        if let Some(platt) = self.about.platt {
            let _ = writeln!(model, "probA {}\nprobB {}", exact(-platt.slope), exact(-platt.offset));
        }
        let _ = writeln!(model, "nr_sv {} {}\nSV", first.len(), second.len());
        for row in first.into_iter().chain(second) {
            model += &exact(coefficients[row]);
            x.row(row).for_each(|column, value| {
                model.extend((value != 0.0).then(|| format!(" {}:{}", indices[column], exact(value))))
            });
            model += " \n";
        }
        // Mapping centre ± divisor onto ±1 is the same as taking the centre and dividing.
        let units = self.preparation.units();
        let line = |(index, (centre, divisor)): (&i32, &(f64, f64))| {
            format!("{index} {} {}\n", exact(centre - divisor), exact(centre + divisor))
        };
        // svm-predict counts every index in a distance. svm-scale drops those that its range file does not list.
        let dropped = self.chosen_features().filter(|_| self.kernel().decay().is_some());
        if let Some(chosen) = &dropped {
            if chosen.ignore.iter().any(|index| index == "0") {
                return Err(refuse("leaving out index 0"));
            }
            notes.push(say![
                "the model leaves out some indices (",
                setting!("use"),
                ", ",
                setting!("ignore"),
                "); svm-predict would count them, and svm-scale drops them"
            ]);
        }
        let range = (dropped.is_some() || units.iter().any(|&unit| unit != (0.0, 1.0)))
            .then(|| format!("x\n-1 1\n{}", indices.iter().zip(&units).map(line).collect::<String>()));
        if range.is_some() && indices.contains(&0) {
            return Err(refuse("the scaling of a feature with index 0"));
        }
        Ok(Exported { model, range, notes })
    }
}

impl Exported {
    /// Writes the range file if there is one, and returns all that the user should be told.
    pub fn write_range(&self, path: &std::path::Path) -> Result<Vec<Diagnostic>> {
        let Some(range) = &self.range else {
            let stale = path
                .exists()
                .then(|| format!("this model does not scale, so do not use the earlier {}", path.display()).into());
            return Ok(stale.into_iter().chain(self.notes.clone()).collect());
        };
        crate::system::write_text(path, range)?;
        let scale_first =
            format!("scale the data first, with: svm-scale -r {} DATA", text::shell_word(&path.to_string_lossy()));
        Ok([vec![scale_first.into()], self.notes.clone()].concat())
    }
}
