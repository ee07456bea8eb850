//! The ptrace requests that the runner makes. Each may fail, since a thread can be killed at any time.

use std::ffi::{CStr, OsStr, c_void};
use std::fs::{self, File};
use std::mem::zeroed;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::Path;

use libc::pid_t;

/// Marks a stop at a system call.
pub const SYSCALL_STOP: i32 = libc::SIGTRAP | 0x80;
const OPTIONS: i32 = libc::PTRACE_O_TRACECLONE
    | libc::PTRACE_O_TRACEFORK
    | libc::PTRACE_O_TRACEVFORK
    | libc::PTRACE_O_TRACEEXEC
    | libc::PTRACE_O_TRACESYSGOOD;
/// Where `struct user` keeps the debug registers on x86-64.
const DEBUG_REGISTERS: usize = 848;
/// The code segment of a 64-bit program.
const LONG_MODE: u64 = 0x33;
/// As a system call's result, it has the kernel make the call again unless a handler runs.
const ERESTARTNOHAND: i64 = 514;
const SEMOP: u64 = 65;
const RT_SIGTIMEDWAIT: u64 = 128;
const FUTEX: u64 = 202;
const SEMTIMEDOP: u64 = 220;
const EXIT_GROUP: u64 = 231;
const EPOLL_WAIT: u64 = 232;
const EPOLL_PWAIT: u64 = 281;
const EPOLL_PWAIT2: u64 = 441;

/// `user_regs_struct` of x86-64.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Registers([u64; 27]);

impl Registers {
    const R14: usize = 1;
    const R10: usize = 7;
    const RAX: usize = 10;
    const RDX: usize = 12;
    const RSI: usize = 13;
    const RDI: usize = 14;
    const SYSCALL: usize = 15;
    const RIP: usize = 16;
    const CS: usize = 17;
    const RSP: usize = 19;

    /// In the order that DWARF numbers them, the program counter last.
    pub fn for_dwarf(&self) -> [u64; 17] {
        [10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0, 16].map(|index| self.0[index])
    }

    pub fn counter(&self) -> u64 {
        self.0[Self::RIP]
    }

    /// In Go's code.
    pub fn goroutine(&self) -> u64 {
        self.0[Self::R14]
    }

    pub fn is_ending_the_process(&self) -> bool {
        self.0[Self::SYSCALL] == EXIT_GROUP
    }

    pub fn is_waiting(&self) -> bool {
        match self.0[Self::SYSCALL] {
            FUTEX => [libc::FUTEX_WAIT, libc::FUTEX_WAIT_BITSET]
                .contains(&(self.0[Self::RSI] as i32 & libc::FUTEX_CMD_MASK)),
            call => [EPOLL_WAIT, EPOLL_PWAIT, EPOLL_PWAIT2].contains(&call),
        }
    }

    /// The descriptor, address and length of a `write` that is about to be made.
    pub fn entering_write(&self) -> Option<(u64, u64, u64)> {
        let is_entering = self.0[Self::RAX] as i64 == -i64::from(libc::ENOSYS);
        (is_entering && self.0[Self::SYSCALL] == 1)
            .then(|| (self.0[Self::RDI], self.0[Self::RSI], self.0[Self::RDX]))
    }

    /// Whether it is leaving with EINTR one of the waits that the kernel never restarts, and if so,
    /// whether that wait has no timeout.
    fn broken_wait(&self) -> Option<bool> {
        (self.0[Self::RAX] as i64 == -i64::from(libc::EINTR)).then_some(())?;
        Some(match self.0[Self::SYSCALL] {
            SEMOP => true,
            RT_SIGTIMEDWAIT => self.0[Self::RDX] == 0,
            EPOLL_WAIT | EPOLL_PWAIT => (self.0[Self::R10] as i32) < 0,
            SEMTIMEDOP | EPOLL_PWAIT2 => self.0[Self::R10] == 0,
            _ => return None,
        })
    }
}

fn request(request: libc::c_uint, tid: pid_t, address: usize, data: usize) -> bool {
    // SAFETY: it acts on another process. Where `data` is a pointer, the caller passes a live
    // value of the type that the request writes or reads.
    unsafe { libc::ptrace(request as _, tid, address as *mut c_void, data as *mut c_void) >= 0 }
}

/// Why tracing is sure to be refused, where that can be known before starting anything.
pub fn refusal() -> Option<&'static str> {
    let scope = fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
    (scope.trim() == "3").then_some("this system forbids ptrace (kernel.yama.ptrace_scope)")
}

pub fn seize(pid: pid_t) -> bool {
    request(libc::PTRACE_SEIZE as _, pid, 0, OPTIONS as usize)
}

/// For a moment: nothing that the thread starts is followed.
pub fn attach(tid: pid_t) -> bool {
    request(libc::PTRACE_SEIZE as _, tid, 0, 0)
}

/// Its threads and children inherit the choice.
pub fn stop_at_exit(pid: pid_t, wanted: bool) {
    request(
        libc::PTRACE_SETOPTIONS as _,
        pid,
        0,
        (OPTIONS | if wanted { libc::PTRACE_O_TRACEEXIT } else { 0 }) as usize,
    );
}

pub fn resume(tid: pid_t, signal: i32, until_syscall: bool) {
    request(
        if until_syscall { libc::PTRACE_SYSCALL } else { libc::PTRACE_CONT } as _,
        tid,
        0,
        signal as usize,
    );
}

/// Leaves a thread stopped as job control stopped it, so that SIGCONT wakes it.
pub fn listen(tid: pid_t) {
    request(libc::PTRACE_LISTEN as _, tid, 0, 0);
}

pub fn interrupt(tid: pid_t) -> bool {
    request(libc::PTRACE_INTERRUPT as _, tid, 0, 0)
}

pub fn detach(tid: pid_t, signal: i32) {
    request(libc::PTRACE_DETACH as _, tid, 0, signal as usize);
}

pub fn event_message(tid: pid_t) -> pid_t {
    let mut message: libc::c_ulong = 0;
    request(libc::PTRACE_GETEVENTMSG as _, tid, 0, &raw mut message as usize);
    message as pid_t
}

pub fn signal_info(tid: pid_t) -> Option<libc::siginfo_t> {
    // SAFETY: it is plain data.
    let mut about: libc::siginfo_t = unsafe { zeroed() };
    request(libc::PTRACE_GETSIGINFO as _, tid, 0, &raw mut about as usize).then_some(about)
}

pub fn registers(tid: pid_t) -> Option<Registers> {
    let mut registers = Registers::default();
    request(12, tid, 0, &raw mut registers as usize).then_some(registers)
}

fn set_registers(tid: pid_t, registers: &Registers) -> Option<()> {
    request(13, tid, 0, std::ptr::from_ref(registers) as usize).then_some(())
}

/// A traced thread is woken even by a signal that it ignores. This puts it back into its wait.
/// A timeout starts anew, so a wait that has one is restarted only if `even_timed`.
pub fn restart_wait(tid: pid_t, even_timed: bool) -> Option<()> {
    let mut registers = registers(tid)?;
    (registers.broken_wait()? || even_timed).then_some(())?;
    registers.0[Registers::RAX] = -ERESTARTNOHAND as u64;
    set_registers(tid, &registers)
}

/// Has a call that our stop broke off made again, whichever it is.
pub fn undo_interruption(tid: pid_t) -> Option<()> {
    let mut registers = registers(tid)?;
    (registers.0[Registers::RAX] as i64 == -i64::from(libc::EINTR)
        && registers.0[Registers::SYSCALL] as i64 >= 0)
        .then_some(())?;
    registers.0[Registers::RAX] = -ERESTARTNOHAND as u64;
    set_registers(tid, &registers)
}

/// Up to four, in the processor's debug registers: the program's code is never changed.
pub fn set_breakpoints(tid: pid_t, addresses: impl IntoIterator<Item = u64>) {
    let poke = |register: usize, value: u64| {
        request(libc::PTRACE_POKEUSER as _, tid, DEBUG_REGISTERS + register * 8, value as usize)
    };
    let set =
        addresses.into_iter().take(4).enumerate().filter(|(register, address)| poke(*register, *address));
    poke(7, set.map(|(register, _)| 1 << (register * 2)).sum());
}

/// Makes a program that has just been loaded load itself again, to be let go of before it does.
/// Under a tracer the kernel withheld its privileges.
pub fn execute_again(pid: pid_t) -> Option<()> {
    const EXECVE: [u8; 7] = [0xb8, 59, 0, 0, 0, 0x0f, 0x05];
    let mut registers = registers(pid).filter(|it| it.0[Registers::CS] == LONG_MODE)?;
    let memory = File::options().read(true).write(true).open(format!("/proc/{pid}/mem")).ok()?;
    let stack = registers.0[Registers::RSP];
    let mut count = [0; 8];
    memory.read_exact_at(&mut count, stack).ok()?;
    registers.0[Registers::RDI] = path_of_program(pid, &memory, stack)?;
    registers.0[Registers::RSI] = stack + 8;
    registers.0[Registers::RDX] = stack + 8 * (u64::from_ne_bytes(count) + 2);
    memory.write_all_at(&EXECVE, registers.0[Registers::RIP]).ok()?;
    set_registers(pid, &registers)
}

/// The address of a path that loads the same binary. The one that the process gave will not do if it
/// named a script, whose interpreter's arguments are already in place, or a descriptor now closed.
fn path_of_program(pid: pid_t, memory: &File, stack: u64) -> Option<u64> {
    let given = auxiliary(pid, libc::AT_EXECFN)?;
    let mut name = [0; libc::PATH_MAX as usize];
    memory.read_at(&mut name, given).ok()?;
    let name = OsStr::from_bytes(CStr::from_bytes_until_nul(&name).ok()?.to_bytes());
    let binary = fs::read_link(format!("/proc/{pid}/exe")).ok()?;
    if fs::canonicalize(Path::new(&format!("/proc/{pid}/cwd")).join(name)).is_ok_and(|it| it == binary) {
        return Some(given);
    }
    let path = [binary.as_os_str().as_bytes(), b"\0"].concat();
    let address = stack - path.len() as u64;
    memory.write_all_at(&path, address).ok().map(|()| address)
}

/// Replaces one entry of the environment of a program that has just been loaded.
pub fn replace_variable(pid: pid_t, position: usize, entry: &str) -> Option<()> {
    rewrite_start(pid, &[entry], |table, texts| {
        let arguments = *table.first()? as usize;
        *table.get_mut(arguments + 2 + position)? = texts[0];
        Some(())
    })
}

/// Adds to the arguments of a program that has just been loaded.
pub fn insert_arguments(pid: pid_t, position: usize, words: &[String]) -> Option<()> {
    rewrite_start(pid, words, |table, texts| {
        *table.first_mut().filter(|count| **count as usize >= position)? += texts.len() as u64;
        table.splice(1 + position..1 + position, texts.iter().copied());
        Some(())
    })
}

/// The table of pointers at the top of a new program's stack moves down, and the texts go into the room that it
/// leaves. `change` gets the table and their addresses, and may add a word for each.
fn rewrite_start(
    pid: pid_t,
    texts: &[impl AsRef<str>],
    change: impl FnOnce(&mut Vec<u64>, &[u64]) -> Option<()>,
) -> Option<()> {
    let mut registers = registers(pid).filter(|it| it.0[Registers::CS] == LONG_MODE)?;
    let memory = File::options().read(true).write(true).open(format!("/proc/{pid}/mem")).ok()?;
    let stack = registers.0[Registers::RSP];
    // The kernel puts the random bytes right above the table.
    let mut bytes = vec![0; auxiliary(pid, libc::AT_RANDOM)?.checked_sub(stack)? as usize];
    memory.read_exact_at(&mut bytes, stack).ok()?;
    let mut table = Vec::from_iter(bytes.as_chunks::<8>().0.iter().map(|word| u64::from_ne_bytes(*word)));
    let room = (table.len() + texts.len()) * 8;
    let moved =
        stack - texts.iter().map(|text| text.as_ref().len() as u64 + 9).sum::<u64>().next_multiple_of(16);
    let (mut addresses, mut written) = (Vec::new(), Vec::new());
    for text in texts {
        addresses.push(moved + (room + written.len()) as u64);
        written.extend(text.as_ref().bytes().chain([0]));
    }
    change(&mut table, &addresses)?;
    table.resize(room / 8, 0);
    // From the lowest page up, so a stack that cannot grow fails before anything is overwritten.
    let start = Vec::from_iter(table.into_iter().flat_map(u64::to_ne_bytes).chain(written));
    memory.write_all_at(&start, moved).ok()?;
    registers.0[Registers::RSP] = moved;
    set_registers(pid, &registers)
}

/// An entry of what the kernel told the program as it loaded it.
pub fn auxiliary(pid: pid_t, key: libc::c_ulong) -> Option<u64> {
    let vector = fs::read(format!("/proc/{pid}/auxv")).ok()?;
    let (words, _) = vector.as_chunks::<8>();
    words.chunks_exact(2).find(|pair| pair[0] == key.to_ne_bytes()).map(|pair| u64::from_ne_bytes(pair[1]))
}

/// A line of `/proc/TID/status`.
pub fn status(tid: pid_t, key: &str) -> Option<String> {
    let status = fs::read(format!("/proc/{tid}/status")).ok()?;
    String::from_utf8_lossy(&status)
        .lines()
        .find_map(|line| Some(line.strip_prefix(key)?.strip_prefix(':')?.trim().to_owned()))
}
