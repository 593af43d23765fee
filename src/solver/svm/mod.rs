//! The support vector machine, solved in its dual.
//!
//! Everything here works with the bias that each row implies, Fₜ = yₜ − Σ αₛ·yₛ·K(xₛ, xₜ), which is the dual's
//! slope in αₜ·yₜ. At the optimum no row whose α·y can rise implies a larger bias than one whose α·y can fall;
//! the largest such excess is the KKT violation.

mod block;
mod cd;
mod dual;
mod duals;
mod gradient;
mod smo;
mod standing;
mod state;

pub use cd::{Cd, CdState};
pub use dual::Kind;
pub use duals::{Duals, Margins};
pub use smo::Smo;
pub use state::{ONE_BLOCK, SmoState};
