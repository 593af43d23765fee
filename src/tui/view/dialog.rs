//! Dialogs: pages of text, pickers, and the fields at the foot of the screen.

use ratatui::layout::{Margin, Rect};
use ratatui::style::Modifier;
use tui_input::Input;

use super::help;
use crate::analysis::glossary::{self, Context};
use crate::settings::Spec;
use crate::tui::command_line::{COMMANDS, completions};
use crate::tui::layout::Layout;
use crate::tui::notice::{worded, worded_remedy};
use crate::tui::state::{App, Dialog, Field, Picker, Prompt};
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, styled, window};

/// The width of a page's text, and the most lines of it that fit.
fn page_size(app: &App, dialog: &Dialog) -> (u16, u16) {
    (
        app.size.0.saturating_sub(4).min(if matches!(dialog, Dialog::Help(_)) { 132 } else { 84 }),
        app.size.1.saturating_sub(4),
    )
}

fn page(app: &App, dialog: &Dialog) -> (String, Vec<StyledLine>) {
    let theme = app.theme();
    let width = page_size(app, dialog).0;
    let (title, paragraphs) = match dialog {
        Dialog::Help(_) => return ("Help".into(), help::lines(theme, width)),
        Dialog::Explain(words, place) => return explanation(app, words, *place, width).unwrap_or_default(),
        Dialog::Text(title, text) => (*title, text.lines().map(|line| styled![Plain line]).collect()),
        Dialog::Findings(_) if app.findings().is_empty() => {
            ("Warnings and notes", vec![styled![Plain "Nothing to report."]])
        }
        Dialog::Findings(_) => {
            let open_file = app.prepared().map(|prepared| &prepared.problem.train.dataset.name);
            let paragraph = |finding: &crate::run::diagnosis::Finding| {
                let mut diagnostic = finding.diagnostic.clone();
                diagnostic.place.take_if(|place| Some(&place.file) == open_file && place.line.is_none());
                let lead = if finding.is_warning { styled![Warning "warning "] } else { styled![Accent "note "] };
                let mut paragraph = [lead, styled![Plain worded(&diagnostic)]].concat();
                if finding.remedy().next().is_some() {
                    paragraph.extend(styled![Dim " Remedy: ", Strong worded_remedy(finding)]);
                }
                [paragraph, StyledLine::new()]
            };
            let mut paragraphs: Vec<StyledLine> = app.findings().iter().flat_map(paragraph).collect();
            paragraphs.pop();
            ("Warnings and notes", paragraphs)
        }
        Dialog::Command(_) | Dialog::Field(_) | Dialog::Picker(_) => ("", Vec::new()),
    };
    (title.into(), paragraphs.iter().flat_map(|paragraph| theme.wrap(paragraph, width)).collect())
}

fn explanation(app: &App, words: &[&str], place: usize, width: u16) -> Option<(String, Vec<StyledLine>)> {
    let context = Context { step_view: app.step_view()?, figures: app.figures(0).map(|known| &**known) };
    let explained = glossary::explain(words[place], context)?;
    let mut paragraphs = vec![styled![Plain explained.what]];
    paragraphs.extend(explained.here.map(|here| styled![Key "Here: ", Plain here]));
    if words.len() > 1 {
        let listed = |(other, word): (usize, &&str)| styled![(if other == place { TextRole::Selected } else { TextRole::Dim }) word, Plain "  "];
        paragraphs.extend([StyledLine::new(), words.iter().enumerate().flat_map(listed).collect()]);
    }
    Some((explained.title, paragraphs.iter().flat_map(|paragraph| app.theme().wrap(paragraph, width)).collect()))
}

/// How many lines of a page do not fit.
pub fn overflow(app: &App, dialog: &Dialog) -> usize {
    page(app, dialog).1.len().saturating_sub(page_size(app, dialog).1.into())
}

/// Opens a frame in the middle of the panes, and returns the area for its text.
fn open_box(painter: &mut Painter, layout: &Layout, title: &str, (width, height): (u16, u16)) -> Rect {
    let room = Rect { y: 0, height: layout.status.y, ..layout.status };
    let width = (width + 4).min(room.width);
    let height = (height + 2).min(room.height);
    let area = Rect::new((room.width - width) / 2, (room.height - height) / 2, width, height);
    painter.clear(area);
    painter.frame(area, title, &StyledLine::new(), true).inner(Margin::new(1, 0))
}

pub fn draw(painter: &mut Painter, app: &App, layout: &Layout) {
    let footer = if layout.footer.is_empty() { layout.status } else { layout.footer };
    let hints = match &app.dialog {
        None => return,
        Some(Dialog::Command(prompt)) => return command_line(painter, app, footer, prompt),
        Some(Dialog::Field(Field { lead, examples, input, .. })) => {
            field(painter, footer, lead, input);
            let examples = if input.value().is_empty() { examples } else { "" };
            return painter.aligned(footer, 0, &styled![Dim examples], Align::Right);
        }
        Some(Dialog::Picker(picker)) => {
            pick_list(painter, app, layout, picker);
            styled![Key " ↑↓", Dim " choose  ", Key "Enter", Dim " take  ", Key "Tab", Dim " complete  ", Key "Esc", Dim " cancel  ", Dim "typing narrows the list"]
        }
        Some(dialog) => {
            let (title, lines) = page(app, dialog);
            let (width, most) = page_size(app, dialog);
            let first = if let Dialog::Help(first) | Dialog::Findings(first) = dialog {
                overflow(app, dialog).min(*first)
            } else {
                0
            };
            let within = open_box(painter, layout, &title, (width, lines.len().min(most.into()) as u16));
            painter.lines(within, &lines[first..]);
            if first < overflow(app, dialog) {
                painter.footnote(within, &styled![Dim "▼ more"], Align::Right);
            }
            let more = if matches!(dialog, Dialog::Explain(words, _) if words.len() > 1) {
                styled![Key "←→", Dim " the other words on this screen"]
            } else if overflow(app, dialog) > 0 {
                styled![Key "↑↓", Dim " scroll"]
            } else {
                StyledLine::new()
            };
            [styled![Key " Esc", Dim " close  "], more].concat()
        }
    };
    painter.line(layout.footer, 0, &hints);
}

/// A text field with its cursor. Long text scrolls to keep the cursor in view.
fn field(painter: &mut Painter, area: Rect, lead: &str, input: &Input) {
    painter.clear(area);
    let mut before: String = input.value().chars().take(input.cursor()).collect();
    let after: String = input.value().chars().skip(input.cursor()).collect();
    let room = usize::from(area.width).saturating_sub(lead.len() + 3);
    before = before.chars().skip(before.chars().count().saturating_sub(room)).collect();
    let start = styled![Key format!(" {lead}"), Plain before];
    painter.line(area, 0, &[start.clone(), styled![Plain after]].concat());
    painter.emphasise(
        Rect { x: area.x + painter.theme.width(&start).min(area.width.into()) as u16, width: 1, height: 1, ..area }
            .intersection(area),
        Modifier::REVERSED,
    );
}

fn command_line(painter: &mut Painter, app: &App, footer: Rect, prompt: &Prompt) {
    field(painter, footer, ":", &prompt.input);
    let (lines, showing) = prompt.completing.clone().unwrap_or_else(|| (completions(app, prompt), usize::MAX));
    let last_word = |line: &String| line.trim_end().rsplit(' ').next().unwrap_or_default().to_owned();
    let offers = lines.iter().enumerate().skip(if showing == usize::MAX { 0 } else { showing.saturating_sub(3) });
    let offers: StyledLine = offers.flat_map(|(place, line)| styled![Plain " ", (if place == showing { TextRole::Selected } else { TextRole::Plain }) last_word(line), Plain " "]).collect();
    let words: Vec<&str> = prompt.input.value().split_whitespace().collect();
    let about = match words[..] {
        ["set", name, ..] if Spec::named(name).is_some() => Spec::named(name).map(|spec| format!(" {}", spec.help)),
        [name, ..] => COMMANDS
            .iter()
            .find(|command| command.0 == name)
            .map(|(name, usage, help)| format!(" {name} {usage}: {help}")),
        [] => Some(" Tab completes, and ↑ brings back earlier commands".into()),
    };
    let mut above = painter.theme.wrap(&styled![Dim about.unwrap_or_default()], footer.width);
    above.push(offers);
    above.retain(|line| !line.is_empty());
    // The status line stays in sight.
    let height = (above.len() as u16).min(footer.y.saturating_sub(1));
    let area = Rect { y: footer.y.saturating_sub(1 + height), height, ..footer };
    painter.clear(area);
    painter.lines(area, &above);
}

fn pick_list(painter: &mut Painter, app: &App, layout: &Layout, picker: &Picker) {
    let matching = picker.matching();
    let within = open_box(
        painter,
        layout,
        &picker.title,
        (app.size.0.saturating_sub(8).min(76), picker.choices.len().clamp(2, 24) as u16 + 1),
    );
    field(painter, Rect { height: within.height.min(1), ..within }, "> ", &picker.input);
    let list = Rect { y: within.y + 1, height: within.height.saturating_sub(1), ..within };
    let with_remarks = matching.iter().filter(|choice| !choice.remark.is_empty());
    let name_width = with_remarks.map(|choice| choice.value.chars().count()).max().unwrap_or(0).min(40);
    for (row, line) in (0..).zip(window(picker.selected, matching.len(), list.height)) {
        let choice = matching[line];
        painter.line(list, row, &styled![Plain format!(" {:name_width$}  ", choice.value), Dim choice.remark]);
        if line == picker.selected {
            painter.select(list, row);
        }
    }
    if matching.is_empty() {
        painter.line(list, 0, &styled![Dim " nothing listed matches"]);
    }
    if matching.len() > list.height.into() {
        painter.footnote(within, &styled![Dim format!("{} of {}", picker.selected + 1, matching.len())], Align::Right);
    }
}
