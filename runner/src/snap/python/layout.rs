//! Where CPython 3.9 to 3.14 keep what we read, on 64-bit systems with the GIL.

/// Offsets in bytes. From 3.13 on, the first two are where the runtime itself states them.
#[derive(Clone, Copy)]
pub struct Layout {
    pub minor: u32,
    pub first_interpreter: u64,
    pub first_thread: u64,
    /// In a thread's state: its frame, then the field of that which leads on, where there is a step between.
    pub frame: (u64, Option<u64>),
    pub ident: u64,
    // In a frame.
    pub caller: u64,
    pub code: u64,
    pub globals: u64,
    pub variables: u64,
    pub instruction: u64,
    pub stack_top: u64,
    // In a code object.
    pub names: u64,
    pub file: u64,
    pub flags: u64,
    pub first_line: u64,
    pub lines: u64,
    pub bytecode: u64,
    /// In a class: the names of its instances' fields.
    pub shared_keys: u64,
    /// In a coroutine: its frame, or before 3.11 a pointer to that.
    pub coroutine_frame: u64,
}

#[rustfmt::skip]
impl Layout {
    pub fn of(minor: u32) -> Option<Self> {
        let v9 = Self {
            minor, first_interpreter: 32, first_thread: 8, frame: (24, None), ident: 176,
            caller: 24, code: 32, globals: 48, variables: 360, instruction: 104, stack_top: 72,
            names: 72, file: 104, flags: 36, first_line: 40, lines: 120, bytecode: 0, shared_keys: 864, coroutine_frame: 16,
        };
        let v11 = Self {
            minor, first_interpreter: 40, first_thread: 16, frame: (56, Some(8)), ident: 152,
            caller: 48, code: 32, globals: 8, variables: 72, instruction: 56, stack_top: 64,
            names: 96, file: 112, flags: 48, first_line: 72, lines: 136, bytecode: 184, shared_keys: 872, coroutine_frame: 80,
        };
        let v12 = Self {
            first_thread: 72, frame: (56, Some(0)), ident: 136, caller: 8, code: 0, globals: 24,
            first_line: 68, bytecode: 192, shared_keys: 880, coroutine_frame: 72, ..v11
        };
        let v13 = Self { frame: (72, None), ident: 152, bytecode: 200, ..v12 };
        Some(match minor {
            9 => v9,
            10 => Self { variables: 352, instruction: 96, stack_top: 80, shared_keys: 872, ..v9 },
            11 => v11,
            12 => v12,
            13 => v13,
            14 => Self { variables: 80, bytecode: 208, ..v13 },
            _ => return None,
        })
    }
}
