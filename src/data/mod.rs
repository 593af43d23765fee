//! What a dataset is, and how it becomes a problem to fit.
//!
//! A [`Dataset`] holds a file's values as read. A [`Problem`] holds the rows that train and the rows that test,
//! as [`Features`] made by a [`Preparation`] that was fitted on the training rows alone.

mod class;
mod classes;
mod corrections;
mod dataset;
mod edit;
mod features;
mod in_memory;
mod labels;
mod matching;
mod matrix;
mod missing;
mod part;
mod prepare;
mod problem;
mod provenance;
mod row;
mod sequences;
mod sparse;
pub mod split;
mod tally;
mod texts;
pub mod toys;
pub mod twins;
mod two_class;

pub use class::{Class, ClassPair, MOST_CLASSES, class_pairs, pair_of, place_of_pair};
pub use classes::{ALL_CLASSES, ClassChoice, Classes};
pub use corrections::{Correction, Corrections, EditCounts};
pub use dataset::{Column, Content, Dataset, MISSING, MOST_CATEGORIES, RowIds, Values, is_weight};
pub use edit::Edit;
pub use features::Features;
pub use labels::Labels;
pub use matching::{Matching, merged_note};
pub use matrix::{Matrix, Moments};
pub use missing::{Gaps, Missing};
pub use part::{Part, Truth};
pub use prepare::{Input, Preparation, Scale};
pub use problem::{Inputs, Problem, ProblemOptions, Whole};
pub use provenance::{ColumnChoice, Format, Provenance, Role, Spelling, Unused};
pub use row::Row;
pub use sequences::{Alphabet, Sequences, UNKNOWN, reverse_complement, strands};
pub use sparse::Sparse;
pub use tally::Tally;
pub use texts::Texts;
pub use two_class::{ClassWeights, TwoClass};
