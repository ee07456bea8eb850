//! Imports resolve as each toolchain resolves them, and cycles count at each language's unit.

use serde_json::json;

use crate::support::Sandbox;
use crate::{NONE, blockers, edges, edges_in, report};

#[test]
fn go_follows_its_workspace_and_replacements_and_no_other_module() {
    let main = "package main\nimport (\n\"example.com/lib/v2/money\"\nold \"example.com/old\"\n\"example.com/far\"\n\"errors\"\n)\n\
                func main() { cash.Round(); old.F(); far.F(); errors.New(\"\"); setUp() }\n";
    let found = edges(&[
        ("go.work", "go 1.22\nuse (\n\t./app // ours\n\t./lib\n)\n"),
        ("app/go.mod", "module example.com/app\nreplace example.com/old v1.0.0 => ../fork\n"),
        ("app/main.go", main),
        ("app/setup.go", "package main\nfunc setUp() {}\n"),
        ("app/errors/errors.go", "package errors\nfunc New(string) {}\n"),
        ("lib/go.mod", "module \"example.com/lib/v2\"\n"),
        ("lib/money/round.go", "package cash\nfunc Round() {}\n"),
        ("lib/money/unused.go", "package cash\nfunc Other() {}\n"),
        ("fork/go.mod", "module example.com/old\n"),
        ("fork/old.go", "package old\nfunc F() {}\n"),
        ("far/go.mod", "module example.com/far\n"),
        ("far/far.go", "package far\nfunc F() {}\n"),
    ]);
    assert_eq!(
        found,
        ["app.main -> app.setup implicit", "app.main -> fork.old", "app.main -> lib.money.round"]
    );
}

#[test]
fn files_of_one_go_package_and_its_external_tests_make_no_cycle() {
    let sandbox = Sandbox::with(&[
        ("go.mod", "module shop\n"),
        ("a/one.go", "package a\nfunc One() { Two() }\n"),
        ("a/two.go", "package a\nfunc Two() { One() }\n"),
        ("a/a_test.go", "package a_test\nimport \"shop/b\"\nfunc f() { b.B() }\n"),
        ("b/b.go", "package b\nimport \"shop/a\"\nfunc B() { a.One() }\n"),
    ]);
    assert_eq!(blockers(&sandbox, &[]), NONE);
    sandbox.write(".gb-boundaries", "a.one -/-> a.two\n");
    assert_eq!(blockers(&sandbox, &[])[0], "a/one.go:2 a.one uses a.two, against a.one -/-> a.two");
}

#[test]
fn rust_follows_workspaces_re_exports_globs_and_path_attributes() {
    let found = edges(&[
        (
            "Cargo.toml",
            "[workspace]\nmembers = [\"*\"]\n[workspace.dependencies]\nshop-core = { path = \"core\" }\n",
        ),
        ("core/Cargo.toml", "[package]\nname = \"shop-core\"\nedition = \"2021\"\n"),
        (
            "core/src/lib.rs",
            "mod money;\n#[path = \"odd/place.rs\"]\nmod tax;\npub use money::Money as Cash;\npub use tax::*;\n",
        ),
        ("core/src/money.rs", "pub struct Money;\n"),
        ("core/src/odd/place.rs", "pub fn rate() {}\n"),
        (
            "cli/Cargo.toml",
            "[package]\nname = \"cli\"\nedition = \"2021\"\n[dependencies]\nshop-core.workspace = true\n",
        ),
        ("cli/src/bin/pay.rs", "use shop_core::Cash;\nuse money::Other;\nfn main() { shop_core::rate(); }\n"),
    ]);
    let expected = [
        "cli.src.bin.pay -> core.src.money",
        "cli.src.bin.pay -> core.src.odd.place implicit",
        "core.src.lib -> core.src.money",
        "core.src.lib -> core.src.odd.place",
    ];
    assert_eq!(found, expected);
}

#[test]
fn modules_of_one_crate_and_dev_dependencies_make_no_cycle() {
    let sandbox = Sandbox::with(&[
        (
            "Cargo.toml",
            "[package]\nname = \"shop\"\nedition = \"2021\"\n[dev-dependencies]\nkit = { path = \"kit\" }\n",
        ),
        ("src/lib.rs", "pub mod a;\nmod b;\n#[cfg(test)]\nmod tests { use kit::fake; }\n"),
        ("src/a/mod.rs", "pub fn f() { crate::b::g() }\n"),
        ("src/b.rs", "use super::a::f;\npub fn g() { f() }\n"),
        (
            "kit/Cargo.toml",
            "[package]\nname = \"kit\"\nedition = \"2021\"\n[dependencies]\nshop = { path = \"..\" }\n",
        ),
        ("kit/src/lib.rs", "pub fn fake() { shop::a::f() }\n"),
    ]);
    let found = edges_in(&report(&sandbox, &[]));
    assert!(
        ["a -> b implicit", "b -> a", "kit.src.lib -> a implicit"]
            .iter()
            .all(|it| found.contains(&it.to_string())),
        "{found:?}"
    );
    assert_eq!(blockers(&sandbox, &[]), NONE);
}

#[test]
fn jvm_languages_share_packages_wherever_their_files_lie() {
    let sandbox = Sandbox::with(&[
        (
            "a/Cart.java",
            "package shop;\nimport java.util.List;\nclass Cart { Item item; List<Price> prices; }\n",
        ),
        ("b/Model.kt", "package shop\nclass Item(val cart: Cart)\n"),
        ("c/Price.scala", "package shop\nclass Price\n"),
        ("c/List.java", "package shop;\nclass List {}\n"),
    ]);
    let expected = ["a.Cart -> b.Model implicit", "a.Cart -> c.Price implicit", "b.Model -> a.Cart implicit"];
    assert_eq!(edges_in(&report(&sandbox, &[])), expected);
    assert_eq!(blockers(&sandbox, &[]), NONE);
}

#[test]
fn a_class_added_to_an_old_package_cycle_passes_and_a_third_package_blocks() {
    let sandbox = Sandbox::with(&[
        ("a/A.java", "package a;\nimport b.B;\npublic class A {}\n"),
        ("b/B.java", "package b;\nimport a.A;\npublic class B {}\n"),
    ]);
    sandbox.commit("start");
    sandbox.write("a/More.java", "package a;\nimport b.B;\nclass More {}\n");
    assert_eq!(blockers(&sandbox, &["--since", "HEAD"]), NONE);
    sandbox.write("a/More.java", "package a;\nimport c.C;\nclass More {}\n");
    sandbox.write("c/C.java", "package c;\nimport a.A;\npublic class C {}\n");
    let expected = ["a/More.java:2 cycle between packages: a -> c -> a"];
    assert_eq!(blockers(&sandbox, &["--since", "HEAD"]), expected);
}

#[test]
fn csharp_sees_outer_namespaces_and_its_own_project_s_global_usings() {
    let found = edges(&[
        ("Web/Web.csproj", "<Project><ItemGroup><Using Include=\"Shop.Tax\" /></ItemGroup></Project>"),
        ("Web/Usings.cs", "global using Shop.Money;\n"),
        ("Web/Page.cs", "namespace Shop.Web;\n[Audit] class Page { Cash cash; Rate rate; }\n"),
        ("Core/Core.csproj", "<Project />"),
        ("Core/Audit.cs", "namespace Shop;\nclass AuditAttribute { Cash foreign; }\n"),
        ("Core/Cash.cs", "namespace Shop.Money;\nclass Cash {}\n"),
        ("Core/Rate.cs", "namespace Shop.Tax;\nclass Rate {}\n"),
    ]);
    let expected = [
        "Web.Page -> Core.Audit implicit",
        "Web.Page -> Core.Cash implicit",
        "Web.Page -> Core.Rate implicit",
        "Web.Usings -> Core.Cash",
    ];
    assert_eq!(found, expected);
}

#[test]
fn the_compilation_database_decides_between_headers_of_one_name() {
    let sandbox = Sandbox::with(&[
        ("main.c", "#include \"config.h\"\n#include <string.h>\n"),
        ("linux port/config.h", ""),
        ("windows/config.h", ""),
        ("compat/string.h", ""),
    ]);
    let undecided = report(&sandbox, &[]);
    assert_eq!(edges_in(&undecided), NONE);
    assert_eq!(undecided["unresolved_imports"][0]["import"], "config.h");
    let command = json!([{"directory": sandbox.project.join("build"), "file": "../main.c", "command": "cc -I '../linux port' -c ../main.c"}]);
    sandbox.write("build/compile_commands.json", command.to_string());
    assert_eq!(edges_in(&report(&sandbox, &[])), ["main -> linux port.config"]);
}

#[test]
fn two_c_files_that_use_each_other_s_header_make_no_cycle() {
    let sandbox = Sandbox::with(&[
        ("a.c", "#include \"b.h\"\n"),
        ("b.c", "#include \"a.h\"\n"),
        ("a.h", ""),
        ("b.h", ""),
    ]);
    assert_eq!(edges_in(&report(&sandbox, &[])), ["a -> b", "b -> a"]);
    assert_eq!(blockers(&sandbox, &[]), NONE);
}

#[test]
fn composer_s_map_chooses_between_classes_of_one_name() {
    let found = edges(&[
        ("composer.json", r#"{"autoload": {"psr-4": {"Shop\\": "lib/"}}}"#),
        ("lib/Money.php", "<?php\nnamespace Shop;\nclass Money {}\n"),
        ("web/legacy/Money.php", "<?php\nnamespace Shop;\nclass Money {}\n"),
        ("web/helpers.php", "<?php\nfunction greet() {}\n"),
        (
            "web/page.php",
            "<?php\nnamespace Web;\nuse Shop\\{Money, Gone};\nrequire dirname(__DIR__) . '/boot.php';\ngreet();\n",
        ),
        ("boot.php", "<?php\nrequire __DIR__ . '/vendor/autoload.php';\n"),
    ]);
    assert_eq!(found, ["web.page -> boot", "web.page -> lib.Money", "web.page -> web.helpers implicit"]);
}

#[test]
fn ruby_follows_load_paths_and_autoloaded_constants() {
    let sandbox = Sandbox::with(&[
        ("gems/money/money.gemspec", "Gem::Specification.new { |s| s.require_paths = %w[code] }\n"),
        ("gems/money/code/money.rb", "class String; end\n"),
        (
            "app/models/order.rb",
            "require 'money'\nrequire 'json'\nclass Order\n  def owner = User.find(String.new)\nend\n",
        ),
        (
            "app/models/user.rb",
            "class User\n  autoload :Json, './app/models/json'\n  def last = Order.last\nend\n",
        ),
        ("app/models/json.rb", ""),
    ]);
    let expected = [
        "app.models.order -> app.models.user implicit",
        "app.models.order -> gems.money.code.money",
        "app.models.user -> app.models.json deferred",
        "app.models.user -> app.models.order implicit",
    ];
    assert_eq!(edges_in(&report(&sandbox, &[])), expected);
    assert_eq!(blockers(&sandbox, &[]), NONE);
}

#[test]
fn lua_follows_rockspecs_and_init_files() {
    let found = edges(&[
        ("shop-1.0-1.rockspec", "build = { modules = { [\"shop.cash\"] = \"code/money.lua\" } }\n"),
        ("code/money.lua", ""),
        ("lua/ui/init.lua", ""),
        ("lua/late.lua", ""),
        ("table.lua", ""),
        (
            "main.lua",
            "require 'shop.cash'\npcall(require, 'ui')\nrequire 'table'\nlocal function f() require('late') end\n",
        ),
    ]);
    assert_eq!(found, ["main -> code.money", "main -> lua.late deferred", "main -> lua.ui.init"]);
}

#[test]
fn elixir_modules_that_only_call_each_other_make_no_cycle() {
    let sandbox = Sandbox::with(&[
        ("lib/a.ex", "defmodule Shop.A do\n  alias Shop.B\n  def f, do: B.Inner.g()\nend\n"),
        ("lib/b.ex", "defmodule Shop.B do\n  defmodule Inner do\n    def g, do: Shop.A.f()\n  end\nend\n"),
    ]);
    assert_eq!(edges_in(&report(&sandbox, &[])), ["lib.a -> lib.b implicit", "lib.b -> lib.a implicit"]);
    assert_eq!(blockers(&sandbox, &[]), NONE);
}

#[test]
fn dart_follows_path_dependencies_exports_and_parts() {
    let sandbox = Sandbox::with(&[
        (
            "app/pubspec.yaml",
            "name: app\ndependencies:\n  path: ^1.8.0\n  money:\n    path: ../money\n  http: any\n",
        ),
        (
            "app/lib/main.dart",
            "import 'dart:io';\nimport 'package:money/money.dart';\nimport 'package:http/http.dart';\npart 'view.dart';\npart 'main.g.dart';\n",
        ),
        ("app/lib/view.dart", "part of 'main.dart';\n"),
        ("money/pubspec.yaml", "name: money\n"),
        ("money/lib/money.dart", "export 'src/cash.dart';\n"),
        ("money/lib/src/cash.dart", ""),
        ("http/pubspec.yaml", "name: http\n"),
        ("http/lib/http.dart", ""),
    ]);
    let report = report(&sandbox, &[]);
    let expected = [
        "app.lib.main -> app.lib.view",
        "app.lib.main -> money.lib.money",
        "money.lib.money -> money.lib.src.cash",
    ];
    assert_eq!(edges_in(&report), expected);
    assert_eq!(report["unresolved_imports"], json!([]));
}

#[test]
fn files_of_one_swift_target_make_no_cycle() {
    let sandbox = Sandbox::with(&[
        ("Model/A.swift", "class A { var b: B? }\n"),
        ("View/B.swift", "class B { var a: A? }\n"),
    ]);
    assert_eq!(
        edges_in(&report(&sandbox, &[])),
        ["Model.A -> View.B implicit", "View.B -> Model.A implicit"]
    );
    assert_eq!(blockers(&sandbox, &[]), NONE);
}

#[test]
fn every_broken_manifest_is_named_and_the_rest_stands() {
    let sandbox = Sandbox::with(&[
        ("Cargo.toml", "[package"),
        ("go.mod", "go 1.22\n"),
        ("composer.json", "{"),
        ("pubspec.yaml", ": :\n"),
        ("Package.swift", "let package ="),
        ("app.csproj", "<Project"),
        ("compile_commands.json", "{}"),
        ("src/lib.rs", "mod util;\n"),
        ("src/util.rs", ""),
        ("a.go", "package a\n"),
        ("b.php", ""),
        ("c.dart", ""),
        ("d.cs", ""),
        ("e.c", ""),
    ]);
    let report = report(&sandbox, &[]);
    assert_eq!(edges_in(&report), ["lib -> util"]);
    let expected = [
        "Cargo.toml", "Package.swift", "app.csproj", "compile_commands.json", "composer.json", "go.mod",
        "pubspec.yaml",
    ];
    assert_eq!(Vec::from_iter(report["errors"].as_object().unwrap().keys()), expected);
}

#[test]
fn blind_spots_are_those_of_the_languages_present() {
    let sandbox = Sandbox::with(&[("a.go", "package a\n")]);
    let about = |sandbox: &Sandbox| -> Vec<String> {
        let spots = report(sandbox, &[])["blind_spots"].as_array().unwrap().clone();
        spots.iter().map(|it| it.as_str().unwrap().split(':').next().unwrap().to_owned()).collect()
    };
    assert_eq!(about(&sandbox), ["Go"]);
    sandbox.write("b.rb", "");
    assert_eq!(about(&sandbox), ["Go", "Ruby", "Between languages"]);
}
