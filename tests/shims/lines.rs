//! The constants that a failing line names, and the key that it misses.

use crate::runtimes::{global, lookup, versions};
use crate::support::Sandbox;
use crate::{both, run};

fn on_each(package: &str) -> Vec<String> {
    let installed =
        versions(package, &format!("bin/{package}")).into_iter().map(|it| it.to_str().unwrap().to_owned());
    installed.chain([package.to_owned()]).collect()
}

#[test]
fn ruby() {
    let program = "module Shop\n  RATES = { golden: 1 }.freeze\n  SEATS = 3\n  private_constant :SEATS\n  autoload :UNLOADED, 'absent'
  def self.price(plan)\n    RATES[plan] * SEATS || UNLOADED\n  end\nend\nShop.price(:gold)\n";
    for ruby in on_each("ruby") {
        let seen = both(&Sandbox::with(&[("main.rb", program)]), &[&ruby, "main.rb"]);
        assert_eq!(
            (lookup(seen.only()), global(seen.only(), "SEATS")),
            ("RATES :gold :golden".into(), "3".into())
        );
        assert!(
            seen.message().contains("for nil") && seen.run.stderr.contains(seen.message()),
            "{}",
            seen.message()
        );
    }
}

#[test]
fn php() {
    let program = "<?php\nconst SEATS = 3;\nclass Shop {\n  const RATES = ['golden' => 1];\n  static function price($plan) {
    return SEATS / @self::RATES[$plan];\n  }\n}\nShop::price('gold');\n";
    let seen = run("php", "main.php", program);
    assert_eq!((lookup(seen.only()), global(seen.only(), "SEATS")), ("RATES gold golden".into(), "3".into()));
}

#[test]
fn lua() {
    let seen = run(
        "lua5.4",
        "main.lua",
        "RATES, SEATS = { golden = 1 }, 3\nlocal function price(plan)\n  return RATES[plan] * SEATS\nend\nprice('gold')\n",
    );
    assert_eq!((lookup(seen.only()), global(seen.only(), "SEATS")), ("RATES gold golden".into(), "3".into()));
}
