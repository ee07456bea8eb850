//! The preloaded signal handler, and the C ABI.

use std::path::PathBuf;

use serde_json::Value;

use crate::runtimes::{data, local, own_frame};
use crate::support::{Run, Sandbox};
use crate::{built, in_c};

/// The folder of the library and its header. The loader's list cannot hold a space, so it is linked to.
fn native(sandbox: &Sandbox) -> PathBuf {
    let unpacked =
        Run::of(sandbox.gb_command(&["on", "--languages", "--json"]).env("XDG_DATA_HOME", data())).json();
    let link = sandbox.root.join("native");
    let _ =
        std::os::unix::fs::symlink(PathBuf::from(unpacked["hooks"].as_str().unwrap()).join("native"), &link);
    link
}

fn preloaded(sandbox: &Sandbox, case: &str) {
    let library = native(sandbox).join("libgalaxy_brain.so");
    sandbox.compare(
        sandbox.command("./app").arg(case),
        sandbox.command("./app").arg(case).env("LD_PRELOAD", library),
    );
}

fn last(sandbox: &Sandbox) -> Value {
    sandbox.gb(&["last", "--json"]).json()
}

const PROGRAM: &str = "int down(int depth) { return down(depth + 1) + 1; }
int main(int count, char **words) {
    if (*words[1] == 'a') abort();
    if (*words[1] == 'o') down(0);
    if (*words[1] == 's') { char room[8]; memset(room, 0x41, 256); abort(); }
    return *(int *)0;
}";

#[test]
fn a_fault_ends_by_its_own_signal_and_is_resolved_later() {
    let sandbox = in_c(PROGRAM);
    for (case, signal, line) in
        [("n", "SIGSEGV", 6), ("a", "SIGABRT", 3), ("o", "SIGSEGV", 1), ("s", "SIGABRT", 5)]
    {
        preloaded(&sandbox, case);
        let record = last(&sandbox);
        assert_eq!(
            (&record["exception"]["type"], &own_frame(&record)["line"]),
            (&signal.into(), &line.into())
        );
        assert_eq!(sandbox.gb(&["list", "--json"]).json()[0]["count"], 1);
    }
}

#[test]
fn a_rebuilt_binary_is_not_asked_for_lines() {
    let sandbox = in_c(PROGRAM);
    preloaded(&sandbox, "n");
    std::fs::copy(
        in_c(&format!("\n\n{PROGRAM} int other;")).project.join("app"),
        sandbox.project.join("app"),
    )
    .unwrap();
    let record = last(&sandbox);
    let frames = record["frames"].as_array().unwrap();
    assert!(record["exception"]["type"] == "SIGSEGV" && frames.len() > 1, "{record:#}");
    assert!(frames.iter().all(|frame| frame["line"].is_null()), "{record:#}");
}

#[test]
fn the_c_abi_stores_a_redacted_record_and_an_earlier_handler_still_recovers() {
    let program = r#"#include <galaxy_brain.h>
#include <signal.h>
#include <stdio.h>
static void earlier(int signal) { puts("earlier"); }
static const char *read(void *context, uint64_t handle, size_t items, size_t keys, size_t chars) {
    return handle == 1 ? "{\"kind\": \"list\", \"items\": [2, 3]}" : handle == 2 ? context : NULL;
}
int main(void) {
    signal(SIGFPE, earlier);
    printf("%d %d\n", gb_abi_version(), gb_install_fault_handler());
    raise(SIGFPE);
    const char *draft = "{\"language\": \"c\", \"thrown\": {\"type\": \"Timeout\", \"message\": \"token=abcdef12\","
        "\"frames\": [{\"file\": \"app.c\", \"line\": 9, \"variables\": [[\"row\", 1]]}]}}";
    printf("%d %d\n", gb_capture(NULL, "not json", NULL, NULL), gb_capture("here", draft, read, "{\"kind\": \"int\", \"text\": \"7\"}"));
}"#;
    let holder = Sandbox::new();
    let folder = native(&holder).display().to_string();
    let sandbox = built(
        "app.c",
        program,
        &format!("cc -std=gnu11 -I{folder} -Wl,--no-as-needed {folder}/libgalaxy_brain.so"),
    );
    assert_eq!(Run::of(&mut sandbox.command("./app")).stdout, "1 1\nearlier\n0 1\n");
    let record = last(&sandbox);
    assert_eq!(
        (local(&record, "row"), &record["exception"]["message"]),
        ("[7, <unreadable>]", &"token=<redacted>".into())
    );
    assert_eq!(sandbox.gb(&["list", "--json"]).json().as_array().unwrap().len(), 1);
}

#[test]
fn a_small_signal_stack_of_the_programs_is_not_overrun() {
    let sandbox = in_c(
        "#include <sys/mman.h>
#include <sys/wait.h>
int main(void) {
    static char untouched[65536];
    char *below = mmap(0, 65536 + 16384, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sigaltstack(&(stack_t){ .ss_sp = below + 65536, .ss_size = 16384 }, 0);
    if (!fork()) abort();
    wait(0);
    return memcmp(below, untouched, 65536) != 0;
}",
    );
    let library = native(&sandbox).join("libgalaxy_brain.so");
    let seen =
        sandbox.compare(&mut sandbox.command("./app"), sandbox.command("./app").env("LD_PRELOAD", library));
    assert_eq!(seen.run.code, Some(0));
}

#[test]
fn rust_still_reports_its_own_stack_overflow() {
    let program =
        "fn down(n: u64) -> u64 { down(std::hint::black_box([n; 99])[0]) + 1 } fn main() { down(0); }";
    let sandbox = built("app.rs", program, "rustc -Awarnings");
    let library = native(&sandbox).join("libgalaxy_brain.so");
    let seen =
        sandbox.compare(&mut sandbox.command("./app"), sandbox.command("./app").env("LD_PRELOAD", library));
    assert!(seen.run.stderr.contains("has overflowed its stack"), "{:#?}", seen.run);
}
