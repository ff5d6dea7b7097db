//! Any function, written and read back, is the same function.
//!
//! The generated functions use every opcode, with no regard for its type rule: the reader does not verify.

use gmir_ir::opcodes::*;
use gmir_ir::*;
use gmir_text::{MirFile, Reader, function_to_string};
use proptest::prelude::*;
use proptest::sample::{Index, select};

/// The raw choices for one instruction. Its opcode decides which of them are used.
#[derive(Clone, Debug)]
struct Choices {
    opcode: Opcode,
    flags: u32,
    result_types: Vec<Llt>,
    picks: [Index; 4],
    bits: u128,
    name: String,
    accesses: Vec<MemOperand>,
    location: Option<u32>,
}

fn ty() -> impl Strategy<Value = Llt> {
    let element =
        prop_oneof![(1..200_u32).prop_map(Llt::scalar), (0..3_u32).prop_map(|space| Llt::pointer(space, 64))];
    (prop_oneof![Just(1), 2..20_u32], element).prop_map(|(lanes, element)| Llt::vector(lanes, element))
}

fn access() -> impl Strategy<Value = MemOperand> {
    let orderings = prop::collection::vec(select(&gmir_ir::ORDERING_KEYWORDS), 0..3);
    let ty = prop_oneof![9 => ty(), 1 => Just(Llt::INVALID)];
    let offset = prop_oneof![Just(0), -64..64_i64, Just(i64::MIN)];
    (any::<u8>(), ty, 0..40_u32, offset, orderings, any::<Option<u16>>(), 0..3_u32).prop_map(
        |(flags, ty, align, offset, orderings, region, address_space)| {
            let flags = MemFlags::from_bits_truncate(flags);
            let flags = if flags.contains(MemFlags::STORE) { flags } else { flags | MemFlags::LOAD };
            let mut access = MemOperand::new(flags, ty).aligned(1 << align).part(offset, ty);
            [access.ordering, access.failure_ordering] = [0, 1].map(|index| Some(orderings.get(index)?.0));
            (access.region, access.address_space) = (region, address_space);
            access
        },
    )
}

fn choices() -> impl Strategy<Value = Choices> {
    let has_syntax = |info: &&OpcodeInfo| {
        !matches!(info.opcode, ERASED | G_PARAMS | COPY_FROM_PHYSICAL | COPY_TO_PHYSICAL)
            && info.attr != AttrKind::Verbatim
            && !info.has(Properties::TERMINATOR)
    };
    // Opcodes with an attribute have the most syntax, so they are half of the choices.
    let (plain, rich): (Vec<&OpcodeInfo>, Vec<_>) =
        Opcode::built_in().filter(has_syntax).partition(|info| info.attr == AttrKind::None);
    (
        prop_oneof![select(plain), select(rich)].prop_map(|info| info.opcode),
        prop_oneof![Just(0), 0..1_u32 << 21],
        prop::collection::vec(ty(), 3),
        any::<[Index; 4]>(),
        prop_oneof![0..3_u128, any::<u128>(), any::<f32>().prop_map(|value| value.to_bits().into())],
        name(),
        prop::collection::vec(access(), 0..3),
        any::<Option<u32>>(),
    )
        .prop_map(|(opcode, flags, result_types, picks, bits, name, accesses, location)| Choices {
            opcode,
            flags,
            result_types,
            picks,
            bits,
            name,
            accesses,
            location,
        })
}

fn name() -> impl Strategy<Value = String> {
    prop_oneof!["[a-z0-9_.$-]{1,4}", "[ -~\\x00\\né]{1,6}"]
}

fn attr(function: &mut Function, kind: AttrKind, choices: &Choices) -> Attr {
    let Choices { picks: [pick, ..], bits, .. } = *choices;
    let numbers = [bits as i32, (bits >> 32) as i32, (bits >> 64) as i32];
    let mut symbol = || {
        let kind = *pick.get(&[SymbolKind::Global, SymbolKind::External]);
        let mut symbol = SymbolData::new(function.intern_text(&choices.name), kind);
        symbol.offset = bits as i64;
        function.intern_symbol(&symbol)
    };
    match kind {
        AttrKind::Int => {
            Attr::Int(function.intern_constant(&Int::new(1 + pick.index(200) as u32, bits as i128)))
        }
        AttrKind::Float => {
            Attr::Float(function.intern_constant(&Int::from_u128(*pick.get(&[16, 32, 64, 80, 128]), bits)))
        }
        AttrKind::IntPredicate => Attr::IntPredicate(*pick.get(IntPredicate::ALL)),
        AttrKind::FloatPredicate => Attr::FloatPredicate(*pick.get(FloatPredicate::ALL)),
        AttrKind::Imm => Attr::Imm(bits as u32),
        AttrKind::Imms => Attr::Imms(function.intern_numbers(&numbers)),
        AttrKind::Mask => Attr::Mask(function.intern_numbers(&numbers.map(|lane| lane.max(-1)))),
        AttrKind::Incoming => Attr::Incoming,
        AttrKind::Symbol => Attr::Symbol(symbol()),
        AttrKind::Call => {
            let callee = (bits % 2 == 0).then(symbol);
            let signature = Signature::new(choices.result_types.clone(), [AbiParam::float(llt::S64)]);
            Attr::Call(function.intern_call(&CallData::new(callee, signature)))
        }
        AttrKind::StackSlot => {
            let kind = *pick.get(&[StackSlotKind::Local, StackSlotKind::Fixed(bits as i64)]);
            Attr::StackSlot(function.new_stack_slot(bits as u64, 1 << (bits % 8), kind))
        }
        AttrKind::JumpTable => Attr::JumpTable(function.new_jump_table(&[function.entry().unwrap()])),
        AttrKind::Operand => Attr::Operand(function.intern_text("blockaddress(@f, %ir-block.\"a)\")")),
        _ => Attr::None,
    }
}

fn append(function: &mut Function, blocks: &[Block], block: Block, choices: &Choices) {
    let info = function.opcode_info(choices.opcode);
    let extra = |arity| usize::from(info.arity == arity || info.arity == Arity::Free);
    let result_types = &choices.result_types[..info.results.len() + extra(Arity::ManyResults)];
    let results: Vec<Reg> = result_types.iter().map(|&ty| function.new_reg(ty)).collect();
    let picks = &choices.picks[..info.inputs.len() + extra(Arity::ManyInputs)];
    let inputs: Vec<Reg> = picks.iter().map(|pick| Reg::new(pick.index(function.reg_capacity()))).collect();
    let (flags, attr) = (Flags::from_bits_truncate(choices.flags), attr(function, info.attr, choices));
    let inst = function.insert(InsertPoint::End(block), info.opcode, flags, attr, &results, &inputs);
    if attr == Attr::Incoming {
        function.set_incoming_blocks(inst, &picks.iter().map(|pick| *pick.get(blocks)).collect::<Vec<_>>());
    }
    function.set_memory_operands(inst, &choices.accesses);
    function.set_location(inst, choices.location.map_or(Location::Unknown, Location::Number));
}

/// Ends `block` with a return if it has no `targets`, and otherwise with a branch to each.
fn terminate(function: &mut Function, block: Block, targets: &[Block]) {
    let (end, value) = (InsertPoint::End(block), [function.params()[0]]);
    let Some((&last, others)) = targets.split_last() else {
        function.insert(end, G_RETURN, Flags::empty(), Attr::None, &[], &value);
        return;
    };
    for &target in others {
        function.insert(end, G_BRCOND, Flags::empty(), Attr::Block(target), &[], &value);
    }
    let falls_through = function.next_block(block) == Some(last) && others.len() != 1;
    let flags = if falls_through { Flags::FALL_THROUGH } else { Flags::empty() };
    function.insert(end, G_BR, flags, Attr::Block(last), &[], &[]);
    targets.iter().for_each(|&target| function.add_edge(block, target));
    function.set_probabilities(block, &[1 << 29, 3 << 29]);
}

fn function() -> impl Strategy<Value = Function> {
    let block = (prop::collection::vec(choices(), 0..6), prop::collection::vec(any::<Index>(), 0..4));
    (name(), prop::collection::vec(ty(), 1..4), prop::collection::vec(block, 1..5), any::<bool>()).prop_map(
        |(name, params, contents, is_legalized)| {
            let mut function = Function::new(&name, Signature::new(params.clone(), [params[0]]));
            function.set_legalized(is_legalized);
            (1..contents.len()).for_each(|_| _ = function.append_block());
            let blocks: Vec<Block> = function.blocks().collect();
            for (&block, (insts, targets)) in blocks.iter().zip(&contents) {
                insts.iter().for_each(|choices| append(&mut function, &blocks, block, choices));
                terminate(
                    &mut function,
                    block,
                    &targets.iter().map(|pick| *pick.get(&blocks)).collect::<Vec<_>>(),
                );
            }
            function
        },
    )
}

/// All that a function holds, found without the printer, and with values in place of handles.
fn contents(function: &Function) -> Vec<String> {
    let numbers =
        |blocks: &[Block]| blocks.iter().map(|&block| function.label(block).number).collect::<Vec<_>>();
    let symbol =
        |symbol: Symbol| (&function[function[symbol].name], function[symbol].kind, function[symbol].offset);
    let mut lines = vec![format!("{:?}", (function.name(), function.signature(), function.is_legalized()))];
    for block in function.blocks() {
        let shares: Vec<u32> = function.probabilities(block).collect();
        lines.push(format!("{:?}", (numbers(&[block]), numbers(function.successors(block)), shares)));
        for inst in function.insts(block) {
            let attr = match function[inst].attr() {
                Attr::Int(value) | Attr::Float(value) => format!("{:?}", function[value]),
                Attr::Imms(list) | Attr::Mask(list) => format!("{:?}", &function[list]),
                Attr::Block(target) => format!("{:?}", numbers(&[target])),
                Attr::Incoming => format!("{:?}", numbers(function.incoming_blocks(inst))),
                Attr::Symbol(handle) => format!("{:?}", symbol(handle)),
                Attr::Call(call) => {
                    format!("{:?}", (function[call].callee.map(symbol), &function[call].signature))
                }
                Attr::StackSlot(slot) => format!("{:?}", function[slot]),
                Attr::JumpTable(table) => format!("{:?}", numbers(function.jump_targets(table))),
                Attr::Operand(text) => function[text].to_owned(),
                plain => format!("{plain:?}"),
            };
            let results: Vec<_> = function.results(inst).iter().map(|&reg| (reg, function.ty(reg))).collect();
            let head = (function.opcode(inst), function[inst].flags(), results, function.inputs(inst), attr);
            lines.push(format!(
                "{head:?} {:?} {:?}",
                function.memory_operands(inst),
                function.location(inst)
            ));
        }
    }
    lines
}

proptest! {
    #![proptest_config(super::seeded(1000))]

    #[test]
    fn a_function_survives_being_written_and_read(function in function()) {
        let text = function_to_string(&function);
        let file = MirFile::new(&text).unwrap();
        let (mut read, mut written_again) = (Function::default(), String::new());
        let origin = Reader::new().read(file.documents().next().unwrap(), &mut read).unwrap().unwrap();
        prop_assert_eq!(contents(&read), contents(&function));
        origin.write(&mut written_again, &read);
        prop_assert_eq!(written_again, text);
    }
}
