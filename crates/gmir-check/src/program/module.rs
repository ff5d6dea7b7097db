//! Gives the symbols of an LLVM IR module their places in a program.

use super::{Program, arbitrary_address};
use gmir_ir::{ByteOrder, Int};
use gmir_llvm::module::{Address, Contents, Symbol, SymbolKind, symbols};

pub(super) fn read(program: &mut Program, text: &str) {
    let (mut variables, mut aliases) = (Vec::new(), Vec::new());
    for Symbol { name, kind } in symbols(text, program.model) {
        match kind {
            SymbolKind::Definition(signature) => {
                program.signatures.extend(signature.map(|found| (name.into(), found)))
            }
            SymbolKind::Declaration { .. } if program.address_of(&name).is_some() => {}
            SymbolKind::Declaration { .. } => _ = program.define(&name, 0, 4, true),
            SymbolKind::Variable { size, align, is_constant, contents } => {
                variables
                    .extend(program.define(&name, size, align, is_constant).map(|start| (start, contents)));
            }
            SymbolKind::Alias(address) => aliases.push((name, address)),
        }
    }
    for (name, address) in aliases {
        let address = resolve(program, &address);
        program.addresses.insert(name.into(), address);
    }
    for (start, contents) in variables {
        match contents {
            Some(contents) => fill(program, start, contents),
            None => {
                let index = program.objects.partition_point(|object| object.start < start);
                program.objects[index].has_escaped = false;
            }
        }
    }
}

fn resolve(program: &Program, Address { base, offset }: &Address) -> u64 {
    let start = |name| program.address_of(name).unwrap_or_else(|| arbitrary_address(program.map(), name));
    base.as_deref().map_or(0, start).wrapping_add(*offset)
}

fn fill(program: &mut Program, start: u64, Contents { mut bytes, pointers }: Contents) {
    let width = program.model.pointer().bytes();
    for (offset, address) in pointers {
        let value = Int::from_u128(8 * width, resolve(program, &address).into());
        let value = if program.model.byte_order == ByteOrder::Big { value.reverse(8) } else { value };
        bytes.extend((0..width).map(|index| (offset + u64::from(index), value.byte(index))));
        program
            .pointers
            .extend(address.base.map(|name| (start + offset, name.into(), address.offset as i64)));
    }
    bytes.sort_unstable();
    program.contents.extend(
        bytes.into_iter().filter(|&(_, byte)| byte != 0).map(|(offset, byte)| (start + offset, byte)),
    );
}
