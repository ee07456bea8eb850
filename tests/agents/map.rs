use std::fs;
use std::process::{Child, Stdio};

use serde_json::json;

use crate::support::{Run, Sandbox};
use crate::{SHOP, driver, report, settled_shop, succeeded, worktree};

const MARKUP: &str = "</script><img src=x onerror=document.title=1><!--";

/// Ends the watcher even when the test fails.
struct Watcher(Child);

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn in_chromium(sandbox: &Sandbox, scenario: &str, watcher: Option<&Watcher>) {
    let mut browser = driver(sandbox, "map_browser.cjs");
    browser.envs(watcher.map(|watcher| ("WATCHER", watcher.0.id().to_string())));
    succeeded(Run::of(browser.arg(scenario).arg(sandbox.root.join("map.html"))));
}

#[test]
fn the_page_shows_every_layer_and_answers_mouse_and_keyboard() {
    let sandbox = settled_shop();
    for name in ["ana", "bea"] {
        sandbox.write(
            worktree(&sandbox, name).join("shop/cart.py"),
            SHOP[2].1.replace("return", &format!("return '{name}',")),
        );
    }
    sandbox.write(sandbox.root.join("ana.consola.log"), "said-on-the-console\n");
    sandbox.write("shop/left.py", "import shop.right\n\n\ndef go(it):\n    it.stop()\n");
    sandbox.write(
        "shop/right.py",
        format!("import shop.left\n\n\nclass Brake:\n    def stop(self):\n        \"{MARKUP}\"\n"),
    );
    sandbox.write("shop/<b>.py", "");
    sandbox.write(".gb-boundaries", "shop.web -/-> shop.cart\n");
    let capture = json!({
        "id": "20260101T000000-abcdef", "ts": "2026-01-01T00:00:00+00:00", "type": "KeyError", "path": "gone.json",
        "message": "a-captured-value", "project": sandbox.project, "where": format!("{}/shop/pricing.py:3", sandbox.project.display()),
    });
    sandbox.write(sandbox.history().join("index.jsonl"), format!("{capture}\n"));
    succeeded(sandbox.gb(&["who", "--html", "../map.html"]));
    let page = fs::read_to_string(sandbox.root.join("map.html")).unwrap();
    assert!(
        !page.contains("a-captured-value") && !page.contains("said-on-the-console") && !page.contains(MARKUP)
    );
    in_chromium(&sandbox, "tour", None);
    in_chromium(&sandbox, "phone", None);
}

#[test]
fn every_failure_is_placed_or_listed_with_its_suspects() {
    let views = "import low\n\n\ndef count():\n    return 1\n\n\ndef render():\n    size = count()\n    eval(compile('1 / size', 'page.html', 'eval'))\n\n\ndef other():\n    return {}[0]\n";
    // Its calls upwards would put it on top.
    let low =
        String::from_iter((0..9).map(|n| format!("def up{n}():\n    import views\n    views.other()\n")));
    let sandbox = Sandbox::with(&[("views.py", views), ("low.py", &low), ("page.html", "1 / size")]);
    sandbox.commit("start");
    let other = worktree(&sandbox, "ana");
    sandbox.write(other.join("views.py"), format!("{}{views}", "\n".repeat(9)));
    sandbox.write("views.py", views.replace("return 1", "return 0"));
    for (folder, code) in [
        (&sandbox.project, "views.render()"),
        (&other, "views.other()"),
        (&sandbox.project, "int('a-captured-value')"),
    ] {
        Run::of(
            sandbox
                .gb_command(&["run", "python3", "-B", "-c", &format!("import views; {code}")])
                .current_dir(folder),
        );
    }
    succeeded(sandbox.gb(&["who", "--html", "../map.html"]));
    assert!(!fs::read_to_string(sandbox.root.join("map.html")).unwrap().contains("captured-value"));
    in_chromium(&sandbox, "failures", None);
}

#[test]
fn routes_stand_on_their_handlers_and_are_found_by_their_paths() {
    let app = "from flask import Flask\n\napp = Flask(__name__)\n\n\n@app.get('/orders')\ndef listing():\n    pass\n\n\n@app.post('/orders/<id>/refund')\ndef repay(id):\n    pass\n\n\ndef helper():\n    pass\n";
    let sandbox = Sandbox::with(&[("web.py", app), ("other.py", "import web\n")]);
    sandbox.commit("start");
    succeeded(sandbox.gb(&["who", "--html", "../map.html"]));
    in_chromium(&sandbox, "routes", None);
}

#[test]
fn a_watched_page_stays_current_and_keeps_its_view() {
    let sandbox = settled_shop();
    let mut watch = sandbox.gb_command(&["who", "--html", "../map.html", "--watch", "0.2"]);
    let mut watcher = Watcher(watch.stdout(Stdio::null()).spawn().unwrap());
    in_chromium(&sandbox, "watch", Some(&watcher));
    assert_eq!(watcher.0.wait().unwrap().code(), Some(0));
}

#[test]
fn the_page_goes_to_the_history_unless_the_project_has_one() {
    let sandbox = settled_shop();
    let written = |more: &[&str]| {
        report(&sandbox, &[&["who"], more, &["--html"]].concat())["map"].as_str().unwrap().to_owned()
    };
    assert!(written(&[]).starts_with(sandbox.history().to_str().unwrap()));
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");

    let own = sandbox.write("mapa.html", "");
    let first_line = || fs::read_to_string(&own).unwrap().lines().next().unwrap().to_owned();
    let of_the_shop = format!("<!-- gb:alcance {}/shop -->", sandbox.project.display());
    assert_eq!((written(&["shop"]), first_line()), (own.display().to_string(), of_the_shop.clone()));
    written(&[]);
    assert_eq!(first_line(), of_the_shop, "the page remembers its folder");

    let other = worktree(&sandbox, "ana");
    fs::copy(&own, other.join("mapa.html")).unwrap();
    succeeded(Run::of(sandbox.gb_command(&["who", "--html"]).current_dir(&other)));
    assert!(
        fs::read_to_string(other.join("mapa.html"))
            .unwrap()
            .starts_with(&format!("<!-- gb:alcance {} -->", other.display()))
    );

    assert_eq!(sandbox.gb(&["who", "--html", "mail.py"]).code, Some(2));
    assert_eq!(fs::read_to_string(sandbox.project.join("mail.py")).unwrap(), SHOP[4].1);
}
