//! An object file that tells a debugger the names and the frames of code that is already in memory.

use crate::link::Object;
use object::write::elf::{FileHeader, SectionHeader, Sym, Writer};
use object::{Endianness, elf};
use std::ops::Range;

pub(super) fn describe(
    pages: Range<usize>,
    objects: &[Object],
    frames: &[u8],
) -> object::write::Result<Vec<u8>> {
    let (names, mut file) = (objects.iter().map(|object| object.function.name.replace('\0', "")), Vec::new());
    let names: Vec<_> = names.collect();
    let mut writer = Writer::new(Endianness::Little, true, &mut file);
    let [text_name, frames_name] = [&b".text"[..], b".eh_frame"].map(|name| writer.add_section_name(name));
    let names: Vec<_> =
        names.iter().map(|name| (!name.is_empty()).then(|| writer.add_string(name.as_bytes()))).collect();

    writer.reserve_file_header();
    let frames_offset = writer.reserve(frames.len() as u64, 8);
    let (text, _frames) = (writer.reserve_section_index(), writer.reserve_section_index());
    names.iter().for_each(|_| _ = writer.reserve_symbol_index(Some(text)));
    writer.reserve_symtab_section_index();
    writer.reserve_symtab();
    writer.reserve_strtab_section_index();
    writer.reserve_strtab()?;
    writer.reserve_shstrtab_section_index();
    writer.reserve_shstrtab()?;
    writer.reserve_section_headers();

    let e_machine = if cfg!(target_arch = "aarch64") { elf::EM_AARCH64 } else { elf::EM_X86_64 };
    writer.write_file_header(&FileHeader { e_type: elf::ET_EXEC, e_machine, ..FileHeader::default() })?;
    writer.write_align(8);
    writer.write(frames);
    writer.write_null_symbol();
    for (Object { function, .. }, &name) in objects.iter().zip(&names) {
        writer.write_symbol(&Sym {
            section: Some(text.0),
            st_name: writer.string_offset(name),
            st_info: elf::SymbolInfo::new(elf::STB_GLOBAL, elf::STT_FUNC),
            st_value: function.addresses.start as u64,
            st_size: function.addresses.len() as u64,
            st_other: elf::SymbolOther::default(),
            st_shndx: elf::SymbolSection::default(),
        });
    }
    writer.write_strtab();
    writer.write_shstrtab();
    writer.write_null_section_header();
    writer.write_section_header(&SectionHeader {
        sh_name: writer.section_name_offset(Some(text_name)),
        sh_type: elf::SHT_NOBITS,
        sh_flags: elf::SHF_ALLOC | elf::SHF_EXECINSTR,
        sh_addr: pages.start as u64,
        sh_size: pages.len() as u64,
        ..SectionHeader::default()
    });
    writer.write_section_header(&SectionHeader {
        sh_name: writer.section_name_offset(Some(frames_name)),
        sh_type: elf::SHT_PROGBITS,
        sh_offset: frames_offset,
        sh_size: frames.len() as u64,
        ..SectionHeader::default()
    });
    writer.write_symtab_section_header(1);
    writer.write_strtab_section_header();
    writer.write_shstrtab_section_header();
    Ok(file)
}
