//! Every setting's name, type, scope, values and meaning. The flags, the settings pane, `:set` and saved files all come
//! from here.

use strum::VariantNames;

use super::estimator::{Encoding, ModelKind, Optimizer};
use super::threshold::Policy;
use super::value::Kind::{self, Charset, Choice, ClassWeights, Columns, Switch, Text, Truth, Weights, Whole};
use super::value::{
    ANY, DecimalMark, NOT_NEGATIVE, Names, Numbers, POSITIVE, POSITIVE_OR_INFINITE, SHARE, Separator, Weighting,
};
use crate::data::{Alphabet, Format, Missing, Scale};
use crate::formats::Negatives;
use crate::kernel::KernelName;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
pub enum Group {
    /// Belongs to one model; the other has its own.
    Model,
    /// Chooses, weighs and prepares the rows, for both models.
    Rows,
    /// Takes effect by reading the file again.
    Reading,
    Limits,
}

/// When a setting applies. One that is given outside its scope is reported as ignored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Always,
    Logistic,
    Svm,
    Gd,
    Smo,
    /// If the kernel has it.
    Kernel,
    /// If the data is of a kind that has it.
    Data,
    /// Unless a file of test rows is given.
    NoTestFile,
}

#[derive(Debug)]
pub struct Spec {
    pub id: Setting,
    pub name: &'static str,
    pub group: Group,
    pub scope: Scope,
    pub kind: Kind,
    pub help: &'static str,
}

/// Makes [`Setting`], [`SPECS`] and [`Params`] from one list, so that they cannot disagree.
macro_rules! settings {
    ($($id:ident $name:literal => $field:ident: $type:ty, $group:ident, $scope:ident, $kind:expr, $help:literal;)*) => {
        /// A setting's name, as the compiler can check it.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Setting { $($id),* }

        pub const SPECS: &[Spec] = &[$(
            Spec { id: Setting::$id, name: $name, group: Group::$group, scope: Scope::$scope, kind: $kind, help: $help }
        ),*];

        /// The settings as values. Each is `None` where it is not set, or is set to `auto`.
        #[derive(Debug, Clone, Default, PartialEq)]
        pub struct Params { $(pub $field: Option<$type>),* }

        impl Setting {
            pub fn name(self) -> &'static str {
                match self { $(Self::$id => $name),* }
            }
        }

        impl Params {
            /// `text_of` gives a setting's value in its canonical spelling.
            pub(super) fn parse<'a>(text_of: impl Fn(Setting) -> Option<&'a str>) -> Self {
                Self { $($field: text_of(Setting::$id).and_then(|text| text.parse().ok())),* }
            }
        }
    };
}

const LARGEST: u64 = u64::MAX;

settings! {
    Model "model" => model: ModelKind, Model, Always, Choice(ModelKind::VARIANTS),
        "The classifier; svm once --kernel or -C is given, and for sequences";
    Encoding "encoding" => encoding: Encoding, Rows, Always, Choice(Encoding::VARIANTS),
        "Whether the labels are 0/1 or -1/+1";
    Kernel "kernel" => kernel: KernelName, Model, Kernel, Choice(KernelName::VARIANTS),
        "Default: rbf for an SVM, linear for logistic, spectrum for sequences";
    C "C" => c: f64, Model, Svm, POSITIVE_OR_INFINITE,
        "The cost of a row inside the margin; inf is the hard margin. Default 1";
    Gamma "gamma" => gamma: f64, Model, Kernel, POSITIVE,
        "rbf: default 1 / (features x mean variance). poly: default 1";
    Sigma "sigma" => sigma: f64, Model, Kernel, POSITIVE,
        "gaussian: the width. Default: that of rbf's default";
    Degree "degree" => degree: u32, Model, Kernel, Whole(1, 20),
        "poly: the power. Default 3";
    Coef0 "coef0" => coef0: f64, Model, Kernel, ANY,
        "poly: the constant; 0 is homogeneous. Default 1";
    K1 "k1" => k1: f64, Model, Kernel, ANY,
        "tanh: the factor. Default 1 / features";
    K2 "k2" => k2: f64, Model, Kernel, ANY,
        "tanh: the constant. Default 0";
    Length "length" => length: usize, Model, Kernel, Whole(1, 50),
        "Sequence kernels: the motifs' length, at most 20 for protein. Default 3; 11 for gkm and gapped, 5 for mismatch";
    Informative "informative" => informative: usize, Model, Kernel, Whole(1, 50),
        "gkm, gapped: the letters of a motif that are not gaps. Default: the length less 4, but at least half of it";
    Mismatches "mismatches" => mismatches: usize, Model, Kernel, Whole(0, 50),
        "gkm, gapped, mismatch: the most letters that may differ. Default 3, or 1 for mismatch";
    Split "split" => split: usize, Model, Kernel, Whole(1, 1 << 28),
        "Spectrum kernels: count this many first letters apart from the rest";
    Beta "beta" => beta: Numbers, Model, Kernel, Weights,
        "mixed-spectrum, weighted-degree: a weight for each length from 1";
    Revcomp "revcomp" => revcomp: bool, Model, Kernel, Switch,
        "Sequence kernels but weighted-degree: count a DNA motif and its reverse complement as one";
    Optimizer "optimizer" => optimizer: Optimizer, Model, Always, Choice(&["auto", "gd", "newton", "lbfgs", "smo", "cd"]),
        "gd, newton or lbfgs for logistic; smo, or cd with the linear kernel, for an SVM";
    Lr "lr" => lr: f64, Model, Gd, POSITIVE,
        "gd: a fixed rate, in place of the line search";
    L1 "l1" => l1: f64, Model, Logistic, NOT_NEGATIVE,
        "Logistic: the penalty on the weights' sizes, which makes some exactly 0. Default 0";
    L2 "l2" => l2: f64, Model, Logistic, NOT_NEGATIVE,
        "Logistic: the penalty on the weights, 1/C in scikit-learn. Default 0";
    Scale "scale" => scale: Scale, Rows, Data, Choice(&["auto", "none", "standard", "maxabs"]),
        "auto is standard for tables and ARFF, and none for LIBSVM files";
    ClassWeight "class-weight" => class_weight: Weighting, Rows, Always, ClassWeights,
        "none, balanced, or NAME=X to weigh one class X times";
    Holdout "holdout" => holdout: f64, Rows, NoTestFile, SHARE,
        "The share of rows kept back to test on";
    Threshold "threshold" => threshold: Policy, Model, Always, Kind::Threshold,
        "Where the positive class begins: p=X or score=X; or chosen on folds, by recall=X, precision=X or cost=X";
    Reference "reference" => reference: Names, Model, Logistic, Kind::Levels,
        "The level that a column's coefficients are measured from. Default: the commonest";
    Normalize "normalize" => normalize: bool, Model, Kernel, Truth,
        "Scale the kernel so that K(x, x) = 1. Default: for sequences only";
    Probability "probability" => probability: bool, Model, Svm, Switch,
        "SVM: give probabilities, by Platt scaling on out-of-fold scores";
    NoIntercept "no-intercept" => no_intercept: bool, Model, Logistic, Switch,
        "Logistic: fix the bias at 0";
    Tol "tol" => tol: f64, Model, Always, POSITIVE,
        "When to stop: 1e-3 of KKT violation for an SVM, for logistic 1e-6 of the first gradient and of the objective";
    Classes "classes" => classes: Names, Rows, Always, Kind::Classes,
        "Fit only these classes; or all, in place of a bundled dataset's two. At most 200";
    Positive "positive" => positive: String, Rows, Always, Text,
        "The positive class; the others are negative unless --negative is given";
    Negative "negative" => negative: String, Rows, Always, Text,
        "The negative class; the others are positive unless --positive is given";
    Missing "missing" => missing: Missing, Rows, Data, Choice(&["mean", "drop", "error"]),
        "What to do with a missing value";
    Sample "sample" => sample: usize, Rows, Always, Whole(2, LARGEST),
        "Use only this many rows, chosen at random";
    Seed "seed" => seed: u64, Rows, Always, Whole(0, LARGEST),
        "Seeds the sample, the hold-out, shuffled negatives and the toys. Default 0";
    MaxSteps "max-steps" => max_steps: u64, Model, Always, Whole(0, LARGEST),
        "Default: 10,000,000 or 100 a row for smo, else 100,000. With many classes, an SVM has so many for each pair";
    MaxSeconds "max-seconds" => max_seconds: f64, Limits, Always, NOT_NEGATIVE,
        "Stop after this long spent fitting";
    Threads "threads" => threads: usize, Limits, Always, Whole(1, 1024),
        "Default: the cores this process may use, at most 8";
    CacheMb "cache-mb" => cache_mb: usize, Limits, Smo, Whole(0, 1 << 24),
        "Memory for kernel rows, in MiB; less costs only time. Default 1024";
    Leaps "leaps" => leaps: bool, Limits, Smo, Truth,
        "smo: move many rows at once where pair steps zigzag. Default true";
    Label "label" => label: String, Reading, Data, Text,
        "The label's column, by name or by number from 1";
    Use "use" => only: Names, Reading, Data, Columns,
        "Use only these columns as features";
    Ignore "ignore" => ignore: Names, Reading, Data, Columns,
        "Leave these columns out";
    Categorical "categorical" => categorical: Names, Reading, Data, Columns,
        "Read these columns as categories, though they hold numbers";
    Id "id" => id: String, Reading, Data, Text,
        "The column that names the rows, or none";
    Weight "weight" => weight: String, Reading, Data, Text,
        "The column that weighs the rows; a whole weight is that many copies";
    Sequence "sequence" => sequence: String, Reading, Data, Text,
        "The column that holds sequences";
    Alphabet "alphabet" => alphabet: Alphabet, Reading, Data, Choice(&["auto", "dna", "protein"]),
        "The sequences' letters";
    Genome "genome" => genome: String, Reading, Data, Kind::File,
        "The FASTA file that a BED file's intervals are taken from";
    Negatives "negatives" => negatives: Negatives, Reading, Data, Choice(&["auto", "shuffled"]),
        "Make a negative for each sequence: a shuffle of it that keeps its dimers";
    Gram "gram" => gram: String, Reading, Data, Kind::File,
        "A kernel of your own: a line for each row, with its value for each training row";
    TestGram "test-gram" => test_gram: String, Reading, Data, Kind::File,
        "The same for the rows of --test";
    Format "format" => format: Format, Reading, Data, Choice(&["auto", "csv", "libsvm", "arff", "fasta", "bed", "parquet", "xlsx", "npy", "npz"]),
        "The file's format; auto tells it from the content";
    Sheet "sheet" => sheet: String, Reading, Data, Text,
        "A workbook's sheet, by name or by number from 1. Default: the first that has cells";
    TestSheet "test-sheet" => test_sheet: String, Reading, Data, Text,
        "The same for --test. Default: the one named as the training sheet is, or else the first";
    Charset "charset" => charset: String, Reading, Data, Charset,
        "The file's text encoding";
    Separator "separator" => separator: Separator, Reading, Data, Choice(&["auto", "comma", "semicolon", "tab", "pipe", "space", "colon"]),
        "What stands between a table's cells";
    Decimal "decimal" => decimal: DecimalMark, Reading, Data, Choice(&["auto", "point", "comma"]),
        "The decimal mark";
    Header "header" => header: bool, Reading, Data, Truth,
        "Whether a table's first row names its columns";
    KeepCase "keep-case" => keep_case: bool, Reading, Data, Switch,
        "Keep apart labels and categories that differ only in case, such as AA and Aa";
    Skip "skip" => skip: usize, Reading, Data, Whole(0, 1 << 30),
        "The number of lines above the table";
}

/// For checks at compile time, where strings have no `==`.
pub const fn is_setting(name: &str) -> bool {
    let mut rest = SPECS;
    while let [spec, others @ ..] = rest {
        if spec.name.eq_ignore_ascii_case(name) {
            return true;
        }
        rest = others;
    }
    false
}

impl Spec {
    pub fn named(name: &str) -> Option<&'static Self> {
        SPECS.iter().find(|spec| spec.name.eq_ignore_ascii_case(name))
    }

    /// Whether it changes the fit while leaving the same rows to fit, so that a grid can vary it.
    pub fn shapes_the_fit(&self) -> bool {
        self.group == Group::Model && self.id != Setting::Reference
            || [Setting::Scale, Setting::ClassWeight].contains(&self.id)
    }

    /// `-C` or `--gamma`.
    pub fn flag(&self) -> String {
        crate::diagnostic::flag(self.name)
    }

    /// The words that give it `value` on a command line.
    pub fn argument(&self, value: &str) -> String {
        match self.kind {
            Switch if value == "true" => self.flag(),
            _ if matches!(self.kind, Switch) || value.starts_with('-') => {
                format!("{}={}", self.flag(), crate::text::shell_word(value))
            }
            Choice(_)
            | Kind::Number(..)
            | Whole(..)
            | Switch
            | Truth
            | Text
            | Kind::File
            | Charset
            | Columns
            | Kind::Classes
            | Kind::Levels
            | Kind::Threshold
            | Weights
            | ClassWeights => format!("{} {}", self.flag(), crate::text::shell_word(value)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_on_offer_has_a_meaning() {
        for spec in SPECS {
            for word in spec.kind.words().iter().filter(|word| **word != "auto") {
                let typed = if word.ends_with('=') { format!("{word}0.5") } else { word.to_string() };
                let params = Params::parse(|setting| (setting == spec.id).then_some(&*typed));
                assert_ne!(params, Params::default(), "{} {word}", spec.name);
            }
        }
    }
}
