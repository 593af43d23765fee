//! Which fold holds each row out.

use rand::seq::SliceRandom;

use crate::data::{Class, MISSING, Problem, Tally, split};
use crate::diagnostic::{say, setting};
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

/// The classes in a row, a fold or a group, ascending, each with its number of rows there.
type Size = Vec<(Class, usize)>;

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
        let mut sizes: Vec<Size> = vec![Vec::new(); units];
        for (&unit, &class) in of_row.iter().zip(&train.class) {
            match sizes[unit].iter_mut().find(|(own, _)| *own == class) {
                Some((_, count)) => *count += 1,
                None => sizes[unit].push((class, 1)),
            }
        }
        let mut units_of = vec![0; problem.classes.len()];
        sizes.iter_mut().for_each(|size| size.sort_unstable());
        sizes.iter().flatten().for_each(|(class, _)| units_of[class.index()] += 1);
        let holding = |class: Class| units_of[class.index()];
        let by_rarity = || problem.classes.iter().rev();
        let rarer = by_rarity().min_by_key(|&class| holding(class)).unwrap_or(Class::POSITIVE);
        let class = problem.classes.name(rarer);
        let noun = match grouping {
            Grouping::None => "row",
            Grouping::Folds => "fold",
            Grouping::Groups => "group",
        };
        let found = format!("class {class} is in only {}", text::counted(holding(rarer), noun));
        if holding(rarer) < 2 {
            let or_leave = if problem.classes.are_many() {
                say![", or leave it out with ", setting!("classes")]
            } else {
                say![""]
            };
            return Err(Error::data(
                say![
                    "{found}, and cross-validation needs two. Add rows of that class",
                    or_leave,
                    ".",
                    train.dataset.label_caveat()
                ]
                .in_file(&train.dataset.name),
            ));
        }
        // Among many classes, one that is rare need not be in every fold. Every fold still trains on it.
        let most =
            if problem.classes.are_many() { units_of.iter().copied().max().unwrap_or(2) } else { holding(rarer) };
        let count = wanted.min(most);
        let note = match (count < wanted, holding(rarer) < count) {
            (true, false) => Some(format!("using {count} folds and not {wanted}, since {found}")),
            (_, true) => Some(format!(
                "{found}, so some of the {count} folds have none; their auROC and auPRC are means over the other classes"
            )),
            (false, false) => None,
        };
        Ok(match grouping {
            Grouping::Folds if units > 1000 => {
                return Err(Error::data("--fold-column has over 1,000 values. For a column of groups, use --group."));
            }
            Grouping::Folds => Self { count: units, of_row, note: None, names },
            Grouping::Groups => {
                let fold_of = balance(&sizes, &train.counts(), count, seed);
                Self { count, of_row: of_row.iter().map(|&group| fold_of[group]).collect(), note, names: Vec::new() }
            }
            Grouping::None => {
                let mut of_row = of_row;
                split::shuffled_classes(&train.class, seed)
                    .concat()
                    .into_iter()
                    .enumerate()
                    .for_each(|(dealt, row)| of_row[row] = dealt % count);
                split::keep_shuffles_beside(&train.dataset, &train.rows, &mut of_row);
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
fn balance(sizes: &[Size], totals: &[usize], count: usize, seed: u64) -> Vec<usize> {
    let shares = |group: usize| {
        sizes[group].iter().map(|&(class, rows)| (class.index(), rows as f64 / totals[class.index()] as f64))
    };
    let size = |group: usize| shares(group).map(|(_, share)| share).sum::<f64>();
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.shuffle(&mut seeded(seed));
    order.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
    let mut held = vec![vec![0.0; totals.len()]; count];
    let mut fold_of = vec![0; sizes.len()];
    for group in order {
        let cost = |fold: usize| {
            shares(group).map(|(class, share)| held[fold][class] * share).sum::<f64>()
                + 1e-9 * held[fold].iter().sum::<f64>()
        };
        let fold = (0..count).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(0);
        shares(group).for_each(|(class, share)| held[fold][class] += share);
        fold_of[group] = fold;
    }
    fold_of
}
