//! From settings to a kernel, with its defaults filled in from the data, and back.

use super::{Params, Setting};
use crate::data::{Alphabet, Dataset, Features, Matrix, Moments};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::kernel::{Kernel, KernelName, KernelSpec, default_beta, kmers};
use crate::numeric::Threads;
use crate::text;

/// 1 / (n · the columns' mean variance).
pub fn default_gamma(moments: &Moments) -> f64 {
    Some(moments.variance.sum().recip()).filter(|gamma| gamma.is_normal()).unwrap_or(1.0)
}

impl Params {
    /// The kernel for `x`. `usual` is the one for vectors when none is set, and `weight` is each row's.
    pub(crate) fn kernel_spec(
        &self,
        dataset: &Dataset,
        x: &Features,
        weight: &(dyn Fn(usize) -> f64 + Sync),
        usual: KernelName,
    ) -> Result<KernelSpec> {
        let has_sequences = x.sequences().is_some();
        if dataset.provenance.is_gram {
            return self.precomputed(dataset);
        }
        let name = self.kernel.unwrap_or(if has_sequences { KernelName::Spectrum } else { usual });
        let unfit = || {
            let data = if has_sequences { "sequences" } else { "numbers" };
            Error::data(say![
                format!("the {} kernel does not fit this data, which holds {data}. Give ", <&str>::from(name)),
                setting!("kernel"),
                format!(" one of {}.", KernelName::all_for(has_sequences).join(", "))
            ])
        };
        let matrix = x.matrix().map(|matrix| &**matrix).ok_or_else(unfit);
        let alphabet = x.sequences().map(|sequences| sequences.alphabet).ok_or_else(unfit);
        let usual_gamma = |matrix: &Matrix| default_gamma(&matrix.moments(weight, &Threads::ONE));
        let kernel = self.kernel_named(name, matrix, alphabet, usual_gamma)?;
        Ok(KernelSpec { kernel, normalize: self.normalize.unwrap_or(has_sequences) })
    }

    fn precomputed(&self, dataset: &Dataset) -> Result<KernelSpec> {
        let why = match self.kernel.filter(|&name| name != KernelName::Precomputed) {
            Some(other) => say![
                format!(
                    "this is a kernel matrix, which holds no features for the {} kernel. Use ",
                    <&str>::from(other)
                ),
                setting!("kernel"),
                " precomputed."
            ],
            None if self.normalize == Some(true) => say![
                setting!("normalize"),
                " needs K(x, x), which a new row of a kernel matrix lacks. Normalise the matrix itself."
            ],
            None => return Ok(KernelSpec { kernel: Kernel::Precomputed, normalize: false }),
        };
        Err(Error::data(why.in_file(&dataset.name)))
    }

    /// Of `matrix` and `alphabet`, the one that the data lacks is the error for a kernel that needs it.
    fn kernel_named(
        &self,
        name: KernelName,
        matrix: Result<&Matrix>,
        alphabet: Result<Alphabet>,
        usual_gamma: impl Fn(&Matrix) -> f64,
    ) -> Result<Kernel> {
        let listed_beta = self.beta.as_ref().map(|beta| &beta.0[..]);
        match name {
            KernelName::Linear => matrix.map(|_| Kernel::Linear),
            KernelName::Poly => matrix.map(|_| Kernel::Poly {
                degree: self.degree.unwrap_or(3),
                gamma: self.gamma.unwrap_or(1.0),
                coef0: self.coef0.unwrap_or(1.0),
            }),
            KernelName::Gaussian => matrix.map(|matrix| Kernel::Gaussian {
                sigma: self.sigma.unwrap_or_else(|| (0.5 / usual_gamma(matrix)).sqrt()),
            }),
            KernelName::Rbf => {
                matrix.map(|matrix| Kernel::Rbf { gamma: self.gamma.unwrap_or_else(|| usual_gamma(matrix)) })
            }
            KernelName::Tanh => matrix.map(|matrix| Kernel::Tanh {
                k1: self.k1.unwrap_or(1.0 / matrix.width() as f64),
                k2: self.k2.unwrap_or(0.0),
            }),
            KernelName::Spectrum => {
                let alphabet = alphabet?;
                let length = self.beta_for(None, alphabet)?.len();
                Ok(Kernel::Spectrum { length, split: self.split, revcomp: self.revcomp_for(alphabet)? })
            }
            KernelName::MixedSpectrum => {
                let alphabet = alphabet?;
                let beta = self.beta_for(listed_beta, alphabet)?;
                Ok(Kernel::MixedSpectrum { beta, split: self.split, revcomp: self.revcomp_for(alphabet)? })
            }
            KernelName::WeightedDegree => Ok(Kernel::WeightedDegree { beta: self.beta_for(listed_beta, alphabet?)? }),
            KernelName::Gkm | KernelName::Gapped | KernelName::Mismatch => self.inexact(name, alphabet?),
            KernelName::Precomputed => Err(crate::formats::missing_gram()),
        }
    }

    /// A kernel that allows mismatches. Where only some of ℓ, k and d are given, the others follow them.
    fn inexact(&self, name: KernelName, alphabet: Alphabet) -> Result<Kernel> {
        let is_mismatch = name == KernelName::Mismatch;
        let length = self.length.unwrap_or(if is_mismatch { 5 } else { 11 });
        check_length(length, alphabet)?;
        let informative = self.informative.unwrap_or(length.saturating_sub(4).max(length.div_ceil(2)));
        let most = if is_mismatch { length - 1 } else { length.saturating_sub(informative) };
        let mismatches = self.mismatches.unwrap_or(most.min(if is_mismatch { 1 } else { 3 }));
        let revcomp = self.revcomp_for(alphabet)?;
        let kernel = if is_mismatch {
            Kernel::Mismatch { length, mismatches, revcomp }
        } else if name == KernelName::Gkm {
            Kernel::Gkm { length, informative, mismatches, revcomp }
        } else {
            Kernel::Gapped { length, informative, mismatches, revcomp }
        };

        if name == KernelName::Gkm && alphabet != Alphabet::Dna {
            Err(Error::data(say![
                "the gkm kernel is for DNA, and these sequences are protein. Use ",
                setting!("kernel"),
                " gapped or mismatch."
            ]))
        } else if !is_mismatch && informative > length {
            Err(Error::usage(say![
                setting!("informative"),
                " is {informative}, but must be at most ",
                setting!("length"),
                ", which is {length}."
            ]))
        } else if mismatches > most {
            let why = if is_mismatch {
                say!["one less than ", setting!("length")]
            } else {
                say![setting!("length"), " {length} less ", setting!("informative"), " {informative}"]
            };
            Err(Error::usage(say![setting!("mismatches"), " is {mismatches}, but must be at most {most}: ", why, "."]))
        } else {
            Ok(kernel)
        }
    }

    /// A weight for each length from 1 to ℓ.
    fn beta_for(&self, listed: Option<&[f64]>, alphabet: Alphabet) -> Result<Vec<f64>> {
        let length = self.length.or(listed.map(<[f64]>::len)).unwrap_or(3);
        let beta = listed.map_or_else(|| default_beta(length), <[f64]>::to_vec);
        if beta.len() != length {
            return Err(Error::usage(say![
                setting!("beta"),
                format!(" lists {} weights, but ", beta.len()),
                setting!("length"),
                " is {length}. Give one for each length."
            ]));
        }
        check_length(length, alphabet).map(|()| beta)
    }

    fn revcomp_for(&self, alphabet: Alphabet) -> Result<bool> {
        let revcomp = self.revcomp.unwrap_or(false);
        if revcomp && alphabet != Alphabet::Dna {
            return Err(Error::data(say![
                setting!("revcomp"),
                " is for DNA, and these sequences are protein. Leave it out, or give ",
                setting!("alphabet"),
                " dna."
            ]));
        }
        Ok(revcomp)
    }
}

fn check_length(length: usize, alphabet: Alphabet) -> Result<()> {
    if length > kmers::longest(alphabet) {
        return Err(Error::usage(say![
            setting!("length"),
            format!(" must be from 1 to {} for {} sequences.", kmers::longest(alphabet), alphabet.name())
        ]));
    }
    Ok(())
}

impl KernelSpec {
    /// The settings that make this kernel; `None` for one that is off.
    pub(crate) fn settings(&self) -> Vec<(Setting, Option<String>)> {
        let number = |setting, x: f64| (setting, Some(text::exact(x)));
        let truth = |setting, is_on: bool| (setting, Some(is_on.to_string()));
        let length = |length: usize| number(Setting::Length, length as f64);
        let split = |split: Option<usize>| (Setting::Split, split.map(|split| split.to_string()));
        let beta = |beta: &[f64]| {
            (Setting::Beta, Some(beta.iter().map(|&weight| text::exact(weight)).collect::<Vec<_>>().join(",")))
        };
        let mut values = match self.kernel {
            Kernel::Linear | Kernel::Precomputed => Vec::new(),
            Kernel::Poly { degree, gamma, coef0 } => vec![
                number(Setting::Degree, degree.into()),
                number(Setting::Gamma, gamma),
                number(Setting::Coef0, coef0),
            ],
            Kernel::Gaussian { sigma } => vec![number(Setting::Sigma, sigma)],
            Kernel::Rbf { gamma } => vec![number(Setting::Gamma, gamma)],
            Kernel::Tanh { k1, k2 } => vec![number(Setting::K1, k1), number(Setting::K2, k2)],
            Kernel::Spectrum { length: letters, split: at, revcomp } => {
                vec![length(letters), split(at), truth(Setting::Revcomp, revcomp)]
            }
            Kernel::MixedSpectrum { beta: ref weights, split: at, revcomp } => {
                vec![length(weights.len()), split(at), truth(Setting::Revcomp, revcomp), beta(weights)]
            }
            Kernel::WeightedDegree { beta: ref weights } => vec![length(weights.len()), beta(weights)],
            Kernel::Gkm { length: letters, informative, mismatches, revcomp }
            | Kernel::Gapped { length: letters, informative, mismatches, revcomp } => vec![
                length(letters),
                number(Setting::Informative, informative as f64),
                number(Setting::Mismatches, mismatches as f64),
                truth(Setting::Revcomp, revcomp),
            ],
            Kernel::Mismatch { length: letters, mismatches, revcomp } => {
                vec![length(letters), number(Setting::Mismatches, mismatches as f64), truth(Setting::Revcomp, revcomp)]
            }
        };
        values.push((Setting::Kernel, Some(self.kernel.name().into())));
        values.push(truth(Setting::Normalize, self.normalize));
        values
    }
}
