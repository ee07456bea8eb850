//! A program that lives through a capture goes on as it would have.

use crate::on_each;

#[test]
fn a_handler_finds_who_logged_by_walking_the_stack() {
    let program = "import logging, sys
class Handler(logging.Handler):
    def emit(self, record):
        frame = sys._getframe(1)
        while frame.f_code.co_filename == logging.__file__: frame = frame.f_back
        print(frame.f_code.co_name)
logging.root.addHandler(Handler())
def caller():
    logging.warning('plain')
    try: 1 / 0
    except Exception: logging.exception('failed')
caller()
";
    on_each(program, |seen| {
        assert_eq!((seen.run.stdout.as_str(), seen.records.len()), ("caller\ncaller\n", 1));
    });
}

#[test]
fn what_locals_and_exec_gave_a_function_stays_as_it_was() {
    let program = "import logging
logging.root.addHandler(logging.NullHandler())
def snapshot(first):
    arguments = locals()
    try: 1 / 0
    except Exception: logging.exception('failed')
    print(list(arguments))
def executed():
    exec('made = 1')
    try: 1 / 0
    except Exception: logging.exception('failed')
    print(vars().get('made'))
snapshot(1), executed()
";
    on_each(program, |seen| assert!(seen.run.stdout.starts_with("['first']\n") && seen.records.len() == 2));
}

#[test]
fn an_exit_that_a_signal_asks_for_during_a_capture_is_not_lost() {
    let program = "import logging, signal, sys, time
logging.root.addHandler(logging.NullHandler())
signal.signal(signal.SIGALRM, lambda *_: sys.exit())
def fail(numbers):
    try: raise type('New', (Exception,), {})
    except Exception: logging.exception('failed')
fail([])
exits = 0
for numbers in [[], [1, 2, 3]] * 5:
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.0003)
        fail(numbers)
        time.sleep(1)
    except SystemExit: exits += 1
print(exits)
";
    on_each(program, |seen| assert_eq!(seen.run.stdout, "10\n"));
}

#[test]
fn a_handler_and_a_filter_find_who_logged_at_a_fixed_depth() {
    let program = "import logging, sys
def stack(frame): return [frame.f_code.co_name] + stack(frame.f_back) if frame else []
class Handler(logging.Handler):
    def emit(self, record): print(stack(sys._getframe()), len(self.format(record)))
class Own(Exception):
    def __str__(self): return 'its own words'
logging.root.addHandler(Handler())
logging.root.addFilter(lambda record: print(stack(sys._getframe())) or True)
logging.warning('plain')
for kind in KeyError, Own:
    try: raise kind
    except Exception: logging.exception('failed')
";
    on_each(program, |seen| assert_eq!(seen.records[1]["exception"]["message"], "its own words"));
}

#[test]
fn a_handler_that_raises_has_the_same_traceback_and_the_failure_is_kept() {
    let program = "import logging
class Handler(logging.Handler):
    def emit(self, record): raise OSError('no disk')
class Own(Exception):
    def __str__(self): return 'its own words'
logging.root.addHandler(Handler())
try: raise Own
except Own: logging.exception('failed')
";
    on_each(program, |seen| {
        assert_eq!(Vec::from_iter(seen.records.iter().map(|it| &it["source"])), ["logging", "excepthook"]);
    });
}

#[test]
fn hearing_a_message_shows_nowhere_and_stops_no_profiler() {
    let program = "import ctypes, logging, sys
calls = []
# As yappi does: a profile function of C, which `sys.getprofile` does not show.
profile = ctypes.PYFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 2, ctypes.c_int, ctypes.c_void_p)(lambda *_: calls.append(1) or 0)
class Own(Exception):
    def __str__(self): return 'its own words'
method = Own.__str__
class Handler(logging.Handler):
    def emit(self, record): print(sys.getprofile(), Own.__str__ is method, self.format(record)[-5:])
logging.root.addHandler(Handler())
ctypes.pythonapi.PyEval_SetProfile(profile, None)
try: raise Own
except Own: logging.exception('failed')
calls.clear()
print(len(calls) > 0, vars(Own)['__str__'] is method)
sys.setprofile(None)
";
    on_each(program, |seen| {
        assert_eq!(
            (seen.run.stdout.as_str(), seen.message()),
            ("None True words\nTrue True\n", "its own words")
        );
    });
}

#[test]
fn finders_and_futures_answer_questions_as_they_would() {
    let program = "import concurrent.futures, copy, importlib.metadata, pkgutil, sys, unittest.mock
print(len(set(sys.meta_path)) == len(sys.meta_path), all(it.__module__ for it in sys.meta_path))
print(len(list(pkgutil.iter_modules())) > 0, list(importlib.metadata.distributions(name='absent')))
Future = concurrent.futures.Future
class Bare(Future):
    def __init__(self): pass
class Preset(Future):
    _exception = None
print(hasattr(Bare(), '_exception'), hasattr(Future, '_exception'), hasattr(Future, '__del__'), sorted(vars(Future())))
try: Bare()._exception
except AttributeError as error: print(error)
unittest.mock.create_autospec(Future, instance=True).set_exception(KeyError())
for future in Future(), Preset():
    future.set_exception(KeyError(1))
    print(repr(copy.copy(future).exception()), repr(future.exception()), sorted(vars(future)))
";
    on_each(program, |seen| {
        assert!(seen.run.stdout.starts_with("True True\n") && seen.run.code == Some(0), "{:#?}", seen.run);
        seen.none();
    });
}

#[test]
fn no_local_outlives_its_failure() {
    let program = "import concurrent.futures, logging, threading, weakref
logging.basicConfig(filename='log')
threading.excepthook = lambda _: None
class Large(bytearray): pass
class Own(Exception):
    def __str__(self): return 'its own words'
alive = []
def fail(kind):
    large = Large(10 << 20)
    alive.append(weakref.ref(large))
    error = kind(large)
    error.held = large
    try: raise error
    finally: del error
for kind in [KeyError, Own] * 2:
    try: fail(kind if kind is Own else lambda _: kind())
    except Exception: logging.exception('failed')
    thread = threading.Thread(target=fail, args=[kind])
    thread.start(), thread.join()
    with concurrent.futures.ThreadPoolExecutor() as pool: pool.submit(fail, kind)
print(sum(it() is not None for it in alive))
";
    on_each(program, |seen| assert_eq!((seen.run.stdout.as_str(), seen.records.len()), ("0\n", 12)));
}
