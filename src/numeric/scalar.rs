//! Functions of one number. The logistic ones are finite and accurate for any finite argument.

/// σ(z) = 1 / (1 + exp(−z)).
pub fn sigmoid(z: f64) -> f64 {
    let small = (-z.abs()).exp();
    if z >= 0.0 { 1.0 / (1.0 + small) } else { small / (1.0 + small) }
}

/// log(1 + exp(z)).
pub fn softplus(z: f64) -> f64 {
    z.max(0.0) + (-z.abs()).exp().ln_1p()
}

/// σ(z)·σ(−z), the slope of σ.
pub fn sigmoid_slope(z: f64) -> f64 {
    let small = (-z.abs()).exp();
    small / ((1.0 + small) * (1.0 + small))
}

/// A whole number that sorts as `x` does under [`f64::total_cmp`], and faster.
pub fn ordered(x: f64) -> i64 {
    let bits = x.to_bits().cast_signed();
    bits ^ ((bits >> 63).cast_unsigned() >> 1).cast_signed()
}
