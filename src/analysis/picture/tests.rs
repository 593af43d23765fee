//! Each picture's numbers are held to the solver's.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;

use super::landscape::Landscape;
use super::{Content, Path, Picture, PictureKind, Request, Subproblem, pair};
use crate::data::{Class, Dataset};
use crate::numeric::Threads;
use crate::plot::{Mark, Point, Rows};
use crate::run::Run;
use crate::testing::{assert_close, cases, read, settings, start, table};

fn picture_with(run: &Run, kind: PictureKind, axes: [Option<&str>; 2]) -> Picture {
    let step_view = Arc::new(run.step_view());
    let figures = step_view.examine(&Threads::ONE);
    let paths = vec![Path::of(&step_view, run.trail())];
    Picture::new(
        step_view,
        Some(&figures),
        Request { kind, axes: axes.map(|name| name.map(String::from)), paths },
        None,
    )
}

fn picture(run: &Run, kind: PictureKind) -> Picture {
    picture_with(run, kind, [None; 2])
}

fn rows_in(picture: &Picture, figure: usize) -> &Rows {
    picture.sheet.figures[figure].rows().unwrap()
}

fn landscape_in(picture: &Picture) -> &Landscape {
    let Content::Landscape(_, Some(landscape)) = &picture.content else { panic!("{:?}", picture.sheet.caption) };
    landscape
}

fn after(steps: u64, data: &Dataset, words: &str) -> Run {
    let mut run = start(data, words);
    run.go_to(steps).unwrap();
    run
}

fn theta(run: &Run) -> Vec<f64> {
    let step_view = run.step_view();
    let weights = step_view.weights().unwrap();
    [weights.w(), &[weights.bias()]].concat()
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn the_landscape_is_the_objective_and_its_model_gives_newtons_step(
        seed in 0..1000u64,
        steps in 0..3u64,
        words in select(vec!["", "l2=3 encoding=pm1", "class-weight=balanced scale=none"]),
    ) {
        let mut run = after(steps, &table(seed, 80, 1), &format!("optimizer=newton {words}"));
        let picture = picture(&run, PictureKind::Landscape);
        let landscape = landscape_in(&picture);
        let objective = &picture.step_view.weights().unwrap().objective;
        for corner in [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]] {
            let there = ndarray::aview1(&picture.sheet.figures[0].point(corner)).to_owned();
            let rise = objective.all_at(&there).1.objective - run.objective();
            assert_close(landscape.whole.heights.at(corner), rise, 1e-9);
        }
        let bottom = landscape.model.bottom().unwrap();
        landscape.model.ellipse().unwrap().into_iter().for_each(|point| assert_close(landscape.model.at(point), 0.0, 1e-9));
        run.step();
        let Some(crate::solver::Step::Descent(step)) = run.step_view().last else { panic!() };
        (0..2).for_each(|k| assert_close(landscape.now[k] + step.rate * bottom[k], theta(&run)[k], 1e-8));
    }

    #[test]
    fn the_path_is_where_the_run_has_been_and_the_arrow_its_gradient(seed in 0..1000u64) {
        let mut run = after(6, &table(seed, 60, 3), "optimizer=gd");
        run.go_to(4).unwrap();
        let picture = picture_with(&run, PictureKind::Landscape, [Some("f3"), Some("(bias)")]);
        let landscape = landscape_in(&picture);
        let weights = picture.step_view.weights().unwrap();
        [2, 3].into_iter().zip(landscape.model.gradient).for_each(|(place, slope)| assert_close(slope, weights.finite_difference(place), 1e-6));
        prop_assert_eq!(landscape.tracks[0].points.len(), 7);
        for &(step, point) in &landscape.tracks[0].points {
            run.go_to(step).unwrap();
            prop_assert_eq!(point, [theta(&run)[2], theta(&run)[3]]);
        }
    }

    #[test]
    fn the_pairs_parabola_is_the_dual_and_its_clipped_peak_is_the_step(
        seed in 0..1000u64,
        steps in 1..25u64,
        words in select(vec!["kernel=linear C=0.3", "kernel=rbf class-weight=1=3", "kernel=poly degree=2", "kernel=rbf gamma=2 C=inf"]),
    ) {
        let mut run = after(steps, &table(seed, 40, 3), words);
        let step_view = run.step_view();
        let pair = Subproblem::of(&step_view).unwrap();
        let [low, high] = pair.limits;
        assert_close(pair.unclipped.clamp(low, high), pair.step.after[1], 1e-9);
        assert_close(pair.on_line(pair.step.after[1])[1], pair.step.after[0], 1e-9);
        assert_close(pair.gain_at(pair.step.after[1]), pair.step.gain, 1e-9);
        prop_assert_eq!(pair.step.clipped, !(low..=high).contains(&pair.unclipped));

        // The dual, from scratch, at another point of the line.
        let duals = step_view.duals().unwrap();
        let [i, j] = pair.step.rows.map(|row| row as usize);
        let mut alpha = duals.alpha.to_vec();
        [alpha[j], alpha[i]] = pair.on_line(low + 0.3 * (high - low).min(1.0));
        let dual = duals.dual.objective(&alpha, &duals.dual.gradient(&alpha, &Threads::ONE));
        assert_close(pair.gain_at(alpha[j]), dual - (run.objective() - pair.step.gain), 1e-8);

        let shortfalls = pair::shortfalls(&step_view, &step_view.examine(&Threads::ONE), Some(&pair.step)).unwrap();
        run.go_to(run.steps() - 1).unwrap();
        let scores = run.step_view().examine(&Threads::ONE).train.scores;
        (0..40).for_each(|row| assert_close(shortfalls[row][0], duals.dual.y[row] - scores[row], 1e-8));
        assert_close(shortfalls[i][0] - shortfalls[j][0], pair.step.violation, 1e-8);
    }

    #[test]
    fn the_rows_losses_add_up_to_the_objective(seed in 0..1000u64, steps in 0..9u64) {
        let data = table(seed, 50, 3);
        let total = |run: &Run| rows_in(&picture(run, PictureKind::Loss), 0).places.iter().map(|place| place[1]).sum::<f64>();
        let logistic = after(steps, &data, "optimizer=gd");
        assert_close(total(&logistic), logistic.objective(), 1e-12);
        let svm = after(steps, &data, "C=2");
        assert_close(2.0 * total(&svm), svm.step_view().examine(&Threads::ONE).margins.unwrap().slack_cost, 1e-12);
    }

    #[test]
    fn at_the_optimum_every_row_is_on_the_staircase(seed in 0..1000u64, words in select(vec!["C=1", "C=1 class-weight=1=3"])) {
        let mut run = after(2, &table(seed, 50, 3), &format!("{words} tol=1e-9"));
        prop_assert!(picture(&run, PictureKind::Kkt).sheet.caption[0].contains("off the staircase"));
        run.finish();
        let picture = picture(&run, PictureKind::Kkt);
        prop_assert!(picture.sheet.caption[0].starts_with("Every row is on the staircase"));
        for &[margin, height] in &*rows_in(&picture, 0).places {
            let is_on = (margin - 1.0).abs() < 1e-8 || margin > 1.0 && height == 0.0 || margin < 1.0 && height == 1.0;
            prop_assert!(is_on, "{margin} {height}");
        }
    }
}

fn side_drawn(picture: &Picture, place: Point) -> Class {
    let figure = &picture.sheet.figures[0];
    let Some(Mark::Sides(field)) = figure.marks.first() else { panic!("no boundary") };
    Class::of_score(field.at(figure.shares(place)))
}

#[test]
fn on_rings_the_circle_becomes_a_line_in_the_squares() {
    let rings = Dataset::open("rings", &settings("")).unwrap();
    for words in ["model=svm kernel=poly degree=2", "model=logistic kernel=poly degree=2 l2=0.1"] {
        let run = after(10_000, &rings, words);
        let picture = picture(&run, PictureKind::Features);
        assert_eq!(picture.sheet.figures[0].names, ["x1²", "x2²"]);
        let train = &run.prepared().problem.train;
        for (row, &place) in rows_in(&picture, 0).places.iter().enumerate() {
            (0..2).for_each(|k| assert_close(place[k], train.x.matrix().unwrap().row(row).get(k).powi(2), 1e-12));
            assert_eq!(side_drawn(&picture, place), train.class[row]);
        }
    }
}

#[test]
fn kernel_components_keep_the_distances_of_a_feature_space_of_two_dimensions() {
    // Three columns that lie in a plane, so that the linear kernel has just two components.
    let rows: Vec<_> =
        crate::testing::rows(5, 30, 2).into_iter().map(|(x, y)| (vec![x[0], x[1], x[0] - x[1]], y)).collect();
    let run = after(1000, &read(crate::testing::csv(&rows), "").unwrap(), "kernel=linear scale=none");
    let picture = picture(&run, PictureKind::Features);
    let places = &rows_in(&picture, 0).places;
    let scores = run.step_view().examine(&Threads::ONE).train.scores;
    for row in 1..rows.len() {
        let distance = (0..3).map(|k| (rows[row].0[k] - rows[0].0[k]).powi(2)).sum::<f64>().sqrt();
        assert_close((places[row][0] - places[0][0]).hypot(places[row][1] - places[0][1]), distance, 1e-7);
        assert_eq!(side_drawn(&picture, places[row]), Class::of_score(scores[row]));
    }
}

#[test]
fn a_slice_counts_the_rows_that_it_misplaces() {
    let run = after(100, &table(2, 200, 4), "");
    let picture = picture(&run, PictureKind::Columns);
    let scores = run.step_view().weights().unwrap().z.clone();
    let is_misplaced =
        |row: &usize| side_drawn(&picture, rows_in(&picture, 0).places[*row]) != Class::of_score(scores[*row]);
    let count = (0..200).filter(is_misplaced).count();
    assert!(count > 1 && picture.sheet.caption[0].starts_with(&format!("{count} rows look misplaced")));
}

#[test]
fn two_dummies_of_one_column_are_never_the_axes() {
    let lines = (0..40).map(|row| {
        format!("{},{},{}\n", ["a", "b"][row % 2], ["u", "v", "w"][row % 3], u8::from(row % 2 == 0 || row == 1))
    });
    let data = read("first,second,label\n".to_owned() + &lines.collect::<String>(), "").unwrap();
    let run = start(&data, "");
    for axes in [[None, None], [Some("first=b"), None], [None, Some("second=v")]] {
        let names = picture_with(&run, PictureKind::Columns, axes).sheet.figures[0].names.clone();
        assert!(names[0].starts_with("first=") && names[1].starts_with("second="), "{names:?}");
    }
    let alone = start(&read("first,label\na,0\nb,1\nc,1\na,1\n", "").unwrap(), "");
    assert!(!PictureKind::choices(alone.prepared()).contains(&PictureKind::Columns));
}

#[test]
fn a_landscape_from_a_sample_of_rows_stays_near_the_true_one() {
    let run = after(2, &table(7, 6000, 1), "optimizer=gd");
    let picture = picture(&run, PictureKind::Landscape);
    let objective = &picture.step_view.weights().unwrap().objective;
    let there = ndarray::aview1(&picture.sheet.figures[0].point([0.0; 2])).to_owned();
    let rise = objective.all_at(&there).1.objective - run.objective();
    assert_close(landscape_in(&picture).whole.heights.at([0.0; 2]), rise, 0.05);
}
