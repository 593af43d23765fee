//! Every setting's name, values and meaning. The flags, the settings pane, `:set` and saved files all come from here.

use super::value::Kind::{self, Charset, Choice, ClassWeights, Columns, Switch, Text, Truth, Weights, Whole};
use super::value::{ANY, NOT_NEGATIVE, POSITIVE, POSITIVE_OR_INFINITE, SHARE};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Group {
    /// Belongs to one model; the other has its own.
    Model,
    /// Chooses, weighs and prepares the rows, for both models.
    Rows,
    /// Takes effect by reading the file again.
    Reading,
    Limits,
}

#[derive(Debug)]
pub struct Spec {
    pub name: &'static str,
    pub group: Group,
    pub kind: Kind,
    pub help: &'static str,
}

const fn spec(name: &'static str, group: Group, kind: Kind, help: &'static str) -> Spec {
    Spec { name, group, kind, help }
}

pub const VECTOR_KERNELS: &[&str] = KERNELS.split_at(FIRST_FOR_SEQUENCES).0;
pub const SEQUENCE_KERNELS: &[&str] = KERNELS.split_at(FIRST_FOR_SEQUENCES).1;
const FIRST_FOR_SEQUENCES: usize = 5;
const KERNELS: &[&str] =
    &["linear", "poly", "gaussian", "rbf", "tanh", "spectrum", "mixed-spectrum", "weighted-degree"];
const LARGEST: u64 = u64::MAX;

use Group::{Limits, Model, Reading, Rows};

#[rustfmt::skip]
pub const SPECS: &[Spec] = &[
    spec("model", Model, Choice(&["logistic", "svm"]), "The classifier; svm once --kernel or -C is given, and for sequences"),
    spec("encoding", Rows, Choice(&["01", "pm1"]), "Whether the labels are 0/1 or -1/+1"),
    spec("kernel", Model, Choice(KERNELS), "Default: rbf for an SVM, linear for logistic, spectrum for sequences"),
    spec("C", Model, POSITIVE_OR_INFINITE, "The cost of a row inside the margin; inf is the hard margin. Default 1"),
    spec("gamma", Model, POSITIVE, "rbf: default 1 / (features x mean variance). poly: default 1"),
    spec("sigma", Model, POSITIVE, "gaussian: the width. Default: that of rbf's default"),
    spec("degree", Model, Whole(1, 20), "poly: the power. Default 3"),
    spec("coef0", Model, ANY, "poly: the constant; 0 is homogeneous. Default 1"),
    spec("k1", Model, ANY, "tanh: the factor. Default 1 / features"),
    spec("k2", Model, ANY, "tanh: the constant. Default 0"),
    spec("length", Model, Whole(1, 50), "Sequence kernels: the motifs' length, at most 20 for protein. Default 3"),
    spec("split", Model, Whole(1, 1 << 28), "Spectrum kernels: count this many first letters apart from the rest"),
    spec("beta", Model, Weights, "mixed-spectrum, weighted-degree: a weight for each length from 1"),
    spec("revcomp", Model, Switch, "Spectrum kernels: count a DNA motif and its reverse complement as one"),
    spec("optimizer", Model, Choice(&["auto", "gd", "newton", "lbfgs", "smo", "cd"]), "gd, newton or lbfgs for logistic; smo, or cd with the linear kernel, for an SVM"),
    spec("lr", Model, POSITIVE, "gd: a fixed rate, in place of the line search"),
    spec("l2", Model, NOT_NEGATIVE, "Logistic: the penalty on the weights, 1/C in scikit-learn. Default 0"),
    spec("scale", Rows, Choice(&["auto", "none", "standard", "maxabs"]), "auto is standard for tables and none for LIBSVM files"),
    spec("class-weight", Rows, ClassWeights, "none, balanced, or NAME=X to weigh one class X times"),
    spec("holdout", Rows, SHARE, "The share of rows kept back to test on"),
    spec("normalize", Model, Truth, "Scale the kernel so that K(x, x) = 1. Default: for sequences only"),
    spec("probability", Model, Switch, "SVM: give probabilities, by Platt scaling on out-of-fold scores"),
    spec("no-intercept", Model, Switch, "Logistic: fix the bias at 0"),
    spec("tol", Model, POSITIVE, "When to stop: 1e-3 of KKT violation for an SVM, for logistic 1e-6 of the first gradient and of the objective"),
    spec("positive", Rows, Text, "The positive class; the others are negative unless --negative is given"),
    spec("negative", Rows, Text, "The negative class; the others are positive unless --positive is given"),
    spec("missing", Rows, Choice(&["mean", "drop", "error"]), "What to do with a missing value"),
    spec("sample", Rows, Whole(2, LARGEST), "Use only this many rows, chosen at random"),
    spec("seed", Rows, Whole(0, LARGEST), "Seeds the sample, the hold-out and the toys. Default 0"),
    spec("max-steps", Model, Whole(0, LARGEST), "Default: 10,000,000 or 100 a row for smo, else 100,000"),
    spec("max-seconds", Limits, NOT_NEGATIVE, "Stop after this long spent fitting"),
    spec("threads", Limits, Whole(1, 1024), "Default: the cores this process may use, at most 8"),
    spec("cache-mb", Limits, Whole(0, 1 << 24), "Memory for kernel rows, in MiB; less costs only time. Default 1024"),
    spec("label", Reading, Text, "The label's column, by name or by number from 1"),
    spec("use", Reading, Columns, "Use only these columns as features"),
    spec("ignore", Reading, Columns, "Leave these columns out"),
    spec("id", Reading, Text, "The column that names the rows, or none"),
    spec("sequence", Reading, Text, "The column that holds sequences"),
    spec("alphabet", Reading, Choice(&["auto", "dna", "protein"]), "The sequences' letters"),
    spec("format", Reading, Choice(&["auto", "csv", "libsvm", "arff", "fasta"]), "The file's format; auto tells it from the content"),
    spec("charset", Reading, Charset, "The file's text encoding"),
    spec("separator", Reading, Choice(&["auto", "comma", "semicolon", "tab", "pipe", "space", "colon"]), "What stands between a table's cells"),
    spec("decimal", Reading, Choice(&["auto", "point", "comma"]), "The decimal mark"),
    spec("header", Reading, Truth, "Whether a table's first row names its columns"),
    spec("keep-case", Reading, Switch, "Keep apart labels and categories that differ only in case, such as AA and Aa"),
    spec("skip", Reading, Whole(0, 1 << 30), "The number of lines above the table"),
];

impl Spec {
    pub fn named(name: &str) -> Option<&'static Self> {
        SPECS.iter().find(|spec| spec.name.eq_ignore_ascii_case(name))
    }

    /// Whether it changes the fit while leaving the same rows to fit, so that a grid can vary it.
    pub fn shapes_the_fit(&self) -> bool {
        self.group == Model || ["scale", "class-weight"].contains(&self.name)
    }

    /// `-C` or `--gamma`.
    pub fn flag(&self) -> String {
        format!("{}{}", if self.name.len() == 1 { "-" } else { "--" }, self.name)
    }

    /// The words that give it `value` on a command line.
    pub fn argument(&self, value: &str) -> String {
        match self.kind {
            Switch if value == "true" => self.flag(),
            _ if matches!(self.kind, Switch) || value.starts_with('-') => {
                format!("{}={}", self.flag(), crate::text::shell_word(value))
            }
            _ => format!("{} {}", self.flag(), crate::text::shell_word(value)),
        }
    }
}
