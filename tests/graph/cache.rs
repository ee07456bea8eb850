use std::fs;
use std::process::Stdio;

use crate::support::{Run, Sandbox};
use crate::{edges_in, report};

fn project() -> Sandbox {
    Sandbox::with(&[("a.py", "import b\n"), ("b.py", ""), ("c.py", "")])
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let sandbox = project();
    assert_eq!(edges_in(&report(&sandbox, &[])), ["a -> b"]);
    let modified = fs::metadata(sandbox.project.join("a.py")).unwrap().modified().unwrap();
    let path = sandbox.write("a.py", "import c\n");
    fs::File::options().write(true).open(path).unwrap().set_modified(modified).unwrap();
    assert_eq!(edges_in(&report(&sandbox, &[])), ["a -> c"]);
}

#[test]
fn a_damaged_cache_is_rebuilt() {
    let sandbox = project();
    let expected = report(&sandbox, &[]);
    let log = fs::read_dir(sandbox.cache().join("facts")).unwrap().next().unwrap().unwrap().path();
    let whole = fs::read(&log).unwrap();
    let flipped: Vec<u8> =
        whole.iter().enumerate().map(|(at, byte)| if at < 44 { *byte } else { !byte }).collect();
    for damaged in [&whole[..whole.len() / 2], &flipped, b"", b"not a cache"] {
        fs::write(&log, damaged).unwrap();
        assert_eq!(report(&sandbox, &[]), expected);
        let rebuilt = fs::read(&log).unwrap();
        assert_ne!(rebuilt, damaged);
        assert_eq!(report(&sandbox, &[]), expected);
        assert_eq!(fs::read(&log).unwrap(), rebuilt, "the second run finds everything");
    }
}

#[test]
fn a_cache_that_cannot_be_written_changes_nothing() {
    let sandbox = project();
    fs::write(sandbox.cache(), "a file in the folder's place").unwrap();
    assert_eq!(edges_in(&report(&sandbox, &[])), ["a -> b"]);
}

#[test]
fn runs_share_one_cache() {
    let sandbox = project();
    for round in 0..3 {
        (0..40).for_each(|n| _ = sandbox.write(format!("m{n}.py"), format!("import a # {round} {n}\n")));
        let start =
            || sandbox.gb_command(&["graph", "--format", "json"]).stdout(Stdio::piped()).spawn().unwrap();
        for child in [start(), start(), start(), start()] {
            assert_eq!(Run::from(child.wait_with_output().unwrap()).json()["edges"], 41);
        }
    }
}
