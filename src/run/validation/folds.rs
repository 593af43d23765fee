//! Which fold holds each row out.

use rand::seq::SliceRandom;

use crate::data::{Class, MISSING, Problem, Tally, split};
use crate::diagnostic::say;
use crate::error::{Error, Result};
use crate::numeric::seeded;
use crate::text;

/// What the dataset's column of groups means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grouping {
    None,
    /// Each value is a fold.
    Folds,
    /// Rows that share a value stay in one fold.
    Groups,
}

pub struct Folds {
    pub count: usize,
    /// By training row.
    pub of_row: Vec<usize>,
    pub note: Option<String>,
    /// The user's own names for the folds, if they have any.
    names: Vec<String>,
}

impl Folds {
    /// The name of the fold that holds a row out.
    pub fn name(&self, index: usize) -> String {
        self.names.get(self.of_row[index]).cloned().unwrap_or_else(|| (self.of_row[index] + 1).to_string())
    }

    pub fn new(problem: &Problem, wanted: usize, grouping: Grouping, seed: u64) -> Result<Self> {
        let train = &problem.train;
        let (names, of_row) =
            if grouping == Grouping::None { (Vec::new(), (0..train.len()).collect()) } else { groups(problem)? };
        let units = if names.is_empty() { train.len() } else { names.len() };
        let mut sizes = vec![[0usize; 2]; units];
        of_row.iter().zip(&train.class).for_each(|(&unit, &class)| sizes[unit][class.index()] += 1);
        let holding = |class: Class| sizes.iter().filter(|size| size[class.index()] > 0).count();
        let rarer = Class::of_side(holding(Class::POSITIVE) <= holding(Class::NEGATIVE));
        let class = problem.classes.name(rarer);
        let noun = match grouping {
            Grouping::None => "row",
            Grouping::Folds => "fold",
            Grouping::Groups => "group",
        };
        let found = format!("class {class} is in only {}", text::counted(holding(rarer), noun));
        if holding(rarer) < 2 {
            return Err(Error::data(
                say!["{found}, and cross-validation needs two. Add rows of that class.", train.dataset.label_caveat()]
                    .in_file(&train.dataset.name),
            ));
        }
        let count = wanted.min(holding(rarer));
        let note = (count < wanted).then(|| format!("using {count} folds and not {wanted}, since {found}"));
        Ok(match grouping {
            Grouping::Folds if units > 1000 => {
                return Err(Error::data("--fold-column has over 1,000 values. For a column of groups, use --group."));
            }
            Grouping::Folds => Self { count: units, of_row, note: None, names },
            Grouping::Groups => {
                let fold_of = balance(&sizes, count, seed);
                Self { count, of_row: of_row.iter().map(|&group| fold_of[group]).collect(), note, names: Vec::new() }
            }
            Grouping::None => {
                let mut of_row = of_row;
                split::shuffled_classes(&train.class, seed)
                    .concat()
                    .into_iter()
                    .enumerate()
                    .for_each(|(dealt, row)| of_row[row] = dealt % count);
                Self { count, of_row, note, names }
            }
        })
    }
}

/// The groups' names, and each training row's.
fn groups(problem: &Problem) -> Result<(Vec<String>, Vec<usize>)> {
    let train = &problem.train;
    let (cells, matching) = train
        .dataset
        .provenance
        .groups
        .as_ref()
        .ok_or_else(|| Error::data("--fold-column and --group need a table with that column."))?;
    let mut tally = Tally::new(*matching);
    train.rows.iter().for_each(|&row| tally.push(Some(cells.get(row as usize))));
    let (names, codes) = tally.finish();
    match codes.iter().position(|&code| code == MISSING) {
        Some(index) => Err(Error::data(
            say![format!("no fold or group is given for {}. Fill it in.", train.name_rows([index]))]
                .in_file(&train.dataset.name),
        )),
        None => Ok((names, codes.into_iter().map(|code| code as usize).collect())),
    }
}

/// Gives each group, the largest first, to the fold that has least of its classes so far.
fn balance(sizes: &[[usize; 2]], count: usize, seed: u64) -> Vec<usize> {
    let totals = [0, 1].map(|side| sizes.iter().map(|size| size[side]).sum::<usize>() as f64);
    let shares = |group: usize| [0, 1].map(|side| sizes[group][side] as f64 / totals[side]);
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.shuffle(&mut seeded(seed));
    order.sort_by(|&a, &b| shares(b).iter().sum::<f64>().total_cmp(&shares(a).iter().sum()));
    let mut held = vec![[0.0; 2]; count];
    let mut fold_of = vec![0; sizes.len()];
    for group in order {
        let cost = |fold: usize| {
            (0..2).map(|side| held[fold][side] * shares(group)[side]).sum::<f64>()
                + 1e-9 * held[fold].iter().sum::<f64>()
        };
        let fold = (0..count).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(0);
        (0..2).for_each(|side| held[fold][side] += shares(group)[side]);
        fold_of[group] = fold;
    }
    fold_of
}
