//! Edges between languages.

use crate::support::Sandbox;
use crate::{NONE, blockers, report};

/// Each as `channel name: file:line -> file:line`.
fn bridges(files: &[(&str, &str)]) -> Vec<String> {
    let report = report(&Sandbox::with(files), &[]);
    let bridges = report["cross_language"].as_array().unwrap().iter().map(|it| {
        let [channel, name, from, to] =
            ["channel", "name", "file", "target_file"].map(|key| it[key].as_str().unwrap());
        format!("{channel} {name}: {from}:{} -> {to}:{}", it["line"], it["target_line"])
    });
    bridges.collect()
}

#[test]
fn tauri() {
    let files = [
        (
            "ui.ts",
            "import { invoke } from '@tauri-apps/api/core'\ninvoke<string>('greet', {})\ninvoke('plain')\nother.invoke('greet')\n",
        ),
        (
            "app/lib.rs",
            "#[tauri::command(async)]\n#[allow(unused)]\npub async fn greet() {}\nfn plain() {}\n",
        ),
    ];
    assert_eq!(bridges(&files), ["tauri greet: ui.ts:2 -> app/lib.rs:3"]);
    let sandbox = Sandbox::with(&files);
    sandbox.write(".gb-boundaries", "ui -/-> app\n");
    assert_eq!(blockers(&sandbox, &[]), ["ui.ts:2 ui uses app.lib, against ui -/-> app"]);
}

#[test]
fn electron() {
    let found = bridges(&[
        (
            "preload.js",
            "ipcRenderer.invoke('file:open')\nipcRenderer.send('quit')\nipcRenderer.invoke('file:' + name)\n",
        ),
        (
            "main.js",
            "ipcMain.handle('file:open', open)\nipcMain.on('quit', quit)\nipcMain.on('file:', other)\n",
        ),
    ]);
    assert_eq!(
        found,
        ["electron file:open: preload.js:1 -> main.js:1", "electron quit: preload.js:2 -> main.js:2"]
    );
}

#[test]
fn python_extensions() {
    let found = bridges(&[
        ("shop/__init__.py", "from . import _core\nimport fast\nimport numpy._core\n"),
        ("rust/lib.rs", "#[pymodule]\n#[pyo3(name = \"_core\")]\nfn setup(m: &Bound<'_, PyModule>) {}\n"),
        ("fast.c", "PyMODINIT_FUNC PyInit_fast(void) { return 0; }\n"),
    ]);
    let expected = [
        "python-extension fast: shop/__init__.py:2 -> fast.c:1",
        "python-extension _core: shop/__init__.py:1 -> rust/lib.rs:3",
    ];
    assert_eq!(found, expected);
}

#[test]
fn napi() {
    let found = bridges(&[
        (
            "index.js",
            "const addon = require('./shop.node')\naddon.sumAll()\nconst { hash } = require('./shop.node')\nother.unused()\n",
        ),
        (
            "lib.rs",
            "#[napi]\npub fn sum_all() {}\n#[napi(js_name = \"hash\")]\nfn digest() {}\n#[napi]\nfn unused() {}\n",
        ),
    ]);
    assert_eq!(found, ["napi hash: index.js:3 -> lib.rs:4", "napi sumAll: index.js:2 -> lib.rs:2"]);
}

#[test]
fn jni() {
    let found = bridges(&[
        (
            "Codec.java",
            "package my_shop.io;\nclass Codec {\n  static class Raw {\n    native int read(int n);\n  }\n  native void close();\n}\n",
        ),
        ("Zip.kt", "package shop\nexternal fun pack()\n"),
        ("codec.h", "void Java_my_1shop_io_Codec_close(void);\n"),
        ("impl.c", "int Java_my_1shop_io_Codec_00024Raw_read__I(int n) { return n; }\n"),
        ("zip.rs", "pub extern \"system\" fn Java_shop_ZipKt_pack() {}\n"),
    ]);
    let expected = [
        "jni Java_my_1shop_io_Codec_00024Raw_read: Codec.java:4 -> impl.c:1",
        "jni Java_shop_ZipKt_pack: Zip.kt:2 -> zip.rs:1",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_test_and_the_program_that_it_launches() {
    let python = "import subprocess, sys\nSCRIPT = ROOT / 'tools' / 'sync.js'\n\
                  subprocess.run(['node', str(SCRIPT)])\nsubprocess.run([sys.executable, '-m', 'shop'])\n\
                  subprocess.run('pay --now', shell=True)\nsubprocess.run(['cat', 'tools/sync.js'])\n";
    let found = bridges(&[
        ("tests/test_all.py", python),
        ("tests/cli.rs", "fn run() { Command::new(env!(\"CARGO_BIN_EXE_pay\")).arg(\"x\"); }\n"),
        ("tools/sync.js", ""),
        ("other/sync.js", ""),
        ("shop/__init__.py", ""),
        ("shop/__main__.py", ""),
        ("Cargo.toml", "[package]\nname = \"pay\"\n"),
        ("src/main.rs", "fn main() {}\n"),
    ]);
    let expected = [
        "launch CARGO_BIN_EXE_pay: tests/cli.rs:1 -> src/main.rs:1",
        "launch shop: tests/test_all.py:4 -> shop/__main__.py:1",
        "launch pay: tests/test_all.py:5 -> src/main.rs:1",
        "launch tools/sync.js: tests/test_all.py:3 -> tools/sync.js:1",
    ];
    assert_eq!(found, expected);
}

#[test]
fn http_is_never_guessed() {
    let files = [("api.py", "@app.get('/users')\ndef users(): ...\n"), ("ui.ts", "fetch('/users')\n")];
    assert_eq!(bridges(&files), NONE);
    assert!(
        Sandbox::with(&files)
            .gb(&["graph"])
            .stdout
            .contains("HTTP, queues and shared files are never linked")
    );
}
