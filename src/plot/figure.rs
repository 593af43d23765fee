//! A plot as plain data, which the terminal and SVG each draw in their own way.

use std::sync::Arc;

use super::{Axis, Field};
use crate::data::{Class, Classes};
use crate::solver::svm::AlphaStatus;

/// Across and up, in the units of the axes.
pub type Point = [f64; 2];

/// The points at which a function is drawn.
const SAMPLES: usize = 240;

/// After blue and orange. They read on light and on dark, and differ in lightness as well as hue. Colours repeat past
/// ten classes, which their glyphs still tell apart.
const MORE_CLASSES: [[u8; 3]; 8] = [
    [16, 164, 120],
    [214, 96, 170],
    [150, 150, 24],
    [140, 108, 232],
    [222, 72, 64],
    [36, 172, 204],
    [160, 108, 68],
    [120, 132, 160],
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Colour {
    Positive,
    Negative,
    /// Of the classes after the first two, from 0 up to [`MORE_CLASSES`]'s length.
    Class(u8),
    First,
    Second,
    Third,
    Black,
    Grey,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stroke {
    Solid,
    Dashed,
}

/// Later marks lie over earlier ones.
#[derive(Clone)]
pub enum Mark {
    Line(Vec<Point>, Colour, Stroke),
    /// The pieces of a level line, in no order.
    Pieces(Vec<[Point; 2]>, Colour, Stroke),
    Arrow([Point; 2], Colour),
    /// Each side of a boundary in its class's colour, which is full where the field reaches ±1.
    Sides(Arc<Field>),
    /// For many classes, the ground where each one's field is the highest and above 0, in its colour.
    Regions(Arc<[(Class, Field)]>),
    /// Ground that is deeper in colour for each of these levels that the field is under.
    Depths(Arc<Field>, Vec<f64>),
    Rows(Rows),
    /// One character, centred on its place.
    Sign(Point, &'static str, Colour),
    /// Words beside their place.
    Label(Point, String, Colour),
    /// Two corners, and an opacity.
    Box([Point; 2], Colour, f64),
    /// A capital, stretched to these two corners.
    Letter([Point; 2], char, Colour),
    /// A cell of a heat map, with its heat from 0 to 1 and what is written on it.
    Cell([usize; 2], Option<f64>, String),
}

/// The training rows, each at its place. One whose place is not a number is not drawn.
#[derive(Clone)]
pub struct Rows {
    pub places: Arc<[Point]>,
    pub kinds: Arc<[(Class, AlphaStatus)]>,
    /// Of many classes, each one's. Two have signs of their own.
    pub glyphs: Option<Arc<[&'static str]>>,
}

/// A sign, and what it stands for in that colour.
pub type Legend = (&'static str, Colour, String);

#[derive(Clone)]
pub struct Figure {
    pub names: [String; 2],
    pub axes: [Axis; 2],
    /// Labels to use in place of an axis's round ticks.
    pub ticks: [Option<Vec<(f64, String)>>; 2],
    pub marks: Vec<Mark>,
}

/// Figures that go together, the most needed first.
#[derive(Clone, Default)]
pub struct Sheet {
    pub title: String,
    /// The data, the settings and the step.
    pub source: String,
    pub figures: Vec<Figure>,
    /// Whether the figures are wide and low, and lie one under another.
    pub is_stacked: bool,
    pub legend: Vec<Legend>,
    /// The ends of a heat map's scale.
    pub scale: Option<[String; 2]>,
    /// Paragraphs, the most needed first.
    pub caption: Vec<String>,
}

impl Colour {
    pub fn of_class(class: Class) -> Self {
        match class.index() % (2 + MORE_CLASSES.len()) {
            0 => Self::Negative,
            1 => Self::Positive,
            later => Self::Class(later as u8 - 2),
        }
    }

    /// For the curves of pinned runs, in turn.
    pub fn of_pin(number: usize) -> Self {
        let colours = [Self::Positive, Self::Negative, Self::Third];
        colours[number % colours.len()]
    }

    pub fn rgb(self) -> [u8; 3] {
        match self {
            Self::Positive => [222, 128, 16],
            Self::Negative => [56, 140, 232],
            Self::Class(number) => MORE_CLASSES[usize::from(number)],
            Self::First => [22, 160, 150],
            Self::Second => [178, 106, 214],
            Self::Third => [46, 160, 90],
            Self::Black => [30, 32, 36],
            Self::Grey => [128, 134, 144],
        }
    }
}

/// A heat map's colour, from dark violet at 0 to yellow at 1. It grows lighter all the way, so it reads without hue too.
pub fn heat_colour(heat: f64) -> [u8; 3] {
    const STOPS: [[f64; 3]; 5] =
        [[62.0, 24.0, 92.0], [58.0, 82.0, 139.0], [33.0, 145.0, 140.0], [104.0, 198.0, 98.0], [244.0, 228.0, 66.0]];
    let place = heat.clamp(0.0, 1.0) * (STOPS.len() - 1) as f64;
    let below = (place as usize).min(STOPS.len() - 2);
    let [from, to] = [STOPS[below], STOPS[below + 1]];
    [0, 1, 2].map(|channel| (from[channel] + (place - below as f64) * (to[channel] - from[channel])) as u8)
}

/// Whether words on that heat must be dark to be read.
pub fn is_bright(heat: f64) -> bool {
    heat > 0.55
}

impl Figure {
    pub fn new(names: [&str; 2], axes: [Axis; 2]) -> Self {
        Self { names: names.map(String::from), axes, ticks: [None, None], marks: Vec::new() }
    }

    /// With so many cells across and up.
    pub fn heat_map(names: [&str; 2], size: [usize; 2]) -> Self {
        Self::new(names, size.map(|count| Axis::linear((-0.5, count as f64 - 0.5))))
    }

    /// A heat map with the classes down from the top and across. Each cell has those two, its heat and its words.
    pub fn of_classes(
        names: [&str; 2],
        classes: &Classes,
        cells: impl Iterator<Item = ([Class; 2], Option<f64>, String)>,
    ) -> Self {
        /// Past this many classes a cell has no room for words.
        const MOST_WITH_WORDS: usize = 20;
        let last = classes.len() - 1;
        let cell = |([down, across], heat, words): ([Class; 2], _, String)| {
            Mark::Cell(
                [across.index(), last - down.index()],
                heat,
                if last < MOST_WITH_WORDS { words } else { String::new() },
            )
        };
        let glyphs = classes.glyphs();
        let fit_across = classes.names().iter().all(|name| name.chars().count() * classes.len() < 80);
        let across = classes.iter().map(|class| {
            (class.index() as f64, if fit_across { classes.name(class) } else { glyphs[class.index()] }.into())
        });
        let down = classes.iter().map(|class| {
            let name = classes.name(class);
            (
                (last - class.index()) as f64,
                if fit_across { name.into() } else { format!("{name} {}", glyphs[class.index()]) },
            )
        });
        Self {
            marks: cells.map(cell).collect(),
            ticks: [Some(across.collect()), Some(down.collect())],
            ..Self::heat_map(names, [classes.len(); 2])
        }
    }

    /// Where a point lies in the unit square.
    pub fn shares(&self, point: Point) -> [f64; 2] {
        [0, 1].map(|k| self.axes[k].share(point[k]))
    }

    pub fn point(&self, shares: [f64; 2]) -> Point {
        [0, 1].map(|k| self.axes[k].value(shares[k]))
    }

    pub fn holds(&self, point: Point) -> bool {
        self.shares(point).iter().all(|share| (0.0..=1.0).contains(share))
    }

    /// Adds a function's curve over a range of the axis across.
    pub fn graph(&mut self, [from, to]: [f64; 2], function: impl Fn(f64) -> f64, colour: Colour, stroke: Stroke) {
        let places = (0..=SAMPLES).map(|sample| from + (to - from) * sample as f64 / SAMPLES as f64);
        self.marks.push(Mark::Line(places.map(|x| [x, function(x)]).collect(), colour, stroke));
    }

    /// Adds a line from the bottom to the top.
    pub fn rule(&mut self, x: f64, colour: Colour, stroke: Stroke) {
        self.marks.push(Mark::Line(vec![[x, self.axes[1].low], [x, self.axes[1].high]], colour, stroke));
    }

    /// Adds the line on which a field over the whole figure equals `level`.
    pub fn contour(&mut self, field: &Field, level: f64, colour: Colour, stroke: Stroke) {
        let pieces = field.segments(level).into_iter().map(|ends| ends.map(|end| self.point(end)));
        self.marks.push(Mark::Pieces(pieces.collect(), colour, stroke));
    }

    pub fn rows(&self) -> Option<&Rows> {
        self.marks.iter().find_map(|mark| if let Mark::Rows(rows) = mark { Some(rows) } else { None })
    }
}

impl Sheet {
    pub fn of(title: impl Into<String>, figure: Figure) -> Self {
        Self { title: title.into(), figures: vec![figure], ..Self::default() }
    }

    /// A sheet with nothing to draw, and why.
    pub fn saying(title: impl Into<String>, why: impl Into<String>) -> Self {
        Self { title: title.into(), caption: vec![why.into()], ..Self::default() }
    }
}

/// The class whose region a point of the unit square is in, and its field there.
pub fn region_at(regions: &[(Class, Field)], shares: [f64; 2]) -> Option<(Class, f64)> {
    regions
        .iter()
        .map(|(class, field)| (*class, field.at(shares)))
        .filter(|(_, lead)| *lead > 0.0)
        .max_by(|a, b| a.1.total_cmp(&b.1))
}

/// The part of a line that lies in the unit square.
pub fn clipped(from: [f64; 2], to: [f64; 2]) -> Option<[[f64; 2]; 2]> {
    let mut enters = 0.0f64;
    let mut leaves = 1.0f64;
    for k in 0..2 {
        let change = to[k] - from[k];
        if !change.is_finite() || change == 0.0 && !(-1e-9..=1.0 + 1e-9).contains(&from[k]) {
            return None;
        }
        if change != 0.0 {
            let [at_low, at_high] = [0.0, 1.0].map(|edge| (edge - from[k]) / change);
            enters = enters.max(at_low.min(at_high));
            leaves = leaves.min(at_low.max(at_high));
        }
    }
    (enters <= leaves).then(|| [enters, leaves].map(|t| [0, 1].map(|k| from[k] + t * (to[k] - from[k]))))
}

#[cfg(test)]
mod tests {
    use super::clipped;

    #[test]
    fn a_clipped_line_keeps_its_slope() {
        assert_eq!(clipped([0.5, 0.5], [100.5, 50.5]), Some([[0.5, 0.5], [1.0, 0.75]]));
        assert_eq!(clipped([2.0, 0.0], [2.0, 1.0]), None);
        assert_eq!(clipped([0.0, f64::NAN], [1.0, 1.0]), None);
    }
}
