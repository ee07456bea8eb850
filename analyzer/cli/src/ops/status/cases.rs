//! The programs that `status --coverage` crashes.

/// A name, whether it must be recorded, and the program.
pub type Case = (&'static str, bool, &'static str);

pub struct Suite {
    pub runtime: &'static str,
    pub file: &'static str,
    /// What comes between the runtime's command and the file.
    pub arguments: &'static [&'static str],
    /// The program stands in place of `…`.
    pub template: &'static str,
    pub cases: &'static [Case],
}

pub const SUITES: &[Suite] = &[
    Suite { runtime: "python", file: "case.py", arguments: &[], template: "…", cases: PYTHON },
    Suite {
        runtime: "node",
        file: "case.js",
        arguments: &[],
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
        arguments: &[],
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
        false,
        "import asyncio\nasync def task():\n    raise ValueError('task')\n\
         async def main():\n    asyncio.ensure_future(task())\n    await asyncio.sleep(0.01)\nasyncio.run(main())",
    ),
    ("sys.exit(1)", false, "import sys\nsys.exit(1)"),
    ("KeyboardInterrupt", false, "raise KeyboardInterrupt"),
    ("handled error", false, "try:\n    1 / 0\nexcept ZeroDivisionError:\n    pass"),
];
