//! The Dataset pane: its name, its size and its classes.

use ratatui::layout::Rect;

use super::{Pane, Place};
use crate::data::{Class, Problem, Role};
use crate::run::Prepared;
use crate::settings::{Encoding, ModelKind};
use crate::text;
use crate::tui::notation::{class_name, label, named};
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, below, styled};

#[derive(Hash)]
pub struct Dataset;

impl Pane for Dataset {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let prepared = &place.step_view.prepared;
        let problem = &prepared.problem;
        let name = short_name(&problem.train.dataset.name, place.area.width.saturating_sub(14).into());
        let within = place.padded_frame(painter, "Dataset", &styled![Accent name]);
        painter.line(within, 0, &styled![Plain size(problem)]);
        if problem.classes.are_many() {
            many_classes(painter, Rect { height: within.height.saturating_sub(1).min(2), ..below(within, 1) }, problem);
        } else {
            classes(painter, within, prepared);
        }

        let facts = facts(prepared);
        if within.height > 3 {
            painter.paragraphs(below(within, 3), &[styled![Dim facts.join(" · ")]], 0);
        } else if let Some(fact) = facts.first() {
            let left = Rect { x: within.x.saturating_sub(1), width: within.width.saturating_sub(10), ..within };
            painter.footnote(left, &styled![Dim fact], Align::Left);
        }
        if let notes @ 1.. = place.app.findings().len() {
            painter.footnote(within, &styled![Key "d", Dim format!(" {}", text::counted(notes, "note"))], Align::Right);
        }
    }

    fn takes_focus(&self) -> bool {
        false
    }
}

/// The name of the file, or of each of a pair, without its folder.
fn short_name(name: &str, room: usize) -> String {
    let files: Vec<&str> = name.split(" + ").map(|path| path.rsplit('/').next().unwrap_or(path)).collect();
    let name = files.join(" + ");
    if name.chars().count() > room { name.chars().take(room.saturating_sub(1)).chain(['…']).collect() } else { name }
}

fn size(problem: &Problem) -> String {
    let width = match problem.train.x.sequences().map(|sequences| sequences.length_range()) {
        Some((shortest, longest)) if shortest == longest => text::counted(longest, "letter"),
        Some((shortest, longest)) => format!("{shortest}–{longest} letters"),
        None if problem.train.dataset.provenance.is_gram => "kernel matrix".into(),
        None => text::counted(problem.preparation.width(), "feature"),
    };
    format!("{} · {width}", text::counted(problem.train.len(), "row"))
}

fn classes(painter: &mut Painter, within: Rect, prepared: &Prepared) {
    let problem = &prepared.problem;
    let counts = [Class::POSITIVE, Class::NEGATIVE].map(|class| (class, text::grouped(problem.train.count(class))));
    let count_width = counts.iter().map(|count| count.1.len()).max().unwrap_or(0) as u16;
    for (row, (class, count)) in (1..).zip(counts) {
        let own = label(prepared.plan.encoding, class);
        // An SVM's formulas use ±1, however the labels are written.
        let label = match (prepared.plan.model(), prepared.plan.encoding) {
            (ModelKind::Svm, Encoding::ZeroOne) => {
                styled![Dim "y = ", Strong own, Dim format!(" ({})", label(Encoding::PlusMinus, class))]
            }
            (ModelKind::Svm, Encoding::PlusMinus) | (ModelKind::Logistic, _) => {
                styled![Dim " y = ", Strong format!("{own:>2}")]
            }
        };
        let label_width = painter.theme.width(&label) as u16;
        let name_width = within.width.saturating_sub(count_width + label_width + 2);
        let name = styled![(TextRole::of_class(class)) class_name(&problem.classes, class, name_width.into())];
        let cells = [
            (name, name_width, Align::Left),
            (styled![Plain count], count_width, Align::Right),
            (label, label_width, Align::Right),
        ];
        painter.cells(within, row, cells);
    }
}

/// The widths that names are cut to, with their glyphs, before the glyphs stand alone.
const NAME_WIDTHS: std::ops::RangeInclusive<usize> = 6..=24;

/// With their counts if there is room, else by name, whole or cut, and else by glyph.
fn many_classes(painter: &mut Painter, area: Rect, problem: &Problem) {
    let classes = &problem.classes;
    let glyphs = classes.glyphs();
    let counts = problem.train.counts();
    let name = |class: Class| named(glyphs[class.index()], classes.name(class));
    let list = |lead: &str, entry: &dyn Fn(Class) -> StyledLine| {
        let entries = classes.iter().flat_map(|class| {
            entry(class)
                .into_iter()
                .map(|(text_role, words)| (text_role, words.replace(' ', "\u{a0}")))
                .chain(styled![Plain " "])
        });
        painter.theme.wrap(&styled![Dim lead].into_iter().chain(entries).collect(), area.width)
    };
    let lead = format!("{} classes: ", classes.len());
    let counted = list(
        "",
        &|class| styled![(TextRole::of_class(class)) name(class), Dim format!(" {} ", text::grouped(counts[class.index()]))],
    );
    let by_name = list("", &|class| styled![(TextRole::of_class(class)) name(class)]);
    let by_name = if by_name.len() == 1 { [vec![styled![Dim lead]], by_name].concat() } else { by_name };
    let by_glyph = list(&lead, &|class| styled![(TextRole::of_class(class)) glyphs[class.index()]]);
    let by_short_name = NAME_WIDTHS
        .rev()
        .map(|width| list("", &|class| styled![(TextRole::of_class(class)) class_name(classes, class, width)]));
    let mut wordings = [counted, by_name].into_iter().chain(by_short_name);
    let lines = wordings.find(|lines| lines.len() <= area.height.into()).unwrap_or(by_glyph);
    painter.lines(area, &lines);
}

fn facts(prepared: &Prepared) -> Vec<String> {
    let problem = &prepared.problem;
    let edits = prepared.setup.edits.len();
    let column = problem.train.dataset.labels.as_ref().and_then(|labels| labels.column.as_ref());
    let facts = [
        column.map(|column| format!("y = {column}")),
        problem.train.dataset.column_in_role(&Role::Weight).map(|column| format!("weight = {column}")),
        problem.test.as_ref().map(|test| format!("{} held out", text::grouped(test.len()))),
        (edits > 0).then(|| text::counted(edits, "edit")),
    ];
    facts.into_iter().flatten().collect()
}
