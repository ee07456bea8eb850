//! Projects generated over each runner's options of discovery, with gb's verdict beside the runner's own.
//!
//! `GB_TEST_SEED` gives other projects. Test `n` notes that it ran, and fails once function `n` is broken.

use std::collections::BTreeSet;
use std::fs;

use super::*;

struct Runner {
    /// The project's own command, for a shell.
    command: &'static str,
    /// Where a test may lie. `#` is its number.
    places: &'static [&'static str],
    /// The file of settings: its name, its text around the options, and what stands between two.
    settings: (&'static str, &'static str, &'static str),
    /// At most one of each group is set.
    options: &'static [&'static [&'static str]],
    source: (&'static str, &'static str),
    test: &'static str,
    more: &'static [(&'static str, &'static str)],
}

struct Dice(u64);

impl Dice {
    fn roll(&mut self, sides: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % sides
    }
}

fn compare(runner: &Runner, projects: u64) {
    let seed: u64 = std::env::var("GB_TEST_SEED").map_or(0, |seed| seed.parse().unwrap());
    let mut reds = 0;
    for mut dice in (0..projects).map(|project| Dice(seed * 1000 + project)) {
        let sandbox = generate(runner, &mut dice);
        let log = sandbox.root.join("ran");
        let observe = |command: &mut std::process::Command| {
            fs::write(&log, "").unwrap();
            let path = std::env::join_paths(
                [tools().join("frameworks/bin")]
                    .into_iter()
                    .chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())),
            );
            command
                .env("RAN", &log)
                .env("HOME", std::env::home_dir().unwrap())
                .env("PATH", path.unwrap())
                .env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1");
            let run = Run::of(command.env("PYTHONDONTWRITEBYTECODE", "1"));
            (
                run,
                BTreeSet::from_iter(
                    fs::read_to_string(&log).unwrap().lines().map(|number| number.parse::<usize>().unwrap()),
                ),
            )
        };
        // The first run goes by the graph, and the second by what `--learn` recorded.
        for is_recorded in [false, true] {
            if is_recorded {
                sandbox.git(&["checkout", "--quiet", "."]);
                observe(&mut with_pytest(&sandbox, &["--learn"]));
            }
            let broken = BTreeSet::from_iter(
                (0..runner.places.len())
                    .filter(|_| dice.roll(3) == 0)
                    .chain([0].into_iter().filter(|_| is_recorded)),
            );
            for number in &broken {
                sandbox.edit(&runner.source.0.replace('#', &number.to_string()), "return 1", "return 0");
            }
            let (own, all) = observe(sandbox.command("sh").args(["-c", runner.command]));
            let (ours, ran) = observe(&mut with_pytest(&sandbox, RUN));
            let settings = fs::read_to_string(sandbox.project.join(runner.settings.0)).unwrap();
            let failing = &all & &broken;
            let story = format!(
                "{settings}\nbroken {broken:?}, the runner ran {all:?}, gb {ran:?}\n{own:#?}\n{ours:#?}"
            );
            assert!(!all.is_empty() && ran.is_subset(&all) && failing.is_subset(&ran), "{story}");
            assert_eq!(
                (own.code == Some(0), ours.code == Some(0)),
                (failing.is_empty(), failing.is_empty()),
                "{story}"
            );
            reds += usize::from(!failing.is_empty());
        }
    }
    assert!(reds > 0);
}

/// The first place is one that every option keeps.
fn generate(runner: &Runner, dice: &mut Dice) -> Sandbox {
    let sandbox =
        Sandbox::with(&[&[(".gitignore", "node_modules\n__pycache__\nbuilt\n")], runner.more].concat());
    let options = Vec::from_iter(
        runner.options.iter().filter_map(|group| group.get(dice.roll(group.len() + 1)).copied()),
    );
    let (name, text, separator) = runner.settings;
    sandbox.write(name, text.replace('#', &options.join(separator)));
    for (number, place) in runner.places.iter().enumerate() {
        let fill = |text: &str| {
            text.replace('#', &number.to_string())
                .replace("UP/", &format!("./{}", "../".repeat(place.matches('/').count())))
        };
        sandbox.write(fill(runner.source.0), fill(runner.source.1));
        sandbox.write(fill(place), fill(runner.test));
    }
    sandbox.commit("start");
    if name == "package.json" {
        install(&sandbox, "npm");
    }
    sandbox
}

const PYTHON_SOURCE: (&str, &str) = ("part#.py", "def get():\n    return 1\n");
const SCRIPT_SOURCE: (&str, &str) = ("src/part#.cjs", "exports.get = function () {\n  return 1;\n};\n");
const SCRIPT_PLACES: &[&str] = &[
    "test/a#.test.js", "test/deep/b#.test.js", "test/c#.js", "src/d#.spec.js", "src/__tests__/e#.js",
    "qa/f#.check.js", "built/g#.test.js", "test/slow#.test.js",
];
const SCRIPT_TEST: &str = "(globalThis.it ?? require('node:test'))('case #', () => {\n  require('node:fs').appendFileSync(process.env.RAN, '#\\n');\n  require('node:assert').equal(require('UP/src/part#.cjs').get(), 1);\n});\n";

#[test]
fn pytest() {
    let runner = Runner {
        command: "python -m pytest",
        places: &[
            "tests/test_a#.py", "tests/api/test_b#.py", "tests/c#_test.py", "tests/api/check_d#.py",
            "tests/live/test_e#.py", "qa/test_f#.py", "build/test_g#.py", "built/test_h#.py",
        ],
        settings: ("pytest.ini", "[pytest]\npythonpath = .\n#\n", "\n"),
        options: &[
            &["testpaths = tests", "testpaths = tests qa/test_f5.py", "testpaths = t*"],
            &["python_files = tests/*.py", "python_files = test_* check_*.py", "python_files = *.py"],
            &["norecursedirs = api", "norecursedirs = l*"],
            &[
                "addopts = --ignore=tests/live", "addopts = --ignore-glob=*_b*", "addopts = -k 'not case4'",
                "addopts = --deselect tests/api", "addopts = --doctest-modules",
            ],
        ],
        source: PYTHON_SOURCE,
        test: "import os\nimport part#\n\n\ndef test_case#():\n    os.write(os.open(os.environ['RAN'], os.O_WRONLY | os.O_APPEND), b'#\\n')\n    assert part#.get() == 1\n",
        more: &[],
    };
    compare(&runner, 6);
}

#[test]
fn unittest() {
    let runner = Runner {
        command: "python -m unittest",
        places: &[
            "tests/test_a#.py", "tests/api/test_b#.py", "tests/testc#.py", "test_d#.py",
            "tests/api/check_e#.py",
        ],
        settings: ("tests/api/__init__.py", "#\n", "\n"),
        options: &[&[
            "def load_tests(loader, tests, pattern):\n    return tests",
            "def load_tests(loader, tests, pattern):\n    return loader.discover(__path__[0], 'check*.py', __path__[0] + '/../..')",
        ]],
        source: PYTHON_SOURCE,
        test: "import os\nimport unittest\nimport part#\n\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        os.write(os.open(os.environ['RAN'], os.O_WRONLY | os.O_APPEND), b'#\\n')\n        self.assertEqual(part#.get(), 1)\n",
        more: &[("tests/__init__.py", "")],
    };
    compare(&runner, 6);
}

fn script_runner(
    manifest: &'static str,
    separator: &'static str,
    options: &'static [&'static [&'static str]],
) -> Runner {
    Runner {
        command: "npm test",
        places: SCRIPT_PLACES,
        settings: ("package.json", manifest, separator),
        options,
        source: SCRIPT_SOURCE,
        test: SCRIPT_TEST,
        more: &[],
    }
}

#[test]
fn jest() {
    let options: &[&[&str]] = &[
        &[r#", "testMatch": ["**/test/**/*.js", "**/*.check.js"]"#, r#", "testRegex": "(test|spec)\\.js$""#],
        &[
            r#", "testPathIgnorePatterns": ["slow"]"#,
            r#", "roots": ["test", "qa"]"#,
            r#", "modulePathIgnorePatterns": ["deep"]"#,
        ],
    ];
    compare(&script_runner(r#"{"scripts": {"test": "jest"}, "jest": {"transform": {} #}}"#, " ", options), 3);
}

#[test]
fn vitest() {
    let options: &[&[&str]] =
        &[&["--dir test", "test/"], &["--exclude '**/slow*'", "-t 'case [0-3]'", "--no-isolate"]];
    compare(&script_runner(r#"{"scripts": {"test": "vitest --globals #"}}"#, " ", options), 2);
}

#[test]
fn mocha() {
    let options: &[&[&str]] = &[
        &["--recursive", "test 'qa/*.js' built"],
        &["--ignore 'test/slow*'", "--grep 'case [0-3]'", "--extension .test.js", "--parallel"],
    ];
    compare(&script_runner(r#"{"scripts": {"test": "mocha #"}}"#, " ", options), 4);
}

#[test]
fn node() {
    let options: &[&[&str]] =
        &[&["--test-name-pattern 'case [0-3]'", "--test-concurrency 1"], &["test/", "test/*.js qa/*.js"]];
    compare(&script_runner(r#"{"scripts": {"test": "node --test #"}}"#, " ", options), 3);
}

#[test]
fn rspec() {
    let runner = Runner {
        command: "rspec",
        places: &[
            "spec/a#_spec.rb", "spec/deep/b#_spec.rb", "spec/c#_check.rb", "qa/d#_spec.rb",
            "spec/slow#_spec.rb",
        ],
        settings: (".rspec", "#\n", "\n"),
        options: &[
            &["--pattern 'spec/**/*_{spec,check}.rb'", "--default-path ."],
            &["--exclude-pattern '**/slow*'", "--example-matches 'case.[0-2]'"],
        ],
        source: ("lib/part#.rb", "module Part#\n  def self.get\n    return 1\n  end\nend\n"),
        test: "require 'part#'\ndescribe 'case #' do\n  it 'is' do\n    open(ENV['RAN'], 'a') { |log| log.puts # }\n    expect(Part#.get).to eq 1\n  end\nend\n",
        more: &[],
    };
    compare(&runner, 4);
}

#[test]
fn go() {
    let runner = Runner {
        command: "go test -count=1 ./...",
        places: &[
            "a/a#_test.go", "a/deep/b#_test.go", "_c/c#_test.go", "d/testdata/d#_test.go",
            "e/e#_plan9_test.go", "built/f#_test.go",
        ],
        settings: ("go.mod", "module m\n\ngo 1.22\n#\n", "\n"),
        options: &[],
        source: ("part#/part.go", "package part#\n\nfunc Get() int {\n\treturn 1\n}\n"),
        test: "package t\n\nimport (\n\t\"m/part#\"\n\t\"os\"\n\t\"testing\"\n)\n\nfunc TestIt(t *testing.T) {\n\tlog, _ := os.OpenFile(os.Getenv(\"RAN\"), os.O_WRONLY|os.O_APPEND, 0)\n\tlog.WriteString(\"#\\n\")\n\tif part#.Get() != 1 {\n\t\tt.Fail()\n\t}\n}\n",
        more: &[],
    };
    compare(&runner, 1);
}
