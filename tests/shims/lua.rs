use crate::both;
use crate::support::Sandbox;

const FAIL: &str = "local rate = 1.5\nlocal function fail(count, how)\n  local order = setmetatable({ lines = { 1, 'a' } }, { __index = print, __pairs = print, __len = print })\n  \
    local total = count * rate\n  how()\nend\n";

fn run(program: &str) -> crate::Observed {
    crate::run("lua5.4", "main.lua", &format!("{FAIL}{program}"))
}

#[test]
fn locals_and_upvalues_at_every_kind_of_error() {
    for (how, message) in [
        ("error", "nil"),
        ("nil", "main.lua:5: attempt to call a nil value (local 'how')"),
        ("load('error({ code = 7 })')", "{\"code\" = 7}"),
        ("load('error(setmetatable({}, { __tostring = function() print(1) return \"x\" end }))')", "{}"),
    ] {
        let seen = run(&format!("fail(2, {how})"));
        let frame = seen.only()["frames"]
            .as_array()
            .unwrap()
            .iter()
            .find(|frame| frame["function"] == "fail")
            .unwrap();
        assert_eq!(
            ["total", "rate", "order"].map(|name| &frame["locals"][name]),
            ["3.0", "1.5", "{\"lines\" = [1, \"a\"]}"]
        );
        assert_eq!(seen.message(), message);
    }
}

#[test]
fn a_script_after_options_and_no_hook_left_behind() {
    let sandbox = Sandbox::with(&[("main.lua", "print(debug.gethook())\nlocal count = 3\nerror('stop')")]);
    assert_eq!(both(&sandbox, &["lua5.4", "-e", "x = 1", "main.lua"]).local("count"), "3");
    assert_eq!(both(&sandbox, &["lua5.4", "-e", "error('stop')"]).records.len(), 1);
}

#[test]
fn handled_errors_and_exits_leave_nothing() {
    run("pcall(fail, 1, error) os.exit(3)").none();
}

#[test]
fn large_locals_of_dropped_errors_are_not_kept_alive() {
    let seen =
        run("for _ = 1, 30 do pcall(function() local buffer = ('x'):rep(1e7) error('dropped') end) end
        collectgarbage() print(collectgarbage('count') < 1000)");
    assert_eq!(seen.run.stdout, "true\n");
}
