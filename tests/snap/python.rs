//! CPython from outside, on each version, with no hook in it.

use crate::Running;
use crate::runtimes::{tools, versions};
use crate::support::Sandbox;

const END: &str =
    "\nprint(os.getpid(), flush=True)\nsys.stdin.read()\nprint('done', flush=True)\nos._exit(0)\n";

fn on_each(program: &str, check: impl Fn(&Running)) {
    let sandbox = Sandbox::with(&[("main.py", &format!("import os, sys, threading\n{program}{END}"))]);
    for python in versions("python", "bin/python3").into_iter().chain(["/usr/bin/python3".into()]) {
        let running = Running::start(
            &sandbox,
            sandbox.command(python).arg("main.py").env("SHOP_TOKEN", "zq8vk3mw7xt2"),
        );
        check(&running);
        running.ends_well();
    }
}

#[test]
fn a_cycle_of_locks_is_a_deadlock_and_threads_alike_are_folded() {
    let program = "import queue
class Account:
    def __init__(self, name, lock): self.name, self.lock = name, lock
both = threading.Barrier(2)
def transfer(source, target, amount):
    with source.lock:
        both.wait()
        with target.lock:
            pass
a, b, jobs = Account('a', threading.Lock()), Account('b', threading.RLock()), queue.Queue()
threading.Thread(target=transfer, args=(a, b, 5), name='there').start()
threading.Thread(target=transfer, args=(b, a, 7), name='back').start()
for n in range(9): threading.Thread(target=lambda: jobs.get(), name=f'idle{n}').start()";
    on_each(program, |running| {
        running.card_with(&[
            "Deadlock: there and back wait on each other",
            "there: waiting on the lock target.lock, held by back\n",
            "back: waiting on the lock target.lock, held by there\n",
            "→    9 │         with target.lock:",
            "source = Account(name='b', lock=<RLock 0x",
            "amount = 7",
            "idle0 and 8 alike: waiting on a queue",
            "MainThread: waiting on a read from a pipe",
        ]);
    });
}

#[test]
fn a_lock_that_is_only_contended_or_given_up_to_wait_is_no_deadlock() {
    let program = "import time
ready, other = threading.Condition(), threading.Lock()
def sleeper():
    with ready:
        ready.wait()
def holder():
    with other:
        with ready:
            time.sleep(999)
def waiter():
    other.acquire()
for work in (sleeper, holder, waiter):
    threading.Thread(target=work, name=work.__name__).start()
    time.sleep(.1)";
    on_each(program, |running| {
        running.card_with(&[
            "Snapshot: 0 running, 4 waiting",
            "waiter: waiting on the lock other, held by holder",
            "holder: waiting on a timer",
            "sleeper: waiting on an event",
        ]);
    });
}

#[test]
fn values_are_read_and_secrets_are_not_kept() {
    let program = "import collections, dataclasses, datetime, decimal, enum, time
@dataclasses.dataclass
class User:
    name: str
    hint: str = dataclasses.field(repr=False)
class Slim:
    __slots__ = ('x', 'unset')
def work(captured):
    slim = Slim(); slim.x = -2**70
    user, plan = User('Zoë 😀', 'zq8v' + 'k3mw7hint'), enum.Enum('Plan', 'GOLD').GOLD
    data = {'a': [1.5, None, True], 2: (b'x', {3}), 'password': 'zq8v' + 'k3mw7pass'}
    copied, point = os.environ['SHOP_TOKEN'], collections.namedtuple('Point', 'x y')(1, 'é')
    price, day, queue = decimal.Decimal('-0.05'), datetime.date(2024, 2, 29), collections.deque([1, 2])
    inner = lambda: captured
    time.sleep(999)
threading.Thread(target=work, args=(42,)).start()";
    on_each(program, |running| {
        running.card_with(&["time.sleep(999)\n", "waiting on a timer"]);
        let record = running.record();
        let expected = serde_json::json!({
            "captured": "42", "copied": "<redacted>", "data": "{'a': [1.5, None, True], 2: (b'x', {3}), 'password': <redacted>}",
            "day": "datetime.date(2024, 2, 29)", "inner": "<function work.<locals>.<lambda>>", "plan": "Plan.GOLD", "point": "Point(x=1, y='é')",
            "price": "Decimal('-0.05')", "queue": "deque[1, 2]", "slim": "Slim(x=-1180591620717411303424)", "user": "User(name='Zoë 😀', hint=<redacted>)",
        });
        assert_eq!(crate::runtimes::own_frame(&record["threads"][1])["locals"], expected);
        assert!(!record.to_string().contains("zq8vk3mw7"), "{record:#}");
    });
}

#[test]
fn tasks_of_asyncio_with_their_awaits_and_locks() {
    let program = "import asyncio
async def take(first, second):
    async with first:
        await asyncio.sleep(0)
        async with second:
            pass
async def poll(seconds):
    await asyncio.sleep(seconds)
async def outer(order):
    await poll(999)
async def main():
    a, b = asyncio.Lock(), asyncio.Lock()
    asyncio.create_task(poll(0))
    await asyncio.gather(asyncio.create_task(take(a, b), name='ab'), asyncio.create_task(take(b, a), name='ba'), *map(outer, [7] * 3))
threading.Thread(target=lambda: asyncio.run(main())).start()";
    on_each(program, |running| {
        running.card_with(&[
            "Deadlock: task ",
            "task ab: waiting on the lock second, held by task ba",
            "and 2 alike: waiting on a timer",
            "seconds = 999",
            "order = 7",
        ]);
    });
}

#[test]
fn a_gunicorn_worker_in_a_deadlock_is_found_from_its_master() {
    let app = "import os, threading
stock, ledger = threading.Lock(), threading.Lock()
def sell(item):
    with stock:
        with ledger:
            audit(item)
def audit(item):
    with stock:
        pass
def app(environ, respond):
    sell(environ['PATH_INFO'])
print(os.getppid(), flush=True)";
    let sandbox = Sandbox::with(&[("shop.py", app)]);
    let socket = sandbox.root.join("socket");
    let mut gunicorn = sandbox.command(tools().join("libraries/bin/gunicorn"));
    let running = Running::start(
        &sandbox,
        gunicorn.args([
            "--threads=2",
            "--graceful-timeout=0",
            "--bind",
            &format!("unix:{}", socket.display()),
            "shop:app",
        ]),
    );
    let mut client = std::os::unix::net::UnixStream::connect(socket).unwrap();
    std::io::Write::write_all(&mut client, b"GET /tea HTTP/1.0\r\n\r\n").unwrap();
    let cards = std::iter::repeat_with(|| sandbox.gb(&["snap", "--tree", &running.pid]).stdout)
        .take(200)
        .find(|it| it.contains("Deadlock"));
    sandbox.command("sh").args(["-c", "kill $0", &running.pid]).status().unwrap();
    running.wait();
    let cards = cards.unwrap();
    for part in [
        "Snapshot: ",
        "waits on a lock that it holds itself",
        "waiting on the lock stock",
        "shop.py:8 in audit",
        "item  = '/tea'",
        "called from shop.py:6 in sell",
    ] {
        assert!(cards.contains(part), "{cards}");
    }
}
