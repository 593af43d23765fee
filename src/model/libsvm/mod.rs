//! A model in LIBSVM's format, and its scaling in that of `svm-scale`.

mod machine;

use std::fmt::Write;

use machine::Machine;

use super::Model;

use crate::diagnostic::{Diagnostic, say, setting};
use crate::error::{Error, Result};
use crate::kernel::{Kernel, gamma_of_width};
use crate::settings::ModelKind;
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
            Kernel::Precomputed => {
                return Err(Error::data(
                    "a model of a precomputed kernel is not exported. Use `marginscope predict` with it.",
                ));
            }
            Kernel::Spectrum { .. }
            | Kernel::MixedSpectrum { .. }
            | Kernel::WeightedDegree { .. }
            | Kernel::Gkm { .. }
            | Kernel::Gapped { .. }
            | Kernel::Mismatch { .. } => {
                return Err(refuse("a kernel on sequences"));
            }
        };
        let machine = Machine::of(self).map_err(refuse)?;
        let names = self.preparation.feature_names();
        let has_indices = self.goes_by_indices();
        let index =
            |(place, name): (usize, &str)| if has_indices { name.parse().ok() } else { i32::try_from(place + 1).ok() };
        let indices: Vec<i32> = names
            .iter()
            .enumerate()
            .map(index)
            .collect::<Option<_>>()
            .ok_or_else(|| refuse("indices past 2,147,483,647"))?;

        let mut notes = Vec::new();
        let labels = self.libsvm_labels(&mut notes);
        if self.classes.are_many() && self.about.model == ModelKind::Svm {
            notes.push("where votes tie, svm-predict takes the earliest class, and marginscope the one with the larger sum of scores".into());
        }
        if self.about.threshold.is_some() {
            notes.push("the threshold is taken into the bias; svm-predict keeps to it, except under -b 1".into());
        }
        if !has_indices {
            let listed = text::some_of(names.iter().zip(&indices).map(|(name, index)| format!("{index}:{name}")), 12);
            notes.push(say![
                "features are numbered in the model's order, with missing values filled beforehand: {listed}"
            ]);
        }
        let joined = |numbers: &mut dyn Iterator<Item = f64>| numbers.map(exact).collect::<Vec<_>>().join(" ");
        let mut model = format!("svm_type c_svc\nkernel_type {kernel}\nnr_class {}\n", labels.len());
        let _ = writeln!(model, "total_sv {}", machine.vectors.iter().map(Vec::len).sum::<usize>());
        let _ = writeln!(
            model,
            "rho {}\nlabel {}",
            joined(&mut machine.rho.iter().copied()),
            joined(&mut labels.into_iter())
        );
        if !machine.platt.is_empty() {
            let [a, b] = [0, 1].map(|which| joined(&mut machine.platt.iter().map(|platt| platt[which])));
            let _ = writeln!(model, "probA {a}\nprobB {b}");
        }
        let _ = writeln!(model, "nr_sv {}\nSV", joined(&mut machine.vectors.iter().map(|own| own.len() as f64)));
        for (row, coefficients) in machine.vectors.iter().flatten() {
            model += &joined(&mut coefficients.iter().copied());
            machine.x.row(*row).for_each(|column, value| {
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

    /// The classes' own names if they are whole numbers, and else numbers with a note.
    fn libsvm_labels(&self, notes: &mut Vec<Diagnostic>) -> Vec<f64> {
        let names: Vec<&str> = self.classes.listed().into_iter().map(|class| self.classes.name(class)).collect();
        let whole = |name: &&str| name.parse::<f64>().ok().filter(|label| label.fract() == 0.0 && label.abs() < 2e9);
        let is_distinct = |labels: &Vec<f64>| (1..labels.len()).all(|place| !labels[..place].contains(&labels[place]));
        if let Some(labels) = names.iter().map(whole).collect::<Option<Vec<f64>>>().filter(is_distinct) {
            return labels;
        }
        if let [positive, negative] = names[..] {
            notes.push(say!["the label 1 is {positive} and -1 is {negative}"]);
            return vec![1.0, -1.0];
        }
        let listed =
            text::some_of((1..).zip(&names).map(|(label, name): (u32, _)| format!("{label} is {name}")), names.len());
        notes.push(say!["the label {listed}"]);
        (1..=names.len()).map(|label| label as f64).collect()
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
