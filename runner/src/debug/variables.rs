//! The functions that a frame stands for, and where their variables lie.

use gb_core::record::Frame;
use gb_core::source::SourceFile;
use gimli::{AttributeValue, Evaluation, EvaluationResult, Expression, Location, Piece, UnitRef, Value};

use super::binary::Bytes;
use super::go_table::GoFrame;
use super::types::{Die, Language};
use super::unwind::StackFrame;
use super::values::{Place, Typed};
use super::{Memory, names, split};
use crate::reports::is_library;

const OPTIMISED_OUT: &str = "optimised out";
const DEEPEST_BLOCK: usize = 200;
const LARGEST_PIECE: usize = 4096;

/// One function, inlined or not, at one frame.
pub struct Scope {
    frame: StackFrame,
    function: Die,
    /// The function that it was inlined into, or itself.
    host: Die,
    /// In the binary's own addresses.
    address: u64,
    place: Frame,
}

/// Innermost first.
pub fn frames_at(frame: &StackFrame) -> Vec<(Frame, Option<Scope>)> {
    let Some((binary, bias)) = frame.binary else {
        return vec![(
            Frame { function: Some(format!("{:#x}", frame.address)), is_library: true, ..Frame::default() },
            None,
        )];
    };
    let address = frame.address.wrapping_sub(bias);
    let mut found = Vec::new();
    let lookup = binary.debug().and_then(|debug| {
        Some((debug, split::finish(debug.context.find_frames(address), &binary.path).ok()?))
    });
    if let Some((debug, mut functions)) = lookup {
        let unit = split::finish(debug.context.find_dwarf_and_unit(address), &binary.path);
        let unit = unit.and_then(|unit| match unit.dwarf.file_type {
            gimli::DwarfFileType::Dwo => Some(unit),
            gimli::DwarfFileType::Main => debug.unit_around(unit.header.debug_info_offset()?),
        });
        while let Ok(Some(function)) = functions.next() {
            let name = function.function.and_then(|name| Some(names::demangled(&name.raw_name().ok()?)));
            let location = function.location.as_ref();
            let mut described = Frame {
                file: location.and_then(|it| it.file).map(|file| {
                    std::path::Path::new(file)
                        .components()
                        .collect::<std::path::PathBuf>()
                        .to_string_lossy()
                        .into_owned()
                }),
                line: location.and_then(|it| it.line),
                column: location.and_then(|it| it.column).filter(|column| *column > 0),
                function: name.or_else(|| binary.function_at(address)),
                ..Frame::default()
            };
            described.is_library = is_library(&described);
            found.push((
                described,
                unit.zip(function.dw_die_offset).map(|(unit, offset)| Die { debug, unit, offset }),
            ));
        }
    }
    let Some(&(_, host)) = found.last() else {
        if let Some(frames) = binary.go.as_ref().and_then(|table| table.frames_at(address)) {
            let described = frames.into_iter().map(|GoFrame { function, file, line }| Frame {
                function: Some(function.to_owned()),
                file: Some(file.to_owned()),
                line: Some(line),
                ..Frame::default()
            });
            return described
                .map(|frame| (Frame { is_library: is_library(&frame), ..frame }, None))
                .collect();
        }
        let module = Some(format!("{}+{address:#x}", binary.name));
        return vec![(
            Frame { function: binary.function_at(address), module, is_library: true, ..Frame::default() },
            None,
        )];
    };
    let with_scope = |(place, function): (Frame, Option<Die>)| {
        (
            place.clone(),
            function.zip(host).map(|(function, host)| Scope {
                frame: frame.clone(),
                function,
                host,
                address,
                place,
            }),
        )
    };
    found.into_iter().map(with_scope).collect()
}

impl Scope {
    /// Optimised Go says where a value will be, and it is often not there yet.
    fn is_untrusted(&self) -> bool {
        let producer = self.function.root().text(gimli::DW_AT_producer).unwrap_or_default();
        self.function.language() == Language::Go && !producer.split([' ', ';']).any(|flag| flag == "-N")
    }

    /// For a thread that was stopped at any instruction. The prologue is counted to the function's first line.
    pub fn has_stored_its_arguments(&self) -> bool {
        self.function
            .number(gimli::DW_AT_decl_line)
            .zip(self.place.line)
            .is_some_and(|(first, line)| first < line.into())
    }

    pub fn caveat(&self) -> Option<&'static str> {
        self.is_untrusted()
            .then_some("those of optimised Go cannot be trusted; build with -gcflags='all=-N -l'")
    }

    pub fn variables(&self, memory: &Memory) -> Option<Vec<(String, Typed)>> {
        let base = self
            .locate(&self.host, gimli::DW_AT_frame_base, memory, None)
            .and_then(|pieces| as_address(&pieces, &self.frame));
        let is_untrusted = self.is_untrusted();
        let mut variables: Vec<(String, Typed)> = Vec::new();
        let mut blocks = vec![self.function];
        for depth in 0..DEEPEST_BLOCK {
            let Some(block) = blocks.get(depth).copied() else { break };
            for child in block.children() {
                match child.tag() {
                    gimli::DW_TAG_lexical_block if self.is_within(&child) => blocks.push(child),
                    gimli::DW_TAG_formal_parameter | gimli::DW_TAG_variable if self.has_begun(&child) => {
                        // Go's results and its own temporaries, and what a compiler declares for itself.
                        let Some(name) = child
                            .name()
                            .filter(|name| !name.starts_with(['~', '.', '#']) && !name.starts_with("__"))
                        else {
                            continue;
                        };
                        let place = if is_untrusted {
                            Place::Missing("optimised: not to be trusted")
                        } else {
                            self.place_of(&child, memory, base)
                        };
                        let variable = Typed::new(child.inner(), place);
                        // Go keeps a variable that escapes behind a pointer.
                        let (name, variable) = match name.strip_prefix('&') {
                            Some(name) => (name.to_owned(), variable.pointee(memory).unwrap_or(variable)),
                            None => (name, variable),
                        };
                        variables.retain(|(shadowed, _)| *shadowed != name);
                        variables.push((name, variable));
                    }
                    _ => {}
                }
            }
        }
        Some(variables)
    }

    /// Those outside any function that have one of these names.
    pub fn globals(&self, names: &[String], memory: &Memory) -> Vec<(String, Typed)> {
        let Some((binary, bias)) = self.frame.binary else { return Vec::new() };
        let place = |entry: &Die| match entry.own(gimli::DW_AT_declaration) {
            Some(_) => Some(Place::Memory(binary.address_of(&entry.symbol()?)?.0.wrapping_add(bias))),
            None => Some(self.place_of(entry, memory, None)),
        };
        let found = self.host.globals(binary, names).into_iter();
        // One whose type is only declared here, such as `std::cout`, has nothing to show.
        let found = found.filter(|(_, variable)| {
            variable.inner().is_some_and(|it| it.plain().own(gimli::DW_AT_declaration).is_none())
        });
        found.filter_map(|(name, entry)| Some((name, Typed::new(entry.inner(), place(&entry)?)))).collect()
    }

    /// Where Go's runtime has the descriptions of its types.
    pub fn go_types(&self) -> Option<u64> {
        let (binary, bias) = self.frame.binary?;
        Some(binary.go.as_ref()?.types.wrapping_add(bias))
    }

    fn is_within(&self, block: &Die) -> bool {
        let Some(Ok(mut ranges)) = block.raw().map(|raw| block.unit.die_ranges(&raw)) else { return false };
        std::iter::from_fn(|| ranges.next().ok()?)
            .any(|range| (range.begin..range.end).contains(&self.address))
    }

    /// In C and Go a block's variables exist from its start, and hold rubbish until their statement has run.
    fn has_begun(&self, variable: &Die) -> bool {
        let is_result = variable.own(gimli::DW_AT_variable_parameter) == Some(AttributeValue::Flag(true));
        if variable.own(gimli::DW_AT_declaration).is_some()
            || variable.language() == Language::Rust
            || (variable.tag() != gimli::DW_TAG_variable && !is_result)
        {
            return variable.own(gimli::DW_AT_declaration).is_none();
        }
        let (Some(declared), Some(line)) = (variable.number(gimli::DW_AT_decl_line), self.place.line) else {
            return true;
        };
        let statement_has_ended = || {
            let source = SourceFile::read(std::path::Path::new(self.place.file.as_ref()?))?;
            let from = variable.number(gimli::DW_AT_decl_column).unwrap_or(0) as usize;
            let text = source.lines().nth(line as usize - 1)?;
            Some(text.get(from..self.place.column? as usize)?.contains(';'))
        };
        declared < u64::from(line) || (declared == u64::from(line) && statement_has_ended() == Some(true))
    }

    fn place_of(&self, variable: &Die, memory: &Memory, base: Option<u64>) -> Place {
        if let Some(constant) = variable.own(gimli::DW_AT_const_value) {
            return match (variable.number(gimli::DW_AT_const_value), constant) {
                (Some(number), _) => Place::Bytes(number.to_le_bytes().to_vec()),
                (_, AttributeValue::Block(bytes)) => Place::Bytes(bytes.to_vec()),
                _ => Place::Missing(OPTIMISED_OUT),
            };
        }
        let assemble = |pieces: Vec<Piece<Bytes>>| match pieces.as_slice() {
            [Piece { size_in_bits: None, location: Location::Address { address }, .. }] => {
                Some(Place::Memory(*address))
            }
            pieces => pieces
                .iter()
                .map(|piece| self.bytes_of(piece, memory))
                .collect::<Option<Vec<_>>>()
                .map(|parts| Place::Bytes(parts.concat())),
        };
        self.locate(variable, gimli::DW_AT_location, memory, base)
            .and_then(assemble)
            .unwrap_or(Place::Missing(OPTIMISED_OUT))
    }

    fn bytes_of(&self, piece: &Piece<Bytes>, memory: &Memory) -> Option<Vec<u8>> {
        let size = piece.size_in_bits.map(|bits| bits as usize / 8);
        (piece.bit_offset.is_none() && size <= Some(LARGEST_PIECE)).then_some(())?;
        let bytes = match &piece.location {
            Location::Address { address } => memory.bytes(*address, size?)?,
            Location::Register { register } => {
                (*self.frame.registers.get(usize::from(register.0))?)?.to_le_bytes().to_vec()
            }
            Location::Value { value } => value.to_u64(u64::MAX).ok()?.to_le_bytes().to_vec(),
            Location::Bytes { value } => value.to_vec(),
            _ => return None,
        };
        Some(bytes.get(..size.unwrap_or(bytes.len()))?.to_vec())
    }

    fn locate(
        &self,
        entry: &Die,
        attribute: gimli::DwAt,
        memory: &Memory,
        base: Option<u64>,
    ) -> Option<Vec<Piece<Bytes>>> {
        let value = entry.own(attribute)?;
        let expression: Expression<Bytes> = value.exprloc_value().or_else(|| {
            let mut list = entry.unit.attr_locations(value).ok()??;
            std::iter::from_fn(|| list.next().ok()?)
                .find(|it| (it.range.begin..it.range.end).contains(&self.address))
                .map(|it| it.data)
        })?;
        evaluate(expression.evaluation(entry.unit.encoding()), &self.frame, memory, base, Some(entry.unit))
    }
}

/// `None` when it needs something that is no longer known.
pub fn evaluate(
    mut evaluation: Evaluation<Bytes>,
    frame: &StackFrame,
    memory: &Memory,
    base: Option<u64>,
    unit: Option<UnitRef<Bytes>>,
) -> Option<Vec<Piece<Bytes>>> {
    let bias = frame.binary?.1;
    evaluation.set_max_iterations(1000);
    let mut needed = evaluation.evaluate().ok()?;
    loop {
        needed = match needed {
            EvaluationResult::Complete => return Some(evaluation.result()),
            EvaluationResult::RequiresFrameBase => evaluation.resume_with_frame_base(base?),
            EvaluationResult::RequiresCallFrameCfa => evaluation.resume_with_call_frame_cfa(frame.base?),
            EvaluationResult::RequiresRelocatedAddress(address) => {
                evaluation.resume_with_relocated_address(address.wrapping_add(bias))
            }
            EvaluationResult::RequiresIndexedAddress { index, relocate } => evaluation
                .resume_with_indexed_address(unit?.address(index).ok()?.wrapping_add(if relocate {
                    bias
                } else {
                    0
                })),
            EvaluationResult::RequiresRegister { register, base_type } if base_type.0 == 0 => evaluation
                .resume_with_register(Value::Generic((*frame.registers.get(usize::from(register.0))?)?)),
            EvaluationResult::RequiresMemory { address, size, base_type, .. } if base_type.0 == 0 => {
                let bytes = memory.bytes(address, size.into())?;
                evaluation.resume_with_memory(Value::Generic(
                    bytes.iter().rfold(0, |number, byte| number << 8 | u64::from(*byte)),
                ))
            }
            _ => return None,
        }
        .ok()?;
    }
}

/// The number that an expression computes.
pub fn as_address(pieces: &[Piece<Bytes>], frame: &StackFrame) -> Option<u64> {
    match pieces.first()?.location {
        Location::Address { address } => Some(address),
        Location::Register { register } => *frame.registers.get(usize::from(register.0))?,
        _ => None,
    }
}
