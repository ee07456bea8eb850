//! C, C++, Rust and Go.

use crate::runtimes::versions;
use crate::{Running, built};

const C: &str = r#"#include <pthread.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <unistd.h>
pthread_mutex_t stock, ledger;
pthread_barrier_t both;
void *move(void *forwards) {
    int amount = forwards ? 5 : 7;
    pthread_mutex_lock(forwards ? &stock : &ledger);
    pthread_barrier_wait(&both);
    pthread_mutex_lock(forwards ? &ledger : &stock);
}
void *spin(void *unused) {
    for (volatile long turns = 0, step = 3;;)
        turns += step;
}
int main() {
    pthread_t thread;
    pthread_barrier_init(&both, 0, 2);
    pthread_create(&thread, 0, move, &both), pthread_create(&thread, 0, move, 0), pthread_create(&thread, 0, spin, 0);
    printf("%d\n", getpid()), fflush(stdout);
    struct epoll_event event = {EPOLLIN};
    int poller = epoll_create(1);
    epoll_ctl(poller, EPOLL_CTL_ADD, 0, &event);
    puts(epoll_wait(poller, &event, 1, 900000) == 1 ? "done" : "interrupted");
}
"#;

#[test]
fn the_owners_of_mutexes_are_known_also_below_the_runner() {
    let sandbox = built("app.c", C, "cc -g -w");
    let mut runner = sandbox.runner();
    runner.arg("./app");
    for mut command in [sandbox.command("./app"), runner] {
        let running = Running::start(&sandbox, &mut command);
        running.card_with(&[
            "Deadlock: app (",
            "waiting on the mutex stock, held by app (",
            "amount   = 5",
            "amount   = 7",
            "): running",
            "step   = 3",
            "main: waiting on its event loop",
            "poller = 3",
        ]);
        running.ends_well();
    }
}

#[test]
fn cpp_and_rust() {
    let cpp = "#include <bits/stdc++.h>\n#include <unistd.h>\nstd::mutex guard;\nvoid work(std::string job) {\n  std::lock_guard<std::mutex> held(guard);\n}
int main() {\n  guard.lock();\n  std::thread(work, \"tea\").detach();\n  std::cout << getpid() << std::endl;\n  std::cin.get();\n  std::cout << \"done\" << std::endl;\n  _exit(0);\n}";
    let rust = "fn main() {\n  let (_sender, jobs) = std::sync::mpsc::channel::<u8>();\n  std::thread::Builder::new().name(\"worker\".into()).spawn(move || {
    let job = String::from(\"tea\");\n    jobs.recv().map(|_| job)\n  }).unwrap();\n  println!(\"{}\", std::process::id());\n  std::io::stdin().lines().count();\n  println!(\"done\");\n}";
    for (sandbox, wait) in [
        (built("app.cc", cpp, "c++ -g"), "waiting on the mutex guard, held by main"),
        (built("app.rs", rust, "rustc -g"), "waiting on a channel"),
    ] {
        let running = Running::start(&sandbox, &mut sandbox.command("./app"));
        running.card_with(&["Snapshot: 0 running, 2 waiting", wait, " = \"tea\""]);
        running.ends_well();
    }
}

const GO: &str = r#"package main

import ("fmt"; "io"; "os"; "sync")

func work(jobs chan int, label string) {
	<-jobs
}

func main() {
	var guard sync.Mutex
	guard.Lock()
	for n := 0; n < 500; n++ { go work(make(chan int), "tea") }
	go func() {
		guard.Lock()
	}()
	if len(os.Args) > 1 { select {} }
	go func() {
		for turns, step := 0, 3; ; {
			turns += step
		}
	}()
	fmt.Println(os.Getpid())
	io.ReadAll(os.Stdin)
	fmt.Println("done")
}
"#;

#[test]
fn goroutines_with_debug_data_and_without_symbols() {
    for go in versions("go-nocgo", "go/bin/go").into_iter().filter(|it| it.is_absolute()).chain(["go".into()])
    {
        for (flags, part) in [
            ("-gcflags='-N -l'", "label = \"tea\""),
            ("-ldflags='-s -w'", "Values: it was linked without debug data"),
        ] {
            let sandbox = built("app.go", GO, &format!("'{}' build {flags}", go.display()));
            let running = Running::start(&sandbox, &mut sandbox.command("./app"));
            running.card_with(&[
                "Snapshot: 1 running, 502 waiting",
                "and 499 alike: waiting on a receive from a channel",
                "waiting on a mutex",
                "app.go:6 in main.work",
                "in main.main.func2",
                part,
            ]);
            running.ends_well();
        }
    }
}

#[test]
fn gos_own_deadlock_keeps_all_its_goroutines() {
    let sandbox = built("app.go", GO, "go build -gcflags='-N -l'");
    let seen = sandbox.compare(
        sandbox.command("sh").args(["-c", "./app stuck 2>/dev/null"]),
        sandbox.runner().args(["sh", "-c", "./app stuck 2>/dev/null"]),
    );
    assert_eq!(seen.message(), "all goroutines are asleep - deadlock!");
    let card = sandbox.gb(&["last"]).stdout;
    for part in
        ["goroutine 1: waiting on an empty select", "and 499 alike", "waiting on a mutex", "label = \"tea\""]
    {
        assert!(card.contains(part), "{card}");
    }
}
