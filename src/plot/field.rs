//! A function sampled on a grid over the unit square.

#[derive(Debug, Clone)]
pub struct Field {
    columns: usize,
    /// Row by row from the bottom.
    values: Vec<f64>,
}

impl Field {
    /// The points to sample, in the order that [`Self::new`] takes their values. Both sizes are at least 2.
    pub fn points(columns: usize, rows: usize) -> impl Iterator<Item = [f64; 2]> {
        (0..rows).flat_map(move |row| {
            (0..columns).map(move |column| [column as f64 / (columns - 1) as f64, row as f64 / (rows - 1) as f64])
        })
    }

    pub fn new(columns: usize, values: Vec<f64>) -> Self {
        Self { columns, values }
    }

    pub fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        Self::new(self.columns, self.values.iter().copied().map(change).collect())
    }

    pub fn rises_above(&self, level: f64) -> bool {
        self.values.iter().any(|&value| value > level)
    }

    /// The level that this share of the square is under.
    pub fn quantile(&self, share: f64) -> f64 {
        let mut values = self.values.clone();
        let place = (share * (values.len() - 1) as f64) as usize;
        *values.select_nth_unstable_by(place, f64::total_cmp).1
    }

    /// The bilinear interpolation at a point.
    pub fn at(&self, [x, y]: [f64; 2]) -> f64 {
        let cell = |share: f64, count: usize| {
            let place = share.clamp(0.0, 1.0) * (count - 1) as f64;
            let index = (place as usize).min(count - 2);
            (index, place - index as f64)
        };
        let (column, across) = cell(x, self.columns);
        let (row, up) = cell(y, self.values.len() / self.columns);
        let along = |row: usize| {
            let pair = &self.values[row * self.columns + column..];
            pair[0] + across * (pair[1] - pair[0])
        };
        along(row) + up * (along(row + 1) - along(row))
    }

    /// The pieces of the line on which the function equals `level`, by marching squares.
    pub fn segments(&self, level: f64) -> Vec<[[f64; 2]; 2]> {
        let across = self.columns - 1;
        let up = self.values.len() / self.columns - 1;
        let mut segments = Vec::new();
        for (x, y) in (0..up).flat_map(|y| (0..across).map(move |x| (x, y))) {
            let corners = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1), (x, y)];
            let crossing = |edge: &[(usize, usize)]| {
                let [from, to] = [0, 1].map(|end| self.values[edge[end].1 * self.columns + edge[end].0] - level);
                let along = |a: usize, b: usize, size: usize| {
                    (a as f64 + from / (from - to) * (b as f64 - a as f64)) / size as f64
                };
                ((from >= 0.0) != (to >= 0.0))
                    .then(|| [along(edge[0].0, edge[1].0, across), along(edge[0].1, edge[1].1, up)])
            };
            segments.extend_from_slice(corners.windows(2).filter_map(crossing).collect::<Vec<_>>().as_chunks().0);
        }
        segments
    }
}
