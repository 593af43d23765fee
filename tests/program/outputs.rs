//! No output destroys a file, and no closed pipe hides a result.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use crate::folder::Folder;

const TABLE: &str = "x,label\n0,0\n0,0\n0,0\n0,1\n1,0\n1,1\n1,1\n";

fn with_table() -> Folder {
    let folder = Folder::new();
    folder.write("a.csv", TABLE);
    folder
}

/// Runs the program with a standard output whose reader has already gone, and returns its exit code.
fn into_closed_pipe(folder: &Folder, arguments: &str) -> Option<i32> {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    folder.script(&format!("exec marginscope {arguments}")).stdout(writer).output().unwrap().status.code()
}

#[test]
fn a_descriptor_is_written_through_and_its_log_is_kept() {
    let folder = with_table();
    for redirected in ["/dev/stdout >> log", "/dev/stderr 2>> log", "/dev/fd/3 3>> log", "link >> log"] {
        folder.write("log", "earlier\n");
        assert_eq!(
            folder.shell(&format!("ln -sf /dev/stdout link; marginscope train a.csv --out {redirected}")).code,
            0
        );
        let log = folder.read("log");
        assert!(log.starts_with("earlier\n") && log.contains("marginscope-model"), "{redirected}: {log}");
    }
    folder.write("log", "earlier\n");
    folder.run("train a.csv --out log >> log").assert_refused(2, "same file");
    assert_eq!(folder.read("log"), "earlier\n");
}

#[test]
fn no_spelling_of_a_path_lets_an_output_replace_an_input_or_another_output() {
    let folder = with_table();
    folder.run("train - --out a.csv < a.csv").assert_refused(2, "is an input");
    folder.run("train /dev/stdin --out a.csv < a.csv").assert_refused(2, "is an input");
    assert_eq!(folder.read("a.csv"), TABLE);

    assert_eq!(folder.run("train a.csv --out x.range").code, 0);
    let model = folder.read("x.range");
    folder.run("export x.range --out x").assert_refused(2, "is an input");
    assert_eq!(folder.read("x.range"), model);

    folder.shell("mkdir sub; ln -s . here; ln -s new dangling");
    for other in ["sub/../new", "here/new", "dangling"] {
        folder.run(&format!("train a.csv --out new --trace {other}")).assert_refused(2, "same file");
    }
    assert_eq!(folder.run("train a.csv --out /dev/null --trace /dev/null").code, 0);
}

#[test]
fn a_closed_pipe_costs_no_file_and_changes_no_exit_code() {
    let folder = with_table();
    assert_eq!(into_closed_pipe(&folder, "cv sonar -C 1 --out m.json --scores s.csv"), Some(0));
    assert!(folder.path("m.json").exists() && folder.path("s.csv").exists());
    assert_eq!(into_closed_pipe(&folder, "train a.csv --max-steps 1"), Some(3));
    assert_eq!(into_closed_pipe(&folder, "cv sonar -C 1 --max-steps 1 --json"), Some(3));
    assert_eq!(into_closed_pipe(&folder, "train a.csv --out /dev/full"), Some(1));
    assert_eq!(into_closed_pipe(&folder, "train a.csv --out m.json --trace /dev/stdout"), Some(0));

    // The fault lies past the first batch, whose scores have already met the closed pipe.
    folder.write("late.csv", format!("x\n{}many\n", "0.5\n".repeat(700_000)));
    assert_eq!(into_closed_pipe(&folder, "predict m.json late.csv"), Some(1));
}

#[test]
fn a_named_pipe_gets_the_whole_output() {
    let folder = with_table();
    let through_pipe = |arguments: &str| {
        let finished =
            folder.shell(&format!("rm -f p; mkfifo p; cat p > got & marginscope {arguments} p; s=$?; wait; exit $s"));
        assert_eq!(finished.code, 0, "{}", finished.said);
        folder.read("got")
    };
    assert_eq!(folder.run("train sonar -C 1 --out m.json").code, 0);
    assert_eq!(through_pipe("train sonar -C 1 --out"), folder.read("m.json"));
    assert_eq!(through_pipe("cv sonar -C 1 --scores").lines().count(), 209);
    folder.run("train a.csv --checkpoint p").assert_refused(2, "Name a file");
}

#[test]
fn a_replaced_file_keeps_its_mode_group_and_links() {
    let folder = with_table();
    folder.write("m.json", "old");
    fs::set_permissions(folder.path("m.json"), fs::Permissions::from_mode(0o664)).unwrap();
    // Only root can give the file to a group that it is not in. For others, this holds their own.
    let _ = std::os::unix::fs::chown(folder.path("m.json"), None, Some(4242));
    let group = fs::metadata(folder.path("m.json")).unwrap().gid();
    assert_eq!(folder.shell("umask 077; marginscope train a.csv --out m.json").code, 0);
    let about = fs::metadata(folder.path("m.json")).unwrap();
    assert_eq!((about.mode() & 0o777, about.gid()), (0o664, group));

    assert_eq!(folder.shell("mkdir sub; ln -s sub/new.json link; marginscope train a.csv --out link").code, 0);
    assert!(folder.path("link").is_symlink() && folder.read("sub/new.json") == folder.read("m.json"));

    folder.shell("echo old > kept; chmod a-w kept; marginscope train a.csv --out kept").assert_refused(1, "read-only");
    assert_eq!(folder.read("kept"), "old\n");
}

#[test]
fn a_file_past_the_size_limit_is_a_write_error() {
    let folder = Folder::new();
    folder.write("m.json", "old");
    let finished = folder.shell("ulimit -f 4; marginscope train sonar -C 1 --out m.json");
    finished.assert_refused(1, "ulimit -f");
    assert!(finished.out.contains("converged"));
    assert_eq!((folder.names(), folder.read("m.json")), (vec!["m.json".into()], "old".into()));
}

#[cfg(target_os = "linux")]
#[test]
fn parallel_folds_share_the_memory_that_is_allowed() {
    let folder = Folder::new();
    // Labels that the features say nothing about make every row a support vector, and so fill the cache.
    let value = |row: usize, column: usize| ((row * 31 + column * 17) as f64).powf(1.3).sin();
    let line =
        |row| (0..8).map(|column| format!("{:.3},", value(row, column))).collect::<String>() + ["a\n", "b\n"][row % 2];
    folder.write("a.csv", (0..6000).map(line).collect::<String>());
    let finished = folder.shell("ulimit -d 150000; marginscope cv a.csv -C 100 --gamma 3 --threads 5");
    assert_eq!(finished.code, 0, "{}", finished.said);
}
