//! Moving the boundary's cursor, and editing points with it.

use std::sync::Arc;

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use crate::analysis::Picture;
use crate::data::{Class, Edit};
use crate::error::{Error, Result};
use crate::plot::{Axes, Plane};
use crate::tui::controller::Command;
use crate::tui::message::{DONE, Reply};
use crate::tui::notice::Notice;
use crate::tui::panes::shared::selection::{self, Selection};
use crate::tui::requests::pair::class_choices;
use crate::tui::requests::run::{no_data, tell};
use crate::tui::state::{App, PaneState, Picker, Purpose, Question, View};

const CENTRE: [f64; 2] = [0.5; 2];

#[derive(Default, Clone, Copy)]
pub struct Cursor {
    /// In the unit square.
    pub at: Option<[f64; 2]>,
    /// The row of the dataset that it has picked up.
    pub carried: Option<u32>,
}

impl PaneState for Cursor {
    const POINTS_AT_ROWS: bool = true;
}

/// The picture that a key or a click is meant for.
pub struct Target {
    pub picture: Option<Arc<Picture>>,
    /// Where its plane is drawn; empty if it is not on screen.
    pub plot: Rect,
    pub is_focused: bool,
}

fn put_cursor(app: &mut App, shares: [f64; 2]) {
    app.kept.change(|cursor: &mut Cursor| cursor.at = Some(shares));
}

/// Returns the row that was being carried until now.
fn carry(app: &mut App, row: Option<u32>) -> Option<u32> {
    app.kept.change(|cursor: &mut Cursor| std::mem::replace(&mut cursor.carried, row))
}

impl Target {
    fn plane(&self) -> Option<&Plane> {
        Some(self.picture.as_ref()?.plane()?)
    }

    /// Puts the cursor at a place in the unit square. Returns the row that is drawn there, and selects it.
    fn point_at(&self, app: &mut App, shares: [f64; 2]) -> Option<u32> {
        put_cursor(app, shares);
        if self.plot.is_empty() || app.kept.copy::<Cursor>().carried.is_some() {
            return None;
        }
        let step_view = &self.picture.as_ref()?.step_view;
        let plane = self.plane()?;
        let cell = |[x, y]: [f64; 2]| {
            [(x * f64::from(self.plot.width)) as usize, ((1.0 - y) * f64::from(self.plot.height)) as usize]
        };
        let here = (0..plane.points.len()).filter(|&index| cell(plane.shares(plane.points[index])) == cell(shares));
        // Of several rows in one cell, a support vector is the one drawn.
        let row =
            here.max_by_key(|&index| step_view.kind(index)).map(|index| step_view.prepared.problem.train.rows[index]);
        // Beside a list, some row stays selected.
        let earlier = app.kept.copy::<Selection>().row.filter(|_| app.view != View::Train);
        selection::select(app, row.or(earlier));
        row
    }

    pub fn move_cursor(&self, app: &mut App, across: i8, down: i8) -> Reply {
        let Some(plane) = self.plane().filter(|_| !self.plot.is_empty()) else { return DONE };
        let selected = selection::index(app).and_then(|index| plane.points.get(index));
        let [x, y] = app.kept.copy::<Cursor>().at.or(selected.map(|&point| plane.shares(point))).unwrap_or(CENTRE);
        let moved = |share: f64, by: i8, cells: u16| {
            let cells = f64::from(cells);
            let cell = (share * cells).floor() + f64::from(by);
            (cell.clamp(0.0, cells - 1.0) + 0.5) / cells
        };
        self.point_at(app, [moved(x, across, self.plot.width), 1.0 - moved(1.0 - y, down, self.plot.height)]);
        DONE
    }

    /// The cursor's place as the values of the two columns, in file order.
    fn point(&self, app: &App) -> Result<[f64; 2]> {
        if !app.prepared().is_some_and(|prepared| prepared.problem.train.dataset.is_plane()) {
            return Err(Error::usage(
                "points can be added and moved only in data with two columns of numbers. o lists some toys.",
            ));
        }
        let shares = app.kept.copy::<Cursor>().at.or(self.is_focused.then_some(CENTRE));
        let Some((plane, shares)) = self.plane().zip(shares) else {
            return Err(Error::usage(
                "first Tab to the boundary (:picture boundary shows it), and place its cursor with the arrows.",
            ));
        };
        let [across, up] = plane.point(shares);
        Ok(if plane.axes == Axes::Columns(0, 1) { [across, up] } else { [up, across] })
    }

    /// Among many classes, it asks which.
    pub fn add(&self, app: &mut App, class: Class) -> Reply {
        let at = self.point(app)?;
        app.kept.change(|cursor: &mut Cursor| _ = cursor.at.get_or_insert(CENTRE));
        if app.has_many_classes() {
            app.dialog = Some(Picker::dialog(
                "Add a point of which class?",
                Purpose::Pane(Question::ClassToAdd),
                class_choices(app),
            ));
            return DONE;
        }
        tell(Command::Edit(Edit::Add { at, positive: class.is_positive() }))
    }

    pub fn add_named(&self, app: &App, class: &str) -> Reply {
        let label = app.prepared().ok_or_else(no_data)?.problem.train.dataset.label_code(class);
        tell(Command::Edit(Edit::Place { at: self.point(app)?, label }))
    }

    pub fn pick_up_or_drop(&self, app: &mut App) -> Reply {
        let to = self.point(app)?;
        if let Some(row) = carry(app, None) {
            return tell(Command::Edit(Edit::Move { row, to }));
        }
        let row = self.point_at(app, app.kept.copy::<Cursor>().at.unwrap_or(CENTRE));
        let row = row.ok_or_else(|| Error::usage("there is no point under the cursor to pick up."))?;
        carry(app, Some(row));
        app.notice = Some(Notice::info("Picked up. Arrows move it, Enter puts it down, Esc leaves it."));
        DONE
    }

    /// A click picks a point, and letting go elsewhere moves it. The right button flips a point or adds a negative
    /// one; the middle button removes a point or adds a positive one.
    pub fn mouse(&self, app: &mut App, event: MouseEvent) -> Reply {
        if !self.plot.contains(Position::new(event.column, event.row)) {
            carry(app, None);
            return DONE;
        }
        let share = |offset: u16, cells: u16| (f64::from(offset) + 0.5) / f64::from(cells);
        let x = share(event.column - self.plot.x, self.plot.width);
        let shares = [x, 1.0 - share(event.row - self.plot.y, self.plot.height)];
        if let MouseEventKind::Down(button) = event.kind {
            carry(app, None);
            match (button, self.point_at(app, shares)) {
                (MouseButton::Left, row) => _ = carry(app, row),
                (MouseButton::Right, Some(row)) => return tell(Command::Edit(Edit::Flip { row })),
                (MouseButton::Middle, Some(row)) => return tell(Command::Edit(Edit::Remove { row })),
                (MouseButton::Right, None) => return self.add(app, Class::NEGATIVE),
                (MouseButton::Middle, None) => return self.add(app, Class::POSITIVE),
            }
        } else if let MouseEventKind::Up(_) = event.kind
            && let Some(row) = carry(app, None)
            && app.kept.copy::<Cursor>().at != Some(shares)
        {
            put_cursor(app, shares);
            return tell(Command::Edit(Edit::Move { row, to: self.point(app)? }));
        }
        DONE
    }
}
