//! The views, and the panes that they are made of.

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
pub enum View {
    Train,
    Vectors,
    Formula,
    Data,
    Weights,
    Evaluate,
    Tune,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Curve {
    /// The NLL, or the dual.
    Objective,
    /// The gradient's norm, or the KKT violation.
    Residual,
    /// The weights' norm or the held-out NLL; or the support vectors.
    Size,
}

/// A number is a side: 0 for the run in front or the 0/1 encoding, 1 for the other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pane {
    Dataset,
    Settings,
    Now,
    Boundary(usize),
    Curve(usize, Curve),
    Step,
    Rows,
    Detail,
    Encoding(usize),
    Checks,
    Terms,
    Problem,
    Optimality,
    Reading,
    Columns,
    Cells,
    Bars,
    Positions,
    Matrix,
    Sample,
    Confusion,
    Listed,
    Roc,
    PrecisionRecall,
    Grid,
    Cell,
}

impl View {
    pub const ALL: [Self; 7] =
        [Self::Train, Self::Vectors, Self::Formula, Self::Data, Self::Weights, Self::Evaluate, Self::Tune];

    pub fn title(self) -> &'static str {
        self.into()
    }

    /// Each view's tab and where it starts, shortened to fit.
    pub fn tabs(self, width: u16) -> Vec<(Self, u16, String)> {
        let mut column = if width >= 96 { 14 } else { 0 };
        let tab = |view: Self| {
            let label = if width >= 72 || view == self {
                format!(" {} {} ", view as u8 + 1, view.title())
            } else {
                format!(" {} ", view as u8 + 1)
            };
            column += label.len() as u16;
            (view, column - label.len() as u16, label)
        };
        Self::ALL.map(tab).into()
    }
}
