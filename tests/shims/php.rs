use crate::runtimes::{local, own_frame};

const FAIL: &str = "<?php\nenum Plan { case Team; }\nclass Cart {\n  private array $lines = [1, 2.5];\n  function __debugInfo() { echo 'ran'; }\n  function __destruct() { echo 'gone'; }\n  \
    function fail(int $count, string $password = 'hunter22') {\n    [$doubled, $row] = [$count * 2, ['plan' => Plan::Team, 'day' => new DateTime('2024-02-29')]];\n    return intdiv($count, 0);\n  }\n}\n";

fn run(program: &str) -> crate::Observed {
    crate::run("php", "main.php", &format!("{FAIL}{program}"))
}

#[test]
fn locals_also_with_the_programs_own_handler() {
    for handler in [
        "",
        "set_exception_handler(function ($error) { echo 'mine'; exit(3); });",
        "set_exception_handler(fn () => print 'mine');",
    ] {
        let seen = run(&format!("{handler}\ntry {{ (new Cart)->fail(21); }} finally {{ echo 'finally'; }}"));
        assert_eq!(
            ["$doubled", "$password", "$row", "$this"].map(|name| seen.local(name)),
            [
                "42",
                "<redacted>",
                "{'plan' => Plan::Team, 'day' => DateTime(2024-02-29 00:00:00)}",
                "Cart{lines: [1, 2.5]}"
            ]
        );
        assert_eq!((seen.message(), &own_frame(seen.only())["line"]), ("Division by zero", &9.into()));
    }
}

#[test]
fn causes_keep_their_own_locals() {
    let seen = run(
        "try { (new Cart)->fail(3); } catch (Error $error) { throw new RuntimeException('wrapped', 0, $error); }",
    );
    assert_eq!(seen.only()["process"]["program"], "main.php");
    assert_eq!(local(&seen.only()["exception"]["chain"][0], "$count"), "3");
}

#[test]
fn fatal_errors() {
    assert_eq!(
        run("function stop($why) { trigger_error('stop', E_USER_ERROR); }\nstop(7);").local("$why"),
        "7"
    );
    let exhausted = run("ini_set('memory_limit', '8M');\nstr_repeat('x', 1 << 30);");
    assert!(
        exhausted.message().starts_with("Allowed memory size") && own_frame(exhausted.only())["line"] == 13
    );
}

#[test]
fn caught_exceptions_leave_nothing_and_keep_nothing_alive() {
    run("try { (new Cart)->fail(1); } catch (Error) {}\necho 'after';\nexit(3);").none();
    let storm = run(
        "for ($n = 0; $n < 20000; $n++) try { intdiv($n, 0); } catch (Error) {}\nthrow new LogicException('last: one');",
    );
    assert_eq!((seen_type(&storm), storm.message()), ("LogicException", "last: one"));
}

#[test]
fn large_locals_of_dropped_errors_are_not_kept_alive() {
    let seen = run("function hold() { $buffer = str_repeat('x', 10_000_000); throw new Exception(); }
        for ($n = 0; $n < 30; $n++) try { hold(); } catch (Exception) {}
        preg_match('/VmHWM:\\s*(\\d+)/', file_get_contents('/proc/self/status'), $peak);
        var_export([memory_get_usage() < 5e6, $peak[1] < 100_000] === [true, true]);");
    assert_eq!(seen.run.stdout, "true");
}

#[test]
fn a_new_exception_at_a_freed_address_is_not_taken_for_the_old() {
    let seen = run("function made($why) { return new LogicException($why); }
        function first($count) { throw made('first'); }
        function second($count) { throw made('second'); }
        try { first(1); } catch (Exception) {}
        second(2);");
    assert_eq!((seen.message(), seen.local("$count")), ("second", "2"));
}

#[test]
fn a_sensitive_parameter_is_hidden() {
    let seen = run("function open($user, #[SensitiveParameter] $words, #[SensitiveParameter] ...$more) {
          $wrapped = new SensitiveParameterValue(strrev('tevlev'));
          throw new Exception('refused');
        }
        open('ana', strrev('edalamram'), strrev('tocirpa'));");
    assert_eq!(
        ["$user", "$words", "$more"].map(|name| seen.local(name)),
        ["'ana'", "<redacted>", "<redacted>"]
    );
    assert!(["velvet", "marmalade", "apricot"].iter().all(|word| !seen.on_disk.contains(word)));
}

fn seen_type(seen: &crate::Observed) -> &str {
    seen.only()["exception"]["type"].as_str().unwrap()
}
