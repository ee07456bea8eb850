//! Maps, sets, interfaces, times and globals of the native languages.

use std::path::{Path, PathBuf};

use crate::runtimes::{Observed, global, lookup, own_frame, versions};
use crate::support::{Run, Sandbox};
use crate::{both, built};

#[track_caller]
fn shows(seen: &Observed, cases: &[(&str, &str)]) {
    let wrong = Vec::from_iter(
        cases
            .iter()
            .map(|(name, it)| (name, seen.local(name), it))
            .filter(|(_, shown, it)| !shown.contains(**it)),
    );
    assert!(wrong.is_empty(), "{wrong:#?}");
}

const RUST: &str = r#"#![allow(unused)]
use std::collections::*;
use std::time::*;
static LIMIT: u32 = 7;
static RATES: std::sync::LazyLock<HashMap<String, u32>> =
    std::sync::LazyLock::new(|| (0..500).map(|n| (format!("plan{n}"), n)).chain([("golden".into(), 1)]).collect());
fn main() {
    let hashed = HashMap::from([("team", vec![1u16, 2])]);
    let (set, ordered_set) = (HashSet::from([5u8]), BTreeSet::from(['b', 'a']));
    let ordered: BTreeMap<u64, String> = (0..300).map(|n| (n, n.to_string())).collect();
    let (empty, mut ring) = (HashMap::<u8, u8>::new(), VecDeque::with_capacity(4));
    ring.push_back(2);
    ring.push_front(1);
    let (wait, then) = (Duration::from_millis(1500), UNIX_EPOCH + Duration::from_secs(86_400));
    let plan = String::from("gold");
    let price = RATES[&plan] + LIMIT;
}
"#;

#[test]
fn rust() {
    for flags in ["", "-C split-debuginfo=unpacked", "-C split-debuginfo=packed"] {
        let seen = both(&built("app.rs", RUST, &format!("rustc -g --edition 2021 {flags}")), &["./app"]);
        shows(
            &seen,
            &[
                ("hashed", "HashMap{\"team\": [1, 2]}"),
                ("set", "HashSet{5}"),
                ("ordered_set", "BTreeSet{'a', 'b'}"),
                (
                    "ordered",
                    "{0: \"0\", 1: \"1\", 2: \"2\", 3: \"3\", 4: \"4\", 5: \"5\", 6: \"6\", 7: \"7\", 8: \"8\", 9: \"9\", …290 more}",
                ),
                ("empty", "HashMap{}"),
                ("ring", "[1, 2]"),
                ("wait", "1.5s"),
                ("then", "1970-01-02T00:00:00Z"),
            ],
        );
        assert_eq!(
            (lookup(seen.only()), global(seen.only(), "LIMIT")),
            ("RATES gold golden".into(), "7".into()),
            "{flags}"
        );
    }
}

const CPP: &str = r#"#include <bits/stdc++.h>
namespace shop { std::map<std::string, double> RATES{{"golden", 1.5}, {"team", 8}}; }
using namespace shop;
template <class T> double price(T plan) {
    std::unordered_map<int, std::string> hashed{{1, "a"}};
    std::unordered_map<char, long double> wide{{'k', 1}};
    std::set<int> ordered{3, 1, 2};
    std::unordered_set<long> set{9};
    std::list<int> chain{1, 2};
    std::deque<int> queue(200, 4);
    queue.push_front(1);
    std::optional<int> some = 3, none;
    std::variant<int, std::string> either = "b";
    std::array<int, 2> row{5, 6};
    auto wait = std::chrono::milliseconds(1500);
    auto then = std::chrono::system_clock::from_time_t(86400);
    return RATES.at(plan);
}
int main() { return price(std::string("gold")); }
"#;

#[test]
fn cpp() {
    for flags in ["", "-gsplit-dwarf"] {
        let seen = both(&built("app.cc", CPP, &format!("c++ -g -std=c++17 {flags}")), &["./app"]);
        shows(
            &seen,
            &[
                ("hashed", "unordered_map{1: \"a\"}"),
                ("wide", "{107 'k': "),
                ("ordered", "set{1, 2, 3}"),
                ("set", "{9}"),
                ("chain", "[1, 2]"),
                ("queue", "[1, 4, 4, 4, 4, 4, 4, 4, 4, 4, …191 more]"),
                ("some", "3"),
                ("none", "nullopt"),
                ("either", "\"b\""),
                ("row", "[5, 6]"),
                ("wait", "1500ms"),
                ("then", "1970-01-02T00:00:00Z"),
            ],
        );
        assert_eq!(
            (lookup(seen.only()), global(seen.only(), "RATES")),
            ("RATES gold golden".into(), "map{\"golden\": 1.5, \"team\": 8.0}".into())
        );
        assert_eq!(own_frame(seen.only())["function"], "double price<…>(std::string)");
    }
}

#[test]
fn c_with_split_debug_data_a_short_name_and_another_files_global() {
    let source =
        "extern int limit;\nint f(int count) {\n  return count / limit;\n}\nint main() { return f(4); }\n";
    for flags in ["-gsplit-dwarf", "-gsplit-dwarf -gdwarf-4"] {
        let seen = both(
            &built("app.c", source, &format!("echo 'int limit;' > limit.c; cc -g {flags} limit.c")),
            &["./app"],
        );
        assert_eq!((seen.local("count"), global(seen.only(), "limit").as_str()), ("4", "0"));
        assert_eq!(own_frame(seen.only())["function"], "f");
    }
}

const GO: &str = r#"package prices

import ("errors"; "fmt"; "os"; "time")

type Rate struct{ Price float64 }

const Seats = 3

var rates = map[string]*Rate{"golden": {1.5}}

func Price(plan string) float64 {
	for n := 0; n < 3000; n++ { rates[fmt.Sprint("plan", n)] = &Rate{} }
	small, large := map[int]string{1: "a"}, map[string][200]byte{"k": {}}
	var absent map[int]int
	plain := errors.New("refused")
	wrapped := fmt.Errorf("saving: %w", plain)
	_, opening := os.Open("/absent")
	things := []any{7, "b", Rate{2}, &Rate{3}, nil, small}
	wait, then, queue := 1500*time.Millisecond, time.Unix(86400, 0), make(chan int, 2)
	rate := rates[plan]
	total := rate.Price * Seats
	fmt.Println(large, absent, wrapped, opening, things, wait, then, queue)
	return total
}
"#;

fn shop() -> Sandbox {
    Sandbox::with(&[
        ("go.mod", "module example.test/shop\ngo 1.22\n"),
        ("prices/prices.go", GO),
        (
            "prices/prices_test.go",
            "package prices_test\nimport (\"testing\"; \"example.test/shop/prices\")\nfunc TestPrice(t *testing.T) { prices.Price(\"gold\") }\n",
        ),
        (
            "cmd/main.go",
            "package main\nimport (\"fmt\"; \"os\"; \"example.test/shop/prices\")\nfunc main() { fmt.Println(os.Args[1:], os.Getenv(\"GOFLAGS\")); prices.Price(\"gold\") }\n",
        ),
    ])
}

fn go(sandbox: &Sandbox, go: &Path, folder: &str, words: &[&str], variables: &[(&str, &str)]) -> Observed {
    let mut runner = sandbox.runner();
    runner
        .arg(go)
        .args(words)
        .current_dir(sandbox.project.join(folder))
        .env("CGO_ENABLED", "0")
        .envs(variables.iter().copied());
    sandbox.observe(runner.env("GOCACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("go")))
}

#[test]
fn go_run_gives_values_on_each_version() {
    let sandbox = shop();
    for program in versions("go-nocgo", "go/bin/go")
        .into_iter()
        .filter(|it| it.is_absolute())
        .chain([PathBuf::from("go")])
    {
        println!("{}", Run::of(sandbox.command(&program).arg("version")).stdout);
        let seen = go(&sandbox, &program, "cmd", &["run", ".", "-o", "x"], &[]);
        assert_eq!(seen.run.stdout, "[-o x] \n", "{}", seen.run.stderr);
        shows(
            &seen,
            &[
                ("small", "map{1: \"a\"}"),
                ("large", "{\"k\": [0, 0, "),
                ("absent", "nil"),
                ("plain", "error(\"refused\")"),
                ("wrapped", "error(\"saving: refused\")"),
                ("opening", "fs.PathError{Op: \"open\", Path: \"/absent\", Err: No such file"),
                (
                    "things",
                    "[7, \"b\", prices.Rate{Price: 2.0}, prices.Rate{Price: 3.0}, nil, map{1: \"a\"}]",
                ),
                ("wait", "1.5s"),
                ("then", "1970-01-02T00:00:00Z"),
                ("queue", "chan(len 0, cap 2)"),
            ],
        );
        assert_eq!(
            (lookup(seen.only()), global(seen.only(), "Seats")),
            ("rates gold golden".into(), "3".into())
        );
    }
}

#[test]
fn go_test_gives_values_unless_the_user_chose_the_flags() {
    let (sandbox, program) = (shop(), Path::new("go"));
    assert_eq!(go(&sandbox, program, "", &["test", "./..."], &[]).local("plan"), "\"gold\"");
    assert_eq!(go(&sandbox, program, "", &["run", "cmd/main.go"], &[]).local("plan"), "\"gold\"");
    for seen in [
        go(&sandbox, program, "", &["test", "-ldflags=-s", "./..."], &[]),
        go(&sandbox, program, "", &["run", "./cmd"], &[("GOFLAGS", "-gcflags=-l")]),
    ] {
        assert!(
            own_frame(seen.only())["locals"].is_null()
                && seen.only()["values_missing"].to_string().contains("-ldflags"),
            "{}",
            seen.on_disk
        );
    }
}
