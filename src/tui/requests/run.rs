//! Starting, stopping and moving the run. The status line shows the change before the controller has made it.

use crate::error::Error;
use crate::tui::controller::{Command, Motion};
use crate::tui::message::{Effect, Reply};
use crate::tui::state::App;

pub fn tell(command: Command) -> Reply {
    Ok(vec![Effect::Controller(command)])
}

pub fn no_data() -> Error {
    Error::usage("no data is open. Press o.")
}

fn can_run(app: &App) -> bool {
    app.step_view().is_some_and(|step_view| step_view.can_step_on) || app.is_waiting_for_controller()
}

pub fn run_or_pause(app: &mut App) -> Reply {
    let was_going = app.is_running() || matches!(app.motion(), Motion::Seeking(_));
    app.expects_running = Some(!was_going && can_run(app));
    tell(if was_going { Command::Pause } else { Command::Run })
}

pub fn finish(app: &mut App) -> Reply {
    app.expects_running = Some(can_run(app));
    tell(Command::Finish)
}

pub fn move_by(app: &mut App, steps: i64) -> Reply {
    app.expects_running = Some(false);
    tell(Command::Move(steps))
}
