//! What a dataset is, and how it becomes a two-class problem.
//!
//! A [`Dataset`] holds a file's values as read. A [`Problem`] holds the rows that train and the rows that test,
//! as [`Features`] made by a [`Preparation`] that was fitted on the training rows alone.

pub mod classes;
mod dataset;
mod edit;
mod features;
mod matrix;
mod prepare;
mod problem;
mod sequences;
pub mod split;
pub mod toys;

pub use classes::{Classes, Labels};
pub use dataset::{Column, Content, Dataset, Format, MISSING, Reading, Role, RowIds, Spelling, Texts, Values};
pub use edit::Edit;
pub use features::Features;
pub use matrix::{Matrix, Row, Sparse};
pub use prepare::{Input, Preparation, Scale};
pub use problem::{Inputs, Missing, Part, Problem, ProblemOptions, incomplete_rows};
pub use sequences::{Alphabet, Sequences, UNKNOWN};
