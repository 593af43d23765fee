//! The geometry of plots, with no terminal types.

mod axis;
mod field;
mod figure;
mod intervals;
mod plane;
mod svg;

pub use axis::Axis;
pub use field::Field;
pub use figure::{
    Colour, Figure, Legend, Mark, Point, Rows, Sheet, Stroke, clipped, heat_colour, is_bright, region_at,
};
pub use intervals::{Interval, axis_of};
pub use plane::{Axes, Plane};

/// How many of `values` fall in each of `bins` equal parts of an axis.
pub fn histogram(values: impl IntoIterator<Item = f64>, axis: &Axis, bins: usize) -> Vec<usize> {
    let mut counts = vec![0; bins];
    for share in values.into_iter().map(|value| axis.share(value)).filter(|share| share.is_finite() && bins > 0) {
        counts[((share * bins as f64) as usize).min(bins - 1)] += 1;
    }
    counts
}
