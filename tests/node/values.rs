//! How values are read.

use crate::support::Sandbox;
use crate::{in_project, on_each};

#[test]
fn built_in_types_read_as_people_know_them() {
    let cases = [
        ("[1, -2.5, 10n, null, undefined, Symbol('s')]", "[1, -2.5, 10n, null, undefined, Symbol(s)]"),
        ("new Map([['a', new Set([1])]])", "Map{'a' => Set{1}}"),
        (
            "[new Date(0), /a+/, new URL('https://bob:hunter22@example.com/')]",
            "[1970-01-01T00:00:00.000Z, /a+/, URL(https://bob:<redacted>@example.com/)]",
        ),
        ("[Buffer.from('a\\n'), new Float32Array(1), main]", "[b'a\\n', Float32Array[0], [Function main]]"),
        ("new (class Order { id = 7; apiKey = 'abc' })()", "Order{id: 7, apiKey: <redacted>}"),
        ("'a\\ud800'", "'a\u{fffd}'"),
        ("new Array(3e7).fill(0, 0, 10)", "[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, …29999990 more]"),
        ("((list) => (list.push(list), list))([])", "[<cycle to Array>]"),
    ];
    let body: String =
        cases.iter().enumerate().map(|(at, (value, _))| format!("  const v{at} = {value};\n")).collect();
    on_each(
        "main.js",
        &format!("const RATES = {{ a: 1 }};\nfunction main() {{\n{body}  RATES.b.c;\n}}\nmain()"),
        |seen| {
            cases
                .iter()
                .enumerate()
                .for_each(|(at, (_, shown))| assert_eq!(seen.local(&format!("v{at}")), *shown));
            assert!(seen.on_disk.contains("\"globals\":{\"RATES\""));
        },
    );
}

#[test]
fn a_local_that_was_optimised_out_is_not_undefined() {
    let program = "function hot(n) {
  const dead = n * 3;
  const sum = dead + 1;
  if (n < 0) throw new Error('negative');
  return sum;
}
%PrepareFunctionForOptimization(hot); hot(1); hot(2); %OptimizeFunctionOnNextCall(hot); hot(3);
hot(-1)";
    in_project(&Sandbox::with(&[("main.js", program)]), &["--allow-natives-syntax", "main.js"], |seen| {
        assert_eq!(seen.local("dead"), "<optimised out, or not yet set>");
    });
    on_each("main.js", "function cold() { let unset; unset.x; const later = 1 }\ncold()", |seen| {
        assert_eq!(
            ["unset", "later"].map(|it| seen.local(it)),
            ["undefined", "<optimised out, or not yet set>"]
        );
    });
}

#[test]
fn values_are_those_of_the_throw() {
    let program = "const cart = ['tea'];\nfunction pay(items) { throw new Error('declined') }\ntry { pay(cart) } finally { cart.pop() }";
    on_each("main.js", program, |seen| assert_eq!(seen.local("items"), "['tea']"));
}

#[test]
fn no_getter_trap_or_to_json_runs() {
    let program = "const trap = () => console.log('ran');
Object.prototype.toJSON = trap;
class Row { id = 7; get total() { trap() } toString() { trap() } get [Symbol.toStringTag]() { trap() }
  check() {
    const proxy = new Proxy({}, new Proxy({}, { get: () => trap }));
    const lazy = { get value() { trap() } }, heir = Object.create(proxy);
    const map = new (class Odd extends Map { entries = undefined; get size() { trap() } })([[1, 2]]);
    throw new Error('stop');
  }
}
new Row().check();";
    on_each("main.js", program, |seen| {
        assert_eq!(
            ["this", "proxy", "lazy", "heir", "map"].map(|it| seen.local(it)),
            ["Row{id: 7}", "<Proxy>", "{value: <getter>}", "{}", "Odd{1 => 2}"]
        );
    });
}

#[test]
fn a_requests_credentials_are_nowhere_on_disk() {
    let program = "const http = require('http'), secret = (n) => [...'t3rc3s'].reverse().join('') + n;
const server = http.createServer((req) => { const raw = req.rawHeaders; throw new Error(`refused ${raw[1]}`) });
server.listen(0, '127.0.0.1', () => http.get({ host: '127.0.0.1', port: server.address().port, setHost: false,
  headers: { 'X-Api-Key': secret(1), Cookie: `sid=${secret(2)}`, Host: 'shop.invalid' } }));";
    on_each("main.js", program, |seen| {
        assert!(
            seen.local("raw")
                .contains("'X-Api-Key', <redacted>, 'Cookie', <redacted>, 'Host', 'shop.invalid'")
        );
        assert!(!seen.on_disk.contains("s3cr3t"), "{}", seen.on_disk);
    });
}

#[test]
fn a_missing_key_has_its_nearest_and_the_constant_is_shown() {
    let data = "const RATES = Object.fromEntries([...Array(300).keys(), 'golden'].map((key) => [key, { price: 1 }]));\nconst BY_ID = new Map([['7', 1]]);\n";
    for (line, expected) in [
        ("RATES[order.plan].price", "RATES gold golden"),
        ("RATES.gold.price", "RATES gold golden"),
        ("BY_ID.get(order.plan).price", "BY_ID gold 7"),
        ("RATES.golden.price.x.y", ""),
    ] {
        on_each(
            "main.js",
            &format!("{data}function price(order) {{\n  return {line};\n}}\nprice({{ plan: 'gold' }});"),
            |seen| {
                assert_eq!(crate::runtimes::lookup(seen.only()), expected);
                assert!(
                    crate::runtimes::global(seen.only(), line.split(['[', '.']).next().unwrap())
                        .contains('1')
                );
            },
        );
    }
}

#[test]
fn under_tsx_a_renamed_local_has_the_sources_name() {
    let program = "const order = { id: 1 };\nfunction price(order: { id: number }, sha256: string) {\n  throw new Error(`${order.id} ${sha256}`);\n}\nprice({ id: order.id + 1 }, 'x');\n";
    let sandbox = crate::support::Sandbox::with(&[("main.ts", program)]);
    let tsx = crate::runtimes::tools().join("npm/node_modules/tsx/dist/cli.mjs");
    let seen = crate::armed_run(&sandbox, &[tsx.to_str().unwrap(), "main.ts"], &[]);
    assert_eq!(
        crate::runtimes::own_frame(seen.only())["locals"],
        serde_json::json!({"order": "{id: 2}", "sha256": "'x'"})
    );
}

#[test]
fn an_addon_that_fails_to_load_may_be_a_threads_first_throw() {
    let program = "const { Worker, isMainThread } = require('worker_threads');
try { process.dlopen({ exports: {} }, '/absent.node'); } catch (error) { console.log(error.code); }
if (isMainThread) new Worker(__filename);";
    on_each("main.js", program, |seen| assert_eq!(seen.run.stdout, "ERR_DLOPEN_FAILED\n".repeat(2)));
}
