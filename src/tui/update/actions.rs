//! What each action does, or which pane it goes to.

use crate::error::Error;
use crate::settings::Setting;
use crate::tui::controller::Command;
use crate::tui::keys::{Action, Navigation, PaneAction};
use crate::tui::layout::Layout;
use crate::tui::message::{DONE, Effect, Reply};
use crate::tui::notice::Notice;
use crate::tui::requests::nudge::nudge;
use crate::tui::requests::run::{self, tell};
use crate::tui::requests::{open, pair, settings};
use crate::tui::state::{App, Dialog, Prompt, Question, View};
use crate::tui::widgets::Marks;

pub fn act(app: &mut App, action: Action) -> Reply {
    match action {
        Action::Quit => Ok(vec![Effect::Quit { interrupted: false }]),
        Action::Open => Ok(open::browse(app, String::new())),
        Action::Help => show_dialog(app, Dialog::Help(0)),
        Action::CommandLine => show_dialog(app, Dialog::Command(Prompt::default())),
        Action::Escape => back_out(app),
        Action::NextMarks => next_marks(app),
        // The rest need a run.
        _ if app.snapshot.is_none() => DONE,
        Action::RunOrPause => run::run_or_pause(app),
        Action::Finish => run::finish(app),
        Action::Move(steps) => run::move_by(app, steps),
        Action::Restart => tell(Command::Restart),
        Action::Faster(faster) => tell(Command::Faster(faster)),
        Action::SwitchModel => tell(Command::SwitchModel),
        Action::Pin => tell(Command::Pin),
        Action::Undo => tell(Command::Undo),
        Action::SwitchEncoding => nudge(app, Setting::Encoding, 1),
        Action::ChooseLabel => settings::offer(app, Setting::Label),
        Action::ChoosePositive => settings::offer(app, Setting::Positive),
        Action::OpenPair => open_or_leave_pair(app),
        Action::Remedy => apply_remedy(app),
        Action::Findings => {
            app.read = app.findings().iter().map(|finding| finding.code).collect();
            show_dialog(app, Dialog::Findings(0))
        }
        Action::Explain => explain(app),
        Action::Navigate(navigation) => navigate(app, navigation),
        Action::OfPane(action) => pass_to_its_pane(app, action),
        Action::NextPane(forward) => next_pane(app, forward),
        Action::Show(view) => show_view(app, view),
        Action::Zoom => {
            app.zoomed = !app.zoomed;
            DONE
        }
        Action::SwapBoundary => {
            app.boundary_first = !app.boundary_first || app.view != View::Train;
            app.go_to(View::Train);
            DONE
        }
        Action::SideBySide => {
            app.go_to(View::Train);
            app.focus = None;
            tell(Command::SideBySide)
        }
    }
}

/// Gives text to the pane that takes it.
pub fn answer(app: &mut App, question: Question, text: &str) -> Reply {
    Layout::of(app).listeners().find_map(|pane| pane.answer(app, question, text)).unwrap_or(DONE)
}

fn pass_to_its_pane(app: &mut App, action: PaneAction) -> Reply {
    let layout = Layout::of(app);
    let action = layout.focused().map_or(action, |pane| pane.takes(action));
    let key = layout.listeners().flat_map(|pane| pane.keys()).find(|key| key.0 == action);
    key.map_or(DONE, |(_, handle)| handle(app))
}

fn navigate(app: &mut App, navigation: Navigation) -> Reply {
    let layout = Layout::of(app);
    let Some(pane) = layout.focused() else { return DONE };
    match navigation {
        Navigation::Across(by) => pane.across(app, by),
        Navigation::Down(by) => pane.down(app, by),
        Navigation::Page(by) => pane.page(app, by),
        Navigation::End(end) => pane.end(app, end),
        Navigation::Enter => pane.enter(app),
    }
}

/// The number of the view that is open closes what has taken the place of its panes.
fn show_view(app: &mut App, view: View) -> Reply {
    let_go(app);
    if app.view == view {
        Layout::of(app).focusable().for_each(|pane| pane.close(app));
    } else {
        app.focus = None;
    }
    app.go_to(view);
    app.shows_detail = false;
    DONE
}

fn next_pane(app: &mut App, forward: bool) -> Reply {
    let panes: Vec<_> = Layout::of(app).focusable().map(|pane| pane.id()).collect();
    if let Some(place) = panes.iter().position(|&pane| Some(pane) == app.focus) {
        let by = if forward { 1 } else { panes.len() - 1 };
        app.focus = Some(panes[(place + by) % panes.len()]);
    }
    DONE
}

/// Says whether any pane was holding something.
fn let_go(app: &mut App) -> bool {
    Layout::of(app).listeners().any(|pane| pane.let_go(app))
}

/// Undoes the innermost of the things that the user has gone into.
fn back_out(app: &mut App) -> Reply {
    if let Some(loading) = app.loading.take() {
        app.notice = Some(Notice::info(format!("Stopped reading {}.", loading.name)));
        return DONE;
    }
    let left_one = let_go(app)
        || std::mem::take(&mut app.zoomed)
        || std::mem::take(&mut app.shows_detail)
        || Layout::of(app).listeners().any(|pane| pane.back_out(app));
    if !left_one && app.view == View::Train && app.open_pair().is_some() {
        return pair::leave(app);
    }
    if !left_one {
        app.view = View::Train;
    }
    DONE
}

/// The pair is the one that a pane on screen points at, and else the user is asked.
fn open_or_leave_pair(app: &mut App) -> Reply {
    if app.open_pair().is_some() {
        return pair::leave(app);
    }
    let layout = Layout::of(app);
    let panes = layout.focused().into_iter().chain(layout.on_screen().map(|(pane, _)| pane));
    match panes.filter(|_| app.has_many_classes()).find_map(|pane| pane.pair(app)) {
        Some(chosen) => pair::open(app, chosen),
        None => pair::ask(app, None),
    }
}

fn show_dialog(app: &mut App, dialog: Dialog) -> Reply {
    app.dialog = Some(dialog);
    DONE
}

/// Explains what has the focus, with the other words on the screen a key away.
fn explain(app: &mut App) -> Reply {
    let layout = Layout::of(app);
    let of_focused = layout.focused().map(|pane| pane.topics(app)).unwrap_or_default();
    let of_others =
        layout.on_screen().filter(|(pane, _)| Some(pane.id()) != app.focus).flat_map(|(pane, _)| pane.topics(app));
    let mut words = Vec::new();
    for word in of_focused.into_iter().chain(of_others) {
        words.extend((!words.contains(&word)).then_some(word));
    }
    if words.is_empty() {
        return Err(Error::usage("nothing here has an explanation. Try :explain WORD"));
    }
    show_dialog(app, Dialog::Explain(words, 0))
}

fn next_marks(app: &mut App) -> Reply {
    if app.detected.marks == Marks::Ascii && app.theme().marks == Marks::Ascii {
        return Err(Error::usage("the locale is not UTF-8, so plots are ASCII. :set plots braille overrides that."));
    }
    settings::prefer(app, "plots", if app.theme().marks == Marks::Braille { "blocks" } else { "braille" })
}

fn apply_remedy(app: &mut App) -> Reply {
    match app.headline().map(|finding| finding.remedy.clone()).filter(|remedy| !remedy.is_empty()) {
        Some(remedy) => settings::assign(app, remedy),
        None => Err(Error::usage("there is no remedy to apply. d lists the notes.")),
    }
}
