//! Genomes, variants and kernels of the user's own, through the commands.

use crate::folder::Folder;
use crate::terminal::Terminal;

const GENOME: &str = ">chr1 first\nGGGGAGGGCG\nGGGacgtNNA\nCCA\n>chr2\nTTTTACCCAT\nT\n";

/// With a genome, and a model whose score is half of the A's less the C's.
fn with_a_model() -> Folder {
    let folder = Folder::new();
    folder.write("g.fa", GENOME);
    folder.write("a.fa", ">p label=1\nAA\n>n label=0\nCC\n");
    folder.run("train a.fa --length 1 --normalize false -C 10 --tol 1e-9 --out m.json");
    folder
}

fn numbers(cells: Vec<String>) -> Vec<f64> {
    cells.iter().map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn indels_symbolic_alleles_and_a_chromosome_s_ends() {
    let folder = with_a_model();
    folder.write("v.vcf", "#CHROM\nchr1\t5\ti\tA\tAAA,<DEL>,N\nchr1\t14\td\tACG\tA\nchr2\t1\te\tt\tA\n");
    let scored = folder.run("variants m.json v.vcf --genome g.fa --window 5");
    // GAAAG against GGAGG; GGATN against GACGT; NNATT against NNTTT.
    assert_eq!(scored.column("delta"), ["1", "", "", "0.5", "0.5"]);
    assert!(scored.said.contains("2 alternatives with no delta") && scored.said.contains("1 variant near"));
}

#[test]
fn what_does_not_fit_the_genome_is_refused_with_its_line() {
    let folder = with_a_model();
    for (line, says) in
        [("1\t5\t.\tA\tC", "chr1"), ("chr2\t12\t.\tA\tC", "past the end"), ("chr2\tx\t.\tA\tC", "not a position")]
    {
        folder.write("v.vcf", format!("chr1\t5\t.\tA\tC\n{line}\n"));
        let refused = folder.run("variants m.json v.vcf --genome g.fa --window 5 --out o.csv");
        ["v.vcf, line 2", says].into_iter().for_each(|words| refused.assert_refused(1, words));
    }
    for (line, says) in [("2\t0\t5", "chr2"), ("chr2\t5\t12", "past the end"), ("chr2\t5\t2", "not after")] {
        folder.write("p.bed", format!("track name=x\nchr1\t0\t5\n{line}\n"));
        let refused = folder.run("predict m.json p.bed --genome g.fa --out o.csv");
        ["p.bed, line 3", says].into_iter().for_each(|words| refused.assert_refused(1, words));
    }
    folder.run("train p.bed --negatives shuffled").assert_refused(1, "is BED");
    folder.run("variants m.json v.vcf --genome g.fa --out g.fa").assert_refused(2, "overwritten");
    assert!(!folder.path("o.csv").exists());
}

#[test]
fn a_genome_s_index_is_used_only_if_it_fits() {
    let folder = with_a_model();
    // TACCCATT, on its other strand.
    folder.write("p.bed", "chrom\tstart\tend\nchr2\t3\t11\tsite\t0\t-\n");
    let score = || folder.run("predict m.json p.bed --genome g.fa");
    let index = "chr1\t23\t12\t10\t11\nchr2\t11\t44\t10\t11\n";
    for genome in
        [GENOME.replace(" first", ""), GENOME.replace('\n', "\r\n"), GENOME.replace(">chr2", "\n>chr2") + "\n"]
    {
        folder.write("g.fa", genome);
        folder.write("g.fa.fai", index);
        assert_eq!(score().rows()[1], ["site", "1", "1.5"]);
    }
    assert_eq!(folder.run("scan m.json p.bed --genome g.fa --window 8").rows()[1], ["site", "0", "8", "1.5"]);
    // No index could be made of this, so only its own can serve.
    folder.write("g.fa", GENOME.replace("CG\nG", "C\nGG"));
    folder.write("g.fa.fai", "");
    score().assert_refused(1, "g.fa, line 3");
    folder.write("g.fa.fai", index);
    assert_eq!(score().rows()[1], ["site", "1", "1.5"]);
}

#[test]
fn a_shuffle_stays_beside_its_positive_so_that_dimers_tell_nothing() {
    let folder = Folder::new();
    folder.shell("marginscope audit promoters --top 106 | awk -F, 'NR > 1 { print \">\" $1; print $NF }' > p.fa");
    let fit = "p.fa --negatives shuffled --length 2 --json";
    assert_eq!(folder.run(&format!("cv {fit}")).json()["best"]["auroc"], 0.5);
    assert_eq!(folder.run(&format!("train {fit} --holdout 0.3")).json()["test"]["auroc"], 0.5);
}

#[test]
fn bedgraph_has_the_middle_of_each_window() {
    let folder = with_a_model();
    let lines = folder.run("scan m.json g.fa --window 9 --step 3 --bedgraph").out;
    assert!(lines.starts_with("chr1\t3\t6\t0\nchr1\t6\t9\t0\n") && lines.ends_with("chr2\t3\t6\t-0.5\n"), "{lines}");
    folder.run("scan m.json g.fa --window 99").assert_refused(1, "shorter --window");
}

#[test]
fn a_chromosome_stays_in_one_fold_with_its_shuffles() {
    let folder = Folder::new();
    let letters = |row: usize| {
        (0..30).map(|place| ["A", "C", "G", "T"][(row * 7 + place * place + place / 3) % 4]).collect::<String>()
    };
    for header in ["chr{}:100-130", "peak chrom=chr{}", "name::chr{}:5-35(+)"] {
        let record =
            |row: usize| format!(">{} n={row}\n{}\n", header.replace("{}", &(row / 4).to_string()), letters(row));
        folder.write("p.fa", (0..12).map(record).collect::<String>());
        assert_eq!(folder.run("cv p.fa --negatives shuffled --group chrom --folds 3 --scores s.csv").code, 0);
        let folds = folder.shell("cat s.csv").column("fold");
        assert!(
            (0..24).all(|row| folds[row] == folds[row % 12 / 4 * 4]) && folds[0] != folds[4],
            "{header}: {folds:?}"
        );
    }
    folder.run("cv promoters --group chrom").assert_refused(1, "chrom");
}

#[test]
fn a_matrix_from_gram_gives_the_model_of_its_kernel() {
    let folder = Folder::new();
    let made = "marginscope gram iris --classes all --kernel rbf --gamma 0.2 > k.csv; cut -d, -f5 \"$DATASETS/iris.csv\" > y.csv";
    assert_eq!(folder.shell(made).code, 0);
    for classes in ["--classes all", "--classes all --positive virginica"] {
        folder.run(&format!("train iris {classes} --kernel rbf --gamma 0.2 --tol 1e-9 --out own.json"));
        folder.run(&format!("train y.csv {classes} --gram k.csv --tol 1e-9 --out given.json"));
        let wanted = numbers(folder.run("predict own.json iris").column("score"));
        for rows in ["y.csv --gram k.csv", "k.csv"] {
            let got = numbers(folder.run(&format!("predict given.json {rows}")).column("score"));
            assert!(got.iter().zip(&wanted).all(|(got, wanted)| (got - wanted).abs() < 1e-6) && got.len() == 150);
        }
    }
    assert!(folder.read("given.json").len() < 20_000);
    let tested = folder.run("train y.csv --gram k.csv --test y.csv --test-gram k.csv --json").json();
    assert_eq!(tested["test"]["accuracy"], tested["train"]["accuracy"]);
    assert!(folder.run("cv y.csv --gram k.csv --json").json()["best"]["accuracy"].as_f64().unwrap() > 0.9);

    folder.shell("head -149 k.csv > short.csv; cut -d, -f2- k.csv > narrow.csv");
    folder.run("train y.csv --gram short.csv").assert_refused(1, "149 rows");
    folder.run("predict given.json y.csv --gram narrow.csv").assert_refused(1, "149 values");
    folder.run("train y.csv --gram k.csv --kernel rbf").assert_refused(1, "kernel matrix");
}

#[test]
fn libsvm_s_matrix_is_noticed_and_so_is_one_that_is_not_definite() {
    let folder = Folder::new();
    folder.write("a.svm", "+1 0:2 1:-1 2:1\n-1 0:1 1:1 2:-1\n");
    let trained = folder.run("train a.svm -C 10 --tol 1e-9 --json --out m.json");
    assert!(trained.said.contains("kernel matrix") && !trained.said.contains("definite"));
    assert_eq!(trained.json()["objective"], 0.5);
    folder.write("b.svm", "+1 0:0 1:-3 2:3\n");
    assert_eq!(folder.run("predict m.json b.svm").column("score"), ["3"]);
    folder.write("b.svm", "+1 0:? 1:-3\n");
    folder.run("predict m.json b.svm").assert_refused(1, "from 1 to 2");
    folder.write("b.svm", "-1 0:1 1:1 2:-1\n+1 0:2 1:-0.5 2:1\n");
    assert!(folder.run("train b.svm").said.contains("not symmetric"));
    folder.write("c.svm", "-1 0:1 1:1 2:2\n+1 0:2 1:2 2:1\n");
    assert!(folder.run("train c.svm").said.contains("not positive semi-definite"));
}

#[test]
fn impossible_sizes_and_unmatched_backgrounds_are_named() {
    let folder = Folder::new();
    folder.run("train motif --kernel gkm --length 6 --informative 7").assert_refused(2, "--informative");
    folder.run("train motif --kernel gapped --length 11 --mismatches 5").assert_refused(2, "at most 4");
    folder.run("train motif --kernel mismatch --mismatches 5").assert_refused(2, "at most 4");

    let records = |unit: &str, least: usize| {
        (0..30).map(|row| format!(">{unit}{row}\n{}\n", unit.repeat(least + row % 3))).collect::<String>()
    };
    folder.write("p.fa", records("GCGA", 20));
    folder.write("n.fa", records("ATAC", 10));
    let said = folder.run("train p.fa n.fa").said;
    assert!(
        ["GC content: 75.0% in p", "length: 84 letters in p", "--kernel gkm --revcomp"]
            .iter()
            .all(|words| said.contains(words)),
        "{said}"
    );
}

#[test]
fn a_save_finds_its_genome_from_another_folder() {
    let folder = with_a_model();
    folder.write("p.bed", "chr1\t0\t12\nchr2\t0\t11\n");
    folder.run("train p.bed --genome g.fa --negatives shuffled --checkpoint run.ckpt");
    assert_eq!(folder.run("train p.bed --genome ./g.fa --negatives shuffled --checkpoint run.ckpt").code, 0);
    Terminal::start(&folder, "mkdir away; cd away; exec marginscope resume ../run.ckpt")
        .shows("converged")
        .shows("4 rows");
}

#[test]
fn spaces_in_a_genome_do_not_shift_its_letters() {
    let folder = Folder::new();
    folder.write("g.fa", ">chr1\nACGT \nACGT \nAC\n");
    folder.write("p.bed", "chr1\t5\t9\nchr1\t0\t4\n");
    folder
        .run("train p.bed --genome g.fa --negatives shuffled")
        .assert_refused(1, "g.fa, line 2: this line has a space");
}
