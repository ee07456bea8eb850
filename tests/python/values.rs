//! How values are read: as people know them, within bounds, and without running the program's code.

use crate::runtimes::own_frame;
use crate::support::Sandbox;
use crate::{on_each, one_python};

const DEFINITIONS: &str = "
import collections, dataclasses, datetime, decimal, enum, fractions, pathlib, re, uuid
class Colour(enum.Enum): RED = 1
class Level(enum.IntEnum): HIGH = 3
class Slotted:
    __slots__ = ('x', 'unset')
    def __init__(self): self.x = 1
@dataclasses.dataclass
class Order:
    id: int
    lines: list
Point = collections.namedtuple('Point', 'x y')
";

#[test]
fn shipped_types_read_as_people_know_them() {
    let cases = [
        ("None", "None"),
        ("(1.5, True, -2j, b'a\\xff', (1,))", "(1.5, True, (-0-2j), b'a\\xff', (1,))"),
        ("[set(), {1}, {'k': \"it's\"}, range(3)]", "[set(), {1}, {'k': \"it's\"}, range(0, 3)]"),
        ("datetime.date(2024, 2, 29)", "datetime.date(2024, 2, 29)"),
        (
            "datetime.datetime(2024, 1, 2, 3, 4, tzinfo=datetime.timezone.utc)",
            "datetime.datetime(2024, 1, 2, 3, 4, tzinfo=datetime.timezone.utc)",
        ),
        ("datetime.timedelta(days=2)", "datetime.timedelta(days=2)"),
        ("decimal.Decimal('19.99')", "Decimal('19.99')"),
        ("fractions.Fraction(1, 3)", "Fraction(1, 3)"),
        ("pathlib.Path('/srv') / 'café' / 'a.txt'", "PosixPath('/srv/café/a.txt')"),
        ("uuid.UUID(int=255)", "UUID('00000000-0000-0000-0000-0000000000ff')"),
        ("[Colour.RED, Level.HIGH]", "[Colour.RED, Level.HIGH]"),
        ("Order(7, [Point(1, 2), Slotted()])", "Order(id=7, lines=[Point(x=1, y=2), Slotted(x=1)])"),
        ("collections.deque([1, 2])", "deque[1, 2]"),
        ("collections.Counter('aab')", "Counter{'a': 2, 'b': 1}"),
        ("re.compile('a+')", "re.compile('a+')"),
        (
            "[len, Order, re, KeyError('k')]",
            "[<function len>, <class Order>, <module re>, KeyError(args=('k',))]",
        ),
    ];
    let body: String =
        cases.iter().enumerate().map(|(at, (value, _))| format!("    v{at} = {value}\n")).collect();
    on_each(&format!("{DEFINITIONS}def main():\n{body}    1 / 0\nmain()"), |seen| {
        cases
            .iter()
            .enumerate()
            .for_each(|(at, (_, shown))| assert_eq!(seen.local(&format!("v{at}")), *shown));
        let date = serde_json::json!({"kind": "literal", "type": "date", "module": "datetime", "text": cases[3].1, "data": "2024-02-29"});
        assert_eq!(own_frame(seen.only())["values"]["v3"], date);
    });
}

#[test]
fn none_of_the_programs_code_runs() {
    let program = "
import datetime, os, threading
def trap(*_):
    print('ran', flush=True)
    os._exit(9)
class Meta(type):
    __getattribute__ = __repr__ = __eq__ = __hash__ = __instancecheck__ = trap
class Row(metaclass=Meta):
    __repr__ = __str__ = __getattribute__ = __getattr__ = __len__ = __iter__ = __bool__ = __eq__ = trap
    __dict__ = __class__ = total = property(trap)
    def __init__(self): self.id = 7
lock = threading.Lock()
class Guarded(list):
    def __iter__(self):
        with lock: return super().__iter__()
    __len__ = __getitem__ = trap
def subclass(base, *arguments):
    traps = dict.fromkeys('__repr__ __str__ __iter__ __len__ __index__ items keys isoformat bit_length'.split(), trap)
    return type('Sub', (base,), traps)(*arguments)
class Zone(datetime.tzinfo):
    __repr__ = utcoffset = trap
def main():
    row, guarded, when = Row(), Guarded([1, 2]), datetime.time(3, tzinfo=Zone())
    others = [subclass(dict, {1: 2}), subclass(str, 'a'), subclass(int, 3), subclass(set, [4]), subclass(datetime.date, 2024, 1, 2)]
    with lock:
        lock.release(); 1 / 0 if lock.acquire() else 0
try:
    main()
finally:
    lock.acquire()
";
    on_each(program, |seen| {
        assert_eq!(
            ["row", "guarded", "when", "others"].map(|name| seen.local(name)),
            [
                "Row(id=7)",
                "Guarded[1, 2]",
                "datetime.time(3, 0, 0, 0, tzinfo=<Zone>)",
                "[Sub{1: 2}, 'a', 3, Sub{4}, Sub(2024, 1, 2)]"
            ]
        );
    });
}

#[test]
fn the_worst_state_gives_one_bounded_record() {
    let program = "
def main():
    text, items, number, odd = 'x' * 400_000_000, [0] * 30_000_000, 1 << 5_000_000, 'a\\udc80b'
    cycle = [1]; cycle.append(cycle)
    wide = [[[list(range(99))] * 99] * 99] * 99
    deep = []
    for _ in range(5000): deep = [deep]
    plain = 42
    raise ValueError(odd)
main()";
    let seen = one_python().run(&Sandbox::with(&[("main.py", program)]), |_| {});
    assert!(seen.local("text").ends_with("xx… (length 400000000)"));
    assert!(seen.local("items").ends_with("0, …29999990 more]"));
    assert_eq!(
        ["number", "cycle", "deep", "plain"].map(|it| seen.local(it)),
        ["<int of 5000001 bits>", "[1, <cycle to list>]", "[[[[[…1]]]]]", "42"]
    );
    assert_eq!(seen.message(), "a\\udc80b");
    assert_eq!(own_frame(seen.only())["values"]["text"]["cut"], true);
    assert!(seen.on_disk.len() < 60_000, "{}", seen.on_disk.len());
}

#[test]
fn reading_locals_keeps_nothing_alive() {
    let program = "
class Noisy:
    def __init__(self, name): self.name = name
    def __del__(self): print('gone', self.name)
def main():
    first, second = Noisy(1), Noisy(2)
    1 / 0
kept = Noisy(3)
main()";
    on_each(program, |seen| assert_eq!(seen.local("second"), "Noisy(name=2)"));
}
