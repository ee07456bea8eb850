//! The key that a failing line looked for, and the keys nearest to it.

use crate::runtimes::lookup;
use crate::support::Sandbox;
use crate::{on_each, one_python};

const DATA: &str = "import collections, enum, types
RATES = {f'plan{n}': n for n in range(3000)} | {'golden': 1}
SETTINGS = {'db': {'host': 'h', 'port': 1}}
order = types.SimpleNamespace(plan='gold', id=7)
";

#[test]
fn the_nearest_keys_are_found_past_the_limit_on_items() {
    on_each(&format!("{DATA}def price(order):\n    return RATES[order.plan] * 2\nprice(order)"), |seen| {
        assert_eq!(lookup(seen.only()), "RATES gold golden");
    });
}

#[test]
fn a_lookup_is_named_only_where_it_failed() {
    for (lines, expected) in [
        ("SETTINGS['db']['hots']", "SETTINGS['db'] hots host"),
        ("RATES[order.plan.lower()]", "RATES gold golden"),
        ("rate = RATES.get(order.plan)\n    rate * 2", "RATES gold golden"),
        ("by_id = {'7': 1, '900': 2}\n    by_id[order.id]", "by_id 7 7"),
        ("RATES['golden'] / 0", ""),
        ("RATES.get('gold', 1) / 0", ""),
        ("RATES['gold'] = 1 / 0", ""),
        ("unused = RATES.get('gold')\n    1 / 0", ""),
        ("plan = enum.Enum('Plan', {'G': 'golden'}, type=str).G\n    RATES[plan] / 0", ""),
    ] {
        let sandbox =
            Sandbox::with(&[("main.py", &format!("{DATA}def price(order):\n    {lines}\nprice(order)"))]);
        assert_eq!(lookup(one_python().run(&sandbox, |_| {}).only()), expected, "{lines}");
    }
}

#[test]
fn the_neighbours_of_a_secret_key_stay_off_the_disk() {
    let others = "{f'u{n}': n for n in range(200)} | {'zq8v' + 'k3mw7xt2': 1}";
    for lines in ["users = USERS\n    users[token]", "api_keys = USERS\n    api_keys['u']"] {
        let program = format!("USERS = {others}\ndef find(token):\n    {lines}\nfind('zq8v' + 'k3mw7xt9')");
        let seen = one_python().run(&Sandbox::with(&[("main.py", &program)]), |_| {});
        assert!(lookup(seen.only()).is_empty() && !seen.on_disk.contains("zq8vk3mw7"), "{}", seen.on_disk);
    }
}
