use proptest::prelude::*;

use super::Coefficient;
use crate::testing::{cases, read, start};

/// A table of one column, from each level's numbers of negative and positive rows.
fn of_counts(levels: &[(&str, [usize; 2])]) -> String {
    let rows = |&(level, [no, yes]): &(&str, [usize; 2])| {
        format!("{level},no\n").repeat(no) + &format!("{level},yes\n").repeat(yes)
    };
    "x,label\n".to_owned() + &levels.iter().map(rows).collect::<String>()
}

fn terms(text: &str, words: &str) -> Vec<Coefficient> {
    let mut run = start(&read(text, words).unwrap(), words);
    run.finish();
    run.coefficients().unwrap().terms
}

/// A log odds ratio and Woolf's error for it.
fn assert_is_ratio(term: &Coefficient, own: [usize; 2], reference: [usize; 2], per: f64) {
    let [a, b, c, d] = [own[1], own[0], reference[1], reference[0]].map(|count| count as f64);
    let error = (1.0 / a + 1.0 / b + 1.0 / c + 1.0 / d).sqrt();
    assert!((term.estimate * per - (a * d / (b * c)).ln()).abs() < 1e-4, "{term:?}");
    assert!((term.std_error.unwrap() * per / error - 1.0).abs() < 1e-4, "{term:?}");
}

proptest! {
    #![proptest_config(cases(30))]

    #[test]
    fn levels_have_their_log_odds_ratios(
        counts in prop::array::uniform3(prop::array::uniform2(1..30usize)),
        words in prop::sample::select(vec!["", "optimizer=lbfgs", "encoding=pm1"  , "scale=none"]),
    ) {
        let text = of_counts(&[("a", counts[0]), ("b", counts[1]), ("", counts[2])]);
        let found = terms(&text, &format!("{words} reference=x=b"));
        prop_assert_eq!(found.iter().map(|term| &*term.term).collect::<Vec<_>>(), ["(intercept)", "x=a", "x=(blank)"]);
        assert_is_ratio(&found[1], counts[0], counts[1], 1.0);
        assert_is_ratio(&found[2], counts[2], counts[1], 1.0);
    }

    #[test]
    fn a_number_is_in_its_own_units_however_it_is_scaled(
        counts in prop::array::uniform2(prop::array::uniform2(1..30usize)),
        (low, step) in prop::sample::select(vec![(0.0, 1.0), (1e6, 2.0), (0.0, 1e-6), (-5e8, 1e9)]),
        scale in prop::sample::select(vec!["none", "standard", "maxabs"]),
    ) {
        let text = of_counts(&[(&format!("{low}"), counts[0]), (&format!("{}", low + step), counts[1])]);
        assert_is_ratio(&terms(&text, &format!("scale={scale}"))[1], counts[1], counts[0], step);
    }
}

#[test]
fn a_separated_level_is_named_and_the_others_keep_their_errors() {
    let found = terms(&of_counts(&[("a", [20, 10]), ("b", [5, 9]), ("c", [0, 4])]), "");
    assert_is_ratio(&found[1], [5, 9], [20, 10], 1.0);
    assert_eq!((found[2].flag, found[2].std_error), (Some("separated"), None));
    assert!((found[0].std_error.unwrap() - 0.15f64.sqrt()).abs() < 1e-4);
}

#[test]
fn collinear_columns_are_named_and_the_others_keep_their_errors() {
    let rows = crate::testing::rows(5, 80, 2);
    let with_copy: Vec<_> = rows.iter().map(|(x, y)| (vec![x[0], x[1], 3.0 * x[1] + 1.0, 7.0], *y)).collect();
    let [plain, found] = [rows, with_copy].map(|rows| terms(&crate::testing::csv(&rows), ""));
    assert!((found[1].std_error.unwrap() / plain[1].std_error.unwrap() - 1.0).abs() < 1e-5);
    assert!(found[2..].iter().all(|term| term.flag == Some("collinear")), "{found:?}");
}

#[test]
fn whole_weights_give_the_errors_of_copies() {
    let found = terms("x,n,label\na,20,no\na,10,yes\nb,5,no\nb,9,yes\n", "weight=n");
    assert_is_ratio(&found[1], [5, 9], [20, 10], 1.0);
}
