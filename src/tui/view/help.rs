//! The help, made from the table of keys and the table of commands.

use crate::tui::command_line::COMMANDS;
use crate::tui::keys::BINDINGS;
use crate::tui::widgets::{StyledLine, TextRole, Theme, styled};

const COLUMN: usize = 37;

fn to_begin() -> [StyledLine; 5] {
    [
        styled![Strong "To begin"],
        styled![Key "space", Plain " runs the fit, ", Key "n", Plain " takes a step, ", Key "b", Plain " goes back, and ", Key "v", Plain " shows the boundary."],
        styled![Key "e", Plain " switches the labels between 0/1 and ±1, and ", Key "3", Plain " shows the formulas."],
        styled![Key "m", Plain " switches to an SVM; ", Key "2", Plain " lists its support vectors, and ", Key "Enter", Plain " opens one."],
        styled![Key "o", Plain " opens your data, ", Key ":model FILE", Plain " saves a model, and ", Key "q", Plain " saves all and quits."],
    ]
}

pub fn lines(theme: Theme, width: u16) -> Vec<StyledLine> {
    let section = |bindings: &[crate::tui::keys::Binding]| {
        let key_width =
            bindings.iter().map(|binding| theme.spell(&binding.keys.join(" ")).chars().count()).max().unwrap_or(0);
        let keys = bindings.iter().map(
            |binding| styled![Key format!("{:key_width$} ", theme.spell(&binding.keys.join(" "))), Plain binding.help],
        );
        [styled![Strong bindings[0].section]].into_iter().chain(keys).chain([StyledLine::new()]).collect::<Vec<_>>()
    };
    let mut columns = vec![Vec::<StyledLine>::new(); (usize::from(width) / COLUMN).clamp(1, 3)];
    for bindings in BINDINGS.chunk_by(|a, b| a.section == b.section) {
        columns
            .iter_mut()
            .min_by_key(|column| column.len())
            .into_iter()
            .for_each(|shortest| shortest.extend(section(bindings)));
    }
    let share = usize::from(width) / columns.len();
    let joined = |row: usize| {
        let padded = |column: &Vec<StyledLine>| {
            let words = column.get(row).cloned().unwrap_or_default();
            let padding = (TextRole::Plain, " ".repeat(share.saturating_sub(theme.width(&words))));
            words.into_iter().chain([padding])
        };
        columns.iter().flat_map(padded).collect()
    };
    let mut lines: Vec<StyledLine> = to_begin().iter().flat_map(|paragraph| theme.wrap(paragraph, width)).collect();
    lines.push(StyledLine::new());
    lines.extend((0..columns.iter().map(Vec::len).max().unwrap_or(0)).map(joined));
    let commands = COMMANDS
        .iter()
        .map(|(name, usage, help)| styled![Key format!(":{name} "), Accent format!("{usage}  "), Plain help]);
    let signs = [
        StyledLine::new(),
        styled![Strong "In the pictures"],
        styled![Positive "● ◆ ■", Plain " positive rows, ", Negative "○ ◇ □", Plain " negative: α = 0, free, and bounded at C. (●) is the pair just moved, and [●] the selected row."],
        styled![Plain "Among many classes a row is drawn as its class's letter or digit, and a support vector in bold."],
        styled![Plain "A click picks a point and a drag moves it. The right button flips one or adds a negative; the middle removes one or adds a positive."],
    ];
    lines.extend(
        [styled![Strong "Commands"]]
            .into_iter()
            .chain(commands)
            .chain(signs)
            .flat_map(|paragraph| theme.wrap(&paragraph, width)),
    );
    lines
}
