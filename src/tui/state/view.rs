//! The views, and their tabs.

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::IntoStaticStr)]
pub enum View {
    Train,
    Vectors,
    Formula,
    Data,
    Weights,
    Evaluate,
    Tune,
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
