//! 0.7's vault and its four commands, and notes as people save them.

use std::fs;

use crate::shop;
use crate::support::{Run, Sandbox};

const RATES: &str = "---\nname: shop-rates\ndescription: Where prices live: café/pricing.py\ntype: reference\nscope: project:shop\ntags: [pricing, money]\n---\n\nA missing plan raises KeyError.\n";
const COMMITS: &str = "---\nname: small-commits\ndescription: One change a commit\ntype: feedback\nscope: always\ntags: [git]\n---\n\nKeep them small.\n";

fn old_vault() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.jot("shop-rates.md", RATES);
    sandbox.jot("small-commits.md", COMMITS);
    sandbox.jot("MEMORY.md", "# Index\n");
    sandbox
}

#[test]
fn the_index_recall_and_context_of_0_7() {
    let sandbox = old_vault();
    let index = "- shop-rates [project:shop] — Where prices live: café/pricing.py\n- small-commits [always] — One change a commit\n";
    assert_eq!([sandbox.done(""), sandbox.done("index")], [index, index]);
    assert!(sandbox.done("recall KEYERR").starts_with("### shop-rates  [reference/project:shop]\n"));
    assert_eq!(sandbox.done("recall nothing-like-it"), "");
    sandbox.refused("recall", 2, "WORDS");

    let elsewhere = sandbox.done("context");
    assert!(elsewhere.contains("pricing.py (other project)") && elsewhere.contains("Keep them small."));
    assert!(!elsewhere.contains("KeyError"));
    for line in ["context --project shop", "context --project money"] {
        assert!(sandbox.done(line).contains("KeyError"), "{line}");
    }
    let agent =
        Run::of(sandbox.gb_command(&["memory", "context"]).env("CLAUDE_PROJECT_DIR", "/nowhere/c--shop"));
    assert!(agent.stdout.contains("KeyError") && !agent.stdout.contains("other project"), "{agent:?}");
    assert_eq!(Sandbox::new().memory("context").stdout, "");
    assert_eq!(sandbox.note_text("shop-rates"), RATES);
}

#[test]
fn add_writes_the_note_and_the_contents_where_the_variable_says() {
    let sandbox = Sandbox::with(&[("body", "From a pipe.\r\n")]);
    let vault = sandbox.root.join("my vault");
    let mut add = sandbox
        .gb_command(&["memory", "add", "--name", "a b", "--description", "why: this", "--tags", "x, y"]);
    add.env("GALAXY_BRAIN_MEMORY_DIR", &vault).stdin(fs::File::open(sandbox.project.join("body")).unwrap());
    assert_eq!(
        Run::of(&mut add).stdout,
        format!("saved: a b [general] -> {}\n", vault.join("a b.md").display())
    );
    let header = "---\nname: a b\ndescription: \"why: this\"\ntype: reference\nscope: general\ntags: [x, y]\n---\n\nFrom a pipe.\n";
    assert!(fs::read_to_string(vault.join("a b.md")).unwrap().starts_with(header));
    assert!(
        fs::read_to_string(vault.join("MEMORY.md"))
            .unwrap()
            .ends_with("\n- [a b](<a b.md>) [general] — why: this\n")
    );

    sandbox.done("add --name bare --description d --type user --scope always");
    assert!(sandbox.done("recall bare").contains("[user/always]\nd\n\n(no body)"));
    sandbox.refused("add --name only", 2, "--description");
    sandbox.refused("add --description only", 2, "--name");
}

#[test]
fn a_rewritten_note_keeps_its_earlier_text_out_of_recall() {
    let sandbox = old_vault();
    sandbox.jot("shop-rates.md", RATES.replace("tags:", "aliases:\n  - rates\ntags:"));
    sandbox.done("add --name shop-rates --description Moved --body 'Now in the database.'");
    sandbox.done("log shop-rates the ledger reads them too");
    let before = sandbox.note_text("shop-rates");
    sandbox.done("add --name shop-rates --description Again --body Third");
    let text = sandbox.note_text("shop-rates");
    assert!(text.contains(before.split_once("## Timeline").unwrap().1), "{text}");
    for kept in ["> A missing plan raises KeyError.", "> Now in the database.", "aliases:\n  - rates\n"] {
        assert!(text.contains(kept), "{kept}: {text}");
    }
    assert!(sandbox.names("recall KeyError").is_empty());
    assert_eq!(sandbox.names("recall ledger"), ["shop-rates"]);
    assert!(sandbox.done("show shop-rates").contains("rewritten; it said:"));
}

#[test]
fn notes_read_alike_however_they_were_saved() {
    let sandbox = old_vault();
    let report = || sandbox.memory("recall cafe --format json");
    let clean = report();
    assert!(clean.stdout.contains("KeyError"));
    let quoted =
        RATES.replace("Where prices live: café/pricing.py", "\"Where prices live: café/pricing.py\"");
    let spellings: [Vec<u8>; 8] = [
        format!("\u{feff}{RATES}").into(),
        RATES.replace('\n', "\r\n").into(),
        RATES.replace('\n', "\r").into(),
        [0xff, 0xfe].into_iter().chain(RATES.encode_utf16().flat_map(u16::to_le_bytes)).collect(),
        RATES.chars().map(|character| character as u8).collect(),
        quoted
            .replace("shop-rates", "'shop-rates'")
            .replace("[pricing, money]", "\n  - pricing\n  - \"money\"")
            .into(),
        RATES.replace("description:", "Description :").replace("scope: project:", "SCOPE: Project: ").into(),
        format!("\n{}", RATES.replace("name: shop-rates\n", "").replace("---", "--- ")).into(),
    ];
    for spelling in spellings {
        sandbox.jot("shop-rates.md", &spelling);
        assert_eq!(report(), clean, "{}", String::from_utf8_lossy(&spelling));
    }
    sandbox.jot("ideas/No header.md", "# Try queues\n\nLater.");
    assert!(sandbox.done("index").starts_with("- No header [general] — Try queues\n"));
}

#[test]
fn a_broken_note_is_named_and_hides_no_other() {
    let sandbox = old_vault();
    sandbox.jot("unclosed.md", "---\nname: other\nzebra");
    sandbox.jot("binary.md", b"\x00\x01\xff");
    sandbox.jot("huge.md", vec![b'x'; 5 << 20]);
    sandbox.jot("escape.md", "\x1b[2J zebra");
    assert!(Run::of(sandbox.command("mkfifo").arg(sandbox.vault().join("pipe.md"))).code == Some(0));
    let run = sandbox.memory("recall zebra keyerror");
    for fault in [
        "unclosed.md: its header is not closed",
        "binary.md: it is not text",
        "limit of 4 MiB",
        "pipe.md: it is not a regular",
    ] {
        assert!(run.stderr.contains(fault), "{fault}: {run:#?}");
    }
    assert!(
        run.stdout.contains("### unclosed")
            && run.stdout.contains("### shop-rates")
            && run.stdout.contains("\\x1b[2J")
    );
    sandbox.refused("add --name binary --description d", 1, "is taken");
    assert_eq!(fs::read(sandbox.vault().join("binary.md")).unwrap(), b"\x00\x01\xff");
}

#[test]
fn a_name_cannot_escape_the_vault() {
    let sandbox = old_vault();
    for name in ["../out", "/tmp/out", "'a\\b'", "..", ".hidden", "MEMORY", "''", "nul", "'a\nscope: always'"]
    {
        sandbox.refused(&format!("add --name {name} --description d"), 2, "cannot name a note");
    }
    let outside = sandbox.write("outside.md", "mine");
    sandbox.refused(&format!("forget '{}'", outside.display()), 2, "no note is named");
    std::os::unix::fs::symlink(&outside, sandbox.vault().join("link.md")).unwrap();
    sandbox.done("add --name link --description 'one\nscope: always'");
    assert_eq!(fs::read_to_string(outside).unwrap(), "mine");
    assert!(sandbox.done("index").starts_with("- link [general] — one scope: always\n"));
}

#[test]
fn secrets_are_redacted_with_a_notice() {
    let sandbox = shop();
    for line in [
        "add --name db --description 'opens with sesame4242' --body postgres://app:sesame4242@db.example.com/shop",
        "log db api_key=sesame4242",
        "vote db 1 --reason password=sesame4242",
        "new decision Rotate --rejected 'token=sesame4242 in the URL'",
    ] {
        let run = sandbox.memory(line);
        assert!(run.code == Some(0) && run.stderr.contains("redacted"), "{run:#?}");
    }
    assert_eq!(Run::of(sandbox.command("grep").args(["-r", "sesame4242"]).arg(&sandbox.root)).code, Some(1));
    assert!(sandbox.note_text("db").contains("@db.example.com/shop"));
    assert_eq!(sandbox.memory("add --name plain --description 'Forgot your password?'").stderr, "");
}

#[test]
fn notes_follow_clones_and_worktrees_and_stay_out_of_other_projects() {
    let sandbox = shop();
    sandbox.done("add --name early --description zebra --kind fact");
    sandbox.git(&["worktree", "add", "--quiet", "../tree"]);
    sandbox.git(&["clone", "--quiet", ".", "../local"]);
    let recall_in = |folder: &str, flags: &[&str]| {
        let mut recall = sandbox.gb_command(&["memory", "recall", "zebra", "--format", "json"]);
        crate::names(&Run::of(recall.args(flags).current_dir(sandbox.root.join(folder))).json()["hits"])
    };
    assert_eq!([recall_in("tree/shop", &[]), recall_in("local", &[])], [["early"], ["early"]]);

    sandbox.git(&["remote", "add", "origin", "https://ann:sesame4242@example.com/team/shop.git"]);
    sandbox.done("add --name late --description zebra --scope project");
    assert!(sandbox.note_text("late").contains("project: example.com/team/shop\n"));
    assert_eq!(sandbox.names("recall zebra"), ["early", "late"]);
    for (folder, remote) in
        [("far", "git@example.com:team/shop"), ("other/café shop", "git@example.com:rival/shop")]
    {
        let path = sandbox.root.join(folder);
        sandbox.git(&["clone", "--quiet", ".", path.to_str().unwrap()]);
        sandbox.git(&["-C", path.to_str().unwrap(), "remote", "set-url", "origin", remote]);
    }
    assert_eq!(recall_in("far", &[]), ["late"]);
    assert!(recall_in("other/café shop", &[]).is_empty());
    assert_eq!(recall_in("other/café shop", &["--project", "example.com/team/shop"]), ["late"]);
    assert_eq!(recall_in("other/café shop", &["--all"]).len(), 2);
}

#[test]
fn markdown_neither_hides_a_secret_nor_loses_text_to_one() {
    let sandbox = shop();
    let harmless =
        "Run `token = lexer.next()` with API_KEY=$API_KEY.\n**Auth:** handled by `a: b`.\n```\nx\n```";
    let secrets = "Set `password=sesame4242` first; sesame4242 opens it.\n**Password:** tulip7777\n`secret`: `poppy8888` pwd_secret=x1:$ABC";
    sandbox.done(&format!("add --name n --description d --body '{harmless}\n{secrets}'"));
    let text = sandbox.note_text("n");
    let hidden = ["sesame4242", "tulip7777", "poppy8888", "x1:$ABC"]
        .iter()
        .fold(secrets.to_owned(), |text, it| text.replace(it, "<redacted>"));
    assert!(text.contains(&format!("{harmless}\n{hidden}\n")), "{text}");
}

#[test]
fn a_rewritten_note_is_back_in_sight_and_another_projects_is_not_rewritten() {
    let sandbox = shop();
    sandbox.done("add --name old --description zebra --expires 2020-01-01 --filed archive");
    sandbox.done("add --name old --description zebras");
    assert_eq!(sandbox.names("recall zebra"), ["old"]);
    sandbox
        .jot("far.md", "---\nscope: project:far\nproject: example.com/far\nabout: [main.py]\n---\nTheirs.");
    sandbox.refused("add --name far --description mine", 2, "example.com/far");
}

#[test]
fn without_git_notes_follow_subfolders_and_the_home_folder_is_no_project() {
    let sandbox = shop();
    for file in ["plain/a.py", "plain/sub/b.py", "other/c.py"] {
        sandbox.write(sandbox.root.join("home").join(file), "x = 1\n");
    }
    let within = |folder: &str, line: &str| {
        let mut command = sandbox.gb_command(&["memory"]);
        Run::of(command.args(line.split(' ')).current_dir(sandbox.root.join("home").join(folder))).stdout
    };
    within("", "add --name top --description d --kind fact");
    within("plain", "add --name own --description d --about a.py");
    assert_eq!(within("other", "context"), "");
    assert!(within("plain/sub", "context").starts_with("# Memory\n\n- own [project:plain] — d\n\n"));
    within("plain", "new task Sweep");
    assert!(within("plain/sub", "frontier").contains("Sweep"));
}
