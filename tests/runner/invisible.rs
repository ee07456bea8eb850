//! The command cannot tell that the runner is there, and nor can whoever started it.

use std::os::unix::fs::PermissionsExt;

use crate::support::{Run, Sandbox};
use crate::{both, built};

#[test]
fn streams_statuses_and_signals_are_the_commands_own() {
    let sandbox = Sandbox::new();
    for script in [
        "echo out; echo err >&2; exit 3",
        "kill -TERM $$",
        "ls /proc/self/fd",
        "echo 'panic: only a log line' >&2; echo Traceback >&2; printf '\\377\\0\\033[' >&2",
        "printf 'panic: copied\\n\\ngoroutine 1 [running]:\\nmain.main()\\n\\t/a.go:1 +0x1\\n' >&2; exit 2",
        "(sleep 0.2; echo outlived >&2) &",
    ] {
        both(&sandbox, &["sh", "-c", script]).none();
    }
    both(&sandbox, &["/bin/grep", "^Sig[BI]", "/proc/self/status"]).none();
}

/// Runs a Python script that is given the runner's path, and insists that it succeeds.
fn drive(sandbox: &Sandbox, script: &str) {
    let prelude = "import fcntl, os, pty, signal, struct, subprocess, sys, termios, time\nsignal.alarm(60)\nrunner = sys.argv[1]\n\
        def start(script, **how): return subprocess.Popen([runner, 'sh', '-c', script], stdout=subprocess.PIPE, **how)\n\
        def until(fd, wanted, seen=b''):\n    while wanted not in seen: seen += os.read(fd, 1)\n    return seen\n";
    let mut python = sandbox.command("/usr/bin/python3");
    python
        .args(["-c", &format!("{prelude}{script}")])
        .arg(sandbox.runner().get_program())
        .env("XDG_DATA_HOME", crate::runtimes::data());
    let run = Run::of(&mut python);
    assert_eq!(run.code, Some(0), "{run:#?}");
}

#[test]
fn two_streams_into_one_keep_their_order_and_input_arrives() {
    drive(&Sandbox::new(), "child = start('cat; for n in $(seq 300); do echo $n; echo $n >&2; done', stdin=subprocess.PIPE, stderr=subprocess.STDOUT)
assert child.communicate(b'in ')[0].split() == [b'in'] + [b'%d' % (n // 2) for n in range(2, 602)]");
}

#[test]
fn a_signal_reaches_the_command_once_whether_sent_to_the_runner_or_to_the_group() {
    let counter = "static volatile int count;\nstatic void note(int signal) { count++; }\n\
        int main(void) { signal(SIGINT, note); puts(\"ready\"); fflush(stdout); while (!count) usleep(1000); usleep(300000); usleep(100000); return count; }";
    drive(
        &crate::in_c(counter),
        "for send in os.kill, os.killpg:
    child = start('exec ./app', start_new_session=True)
    child.stdout.readline()
    send(child.pid, signal.SIGINT)
    assert child.wait() == 1, child.returncode",
    );
}

#[test]
fn a_terminal_its_size_ctrl_z_and_ctrl_c() {
    drive(
        &Sandbox::new(),
        r#"for locals in '1', '0':
    shell, terminal = pty.fork()
    if not shell:
        # A suite that was started in the background ignores it.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.execvpe('sh', ['sh', '-i'], {**os.environ, 'PS1': 'prompt>', 'GB_LOCALS': locals})
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack('4H', 31, 97, 0, 0))
    until(terminal, b'prompt>')
    os.write(terminal, b"%s sh -c 'test -t 0 -a -t 1 -a -t 2 && stty size <&2; read word; echo got-$word; exec sleep 99'\n" % runner.encode())
    until(terminal, b'31 97')
    os.write(terminal, b'\x1a')
    assert b'Stopped' in until(terminal, b'prompt>')
    os.write(terminal, b'fg\nthis\n')
    until(terminal, b'got-this')
    os.write(terminal, b'\x03')
    until(terminal, b'prompt>')
    os.write(terminal, b'exit\n')
    assert os.waitstatus_to_exitcode(os.waitpid(shell, 0)[1]) == 130"#,
    );
}

#[test]
fn a_panic_on_a_terminal_keeps_its_message() {
    let sandbox = built(
        "app.rs",
        "fn main() { let count = 21; panic!(\"too many: {count}\") }",
        "rustc -g --edition 2021",
    );
    drive(&sandbox, "assert os.waitstatus_to_exitcode(pty.spawn([runner, './app'])) == 101");
    assert!(sandbox.gb(&["last"]).stdout.starts_with("panic: too many: 21"));
}

#[test]
fn memory_stays_flat_under_a_flood() {
    drive(&Sandbox::new(), "child = start('yes panic: again | head -c 20000000 >&2; head -c 300000000 /dev/zero >&2; grep VmHWM /proc/$PPID/status', stderr=subprocess.DEVNULL)
assert int(child.communicate()[0].split()[1]) < 30_000");
}

#[test]
fn a_killed_runner_leaves_no_child_stopped() {
    drive(
        &Sandbox::new(),
        "child = start('(echo ready; sleep 0.5; echo finished) & wait')
child.stdout.readline()
child.kill()
assert child.stdout.read() == b'finished\\n'",
    );
}

#[test]
fn a_command_that_cannot_start_gives_the_shells_status_and_the_cause() {
    let sandbox = Sandbox::with(&[("plain", "")]);
    for (command, status, cause) in
        [("absent", 127, "absent: command not found"), ("./plain", 126, "Permission denied")]
    {
        let run = Run::of(sandbox.runner().arg(command));
        assert!(run.code == Some(status) && run.stderr.contains(cause), "{run:#?}");
    }
    assert_eq!(
        [sandbox.gb(&["run"]).code, sandbox.gb(&["run", "--", "sh", "-c", "exit 9"]).code],
        [Some(2), Some(9)]
    );
}

#[test]
fn a_set_user_id_program_keeps_its_privileges_and_a_debugger_works() {
    let sandbox = crate::in_c("int main(int count) { printf(\"%d %d\\n\", geteuid(), count); }");
    assert!(
        both(
            &sandbox,
            &[
                "gdb", "-batch", "-nx", "-ex", "break main", "-ex", "run", "-ex", "kill", "-ex", "echo done",
                "-iex", "set print inferior-events off", "./app"
            ]
        )
        .run
        .stdout
        .ends_with("done")
    );
    // Root has to step down for the bit to matter. Another user has the system's own such programs.
    if Run::of(sandbox.command("id").arg("-u")).stdout == "0\n" {
        let open = |path: &std::path::Path, mode| {
            std::fs::set_permissions(path, std::fs::Permissions::from_mode(mode)).unwrap()
        };
        std::fs::copy(sandbox.runner().get_program(), sandbox.project.join("runner")).unwrap();
        open(&sandbox.root, 0o755);
        open(&sandbox.project.join("app"), 0o4755);
        let as_nobody =
            |words: &[&str]| Run::of(sandbox.command("setpriv").args(["--reuid=65534"]).args(words));
        sandbox.write("script", "#!./app\n");
        open(&sandbox.project.join("script"), 0o755);
        let line = "./app; ./script";
        assert_eq!(as_nobody(&["./runner", "sh", "-c", line]), as_nobody(&["sh", "-c", line]));
    } else {
        both(&sandbox, &["su", "--version"]).none();
    }
}

#[test]
fn neither_an_ignored_signal_nor_the_runners_leaving_breaks_a_wait() {
    let sandbox = crate::in_c(
        r#"#include <sys/epoll.h>
int wait_for_a_child(int timeout) {
    int ends[2], poll = epoll_create(1);
    struct epoll_event event = { EPOLLIN };
    pipe(ends);
    epoll_ctl(poll, EPOLL_CTL_ADD, ends[0], &event);
    if (timeout < 0 && !fork()) { usleep(100000); _exit(0); }
    if (!fork()) { usleep(400000); write(ends[1], "", 1); usleep(100000); _exit(0); }
    return epoll_wait(poll, &event, 1, timeout);
}
int main(void) {
    dprintf(1, "%d ", wait_for_a_child(-1));
    if (fork()) usleep(150000); else dprintf(1, "%d", wait_for_a_child(60000));
}"#,
    );
    assert_eq!(both(&sandbox, &["./app"]).run.stdout, "1 1");
}

#[test]
fn a_write_fails_where_it_would_have() {
    let sandbox = Sandbox::new();
    for redirected in
        ["seq 3 >/dev/full 2>&1", "sh -c 'echo x >&2' 2>/dev/full", "sh -c 'echo x >&2' 2</dev/null"]
    {
        let status = |runner: &std::ffi::OsStr| {
            let mut shell = sandbox.command("sh");
            shell.args(["-c", &format!("\"$0\" {redirected}")]).arg(runner);
            Run::of(shell.env("XDG_DATA_HOME", crate::runtimes::data())).code
        };
        assert_eq!(
            [status("env".as_ref()), status(sandbox.runner().get_program())],
            [Some(1); 2],
            "{redirected}"
        );
    }
    drive(
        &sandbox,
        "child = start('echo ready; read word; echo lost; exit 0', stdin=subprocess.PIPE, stderr=subprocess.STDOUT)
child.stdout.readline()
child.stdout.close()
time.sleep(0.5)
child.stdin.close()
assert child.wait() == -signal.SIGPIPE, child.returncode",
    );
}

#[test]
fn a_reader_sees_the_end_when_the_command_closes_its_output() {
    drive(
        &Sandbox::new(),
        "for stderr in subprocess.STDOUT, subprocess.PIPE:
    child = start('echo last; exec >&- 2>&-; read word', stdin=subprocess.PIPE, stderr=stderr)
    assert child.stdout.read() == b'last\\n' and (child.stderr or child.stdout).read() == b'' and child.poll() is None
    child.stdin.close()
    child.wait()",
    );
}

#[test]
fn a_pipe_handed_to_the_command_ends_when_it_closes_it() {
    drive(
        &Sandbox::new(),
        "ours, theirs = os.pipe()
child = start('exec %d>&-; read word' % theirs, pass_fds=[theirs], stdin=subprocess.PIPE)
os.close(theirs)
assert os.read(ours, 1) == b'' and child.poll() is None
child.communicate(b'\\n')",
    );
}
