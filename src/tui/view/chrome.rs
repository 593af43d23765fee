//! What surrounds the panes: tabs, the diagnosis, the status line with its timeline, and the footer.

use ratatui::layout::{Margin, Position, Rect};

use super::without_flags;
use crate::settings::ModelKind;
use crate::solver::Status;
use crate::text;
use crate::tui::bench::Motion;
use crate::tui::keys::{Context, HINTS, Hint};
use crate::tui::state::{App, Dialog, Layout, Pane, Purpose};
use crate::tui::widgets::{Align, Ink, Pen, Words, words};

pub fn draw(pen: &mut Pen, app: &App, layout: &Layout) {
    tabs(pen, app, layout.tabs);
    banner(pen, app, layout.banner.inner(Margin::new(1, 0)));
    pen.line(layout.status, 0, &status(app));
    timeline(pen, app, layout.status);
    let footer = layout.footer.inner(Margin::new(1, 0));
    match &app.notice {
        _ if app.dialog.is_some() => {}
        Some(notice) if app.snapshot.is_some() => {
            let lines = pen.theme.wrap(
                &words![(if notice.is_error { Ink::Warning } else { Ink::Accent}) without_flags(&notice.text)],
                footer.width,
            );
            // A long message covers the foot of the panes, and never the status line.
            let height = (lines.len() as u16).min(layout.status.y);
            let area = if lines.len() == 1 { footer } else { Rect { y: layout.status.y - height, height, ..footer } };
            pen.clear(area.outer(Margin::new(1, 0)));
            pen.lines(area, &lines);
            if lines.len() > 1 {
                pen.line(footer, 0, &hints(app, footer.width));
            }
        }
        _ => pen.line(footer, 0, &hints(app, footer.width)),
    }
    if app.snapshot.is_none() {
        nothing_open(
            pen,
            app,
            Rect {
                y: layout.tabs.bottom(),
                height: layout.status.y.saturating_sub(layout.tabs.bottom()),
                ..layout.status
            },
        );
    }
}

fn tabs(pen: &mut Pen, app: &App, area: Rect) {
    let mut end = 0;
    for (view, start, label) in app.view.tabs(area.width) {
        if end == 0 && start > 0 {
            pen.line(area, 0, &words![Key " marginscope"]);
        }
        end = start + label.len() as u16;
        let words =
            if view == app.view { words![Selected label] } else { words![Dim & label[..2], Plain & label[2..]] };
        pen.line(Rect { x: start, width: area.width.saturating_sub(start), ..area }, 0, &words);
    }
    let Some(stage) = app.stage() else { return };
    let model = if stage.plan.model() == ModelKind::Svm { "SVM" } else { "logistic" };
    let options = [
        format!("{} ", stage.describe()),
        format!("{model}, labels {} ", super::encoding_name(stage.plan.encoding)),
        format!("{model} "),
    ];
    let fitting = options
        .into_iter()
        .map(|text| words![Dim text])
        .find(|words| pen.theme.width(words) + usize::from(end) < area.width.into());
    pen.aligned(area, 0, &fitting.unwrap_or_default(), Align::Right);
}

fn banner(pen: &mut Pen, app: &App, area: Rect) {
    let Some(finding) = app.headline() else { return };
    let remedy = if finding.remedy.is_empty() {
        Vec::new()
    } else {
        words![Plain "  ", Key "a", Strong format!(" {}", finding.remedy_in_words())]
    };
    let more = app.findings().iter().filter(|other| other.is_warning && *other != finding).count();
    let more = if more > 0 { words![Plain "  ", Key "d", Dim format!(" {more} more")] } else { Vec::new() };
    let lead = if finding.is_warning { words![Warning "! "] } else { words![Accent "tip: "] };
    let mut lines = pen
        .theme
        .wrap(&[lead, words![Plain without_flags(&finding.text)], remedy.clone(), more.clone()].concat(), area.width);
    // The remedy matters more than the end of the explanation.
    if lines.len() > area.height.into() && area.height > 1 {
        lines[usize::from(area.height) - 1] = [words![Dim "…"], remedy, more].concat();
    }
    pen.lines(area, &lines);
}

fn state(app: &App) -> (Ink, &'static str) {
    match app.moment().and_then(|moment| moment.status) {
        _ if app.is_running() => (Ink::Key, "running"),
        None => (Ink::Strong, "paused"),
        Some(Status::Converged) => (Ink::Good, "converged"),
        Some(status) => (Ink::Warning, status.name()),
    }
}

fn status(app: &App) -> Words {
    let (ink, state) = state(app);
    let mut line = app
        .moment()
        .map_or(Words::new(), |moment| words![Plain " ", (ink) state, Plain format!(" · step {}", moment.step)]);

    if let Some(loading) = &app.loading {
        let progress = match loading.bytes {
            (done, total) if total > 0 && done >= total => "preparing".into(),
            (done, total) if total > 0 => format!("{}%", 100 * done / total),
            (done, _) => text::bytes(done as f64),
        };
        let name = loading.name.rsplit('/').next().unwrap_or_default();
        line.extend(words![Accent format!("  reading {name}: {progress}"), Dim "  Esc stops"]);
    }
    line
}

fn status_extras(app: &App) -> Words {
    let Some(snapshot) = &app.snapshot else { return Words::new() };
    let mut extras = words![Dim format!(" {}", snapshot.front.head)];
    if let Motion::Seeking(step) = snapshot.motion {
        extras.extend(words![Accent format!("  going to {step}")]);
    }
    extras.extend(snapshot.pace.0.map(|rate| (Ink::Dim, format!("  {} steps/s", text::exact(rate)))));
    match &snapshot.breakpoints[..] {
        [] => {}
        [only] => extras.extend(words![Second format!("  break {only}")]),
        all => extras.extend(words![Second format!("  {} breakpoints", all.len())]),
    }
    extras.extend(words![Plain " "]);
    extras
}

/// Where the timeline lies in the status line; empty if there is nothing to travel along.
pub fn timeline_area(app: &App, line: Rect) -> Rect {
    let theme = app.theme();
    let (start, extras) = ((theme.width(&status(app)) + 2).max(28), theme.width(&status_extras(app)).max(9));
    let width = usize::from(line.width).saturating_sub(start + extras);
    let has_steps = app.shown(0).is_some_and(|shown| shown.head > 0);
    Rect {
        x: start.min(line.width.into()) as u16,
        width: if has_steps && width >= 6 { width as u16 } else { 0 },
        ..line
    }
}

fn timeline(pen: &mut Pen, app: &App, line: Rect) {
    let (Some(shown), area) = (app.shown(0), timeline_area(app, line)) else { return };
    let extras = status_extras(app);
    let rest = Rect { x: area.right(), width: line.width - area.right(), ..line };
    if area.is_empty() {
        return pen.line(rest, 0, &extras[1..].to_vec());
    }
    let column = |step: u64| {
        area.x
            + (step as f64 / shown.head as f64 * f64::from(area.width - 1)).min(f64::from(area.width - 1)).round()
                as u16
    };
    let here = column(shown.moment.step);
    for x in area.left()..area.right() {
        pen.sign(
            Position::new(x, area.y),
            if x < here { "━" } else { "─" },
            if x < here { Ink::Accent } else { Ink::Dim },
        );
    }
    shown.marks.iter().for_each(|&step| pen.sign(Position::new(column(step), area.y), "┿", Ink::Second));
    pen.sign(
        Position::new(here, area.y),
        if pen.theme.marks == crate::tui::widgets::Marks::Ascii { "O" } else { "●" },
        Ink::Key,
    );
    pen.line(rest, 0, &extras);
}

fn hints(app: &App, width: u16) -> Words {
    let hint = |key: &str, word: &str| words![Key key, Dim format!(" {word}  ")];
    let last = [hint("?", "help"), words![Key "q", Dim " quit"]].concat();
    let (theme, mut line, mut keys) = (app.theme(), Words::new(), Vec::new());
    let applies = |Hint(key, _, context): &&Hint| match *context {
        _ if app.snapshot.is_none() => *key == "o",
        Context::Anywhere => true,
        Context::View(view) => view == app.view,
        Context::Pane(Pane::Boundary(_)) => matches!(app.focus, Pane::Boundary(_)),
        Context::Pane(pane) => pane == app.focus,
    };
    for Hint(key, word, _) in HINTS.iter().filter(applies) {
        let next = hint(key, if *key == "space" && app.is_running() { "pause" } else { word });
        if !keys.contains(key) && theme.width(&line) + theme.width(&next) + theme.width(&last) <= width.into() {
            line.extend(next);
            keys.push(key);
        }
    }
    [line, last].concat()
}

fn nothing_open(pen: &mut Pen, app: &App, area: Rect) {
    if let Some(Dialog::Picker(picker)) = &app.dialog
        && matches!(picker.purpose, Purpose::Answer(..) | Purpose::Negative(..))
    {
        // A question is no failure, and the picker says all that is needed.
        pen.frame(area, "Opening", &Words::new(), false);
        return;
    }
    let (title, message) = match (&app.loading, &app.notice) {
        (Some(loading), _) => ("Opening", words![Plain format!("Reading {}", loading.name)]),
        (None, _) if app.is_waiting_for_bench() => ("Opening", Words::new()),
        (None, Some(notice)) => (
            "No data is open",
            words![(if notice.is_error { Ink::Warning } else { Ink::Plain}) without_flags(&notice.text)],
        ),
        (None, None) => ("No data is open", Words::new()),
    };
    let within = pen.frame(area, title, &Words::new(), false).inner(Margin::new(2, 1));
    let ways_on = words![Key "o", Plain " opens a file, a bundled dataset or a toy. ", Key "q", Plain " quits."];
    let again = app.failed.iter().flat_map(|_| words![Key ":set NAME VALUE", Plain " tries again with that setting. "]);
    pen.paragraphs(within, &[message, Words::new(), again.chain(ways_on).collect()], 0);
}

/// What is printed after the workbench closes.
pub fn farewell(app: &App) -> Vec<String> {
    let Some((snapshot, moment)) = app.snapshot.as_ref().zip(app.moment()) else { return Vec::new() };
    let (stage, stats) = (&moment.stage, &moment.stats);
    let mut figures = vec![match stats.nll {
        Some(nll) => format!("NLL {}", text::significant(nll, 7)),
        None => format!(
            "dual {}, {}",
            text::significant(stats.objective, 7),
            text::counted((stats.free + stats.bounded) as usize, "support vector")
        ),
    }];
    figures.extend(
        app.figures(0).map(|known| format!("training accuracy {}", text::percent(known.train.metrics.accuracy))),
    );
    let (name, state) = (&stage.problem.train.dataset.name, moment.status.map_or("paused", Status::name));
    let caveat = if stage.setup.edits.is_empty() { "" } else { ", and without the edits" };
    vec![
        format!("{name}: {state} at step {}, {}", moment.step, figures.join(", ")),
        format!("The same fit without the screen{caveat}:"),
        format!("  {}", snapshot.saved.origin.command_for(stage)),
    ]
}
