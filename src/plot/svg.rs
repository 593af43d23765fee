//! A sheet as a free-standing SVG file.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::figure::{clipped, heat_colour, is_bright, region_at};
use super::{Colour, Field, Figure, Mark, Point, Rows, Sheet, Stroke};
use crate::data::Class;
use crate::solver::svm::AlphaStatus;
use crate::text;

const MARGIN: f64 = 24.0;
const LINE_HEIGHT: f64 = 17.0;
/// No font is embedded, so text is given room for letters a little wider than most fonts' are.
const LETTER_WIDTH: f64 = 7.2;

/// The size of a plot that is alone on its sheet, and of one among others.
const WHOLE: [f64; 2] = [600.0, 380.0];
const SHARED: [f64; 2] = [380.0, 320.0];
const STACKED: [f64; 2] = [720.0, 130.0];
/// The room under a plot for its ticks and their name.
const FOOT: f64 = 52.0;

/// The tiles of a shaded ground, across and up.
const TILES: [usize; 2] = [90, 60];
const MOST_ROWS: usize = 20_000;
const LONGEST_TICK: usize = 80;

/// A figure, and where on the page its plot lies.
struct Plot<'a> {
    figure: &'a Figure,
    left: f64,
    top: f64,
    size: [f64; 2],
}

fn code([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn escaped(text: &str) -> String {
    text::visible(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(['\u{fffe}', '\u{ffff}'], "?")
}

fn width_of(words: &str) -> f64 {
    LETTER_WIDTH * words.width() as f64
}

fn label([x, y]: [f64; 2], anchor: &str, attributes: &str, words: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" {attributes}>{}</text>"#, escaped(words))
}

/// A capital that fills the box between two corners of the page.
fn stretched([[left, bottom], [right, top]]: [[f64; 2]; 2], letter: char, colour: Colour) -> String {
    /// A bold capital's width and height at a font size of 100.
    const SIZE: [f64; 2] = [58.0, 73.0];
    let scale = [(right - left) / SIZE[0], (bottom - top) / SIZE[1]];
    let font = r#"font-family="monospace" font-weight="bold" font-size="100""#;
    let transform =
        format!("translate({:.1} {bottom:.1}) scale({:.4} {:.4})", left.midpoint(right), scale[0], scale[1]);
    label([0.0; 2], "middle", &format!(r#"transform="{transform}" {font} {}"#, filled(colour)), &letter.to_string())
}

fn filled(colour: Colour) -> String {
    format!(r#"fill="{}""#, code(colour.rgb()))
}

fn stroked(colour: Colour, stroke: Stroke) -> String {
    let width = if colour == Colour::Grey { 1 } else { 2 };
    let dashes = if stroke == Stroke::Dashed { r#" stroke-dasharray="4 5""# } else { "" };
    format!(r#"fill="none" stroke="{}" stroke-width="{width}" stroke-linecap="round"{dashes}"#, code(colour.rgb()))
}

/// Joins words into lines of at most `width`.
fn wrapped(paragraph: &str, width: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in paragraph.split(' ') {
        match lines.last_mut().filter(|line| width_of(line) + width_of(word) < width) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.into()),
        }
    }
    lines
}

fn ticks(figure: &Figure, axis: usize) -> Vec<(f64, String)> {
    let round = || figure.axes[axis].ticks(6, f64::from(figure.names[axis] == "step"));
    let ticks = figure.ticks[axis].clone().unwrap_or_else(round);
    ticks.into_iter().map(|(value, words)| (value, text::abridged(&words, LONGEST_TICK))).collect()
}

impl Sheet {
    pub fn to_svg(&self) -> String {
        self.to_svg_numbered(0, false)
    }

    /// With its figures numbered from `first`, so that several sheets can share a page.
    pub fn to_svg_numbered(&self, first: usize, is_beside_another: bool) -> String {
        let size = if self.is_stacked {
            STACKED
        } else if is_beside_another || self.figures.len() > 1 {
            SHARED
        } else {
            WHOLE
        };
        let gutter = |figure| 40.0 + ticks(figure, 1).iter().map(|tick| width_of(&tick.1)).fold(20.0, f64::max);
        let widths = self.figures.iter().map(|figure| gutter(figure) + size[0] + MARGIN);
        let of_figures: f64 = if self.is_stacked { widths.fold(0.0, f64::max) } else { widths.sum() };
        let width = (MARGIN + of_figures).max(if is_beside_another { 0.0 } else { WHOLE[0] }).ceil();
        let text_width = width - 2.0 * MARGIN;

        let mut body = vec![label([MARGIN, 28.0], "start", r#"font-size="16" font-weight="bold""#, &self.title)];
        let mut y = 30.0;
        for line in wrapped(&self.source, text_width) {
            y += LINE_HEIGHT;
            body.push(label([MARGIN, y], "start", &filled(Colour::Grey), &line));
        }
        y = self.write_legend(&mut body, y, width) + 12.0;
        let mut right = 0.0;
        for (number, figure) in self.figures.iter().enumerate() {
            if self.is_stacked && number > 0 {
                right = 0.0;
                y += size[1] + FOOT + LINE_HEIGHT;
            }
            let plot = Plot { figure, left: right + MARGIN + gutter(figure), top: y, size };
            body.extend(plot.elements(first + number));
            right = plot.left + size[0];
        }
        y += if self.figures.is_empty() { 0.0 } else { size[1] + FOOT };
        for line in self.caption.iter().flat_map(|paragraph| wrapped(paragraph, text_width)) {
            y += LINE_HEIGHT;
            body.push(label([MARGIN, y], "start", "", &line));
        }

        let height = y + 14.0;
        let page = format!(r#"width="{width}" height="{height}""#);
        let view = format!(r#"viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12""#);
        let head = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {page} {view}><rect {page} fill="white"/>"#);
        format!("{head}\n{}\n</svg>\n", body.join("\n"))
    }

    /// Writes the legend and any scale below `y`, and returns where they end.
    fn write_legend(&self, body: &mut Vec<String>, mut y: f64, width: f64) -> f64 {
        let mut x = width;
        let mut kinds = self.figures.iter().filter_map(Figure::rows).flat_map(|rows| &*rows.kinds);
        let of_support = kinds
            .any(|kind| kind.1 != AlphaStatus::Zero)
            .then(|| ("●", Colour::Grey, "support vectors are larger".into()));
        for (sign, colour, words) in self.legend.iter().chain(&of_support) {
            let entry = format!("{sign} {words}");
            if x + width_of(&entry) > width - MARGIN {
                x = MARGIN;
                y += LINE_HEIGHT;
            }
            body.push(label([x, y], "start", &filled(*colour), &entry));
            x += width_of(&entry) + 16.0;
        }
        if let Some([low, high]) = &self.scale {
            y += LINE_HEIGHT + 4.0;
            let start = MARGIN + width_of(low) + 6.0;
            body.push(label([MARGIN, y], "start", "", low));
            for step in (0..=40).map(f64::from) {
                let fill = code(heat_colour(step / 40.0));
                body.push(format!(r#"<path d="M{:.1} {y}h5v-11h-5Z" fill="{fill}"/>"#, start + 4.0 * step));
            }
            body.push(label([start + 172.0, y], "start", "", high));
        }
        y
    }
}

impl Plot<'_> {
    fn on_page(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [self.left + x * self.size[0], self.top + (1.0 - y) * self.size[1]]
    }

    fn place(&self, point: Point) -> [f64; 2] {
        self.on_page(self.figure.shares(point).map(|share| if share.is_nan() { 0.0 } else { share.clamp(-9.0, 9.0) }))
    }

    fn elements(&self, number: usize) -> Vec<String> {
        let Self { figure, left, top, size: [width, height] } = *self;
        let bottom = top + height;
        let frame = format!(r#"x="{left}" y="{top}" width="{width}" height="{height}""#);
        let widest = ticks(figure, 1).iter().map(|tick| width_of(&tick.1)).fold(20.0, f64::max);
        let mut elements = vec![
            format!(r#"<clipPath id="plot{number}"><rect {frame}/></clipPath>"#),
            label([left + width / 2.0, bottom + 40.0], "middle", "", &figure.names[0]),
            label(
                [-top - height / 2.0, left - widest - 22.0],
                "middle",
                r#"transform="rotate(-90)""#,
                &figure.names[1],
            ),
        ];
        for (value, words) in ticks(figure, 0) {
            let [x, _] = self.place([value; 2]);
            elements.push(label([x, bottom + 18.0], "middle", "", &words));
            elements.push(format!(r#"<path d="M{x:.1} {bottom}v4" stroke="grey"/>"#));
        }
        for (value, words) in ticks(figure, 1) {
            let [_, y] = self.place([value; 2]);
            elements.push(label([left - 8.0, y + 4.0], "end", "", &words));
            elements.push(format!(r#"<path d="M{left} {y:.1}h-4" stroke="grey"/>"#));
        }
        elements.push(format!(r#"<g clip-path="url(#plot{number})">"#));
        elements.extend(figure.marks.iter().map(|mark| self.mark(mark)));
        elements.push(format!(r#"</g><rect {frame} fill="none" stroke="grey"/>"#));
        elements
    }

    fn mark(&self, mark: &Mark) -> String {
        let side = |class, score: f64| (Colour::of_class(class), 0.03 + 0.17 * score.abs().min(1.0));
        match mark {
            Mark::Line(points, colour, stroke) => {
                self.path(points.windows(2).map(|ends| [ends[0], ends[1]]), *colour, *stroke)
            }
            Mark::Pieces(pieces, colour, stroke) => self.path(pieces.iter().copied(), *colour, *stroke),
            Mark::Arrow(ends, colour) => self.arrow(*ends, *colour),
            Mark::Sides(field) => self.ground(|at| side(Class::of_score(field.at(at)), field.at(at))),
            Mark::Regions(regions) => {
                self.ground(|at| region_at(regions, at).map_or((Colour::Grey, 0.0), |(class, lead)| side(class, lead)))
            }
            Mark::Depths(field, levels) => self.ground(|at| {
                (Colour::First, 0.03 * levels.iter().filter(|&&level| field.at(at) < level).count() as f64)
            }),
            Mark::Rows(rows) => self.rows(rows),
            Mark::Sign(at, sign, colour) => {
                let [x, y] = self.place(*at);
                label([x, y + 5.0], "middle", &format!(r#"font-size="16" {}"#, filled(*colour)), sign)
            }
            Mark::Label(at, words, colour) => {
                let [x, y] = self.place(*at);
                let is_right = x + width_of(words) + 8.0 < self.left + self.size[0];
                let y = (y - 6.0).max(self.top + 14.0);
                let (x, anchor) = if is_right { (x + 8.0, "start") } else { (x - 8.0, "end") };
                label([x, y], anchor, &filled(*colour), words)
            }
            Mark::Box(corners, colour, opacity) => rectangle(corners.map(|at| self.place(at)), colour.rgb(), *opacity),
            Mark::Letter(corners, letter, colour) => stretched(corners.map(|at| self.place(at)), *letter, *colour),
            Mark::Cell(place, heat, words) => self.cell(*place, *heat, words),
        }
    }

    fn path(&self, pieces: impl Iterator<Item = [Point; 2]>, colour: Colour, stroke: Stroke) -> String {
        let mut path = String::new();
        let mut pen = String::new();
        for ends in pieces.filter_map(|[from, to]| clipped(self.figure.shares(from), self.figure.shares(to))) {
            let [from, to] = ends.map(|end| self.on_page(end)).map(|[x, y]| format!("{x:.1} {y:.1}"));
            let _ = if from == pen { write!(path, "L{to}") } else { write!(path, "M{from}L{to}") };
            pen = to;
        }
        format!(r#"<path d="{path}" {}/>"#, stroked(colour, stroke))
    }

    fn arrow(&self, ends: [Point; 2], colour: Colour) -> String {
        let [[from_x, from_y], [x, y]] = ends.map(|end| self.place(end));
        let angle = (y - from_y).atan2(x - from_x).to_degrees();
        let turn = format!("translate({x:.1} {y:.1}) rotate({angle:.0})");
        let head = format!(r#"<path d="M2 0L-9 5V-5Z" {} transform="{turn}"/>"#, filled(colour));
        self.path([ends].into_iter(), colour, Stroke::Solid) + &head
    }

    /// Neighbouring tiles that look alike are one rectangle, which keeps the file small.
    fn ground(&self, look: impl Fn([f64; 2]) -> (Colour, f64)) -> String {
        let half = TILES.map(|count| 0.5 / (count - 1) as f64);
        let rounded = |(colour, opacity): (Colour, f64)| (colour, (100.0 * opacity).round() / 100.0);
        let tiles: Vec<_> = Field::points(TILES[0], TILES[1]).map(|at| (at, rounded(look(at)))).collect();
        let runs = tiles.chunk_by(|(left, its_look), (right, look)| left[1] == right[1] && its_look == look);
        let strip = |run: &[([f64; 2], (Colour, f64))]| {
            let ([left, y], (colour, opacity)) = run[0];
            let [right, _] = run[run.len() - 1].0;
            let corners = [[left - half[0], y - half[1]], [right + half[0], y + half[1]]];
            rectangle(corners.map(|corner| self.on_page(corner)), colour.rgb(), opacity)
        };
        runs.filter(|run| run[0].1.1 > 0.0).map(strip).collect()
    }

    /// Many rows are drawn small and faint, so that their density shows.
    fn rows(&self, rows: &Rows) -> String {
        let (radius, opacity) = if rows.places.len() > 2000 { (1.5, 0.35) } else { (3.0, 1.0) };
        let circle = |(&at, &(class, status)): (&Point, &(Class, AlphaStatus))| {
            let [x, y] = self.place(at);
            if let Some(glyphs) = &rows.glyphs {
                let (size, weight) = if status == AlphaStatus::Zero {
                    (3.0 * radius + 2.0, "normal")
                } else {
                    (4.0 * radius + 3.0, "bold")
                };
                let look = format!(r#"font-size="{size}" font-weight="{weight}" {}"#, filled(Colour::of_class(class)));
                return label([x, y + size / 3.0], "middle", &look, glyphs[class.index()]) + "\n";
            }
            let (radius, ring) = if status == AlphaStatus::Zero { (radius, 1.0) } else { (1.7 * radius, 2.0) };
            let colour = code(Colour::of_class(class).rgb());
            let fill = if class.is_positive() { &colour } else { "none" };
            let look = format!(r#"fill="{fill}" stroke="{colour}" stroke-width="{ring}" opacity="{opacity}""#);
            format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius:.1}\" {look}/>\n")
        };
        let sample = rows.places.iter().zip(&*rows.kinds).step_by(rows.places.len().div_ceil(MOST_ROWS).max(1));
        sample.filter(|row| self.figure.holds(*row.0)).map(circle).collect()
    }

    fn cell(&self, place: [usize; 2], heat: Option<f64>, words: &str) -> String {
        let [x, y] = self.place(place.map(|at| at as f64));
        let corners = [-0.5, 0.5].map(|by| self.place(place.map(|at| at as f64 + by)));
        let ground = heat.map(|heat| rectangle(corners, heat_colour(heat), 1.0)).unwrap_or_default();
        let ink = if heat.is_none_or(is_bright) { "" } else { r#"fill="white""# };
        if words.is_empty() { ground } else { ground + &label([x, y + 4.0], "middle", ink, words) }
    }
}

fn rectangle([[left, top], [right, bottom]]: [[f64; 2]; 2], colour: [u8; 3], opacity: f64) -> String {
    let fill = format!(r#"fill="{}" fill-opacity="{opacity:.2}" shape-rendering="crispEdges""#, code(colour));
    format!("<path d=\"M{left:.1} {top:.1}H{right:.1}V{bottom:.1}H{left:.1}Z\" {fill}/>\n")
}
