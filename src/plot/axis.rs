//! Scales, and round ticks at their true places.

use crate::{numeric, text};

/// With fewer values than this, an axis holds them all.
const CROWD: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Scale {
    Linear,
    Log,
    /// log(1 + x), for steps, which start at 0.
    LogFromZero,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Axis {
    pub low: f64,
    pub high: f64,
    scale: Scale,
}

impl Axis {
    /// An empty range is widened.
    pub fn linear((low, high): (f64, f64)) -> Self {
        let low = low.clamp(-1e300, 1e300);
        let high = high.clamp(-1e300, 1e300);
        let (low, high) = match high - low > 1e-13 * high.abs().max(low.abs()) {
            true => (low, high),
            false if low == 0.0 => (0.0, 1.0),
            false => (low - low.abs() / 10.0, high + high.abs() / 10.0),
        };
        Self { low, high, scale: Scale::Linear }
    }

    /// Holds the values, but for a few so far out that they would squeeze the rest together.
    pub fn around_bulk(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
        let (least, most) = numeric::extent(values.iter().copied()).unwrap_or_default();
        if values.len() < CROWD {
            return Self::linear((least, most));
        }
        let places = [values.len() / 100, values.len() - 1 - values.len() / 100];
        let [low, high] = places.map(|place| *values.select_nth_unstable_by(place, f64::total_cmp).1);
        let spread = high - low;
        let end = |last: f64, inner: f64| {
            if spread > 0.0 && (last - inner).abs() > spread {
                inner + (last - inner).signum() * spread / 4.0
            } else {
                last
            }
        };
        Self::linear((end(least, low), end(most, high)))
    }

    /// A linear axis that holds these values too.
    pub fn holding(self, values: impl IntoIterator<Item = f64>) -> Self {
        Self::linear(numeric::extent(values.into_iter().chain([self.low, self.high])).unwrap_or_default())
    }

    /// At least one decade of positive values.
    pub fn log((low, high): (f64, f64)) -> Self {
        let high = high.clamp(1e-290, 1e300);
        Self { low: low.clamp(high * 1e-18, high / 10.0), high, scale: Scale::Log }
    }

    pub fn steps(last: u64, logarithmic: bool) -> Self {
        Self { low: 0.0, high: last.max(1) as f64, scale: if logarithmic { Scale::LogFromZero } else { Scale::Linear } }
    }

    /// With a share of the range added at either end.
    pub fn padded(self, share: f64) -> Self {
        Self { low: self.value(-share), high: self.value(1.0 + share), ..self }
    }

    pub fn is_logarithmic(&self) -> bool {
        self.scale != Scale::Linear
    }

    fn warp(&self, x: f64) -> f64 {
        match self.scale {
            Scale::Linear => x,
            Scale::Log => x.max(f64::MIN_POSITIVE).ln(),
            Scale::LogFromZero => x.ln_1p(),
        }
    }

    /// Where `x` lies, from 0 at the low end to 1 at the high.
    pub fn share(&self, x: f64) -> f64 {
        (self.warp(x) - self.warp(self.low)) / (self.warp(self.high) - self.warp(self.low))
    }

    pub fn value(&self, share: f64) -> f64 {
        let warped = self.warp(self.low) + share * (self.warp(self.high) - self.warp(self.low));
        match self.scale {
            Scale::Linear => warped,
            Scale::Log => warped.exp(),
            Scale::LogFromZero => warped.exp_m1(),
        }
    }

    /// Up to about `most` round values with their labels, at least `finest` apart.
    pub fn ticks(&self, most: usize, finest: f64) -> Vec<(f64, String)> {
        let most = most.max(1) as f64;
        let values: Vec<f64> = if self.is_logarithmic() {
            let first = self.low.max(finest).log10().ceil() as i32;
            let last = self.high.log10().floor() as i32;
            let stride = (f64::from(last - first + 1) / most).ceil().max(1.0) as i32;
            let units: &[u8] = if self.scale == Scale::Log && last <= first { &[1, 3] } else { &[1] };
            let powers = (first - 1..=last).filter(|power| power % stride == 0);
            let round = powers.flat_map(|power| units.iter().flat_map(move |unit| format!("{unit}e{power}").parse()));
            round.filter(|value| (self.low.max(finest)..=self.high).contains(value)).collect()
        } else {
            let rough = ((self.high - self.low) / most).max(finest);
            let decade = rough.log10().floor();
            let unit =
                [1.0, 2.0, 5.0, 10.0].into_iter().find(|unit| unit * 10f64.powf(decade) >= rough).unwrap_or(10.0);
            let first = (self.low / (unit * 10f64.powf(decade))).ceil();
            let multiples =
                (0..=most as u32).flat_map(|k| format!("{}e{decade}", (first + f64::from(k)) * unit).parse());
            multiples.filter(|&value: &f64| value <= self.high).collect()
        };
        values.into_iter().map(|value| (value, label(value, self.is_logarithmic()))).collect()
    }
}

fn label(value: f64, logarithmic: bool) -> String {
    let spellings = [
        Some(if logarithmic && value < 0.01 { format!("{value:e}") } else { text::exact(value) }),
        (1e4..1e6).contains(&value.abs()).then(|| format!("{}k", text::exact(value / 1e3))),
        (1e6..1e9).contains(&value.abs()).then(|| format!("{}M", text::exact(value / 1e6))),
    ];
    spellings.into_iter().flatten().min_by_key(String::len).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, most: usize) -> Vec<String> {
        axis.ticks(most, 0.0).into_iter().map(|tick| tick.1).collect()
    }

    #[test]
    fn ticks_are_round() {
        assert_eq!(labels(Axis::linear((0.03, 0.71)), 4), ["0.2", "0.4", "0.6"]);
        assert_eq!(labels(Axis::linear((-1.0, 52_000.0)), 3), ["0", "20k", "40k"]);
        assert_eq!(labels(Axis::log((3e-5, 200.0)), 4), ["1e-4", "0.01", "1", "100"]);
        assert_eq!(Axis::log((1.0, 100.0)).share(10.0), 0.5);
    }

    #[test]
    fn only_a_crowd_loses_its_outliers() {
        let with_outlier = |count: u32| Axis::around_bulk((0..count).map(f64::from).chain([1e6]));
        assert_eq!(with_outlier(100).high, 1e6);
        assert!(with_outlier(1000).low == 0.0 && (999.0..1300.0).contains(&with_outlier(1000).high));
    }
}
