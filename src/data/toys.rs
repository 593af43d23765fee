//! Small seeded datasets, each made to show one thing.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use rand::RngExt;
use rand_pcg::Pcg64;

use super::{Column, Content, Dataset, Format, Labels, Provenance, Role, RowIds, Sequences, Tally, Values};
use crate::numeric::seeded;

const ROWS: usize = 120;

pub struct Toy {
    pub name: &'static str,
    pub about: &'static str,
    /// Settings that suit it.
    pub suggests: &'static [(&'static str, &'static str)],
    shape: Shape,
}

enum Shape {
    /// Where row `index` of a class lies before noise, given a uniform `t` in 0..1; and the noise's deviation.
    Points(fn(index: usize, side: f64, t: f64) -> [f64; 2], f64),
    /// Three clouds around the origin, with this deviation.
    Trio(f64),
    Motif(&'static str),
}

const LINEAR: &[(&str, &str)] = &[("model", "svm"), ("kernel", "linear")];
const CURVED: &[(&str, &str)] = &[("model", "svm"), ("C", "10")];

pub const TOYS: &[Toy] = &[
    Toy { name: "blobs", about: "two clouds with a clear gap", suggests: LINEAR, shape: Shape::Points(cloud, 0.45) },
    Toy { name: "overlap", about: "two clouds that mix", suggests: &[], shape: Shape::Points(cloud, 1.3) },
    Toy {
        name: "outlier",
        about: "two clouds, and one row among the wrong class",
        suggests: LINEAR,
        shape: Shape::Points(|index, side, t| cloud(index, if index == 0 { -0.8 * side } else { side }, t), 0.45),
    },
    Toy {
        name: "xor",
        about: "four clouds that no line can divide",
        suggests: CURVED,
        shape: Shape::Points(|_, side, t| if t < 0.5 { [1.0, side] } else { [-1.0, -side] }, 0.4),
    },
    Toy {
        name: "moons",
        about: "two interlocking arcs",
        suggests: CURVED,
        shape: Shape::Points(|_, side, t| [side * ((PI * t).cos() - 0.5), side * ((PI * t).sin() - 0.25)], 0.13),
    },
    Toy {
        name: "rings",
        about: "one class inside the other",
        suggests: CURVED,
        shape: Shape::Points(|_, side, t| polar(1.5 - 0.6 * side, TAU * t), 0.17),
    },
    Toy {
        name: "spiral",
        about: "two arms wound round each other",
        suggests: &[("model", "svm"), ("C", "10"), ("gamma", "3")],
        shape: Shape::Points(|index, side, _| polar(side * (0.3 + index as f64 / 60.0), index as f64 / 16.0), 0.06),
    },
    Toy { name: "trio", about: "three classes in clouds that touch", suggests: &[], shape: Shape::Trio(0.8) },
    Toy {
        name: "motif",
        about: "random DNA, with TGACTCA planted in the positives",
        suggests: &[("length", "5")],
        shape: Shape::Motif("TGACTCA"),
    },
];

fn cloud(_: usize, side: f64, _: f64) -> [f64; 2] {
    [1.2 * side, 0.8 * side]
}

fn polar(radius: f64, angle: f64) -> [f64; 2] {
    [radius * angle.cos(), radius * angle.sin()]
}

fn normal_pair(rng: &mut Pcg64) -> [f64; 2] {
    polar((-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt(), TAU * rng.random::<f64>())
}

/// Two columns. `centre` gives a row's place before noise, from its index and a uniform number.
fn points(
    centre: impl Fn(usize, f64) -> [f64; 2],
    noise: f64,
    rng: &mut Pcg64,
    provenance: &mut Provenance,
) -> Content {
    let mut point = |index| {
        let centre = centre(index, rng.random());
        let offset = normal_pair(rng);
        // Rounding hides the last bits of sin and ln, which differ between machines.
        [0, 1].map(|axis| (1000.0 * (centre[axis] + noise * offset[axis])).round() / 1000.0)
    };
    let points: Vec<[f64; 2]> = (0..ROWS).map(&mut point).collect();
    let column = |(name, axis): (&str, usize)| {
        provenance.roles.push((name.into(), Role::Feature));
        Column { name: name.into(), values: Values::Numbers(points.iter().map(|point| point[axis]).collect()) }
    };
    Content::Table([("x1", 0), ("x2", 1)].map(column).into())
}

impl Toy {
    pub fn named(name: &str) -> Option<&'static Self> {
        TOYS.iter().find(|toy| toy.name == name)
    }

    pub fn generate(&self, seed: u64) -> Dataset {
        let mut rng = seeded(seed);
        let is_positive = |index: usize| index.is_multiple_of(2);
        let mut provenance = Provenance { format: Format::Toy, ..Provenance::default() };
        let content = match self.shape {
            Shape::Points(place, noise) => {
                let centre = |index, t| place(index, if is_positive(index) { 1.0 } else { -1.0 }, t);
                points(centre, noise, &mut rng, &mut provenance)
            }
            Shape::Trio(noise) => {
                let centre = |index: usize, _| polar(1.5, TAU * (0.25 + (index % 3) as f64 / 3.0));
                points(centre, noise, &mut rng, &mut provenance)
            }
            Shape::Motif(motif) => {
                let sequence = |index| {
                    let mut letters: String =
                        (0..50).map(|_| char::from(b"ACGT"[rng.random_range(0..4u8) as usize])).collect();
                    if is_positive(index) {
                        let start = usize::from(rng.random_range(0..40u8));
                        letters.replace_range(start..start + motif.len(), motif);
                    }
                    letters
                };
                Content::Sequences(Arc::new(Sequences::from_texts((0..ROWS).map(sequence), None)))
            }
        };
        let mut tally = Tally::default();
        let names: &[&str] = match self.shape {
            Shape::Points(..) | Shape::Motif(_) => &["pos", "neg"],
            Shape::Trio(_) => &["north", "west", "east"],
        };
        names.iter().cycle().take(ROWS).for_each(|name| tally.push(Some(name)));
        let ids = RowIds { lines: (1..=ROWS as u32).collect(), ..RowIds::default() };
        let labels = Some(Arc::new(Labels::new(None, tally)));
        Dataset {
            name: self.name.into(),
            ids: Arc::new(ids),
            labels,
            weights: None,
            content,
            provenance: Arc::new(provenance),
        }
    }
}
