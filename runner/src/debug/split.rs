//! Debug data that the compiler left in `.dwo` files, or that was packed into a `.dwp`.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use addr2line::{LookupContinuation, LookupResult, SplitDwarfLoad};
use gimli::{Dwarf, DwarfPackage, EndianSlice, LittleEndian, SectionId};
use object::{Object, ObjectSection};

use super::binary::{Bytes, parse};

/// Finishes a lookup in the binary at this path.
pub fn finish<L: LookupContinuation<Buf = Bytes>>(mut lookup: LookupResult<L>, binary: &Path) -> L::Output {
    loop {
        lookup = match lookup {
            LookupResult::Output(output) => return output,
            LookupResult::Load { load, continuation } => {
                continuation.resume(packed(&load, binary).or_else(|| loose(&load, binary)).map(Arc::new))
            }
        };
    }
}

fn section(file: &object::File<'static>, id: SectionId) -> Result<Bytes, gimli::Error> {
    let data = id.dwo_name().and_then(|name| file.section_by_name(name)?.uncompressed_data().ok());
    let bytes = match data.unwrap_or_default() {
        Cow::Borrowed(bytes) => bytes,
        Cow::Owned(bytes) => bytes.leak(),
    };
    Ok(EndianSlice::new(bytes, LittleEndian))
}

fn packed(load: &SplitDwarfLoad<Bytes>, binary: &Path) -> Option<Dwarf<Bytes>> {
    let file = parse(&binary.with_added_extension("dwp"))?;
    let package = DwarfPackage::load(|id| section(&file, id), EndianSlice::new(&[], LittleEndian)).ok()?;
    package.find_cu(load.dwo_id, &load.parent).ok()?
}

fn loose(load: &SplitDwarfLoad<Bytes>, binary: &Path) -> Option<Dwarf<Bytes>> {
    let [folder, name] =
        [load.comp_dir, load.path].map(|path| path.map(|it| Path::new(OsStr::from_bytes(it.slice()))));
    let places = [folder.unwrap_or(Path::new("")).join(name?), binary.with_file_name(name?.file_name()?)];
    places.iter().filter_map(|path| parse(path)).find_map(|file| {
        let mut dwarf = Dwarf::load(|id| section(&file, id)).ok()?;
        // One from another build would give wrong values.
        (dwarf.unit(dwarf.units().next().ok()??).ok()?.dwo_id == Some(load.dwo_id)).then_some(())?;
        dwarf.make_dwo(&load.parent);
        Some(dwarf)
    })
}
