//! Which failures are recorded, and as what.

use crate::runtimes::{local, own_frame};
use crate::support::Sandbox;
use crate::{PYTHONS, on_each, one_python, since};

const FAIL: &str = "def fail(count):\n    doubled = count * 2\n    raise ValueError('too many')\n";

#[test]
fn the_main_thread() {
    on_each(&format!("{FAIL}print('before')\nfail(21)"), |seen| {
        let record = seen.only();
        assert_eq!((seen.local("count"), seen.local("doubled"), seen.message()), ("21", "42", "too many"));
        assert_eq!(
            (&record["schema"], &record["source"], &record["thread"]),
            (&3.into(), &"excepthook".into(), &"MainThread".into())
        );
        assert_eq!(record["frames"][0]["function"], "<module>");
        assert_eq!(
            own_frame(record)["source"][2],
            serde_json::json!({"n": 3, "text": "    raise ValueError('too many')", "is_fail": true})
        );
        assert!(record["traceback"].as_str().unwrap().ends_with("ValueError: too many\n"));
    });
}

#[test]
fn the_notice_follows_the_traceback() {
    let sandbox = Sandbox::with(&[("main.py", "1 / 0")]);
    let seen = sandbox.observe(sandbox.command(&one_python().armed).arg("main.py"));
    let id = seen.only()["id"].as_str().unwrap();
    let notice =
        format!("division by zero\n[galaxy-brain] ZeroDivisionError saved with its state -> gb show {id}\n");
    assert!(seen.run.stderr.ends_with(&notice), "{}", seen.run.stderr);
}

#[test]
fn other_threads_with_and_without_the_programs_hook() {
    for hook in [
        "assert threading.excepthook is getattr(threading, '__excepthook__', threading.excepthook)",
        "threading.excepthook = lambda args: os._exit(3)",
    ] {
        let start = "threading.Thread(target=fail, args=[2], name='worker').start()";
        on_each(&format!("import os, threading\n{FAIL}{hook}\n{start}"), |seen| {
            assert_eq!((seen.local("doubled"), &seen.only()["thread"]), ("4", &"worker".into()));
        });
    }
}

#[test]
fn finalizers_also_while_python_shuts_down() {
    for ending in ["Cart()", "kept = Cart()"] {
        let class = "class Cart:\n    def __del__(self):\n        pending = ['A-17']\n        raise RuntimeError('dropped')\n";
        on_each(&format!("{class}{ending}"), |seen| {
            assert_eq!((seen.local("pending"), &seen.only()["source"]), ("['A-17']", &"unraisable".into()));
        });
    }
}

#[test]
fn an_error_leaving_asyncio_run() {
    let program = "import asyncio\nasync def main(order):\n    await asyncio.sleep(0)\n    order['total']\nasyncio.run(main({'id': 7}))";
    on_each(program, |seen| assert_eq!((seen.local("order"), seen.message()), ("{'id': 7}", "'total'")));
}

#[test]
fn forked_children_have_ids_of_their_own() {
    let program = format!(
        "import os\n{FAIL}for child in range(2):\n    if os.fork() == 0:\n        fail(child)\n    os.wait()\nfail(2)"
    );
    on_each(&program, |seen| {
        assert_eq!(
            seen.records.iter().map(|record| local(record, "count")).collect::<Vec<_>>(),
            ["0", "1", "2"]
        );
    });
}

#[test]
fn causes_keep_their_own_locals() {
    let program = format!(
        "{FAIL}def load(row):\n    try:\n        try:\n            fail(5)\n        except ValueError:\n            row['x']\n    \
         except KeyError as error:\n        raise RuntimeError('bad row') from error\nload({{}})"
    );
    on_each(&program, |seen| {
        let chain = &seen.only()["exception"]["chain"];
        assert_eq!(
            [&chain[0]["kind"], &chain[0]["type"], &chain[1]["kind"]],
            ["cause", "KeyError", "context"]
        );
        assert_eq!(local(&chain[1], "doubled"), "10");
    });
}

#[test]
fn a_long_or_circular_chain_keeps_its_root() {
    let program = "root = error = KeyError('root')\nfor n in range(50):\n    error, error.__cause__ = ValueError(n), error\nroot.__cause__ = error\nraise error";
    on_each(program, |seen| {
        let exception = &seen.only()["exception"];
        assert_eq!(
            (&exception["chain"][9]["message"], &exception["chain_trimmed"]),
            (&"'root'".into(), &40.into())
        );
    });
}

#[test]
fn members_of_a_group_keep_their_own_locals() {
    let program = format!(
        "{FAIL}def caught(count):\n    try:\n        fail(count)\n    except ValueError as error:\n        error.add_note('noted')\n        return error\n\
         raise ExceptionGroup('all', [caught(1), ExceptionGroup('inner', [caught(2)])])"
    );
    since(11, &program, |seen| {
        let members = &seen.only()["exception"]["members"];
        assert_eq!((local(&members[0], "count"), local(&members[1]["members"][0], "count")), ("1", "2"));
        assert_eq!((seen.message(), &members[0]["notes"][0]), ("all (2 sub-exceptions)", &"noted".into()));
    });
}

#[test]
fn one_record_whatever_the_program_does_to_the_hook() {
    for hook in [
        "sys.excepthook = lambda *error: print('mine', error[1])",
        "sys.excepthook = lambda *error: sys.exit(7)",
        "sys.excepthook = lambda *error: (print('as apport does'), sys.__excepthook__(*error))",
        "old = sys.excepthook; sys.excepthook = lambda *error: old(*error)",
        "if sys.excepthook is sys.__excepthook__: sys.excepthook = lambda *error: print('a library')",
        "import atexit; atexit.register(print, type(atexit.__loader__)); sys.excepthook = lambda *error: None",
    ] {
        on_each(&format!("import sys\n{hook}\n{FAIL}fail(4)"), |seen| assert_eq!(seen.local("doubled"), "8"));
    }
}

#[test]
fn exits_interrupts_and_handled_errors_leave_nothing() {
    for program in [
        "sys.exit(3)",
        "raise KeyboardInterrupt",
        "try:\n    1 / 0\nexcept Exception:\n    sys.excepthook(*sys.exc_info())",
        "import threading\nthreading.Thread(target=sys.exit).start()",
        "import code\ncode.InteractiveInterpreter().runsource('1 / 0')",
    ] {
        on_each(&format!("import sys\n{program}"), |seen| seen.none());
    }
}

#[test]
fn a_healthy_start_imports_nothing_new_and_loads_nothing_native() {
    let program = "import sys\nprint(sorted(name for name in sys.modules if name != '_galaxy_brain'))\n\
        print('native' in open('/proc/self/maps').read(), sys.unraisablehook is sys.__unraisablehook__)";
    on_each(program, |seen| assert!(seen.run.stdout.ends_with("False True\n")));
}

#[test]
fn shadowed_and_emptied_modules() {
    let sandbox = Sandbox::with(&[
        ("json.py", "print('ours')"),
        ("main.py", &format!("import sys\n{FAIL}sys.modules.clear()\nfail(1)")),
    ]);
    for python in PYTHONS.iter() {
        assert_eq!(python.run(&sandbox, |_| {}).local("doubled"), "2");
    }
}

#[test]
fn the_programs_own_str_runs_no_more_than_unobserved() {
    let class = "class Odd(Exception):\n    def __str__(self):\n        print('asked')\n";
    on_each(&format!("{class}        return 'in words'\nraise KeyError(1) from Odd()"), |seen| {
        assert_eq!(seen.only()["exception"]["chain"][0]["message"], "in words");
    });
    on_each(&format!("{class}        raise TypeError\nraise Odd()"), |seen| {
        assert_eq!(seen.message(), "<exception str() failed>")
    });
    on_each(&format!("import sys\nsys.excepthook = lambda *_: None\n{class}raise Odd('why')"), |seen| {
        assert_eq!(seen.message(), "<Odd.__str__ was not run> why");
    });
}

#[test]
fn built_in_messages_are_pythons_own() {
    for statement in [
        "open('absent')",
        "b'\\xff'.decode()",
        "import absent",
        "raise ValueError(1, 'two')",
        "raise RuntimeError(KeyError('inner'))",
        "import subprocess; subprocess.run(['false'], check=True)",
    ] {
        on_each(statement, |seen| {
            assert!(seen.run.stderr.ends_with(&format!(": {}\n", seen.message())), "{}", seen.message())
        });
    }
}

#[test]
fn recursion_memory_and_syntax_errors_are_at_their_lines() {
    on_each("def down(depth):\n    return down(depth + 1)\ndown(0)", |seen| {
        assert_eq!(
            (&own_frame(seen.only())["line"], seen.only()["frames"].as_array().unwrap().len()),
            (&2.into(), 20)
        );
        assert!(seen.only()["frames_trimmed"].as_u64().unwrap() > 900);
    });
    let exhausting = "import resource\nresource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))\nheld = []\nwhile True:\n    held.append(bytes(4 << 20))";
    for python in PYTHONS.iter() {
        // What Python manages to print without memory is not the same twice, so there is no comparison.
        let sandbox = Sandbox::with(&[("main.py", exhausting)]);
        let seen = sandbox.observe(sandbox.command(&python.armed).arg("main.py"));
        assert_eq!(seen.run.code, Some(1));
        if python.name.ends_with('t') {
            // Its allocator gives no address space back, so the library cannot load.
            assert!(seen.run.stderr.ends_with("\nMemoryError\n"), "{:#?}", seen.run);
            continue;
        }
        assert_eq!(
            (&seen.only()["exception"]["type"], &own_frame(seen.only())["line"]),
            (&"MemoryError".into(), &5.into())
        );
    }
    let sandbox = Sandbox::with(&[("main.py", "import broken"), ("broken.py", "a = 1\n\ndef f(:\n")]);
    for python in PYTHONS.iter() {
        let seen = python.run(&sandbox, |_| {});
        assert!(seen.only()["exception"]["origen"].as_str().unwrap().ends_with("broken.py:3"));
        assert!(seen.on_disk.contains("broken.py:3\",\"path\""));
    }
}

#[test]
fn a_crash_belongs_to_the_project_whose_code_failed() {
    let sandbox = Sandbox::with(&[("main.py", "import os\nos.chdir('/')\n1 / 0")]);
    let commit = sandbox.commit("first");
    sandbox.git(&["worktree", "add", "--quiet", "../linked"]);
    sandbox.git(&["pack-refs", "--all"]);
    for project in [sandbox.project.clone(), sandbox.root.join("linked")] {
        let seen = one_python().run(&sandbox, |command| _ = command.current_dir(&project));
        let process = &seen.only()["process"];
        assert_eq!(
            [&process["project"], &process["commit"], &process["cwd"]],
            [project.to_str().unwrap(), &commit, "/"]
        );
    }
}

#[test]
fn source_reads_alike_however_it_was_saved() {
    let latin: Vec<u8> = "# coding: latin-1\nraise ValueError('Zoë')\n".chars().map(|it| it as u8).collect();
    for saved in ["\u{feff}#\r\nraise ValueError('Zoë')\r\n".as_bytes(), &latin] {
        let sandbox = Sandbox::new();
        sandbox.write("main.py", saved);
        let seen = one_python().run(&sandbox, |_| {});
        assert_eq!(own_frame(seen.only())["source"][1]["text"], "raise ValueError('Zoë')");
    }
}

#[test]
fn the_variables_of_0_7_hold() {
    let program = "import json\n\
        def load(a, b, c):\n    json.loads('{')\nload('x' * 50, [1, 2, 3], 3)";
    let sandbox = Sandbox::with(&[("main.py", program)]);
    let with = |variables: &[(&str, &str)]| {
        one_python().run(&sandbox, |it| _ = it.envs(variables.iter().copied()).arg("word"))
    };
    with(&[("GB_DISABLE", "yes")]).none();
    let usual = with(&[("GB_DISABLE", "Off"), ("GB_MAX_FRAMES", "many")]);
    assert!(usual.only()["frames"][2]["locals"].is_null() && usual.only()["process"]["argv"].is_null());
    let open = with(&[("GB_ALL_FRAMES", "1"), ("GB_KEEP_ARGV", "1")]);
    assert_eq!(
        [&open.only()["frames"][2]["locals"]["s"], &open.only()["process"]["argv"][1]],
        ["'{'", "word"]
    );
    let tight = with(&[
        ("GB_MAX_LOCALS", "2"),
        ("GB_MAX_ITEMS", "1"),
        ("GB_MAX_VALUE_CHARS", "14"),
        ("GB_CONTEXT_LINES", "-1"),
        ("GB_MAX_FRAMES", "2"),
    ]);
    assert_eq!(["a", "b", "..."].map(|name| tight.local(name)), ["'xxxxxxxxxxxx…", "[1, …2 more]", "1 more"]);
    assert_eq!(
        [&own_frame(tight.only())["source"], &tight.only()["frames"]].map(|it| it.as_array().unwrap().len()),
        [1, 2]
    );

    sandbox.write("main.py", "import threading\nthreading.Thread(target=lambda: 1 / 0).start()");
    with(&[("GB_NO_THREADS", "1")]).none();
}
