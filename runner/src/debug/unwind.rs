//! Walks a stack by its call frame information, recovering each frame's registers.

use gimli::{
    BaseAddresses, CfaRule, EndianSlice, LittleEndian, RegisterRule, UnwindContext, UnwindExpression,
    UnwindSection,
};
use object::{Object, ObjectSection};

use super::binary::{Binaries, Binary, Bytes, Layout};
use super::{Memory, STACK_POINTER, variables};

pub const DEEPEST: usize = 400;
const FRAME_POINTER: usize = 6;
pub const PROGRAM_COUNTER: usize = 16;
/// The registers that a function gives back as it got them. The others are lost to outer frames.
const PRESERVED: [usize; 6] = [3, FRAME_POINTER, 12, 13, 14, 15];

/// Their callers are on another stack, which Go's tables do not say.
const GO_STACK_SWITCHES: [&str; 4] =
    ["runtime.mcall", "runtime.systemstack", "runtime.morestack", "runtime.mstart"];

pub type Registers = [Option<u64>; 17];

#[derive(Clone)]
pub struct StackFrame {
    /// Within the instruction that was running.
    pub address: u64,
    /// With how far from its own addresses it was loaded.
    pub binary: Option<(&'static Binary, u64)>,
    pub registers: Registers,
    /// The stack pointer before the call that made this frame.
    pub base: Option<u64>,
    /// By a signal, whose handler's frames are those before it.
    pub was_interrupted: bool,
}

struct Step {
    base: u64,
    caller: Registers,
    is_signal_handler: bool,
}

/// Innermost first. It ends where the way back is lost: nothing is guessed from the stack's content.
/// The program counter is exact unless it is where a call will return.
pub fn stack(
    mut registers: Registers,
    mut is_exact: bool,
    memory: &Memory,
    layout: &Layout,
    binaries: &mut Binaries,
) -> Vec<StackFrame> {
    let mut frames: Vec<StackFrame> = Vec::new();
    let mut was_interrupted = false;
    let mut context = UnwindContext::new();
    while let Some(counter) =
        registers[PROGRAM_COUNTER].filter(|it| (*it != 0 || is_exact) && frames.len() < DEEPEST)
    {
        // A return address is past its call, and may be in the next line or function.
        let address = if is_exact { counter } else { counter - 1 };
        let mut frame = StackFrame {
            address,
            binary: binaries.at(layout, address),
            registers,
            base: None,
            was_interrupted,
        };
        let is_go = frame.binary.is_some_and(|(it, bias)| {
            it.go.as_ref().is_some_and(|go| go.function_at(address - bias).is_some())
        });
        let step =
            (if is_go { by_go_table(&frame, memory) } else { by_tables(&frame, memory, &mut context) })
                .or_else(|| {
                    (is_exact && frame.binary.is_none()).then(|| after_wild_call(&registers, memory))?
                });
        frame.base = step.as_ref().map(|step| step.base);
        // Go makes a fault look like a call, from the instruction that faulted.
        let function = frame.binary.and_then(|(binary, bias)| {
            binary.file.section_by_name(".gopclntab").and_then(|_| binary.function_at(address - bias))
        });
        frames.push(frame);
        if function
            .as_ref()
            .is_some_and(|name| GO_STACK_SWITCHES.iter().any(|switch| name.starts_with(switch)))
        {
            break;
        }
        let Some(step) = step
            .filter(|step| step.is_signal_handler || step.caller[STACK_POINTER] > registers[STACK_POINTER])
        else {
            break;
        };
        (registers, was_interrupted) = (step.caller, step.is_signal_handler);
        is_exact = was_interrupted
            || matches!(function.as_deref(), Some("runtime.sigpanic" | "runtime.asyncPreempt"));
    }
    frames
}

/// A call through a bad pointer has pushed its return address and nothing more.
fn after_wild_call(registers: &Registers, memory: &Memory) -> Option<Step> {
    above(*registers, registers[STACK_POINTER]?, memory)
}

fn by_go_table(frame: &StackFrame, memory: &Memory) -> Option<Step> {
    let (binary, bias) = frame.binary?;
    let size = binary.go.as_ref()?.stack_size(frame.address.wrapping_sub(bias))?;
    above([None; 17], frame.registers[STACK_POINTER]?.checked_add(size)?, memory)
}

/// The caller whose return address lies here.
fn above(mut caller: Registers, return_address: u64, memory: &Memory) -> Option<Step> {
    let base = return_address.checked_add(8)?;
    (caller[PROGRAM_COUNTER], caller[STACK_POINTER]) = (memory.word(base - 8), Some(base));
    Some(Step { base, caller, is_signal_handler: false })
}

fn by_tables(frame: &StackFrame, memory: &Memory, context: &mut UnwindContext<usize>) -> Option<Step> {
    let (binary, bias) = frame.binary?;
    let address = frame.address.wrapping_sub(bias);
    let section =
        |name| binary.file.section_by_name(name).and_then(|it| Some((it.address(), it.data().ok()?)));
    let mut by_exceptions = || {
        let (start, bytes) = section(".eh_frame")?;
        let (tables, mut bases) =
            (gimli::EhFrame::new(bytes, LittleEndian), BaseAddresses::default().set_eh_frame(start));
        let entry = match section(".eh_frame_hdr") {
            Some((start, bytes)) => {
                bases = bases.set_eh_frame_hdr(start);
                let index = gimli::EhFrameHdr::new(bytes, LittleEndian).parse(&bases, 8).ok()?;
                index.table()?.fde_for_address(&tables, &bases, address, gimli::EhFrame::cie_from_offset)
            }
            None => tables.fde_for_address(&bases, address, gimli::EhFrame::cie_from_offset),
        };
        apply(&tables, &bases, &entry.ok()?, &PRESERVED, frame, memory, context)
    };
    by_exceptions().or_else(|| {
        let mut tables = gimli::DebugFrame::from(EndianSlice::new(binary.debug_frame(), LittleEndian));
        tables.set_address_size(8);
        let bases = BaseAddresses::default();
        let entry = tables.fde_for_address(&bases, address, gimli::DebugFrame::cie_from_offset).ok()?;
        // Go, which has only these tables, preserves no register.
        let preserved: &[usize] = if section(".gopclntab").is_some() { &[] } else { &PRESERVED };
        apply(&tables, &bases, &entry, preserved, frame, memory, context)
    })
}

fn apply<S: UnwindSection<Bytes>>(
    tables: &S,
    bases: &BaseAddresses,
    entry: &gimli::FrameDescriptionEntry<Bytes>,
    preserved: &[usize],
    frame: &StackFrame,
    memory: &Memory,
    context: &mut UnwindContext<usize>,
) -> Option<Step> {
    let row = entry
        .unwind_info_for_address(tables, bases, context, frame.address.wrapping_sub(frame.binary?.1))
        .ok()?;
    let register = |register: gimli::Register| *frame.registers.get(usize::from(register.0))?;
    let compute = |expression: UnwindExpression<usize>, first: Option<u64>| {
        let mut evaluation = expression.get(tables).ok()?.evaluation(entry.cie().encoding());
        first.into_iter().for_each(|value| evaluation.set_initial_value(value));
        variables::as_address(&variables::evaluate(evaluation, frame, memory, None, None)?, frame)
    };
    let base = match *row.cfa() {
        CfaRule::RegisterAndOffset { register: from, offset } => register(from)?.wrapping_add_signed(offset),
        CfaRule::Expression(expression) => compute(expression, None)?,
    };
    let caller = std::array::from_fn(|number| match row.register(gimli::Register(number as u16)) {
        Some(RegisterRule::Offset(offset)) => memory.word(base.wrapping_add_signed(offset)),
        Some(RegisterRule::ValOffset(offset)) => Some(base.wrapping_add_signed(offset)),
        Some(RegisterRule::Register(other)) => register(other),
        Some(RegisterRule::Expression(expression)) => memory.word(compute(expression, Some(base))?),
        Some(RegisterRule::ValExpression(expression)) => compute(expression, Some(base)),
        Some(RegisterRule::SameValue) => frame.registers[number],
        None if number == STACK_POINTER => Some(base),
        None if preserved.contains(&number) => frame.registers[number],
        _ => None,
    });
    Some(Step { base, caller, is_signal_handler: entry.is_signal_trampoline() })
}
