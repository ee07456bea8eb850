use crate::runtimes::local;

const FAIL: &str = "class Cart\n  def initialize = @lines = [1, :a, {'k' => nil}]\n  def inspect = puts('ran')\n  def fail(count)\n    doubled = count * 2\n    doubled / 0\n  ensure\n    puts 'ensure'\n  end\nend\n";

fn run(program: &str) -> crate::Observed {
    crate::run("ruby", "main.rb", &format!("{FAIL}{program}"))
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
fn a_storm_of_raises_leaves_the_raisers_locals() {
    assert_eq!(run("20_000.times { Integer('x') rescue nil }\nCart.new.fail(4)").local("count"), "4");
}

#[test]
fn handled_errors_and_exits_leave_nothing() {
    for program in ["Cart.new.fail(1) rescue exit 3", "abort 'stop'", "raise Interrupt"] {
        run(program).none();
    }
}
