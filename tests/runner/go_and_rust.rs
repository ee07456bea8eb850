//! Panics.

use crate::runtimes::own_frame;
use crate::{agrees_with_gdb, both, built};

const RUST: &str = r#"#![allow(unused, unconditional_recursion)]
enum Plan { Free, Team { seats: u32 } }
fn price(rates: &[u32], plan: Plan, count: i64) -> u32 {
    let name = String::from("Zoë");
    let rows = vec![Some(1.5), None];
    let (label, password, free) = ("first", String::from("hunter") + "22", Plan::Free);
    rates[count as usize]
}
fn down(depth: u64) -> u64 { down(depth + 1) + 1 }
fn main() {
    let failing = || price(&[8, 9], Plan::Team { seats: 3 }, 21);
    match std::env::args().nth(1).unwrap().as_str() {
        "main" => drop(failing()),
        "thread" => drop(std::thread::spawn(failing).join()),
        "joined" => drop(std::thread::spawn(failing).join().unwrap()),
        "caught" => drop(std::panic::catch_unwind(failing)),
        "caught in a thread" => drop(std::thread::spawn(move || std::panic::catch_unwind(failing).is_ok()).join()),
        "caught, then 101" => { std::panic::catch_unwind(failing); std::process::exit(101) }
        _ => drop(down(0)),
    }
}"#;

#[test]
fn a_rust_panic_has_its_values_unless_it_is_caught() {
    let sandbox = built("app.rs", RUST, "rustc -g");
    for case in ["main", "thread", "joined"] {
        let seen = both(&sandbox, &["./app", case]);
        assert_eq!(
            ["rates", "plan", "name", "rows", "label", "password", "free"].map(|name| seen.local(name)),
            ["[8, 9]", "Team{seats: 3}", "\"Zoë\"", "[Some(1.5), None]", "\"first\"", "<redacted>", "Free"]
        );
        assert_eq!(
            (seen.message(), &own_frame(seen.only())["line"]),
            ("index out of bounds: the len is 2 but the index is 21", &7.into())
        );
    }
    for case in ["caught", "caught in a thread", "caught, then 101"] {
        both(&sandbox, &["./app", case]).none();
    }
    assert_eq!(both(&sandbox, &["./app", "overflow"]).message(), "stack overflow");
}

#[test]
fn a_stripped_rust_binary_is_known_by_what_it_prints() {
    let sandbox = built("app.rs", RUST, "rustc -O -C strip=symbols");
    let seen = both(&sandbox, &["./app", "main"]);
    assert!(own_frame(seen.only())["line"] == 7 && seen.only()["source"] == "stderr");
    both(&sandbox, &["./app", "caught"]).none();
}

const GO: &str = r#"package main

import "os"

type Order struct {
	ID    int
	Token string
}

func price(rates []int, order *Order, count int) int {
	name, doubled := "Zoë", count*2
	if len(os.Args) > 2 {
		order = nil
	}
	total := order.ID + len(name)
	return rates[doubled] + total
}

func main() {
	switch os.Args[1] {
	case "deadlock":
		<-make(chan int)
	case "recovered":
		defer func() { recover(); os.Exit(2) }()
	case "goroutine":
		go price(nil, &Order{7, "abcdef12"}, 21)
		select {}
	}
	price([]int{8, 9}, &Order{7, "abcdef12"}, 21)
}
"#;

#[test]
fn a_go_panic_has_its_values_unless_it_is_recovered() {
    let sandbox = built("app.go", GO, "go build -gcflags='all=-N -l'");
    let seen = both(&sandbox, &["./app", "main"]);
    assert_eq!(
        ["rates", "order", "name", "doubled"].map(|it| seen.local(it)),
        ["[8, 9]", "main.Order{ID: 7, Token: <redacted>}", "\"Zoë\"", "42"]
    );
    assert_eq!(seen.message(), "runtime error: index out of range [42] with length 2");

    let run = |words: &[&str]| sandbox.observe(sandbox.runner().arg("./app").args(words));
    let nil = run(&["main", "nil"]);
    assert_eq!(
        (nil.local("order"), &own_frame(nil.only())["line"], nil.run.code),
        ("nil", &15.into(), Some(2))
    );
    assert_eq!(run(&["goroutine"]).local("count"), "21");
    let deadlock = run(&["deadlock"]);
    assert!(deadlock.message().contains("deadlock") && own_frame(deadlock.only())["line"] == 22);
    run(&["recovered"]).none();
}

#[test]
fn optimised_go_gives_no_value_that_may_be_wrong() {
    let sandbox = built("app.go", GO, "go build");
    let seen = both(&sandbox, &["./app", "main"]);
    assert_eq!(seen.local("order"), "<optimised: not to be trusted>");
    assert!(sandbox.gb(&["last"]).stdout.contains("-N -l"));
}

#[test]
fn rusts_values_are_those_that_gdb_sees() {
    let sandbox = built(
        "app.rs",
        "fn half(count: i64) {\n let (rate, done, label) = (1.5, true, \"first\");\n panic!(\"{count}{rate}{done}{label}\");\n}\nfn main() { half(-21) }",
        "rustc -g --edition 2021",
    );
    agrees_with_gdb(
        &sandbox,
        &both(&sandbox, &["./app"]),
        Some("app.rs:3"),
        &["count", "rate", "done", "label"],
    );
}

#[test]
fn a_program_that_catches_panics_for_a_living_is_left_to_it() {
    let source = "fn main() {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(|_| {}));
        (0..200_000).for_each(|_| drop(std::panic::catch_unwind(|| panic!())));
        std::panic::set_hook(usual);
        panic!(\"the last\");
    }";
    let sandbox = built("app.rs", source, "rustc -g --edition 2021");
    let seen = sandbox
        .compare(&mut sandbox.command("./app"), sandbox.runner().arg("./app").env("GB_DEBUG", "gb.log"));
    assert_eq!(
        (seen.message(), &seen.only()["values_missing"]),
        ("the last", &gb_core::budget::SPENT.into())
    );
    let log = std::fs::read_to_string(sandbox.project.join("gb.log")).unwrap();
    assert_eq!(log.matches("no longer stopped at its panics").count(), 1, "{log}");
}
