//! What surrounds the panes: tabs, the diagnosis, the status line with its timeline, and the footer.

use ratatui::layout::{Margin, Position, Rect};

use crate::settings::ModelKind;
use crate::solver::Status;
use crate::text;
use crate::tui::controller::Motion;
use crate::tui::keys::{HINTS, Hint, Hints};
use crate::tui::layout::Layout;
use crate::tui::notation::encoding_name;
use crate::tui::notice::{worded, worded_remedy};
use crate::tui::state::{App, Dialog, Purpose, View};
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, Theme, styled};

pub fn draw(painter: &mut Painter, app: &App, layout: &Layout) {
    tabs(painter, app, layout.tabs);
    banner(painter, app, layout.banner.inner(Margin::new(1, 0)));
    painter.line(layout.status, 0, &status(app));
    timeline(painter, app, layout.status);
    let footer = layout.footer.inner(Margin::new(1, 0));
    match &app.notice {
        _ if app.dialog.is_some() => {}
        Some(notice) if app.snapshot.is_some() => {
            let lines = painter.theme.wrap(
                &styled![(if notice.is_error { TextRole::Warning } else { TextRole::Accent}) notice.text],
                footer.width,
            );
            // A long message covers the foot of the panes, and never the status line.
            let height = (lines.len() as u16).min(layout.status.y);
            let area = if lines.len() == 1 { footer } else { Rect { y: layout.status.y - height, height, ..footer } };
            painter.clear(area.outer(Margin::new(1, 0)));
            painter.lines(area, &lines);
            if lines.len() > 1 {
                painter.line(footer, 0, &hints(app, layout, footer.width));
            }
        }
        _ => painter.line(footer, 0, &hints(app, layout, footer.width)),
    }
    if app.snapshot.is_none() {
        nothing_open(
            painter,
            app,
            Rect {
                y: layout.tabs.bottom(),
                height: layout.status.y.saturating_sub(layout.tabs.bottom()),
                ..layout.status
            },
        );
    }
}

fn tabs(painter: &mut Painter, app: &App, area: Rect) {
    let mut end = 0;
    for (view, start, label) in app.view.tabs(area.width) {
        if end == 0 && start > 0 {
            painter.line(area, 0, &styled![Key " marginscope"]);
        }
        end = start + label.len() as u16;
        let words =
            if view == app.view { styled![Selected label] } else { styled![Dim & label[..2], Plain & label[2..]] };
        painter.line(Rect { x: start, width: area.width.saturating_sub(start), ..area }, 0, &words);
    }
    let Some(prepared) = app.prepared() else { return };
    let model = if prepared.plan.model() == ModelKind::Svm { "SVM" } else { "logistic" };
    let options = [
        format!("{} ", prepared.describe()),
        format!("{model}, labels {} ", encoding_name(prepared.plan.encoding)),
        format!("{model} "),
    ];
    let fitting = options
        .into_iter()
        .map(|text| styled![Dim text])
        .find(|words| painter.theme.width(words) + usize::from(end) < area.width.into());
    painter.aligned(area, 0, &fitting.unwrap_or_default(), Align::Right);
}

fn banner(painter: &mut Painter, app: &App, area: Rect) {
    let Some(finding) = app.headline() else { return };
    let remedy = if finding.remedy.is_empty() {
        Vec::new()
    } else {
        styled![Plain "  ", Key "a", Strong format!(" {}", worded_remedy(finding))]
    };
    let more = app.findings().iter().filter(|other| other.is_warning && *other != finding).count();
    let more = if more > 0 { styled![Plain "  ", Key "d", Dim format!(" {more} more")] } else { Vec::new() };
    let lead = if finding.is_warning { styled![Warning "! "] } else { styled![Accent "tip: "] };
    let message = [lead, styled![Plain worded(&finding.diagnostic)]].concat();
    let keys = [remedy, more].concat();
    let theme = painter.theme;
    let mut lines = theme.wrap(&[message.clone(), keys.clone()].concat(), area.width);
    // The remedy matters more than the end of the explanation.
    if lines.len() > area.height.into() && area.height > 0 {
        let ending = [styled![Dim "…"], keys].concat();
        let last = usize::from(area.height) - 1;
        lines[last] = if last > 0 { ending } else { cut_before(theme, &message, ending, area.width) };
    }
    painter.lines(area, &lines);
}

/// As many words of the message as leave room for the ending. They keep half of the line in any case.
fn cut_before(theme: Theme, message: &StyledLine, ending: StyledLine, width: u16) -> StyledLine {
    let room = width.saturating_sub(theme.width(&ending) as u16).max(width / 2);
    theme.wrap(message, room).into_iter().take(1).flatten().chain(ending).collect()
}

fn state(app: &App) -> (TextRole, &'static str) {
    match app.step_view().and_then(|step_view| step_view.status) {
        _ if app.is_running() => (TextRole::Key, "running"),
        None => (TextRole::Strong, "paused"),
        Some(Status::Converged) => (TextRole::Good, "converged"),
        Some(status) => (TextRole::Warning, status.name()),
    }
}

fn status(app: &App) -> StyledLine {
    let (text_role, state) = state(app);
    let mut line = app.step_view().map_or(
        StyledLine::new(),
        |step_view| styled![Plain " ", (text_role) state, Plain format!(" · step {}", step_view.step)],
    );

    if let Some(loading) = &app.loading {
        let progress = match loading.bytes {
            (done, total) if total > 0 && done >= total => "preparing".into(),
            (done, total) if total > 0 => format!("{}%", 100 * done / total),
            (done, _) => text::bytes(done as f64),
        };
        let name = loading.name.rsplit('/').next().unwrap_or_default();
        line.extend(styled![Accent format!("  reading {name}: {progress}"), Dim "  Esc stops"]);
    }
    line
}

fn status_extras(app: &App) -> StyledLine {
    let Some(snapshot) = &app.snapshot else { return StyledLine::new() };
    let mut extras = styled![Dim format!(" {}", snapshot.front.head)];
    if snapshot.motion != Motion::Paused && snapshot.front.step_view.leap_is_next {
        extras.extend(styled![Accent "  leaping…", Dim " space stops"]);
    } else if let Motion::Seeking(step) = snapshot.motion {
        extras.extend(styled![Accent format!("  going to {step}")]);
    }
    extras.extend(app.open_pair().map(|pair| (TextRole::Second, format!("  pair {pair}"))));
    extras.extend(snapshot.pace.0.map(|rate| (TextRole::Dim, format!("  {} steps/s", text::exact(rate)))));
    match &snapshot.breakpoints[..] {
        [] => {}
        [only] => extras.extend(styled![Second format!("  break {only}")]),
        all => extras.extend(styled![Second format!("  {} breakpoints", all.len())]),
    }
    extras.extend(styled![Plain " "]);
    extras
}

/// Where the timeline lies in the status line; empty if there is nothing to travel along.
pub fn timeline_area(app: &App, line: Rect) -> Rect {
    let theme = app.theme();
    let start = (theme.width(&status(app)) + 2).max(28);
    let extras = theme.width(&status_extras(app)).max(9);
    let width = usize::from(line.width).saturating_sub(start + extras);
    let has_steps = app.shown(0).is_some_and(|shown| shown.head > 0);
    Rect {
        x: start.min(line.width.into()) as u16,
        width: if has_steps && width >= 6 { width as u16 } else { 0 },
        ..line
    }
}

fn timeline(painter: &mut Painter, app: &App, line: Rect) {
    let (Some(shown), area) = (app.shown(0), timeline_area(app, line)) else { return };
    let extras = status_extras(app);
    let rest = Rect { x: area.right(), width: line.width - area.right(), ..line };
    if area.is_empty() {
        return painter.line(rest, 0, &extras[1..].to_vec());
    }
    let column = |step: u64| {
        area.x
            + (step as f64 / shown.head as f64 * f64::from(area.width - 1)).min(f64::from(area.width - 1)).round()
                as u16
    };
    let here = column(shown.step_view.step);
    for x in area.left()..area.right() {
        painter.sign(
            Position::new(x, area.y),
            if x < here { "━" } else { "─" },
            if x < here { TextRole::Accent } else { TextRole::Dim },
        );
    }
    shown.marks.iter().for_each(|&step| painter.sign(Position::new(column(step), area.y), "┿", TextRole::Second));
    painter.sign(
        Position::new(here, area.y),
        if painter.theme.marks == crate::tui::widgets::Marks::Ascii { "O" } else { "●" },
        TextRole::Key,
    );
    painter.line(rest, 0, &extras);
}

/// The hints that apply, the most needed first.
fn applying_hints(app: &App, layout: &Layout) -> Vec<Hint> {
    let of_pane = layout.focused().map_or(&[][..], |pane| pane.hints(app));
    let applying = |hints: &Hints| match *hints {
        Hints::Anywhere(hints) => hints.to_vec(),
        // With many classes that view is the derivation already.
        Hints::In(View::Formula, _) if app.has_many_classes() => Vec::new(),
        Hints::In(view, hints) if view == app.view => hints.to_vec(),
        Hints::In(..) => Vec::new(),
        Hints::OfFocusedPane(rank) => of_pane.iter().filter(|ranked| ranked.0 == rank).map(|ranked| ranked.1).collect(),
    };
    let way_out = app.open_pair().map(|_| ("V", "all classes"));
    way_out
        .into_iter()
        .chain(HINTS.iter().flat_map(applying))
        .filter(|(key, _)| app.snapshot.is_some() || *key == "o")
        .collect()
}

fn hints(app: &App, layout: &Layout, width: u16) -> StyledLine {
    let hint = |key: &str, word: &str| styled![Key key, Dim format!(" {word}  ")];
    let last = [hint("?", "help"), styled![Key "q", Dim " quit"]].concat();
    let theme = app.theme();
    let mut line = StyledLine::new();
    let mut hinted = Vec::new();
    for (key, word) in applying_hints(app, layout) {
        let word = match key {
            "space" if app.is_running() => "pause",
            "n" if app.has_many_classes() && app.is_svm() => "next pair",
            "e" if app.has_many_classes() && app.view != View::Formula => continue,
            _ => word,
        };
        let next = hint(key, word);
        if !hinted.contains(&key) && theme.width(&line) + theme.width(&next) + theme.width(&last) <= width.into() {
            line.extend(next);
            hinted.push(key);
        }
    }
    [line, last].concat()
}

fn nothing_open(painter: &mut Painter, app: &App, area: Rect) {
    if let Some(Dialog::Picker(picker)) = &app.dialog
        && matches!(picker.purpose, Purpose::Answer(..) | Purpose::Negative(..))
    {
        // A question is no failure, and the picker says all that is needed.
        painter.frame(area, "Opening", &StyledLine::new(), false);
        return;
    }
    let (title, message) = match (&app.loading, &app.notice) {
        (Some(loading), _) => ("Opening", styled![Plain format!("Reading {}", loading.name)]),
        (None, _) if app.is_waiting_for_controller() => ("Opening", StyledLine::new()),
        (None, Some(notice)) => {
            ("No data is open", styled![(if notice.is_error { TextRole::Warning } else { TextRole::Plain}) notice.text])
        }
        (None, None) => ("No data is open", StyledLine::new()),
    };
    let within = painter.frame(area, title, &StyledLine::new(), false).inner(Margin::new(2, 1));
    let ways_on = styled![Key "o", Plain " opens a file, a bundled dataset or a toy. ", Key "q", Plain " quits."];
    let again =
        app.failed.iter().flat_map(|_| styled![Key ":set NAME VALUE", Plain " tries again with that setting. "]);
    painter.paragraphs(within, &[message, StyledLine::new(), again.chain(ways_on).collect()], 0);
}

/// What is printed after the workbench closes.
pub fn farewell(app: &App, (command, caveat): (String, Option<String>)) -> Vec<String> {
    let Some(step_view) = app.step_view() else { return Vec::new() };
    let prepared = &step_view.prepared;
    let stats = &step_view.stats;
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
    let pair = app.open_pair().map(|pair| format!(", pair {pair}"));
    let name = prepared.problem.train.dataset.name.clone() + &pair.unwrap_or_default();
    let state = step_view.status.map_or("paused", Status::name);
    let fit = if prepared.setup.pair.is_some() { "fit of all the classes" } else { "same fit" };
    let lines = [
        format!("{name}: {state} at step {}, {}", step_view.step, figures.join(", ")),
        format!("The {fit} without the screen:"),
        format!("  {command}"),
    ];
    lines.into_iter().chain(caveat).collect()
}
