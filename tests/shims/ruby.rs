use crate::runtimes::{local, own_frame, versions};
use crate::support::Sandbox;

const FAIL: &str = "class Cart\n  def initialize = @lines = [1, :a, {'k' => nil}]\n  def inspect = puts('ran')\n  def fail(count)\n    doubled = count * 2\n    doubled / 0\n  ensure\n    puts 'ensure'\n  end\nend\n";

fn run(program: &str) -> crate::Observed {
    crate::run("ruby", "main.rb", &format!("{FAIL}{program}"))
}

#[test]
fn the_newest_ruby_has_values_too() {
    for ruby in versions("ruby", "bin/ruby") {
        let seen = crate::run(
            ruby.to_str().unwrap(),
            "main.rb",
            &format!("{FAIL}Thread.new {{ Cart.new.fail(2) }}.join"),
        );
        assert_eq!(seen.local("doubled"), "4");
    }
}

#[test]
fn locals_and_the_fields_of_self() {
    let seen = run("cart = Cart.new\npassword = 'hunter' + '22'\nwhen_ = Time.at(0).utc\ncart.fail(21)");
    assert_eq!(
        [seen.local("doubled"), seen.local("@lines"), seen.message()],
        ["42", "[1, :a, {\"k\" => nil}]", "divided by 0"]
    );
    let top = &seen.only()["frames"][0]["locals"];
    assert_eq!(
        [&top["cart"], &top["password"], &top["when_"]],
        ["Cart(@lines=[1, :a, {\"k\" => nil}])", "<redacted>", "1970-01-01 00:00:00 UTC"]
    );
}

#[test]
fn a_failure_inside_a_library_has_the_projects_locals() {
    let seen = run("require 'json'\ndef load_order(text) = JSON.parse(text)\nload_order('{')");
    assert_eq!(
        (seen.local("text"), &seen.only()["exception"]["type"]),
        ("\"{\"", &"JSON::ParserError".into())
    );
}

#[test]
fn threads_and_causes() {
    assert_eq!(
        run("thread = Thread.new { Cart.new.fail(1) }\nThread.pass while thread.alive?").local("count"),
        "1"
    );
    assert_eq!(run("Thread.new { Cart.new.fail(2) }.join").local("count"), "2");
    let wrapped = run("begin\n  Cart.new.fail(3)\nrescue ZeroDivisionError\n  raise 'wrapped'\nend");
    assert_eq!(local(&wrapped.only()["exception"]["chain"][0], "count"), "3");
}

#[test]
fn a_storm_of_raises_leaves_room_for_another_and_its_own_card_says_why_it_has_no_values() {
    let storm = "def parse(text) = Integer(text)\n20_000.times { parse('x') rescue nil }\n";
    assert_eq!(run(&format!("{storm}Cart.new.fail(4)")).local("count"), "4");
    let spent = run(&format!("{storm}parse('last')"));
    let has_its_own = own_frame(spent.only())["locals"]["text"] == "\"last\"";
    assert!(has_its_own || spent.only()["values_missing"].as_str().unwrap().contains("time budget"));
}

#[test]
fn large_locals_of_dropped_errors_are_not_kept_alive() {
    let seen = run("def hold\n  buffer = 'x' * 10_000_000\n  raise 'dropped'\nend
        errors = Thread.new { Array.new(30) { hold rescue $! } }.value
        3.times { GC.start }
        puts ObjectSpace.each_object(String).count { |it| it.bytesize == 10_000_000 }");
    assert_eq!(seen.run.stdout, "0\n");
}

#[test]
fn each_thread_that_starts_looks_at_few_others() {
    let program = "$looks = 0\nclass Thread\n  alias usual status\n  def status = ($looks += 1; usual)\nend
        doomed = Thread.new { Cart.new.fail(5) }
        Thread.pass while doomed.alive?
        Array.new(1000) { Thread.new { sleep } }.each { |it| Thread.pass until it.stop? }
        puts $looks < 20_000";
    let seen = run(program);
    assert_eq!((seen.run.stdout.as_str(), seen.local("count")), ("ensure\ntrue\n", "5"));
}

#[test]
fn one_helper_failing_for_two_callers_is_two_failures() {
    let seen = run("def usual = Cart.new.fail(1)\ndef rare = Cart.new.fail(1)
        [*[:usual] * 15, :rare].each { |name| thread = Thread.new { send(name) }; Thread.pass while thread.alive? }");
    let groups: std::collections::BTreeSet<_> = seen.records.iter().map(|it| it["group"].as_str()).collect();
    assert_eq!(groups.len(), 2);
}

#[test]
fn a_timeout_that_lands_in_the_hook_still_reaches_the_program() {
    let program = "require 'timeout'\ndef busy(rows = Array.new(50) { [1] * 50 }) = Integer('x')
        20.times { Timeout.timeout(0.01, IOError) { loop { begin; busy; rescue ArgumentError; end } } rescue print $!.class }
        20.times { Timeout.timeout(0.01) { loop { begin; busy; rescue ArgumentError; end } } rescue print $!.class }";
    let sandbox = Sandbox::with(&[("main.rb", program)]);
    let seen = crate::both(&sandbox, &["env", "GB_LOCALS=1", "timeout", "20", "ruby", "main.rb"]);
    assert_eq!(seen.run.stdout, "IOError".repeat(20) + &"Timeout::Error".repeat(20));
}

#[test]
fn handled_errors_and_exits_leave_nothing() {
    for program in [
        "Cart.new.fail(1) rescue nil; exit 3",
        "Cart.new.fail(1) rescue exit",
        "abort 'stop'",
        "raise Interrupt",
    ] {
        run(program).none();
    }
}

#[test]
fn a_failure_whose_raise_was_passed_over_has_its_frames() {
    assert!(run("require 'absent'").only()["values_missing"].as_str().unwrap().contains("LoadError"));
    let sandbox =
        Sandbox::with(&[("main.rb", "Thread.new { raise 'x' }.tap { sleep 0.2 }\nraise Interrupt")]);
    assert_eq!(crate::both(&sandbox, &["env", "GB_LOCALS=0", "ruby", "main.rb"]).message(), "x");
}
