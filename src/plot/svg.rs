//! A plot as a free-standing SVG file.

use std::fmt::Write;

use super::Axis;
use crate::data::Class;
use crate::text;

const SIZE: [f64; 2] = [720.0, 480.0];
/// The plot's left, top, right and bottom.
const BOX: [f64; 4] = [110.0, 56.0, 696.0, 424.0];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Colour {
    Positive,
    Negative,
    First,
    Second,
    Black,
    Grey,
}

/// Places are in the units of the axes.
pub enum Mark {
    Line(Vec<[f64; 2]>, Colour),
    /// With a ring, for a support vector.
    Point([f64; 2], Colour, bool),
    /// Two corners, and an opacity.
    Box([[f64; 2]; 2], Colour, f64),
    Text([f64; 2], String),
}

pub struct Figure {
    pub title: String,
    pub names: [String; 2],
    pub axes: [Axis; 2],
    /// Labels to use in place of an axis's round ticks.
    pub ticks: [Option<Vec<(f64, String)>>; 2],
    pub marks: Vec<Mark>,
    pub legend: Vec<(Colour, String)>,
}

impl Colour {
    pub fn of_class(class: Class) -> Self {
        if class.is_positive() { Self::Positive } else { Self::Negative }
    }

    fn code(self) -> &'static str {
        match self {
            Self::Positive => "#de8010",
            Self::Negative => "#388ce8",
            Self::First => "#16a096",
            Self::Second => "#b26ad6",
            Self::Black => "#1e2024",
            Self::Grey => "#808690",
        }
    }
}

fn escaped(text: &str) -> String {
    text::visible(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(['\u{fffe}', '\u{ffff}'], "?")
}

impl Mark {
    /// A cell of a heat map, from 0 for white to 1 for full colour.
    pub fn cell(place: [usize; 2], heat: f64) -> Self {
        let corners = [-0.5, 0.5].map(|by| place.map(|at| at as f64 + by));
        Self::Box(corners, Colour::First, heat.clamp(0.0, 1.0))
    }
}

impl Figure {
    /// With so many cells across and up.
    pub fn heat_map(title: impl Into<String>, names: [&str; 2], size: [usize; 2]) -> Self {
        Self::new(title, names, size.map(|count| Axis::linear((-0.5, count as f64 - 0.5))))
    }

    pub fn new(title: impl Into<String>, names: [&str; 2], axes: [Axis; 2]) -> Self {
        Self {
            title: title.into(),
            names: names.map(String::from),
            axes,
            ticks: [None, None],
            marks: Vec::new(),
            legend: Vec::new(),
        }
    }

    fn place(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let share = |axis: usize, value: f64| {
            Some(self.axes[axis].share(value).clamp(-9.0, 9.0)).filter(|share| share.is_finite()).unwrap_or(0.0)
        };
        [BOX[0] + share(0, x) * (BOX[2] - BOX[0]), BOX[3] - share(1, y) * (BOX[3] - BOX[1])]
    }

    fn mark(&self, mark: &Mark) -> String {
        match mark {
            Mark::Line(points, colour) => {
                let points: Vec<String> =
                    points.iter().map(|&point| self.place(point)).map(|[x, y]| format!("{x:.1},{y:.1}")).collect();
                format!(
                    r#"<polyline points="{}" fill="none" stroke="{}" stroke-width="2" stroke-linecap="round"/>"#,
                    points.join(" "),
                    colour.code()
                )
            }
            Mark::Point(at, colour, ringed) => {
                let [x, y] = self.place(*at);
                let (radius, ring) = if *ringed { (4.5, Colour::Black.code()) } else { (3.0, "none") };
                format!(
                    r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="{}" stroke="{ring}" stroke-width="1.5"/>"#,
                    colour.code()
                )
            }
            Mark::Box(corners, colour, opacity) => {
                let [[left, top], [right, bottom]] = corners.map(|corner| self.place(corner));
                let fill =
                    format!(r#"fill="{}" fill-opacity="{opacity:.2}" shape-rendering="crispEdges""#, colour.code());
                format!(r#"<path d="M{left:.1} {top:.1}H{right:.1}V{bottom:.1}H{left:.1}Z" {fill}/>"#)
            }
            Mark::Text(at, words) => label([self.place(*at)[0], self.place(*at)[1] + 4.0], "middle", "", words),
        }
    }

    pub fn to_svg(&self) -> String {
        let [width, height] = SIZE;
        let [left, top, right, bottom] = BOX;
        let frame = format!(r#"x="{left}" y="{top}" width="{}" height="{}""#, right - left, bottom - top);
        let mut lines = vec![
            format!(
                r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">"#
            ),
            format!(
                r#"<rect width="{width}" height="{height}" fill="white"/><clipPath id="plot"><rect {frame}/></clipPath>"#
            ),
            label([left, 24.0], "start", r#"font-size="16" font-weight="bold""#, &self.title),
            label([left.midpoint(right), height - 14.0], "middle", "", &self.names[0]),
            label([-top.midpoint(bottom), 24.0], "middle", r#"transform="rotate(-90)""#, &self.names[1]),
        ];
        let ticks = |axis: usize| {
            self.ticks[axis].clone().unwrap_or_else(|| self.axes[axis].ticks(8, f64::from(self.names[axis] == "step")))
        };
        for ((value, words), axis) in
            ticks(0).into_iter().zip(std::iter::repeat(0)).chain(ticks(1).into_iter().zip(std::iter::repeat(1)))
        {
            let [x, y] = self.place([value; 2]);
            lines.push(if axis == 0 {
                label([x, bottom + 18.0], "middle", "", &words)
            } else {
                label([left - 8.0, y + 4.0], "end", "", &words)
            });
            lines.push(if axis == 0 {
                format!(r#"<path d="M{x:.1} {bottom}v4" stroke="grey"/>"#)
            } else {
                format!(r#"<path d="M{left} {y:.1}h-4" stroke="grey"/>"#)
            });
        }
        let mut legend = format!(r#"<text x="{}" y="44">"#, left - 14.0);
        for (colour, words) in &self.legend {
            let _ = write!(legend, r#"<tspan dx="14" fill="{}">■ {}</tspan>"#, colour.code(), escaped(words));
        }
        lines.extend([legend + "</text>", r#"<g clip-path="url(#plot)">"#.into()]);
        lines.extend(self.marks.iter().map(|mark| self.mark(mark)));
        lines.push(format!("</g><rect {frame} fill=\"none\" stroke=\"grey\"/></svg>\n"));
        lines.join("\n")
    }
}

fn label([x, y]: [f64; 2], anchor: &str, attributes: &str, words: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" {attributes}>{}</text>"#, escaped(words))
}
