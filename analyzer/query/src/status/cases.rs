//! The programs that `status --coverage` crashes.

/// A name, whether it must be recorded, and the program.
pub type Case = (&'static str, bool, &'static str);

pub struct Suite {
    pub runtime: &'static str,
    pub file: &'static str,
    /// The program stands in place of `…`.
    pub template: &'static str,
    pub cases: &'static [Case],
}

pub const SUITES: &[Suite] = &[
    Suite { runtime: "python", file: "case.py", template: "…", cases: PYTHON },
    Suite {
        runtime: "node",
        file: "case.js",
        template: "…",
        cases: &[
            ("throw", true, "throw new Error('sync')"),
            ("timer", true, "setTimeout(() => null.total)"),
            ("unhandled rejection", true, "Promise.reject(new Error('async'))"),
            ("process.exit(1)", false, "process.exit(1)"),
            ("handled error", false, "try { null.total } catch {}"),
        ],
    },
    Suite {
        runtime: "jvm",
        file: "Case.java",
        template: "class Case { public static void main(String[] words) { … } }",
        cases: &[
            ("other thread", true, "new Thread(() -> Integer.parseInt(\"x\")).start();"),
            (
                "handled error",
                false,
                "try { Integer.parseInt(\"x\"); } catch (Exception error) { System.exit(1); }",
            ),
        ],
    },
    Suite {
        runtime: "ruby",
        file: "case.rb",
        template: "…",
        cases: &[
            ("main thread", true, "raise 'main'"),
            ("other thread", true, "thread = Thread.new { raise 'thread' }; Thread.pass while thread.alive?"),
            ("handled error", false, "Integer('x') rescue nil; exit 1"),
        ],
    },
    Suite {
        runtime: "php",
        file: "case.php",
        template: "<?php …",
        cases: &[
            ("uncaught", true, "throw new Exception('main');"),
            ("own handler", true, "set_exception_handler(fn ($error) => exit(3)); intdiv(1, 0);"),
            ("handled error", false, "try { intdiv(1, 0); } catch (Error) { exit(1); }"),
        ],
    },
    Suite {
        runtime: "lua",
        file: "case.lua",
        template: "…",
        cases: &[
            ("error()", true, "error('main')"),
            ("handled error", false, "pcall(error, 'main') os.exit(1)"),
        ],
    },
    Suite {
        runtime: "dotnet",
        file: "Case.cs",
        template: "…",
        cases: &[("unhandled", true, "throw new System.Exception(\"main\");")],
    },
    Suite {
        runtime: "native",
        file: "case.c",
        template: "int main(void) { … }",
        cases: &[
            ("segmentation fault", true, "return *(volatile int *)0;"),
            ("exit status 1", false, "return 1;"),
        ],
    },
    Suite {
        runtime: "dart",
        file: "case.dart",
        template: "void main() { … }",
        cases: &[("unhandled", true, "throw StateError('main');")],
    },
    Suite {
        runtime: "elixir",
        file: "case.exs",
        template: "…",
        cases: &[("exception", true, "raise \"main\""), ("System.halt(1)", false, "System.halt(1)")],
    },
];

const PYTHON: &[Case] = &[
    ("main thread", true, "raise ValueError('main')"),
    ("other thread", true, "import threading\nthreading.Thread(target=lambda: 1 / 0).start()"),
    ("finalizer", true, "class Cart:\n    def __del__(self):\n        raise ValueError('del')\nCart()"),
    (
        "asyncio.run",
        true,
        "import asyncio\nasync def main():\n    raise ValueError('run')\nasyncio.run(main())",
    ),
    (
        "unawaited task",
        true,
        "import asyncio\nasync def task():\n    raise ValueError('task')\n\
         async def main():\n    asyncio.ensure_future(task())\n    await asyncio.sleep(0.01)\nasyncio.run(main())",
    ),
    ("sys.exit(1)", false, "import sys\nsys.exit(1)"),
    ("KeyboardInterrupt", false, "raise KeyboardInterrupt"),
    ("handled error", false, "try:\n    1 / 0\nexcept ZeroDivisionError:\n    pass"),
];
