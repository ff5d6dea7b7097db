//! Legal instructions as Cranelift's, nearly always one for one.

mod calls;
mod compute;
mod control;
mod lanes;
mod memory;
mod names;
mod sites;
mod survey;
mod values;

use crate::data::Allocation;
use crate::module::Names;
use crate::{Error, Symbols};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{self, InstBuilder, SourceLoc};
use gmir_ir::opcodes::*;
use gmir_ir::{Block, Function, Inst, SecondaryMap, StackSlot, Symbol};
use sites::Sites;
use survey::Survey;
use values::Held;

/// What a translation leaves besides the function, and keeps for the next.
#[derive(Default)]
pub(crate) struct Scratch {
    survey: Survey,
    values: Vec<Held>,
    blocks: SecondaryMap<Block, Option<ir::Block>>,
    slots: SecondaryMap<StackSlot, Option<ir::StackSlot>>,
    addresses: SecondaryMap<Symbol, Option<u64>>,
    callees: calls::Callees,
    /// The functions of the host that it calls.
    hosts: Vec<usize>,
    pub(crate) constants: Vec<Allocation>,
    pub(crate) sites: Sites,
}

struct Translator<'a> {
    function: &'a Function,
    cursor: FuncCursor<'a>,
    names: &'a Names,
    symbols: &'a Symbols,
    survey: &'a Survey,
    /// For each register.
    values: &'a mut [Held],
    blocks: &'a mut SecondaryMap<Block, Option<ir::Block>>,
    slots: &'a mut SecondaryMap<StackSlot, Option<ir::StackSlot>>,
    /// The addresses that are known already, which are then constants like any other.
    addresses: &'a mut SecondaryMap<Symbol, Option<u64>>,
    callees: &'a mut calls::Callees,
    hosts: &'a mut Vec<usize>,
    constants: &'a mut Vec<Allocation>,
    sites: &'a mut Sites,
    /// The block that is being translated.
    block: Block,
    /// Holds the head of the frame's chain of [dynamic allocations](crate::stack), if it makes any.
    chain: Option<ir::StackSlot>,
    frame_bytes: u64,
}

/// Fills the empty `output` from a valid and legal `function` in gmir's own form.
pub(crate) fn translate(
    function: &Function,
    output: &mut ir::Function,
    names: &Names,
    symbols: &Symbols,
    scratch: &mut Scratch,
) -> Result<(), Error> {
    let Scratch { survey, values, blocks, slots, addresses, callees, hosts, constants, sites } = scratch;
    survey.take(function);
    values.clear();
    values.resize(function.reg_capacity(), Held::NOTHING);
    blocks.clear();
    slots.clear();
    addresses.clear();
    callees.clear();
    hosts.clear();
    constants.clear();
    sites.clear();
    // Cranelift stores a location as its distance from the first, and would lose the one just below that.
    output.params.ensure_base_srcloc(SourceLoc::new(0));

    let (cursor, block) = (FuncCursor::new(output), survey.order()[0]);
    Translator {
        function,
        cursor,
        names,
        symbols,
        survey,
        values,
        blocks,
        slots,
        addresses,
        callees,
        hosts,
        constants,
        sites,
        block,
        chain: None,
        frame_bytes: 0,
    }
    .run()
}

impl Translator<'_> {
    fn run(mut self) -> Result<(), Error> {
        let (function, order) = (self.function, self.survey.order());
        order.iter().try_for_each(|&block| self.declare_block(block))?;
        for &block in order {
            self.block = block;
            self.cursor.goto_bottom(self.target(block));
            let mut next = function.first_inst(block);
            while let Some(inst) = next {
                self.cursor.set_srcloc(self.sites.locate(function.location(inst)));
                next = match function.opcode(inst) {
                    G_BRCOND => self.branch_if(inst)?,
                    _ => self.translate(inst).map(|()| function.next_inst(inst))?,
                };
            }
        }
        Ok(())
    }

    fn translate(&mut self, inst: Inst) -> Result<(), Error> {
        match self.function.opcode(inst) {
            // A constant is made where it is used, and a phi is a parameter of its block.
            G_CONSTANT | G_FCONSTANT | G_IMPLICIT_DEF | G_JUMP_TABLE | G_PHI => Ok(()),
            DEBUG | G_INVOKE_REGION_START | EH_LABEL | LIFETIME_START | LIFETIME_END => Ok(()),
            G_PARAMS => self.enter(inst),
            G_CALL | G_TAIL_CALL => self.call(inst),
            G_RETURN => self.leave(inst),
            G_BR | G_BRJT | G_BRINDIRECT | G_BLOCK_ADDR => self.control(inst),
            G_TRAP_IF | G_TRAP | G_UBSANTRAP | G_DEBUGTRAP | G_UNREACHABLE => self.trap(inst),
            G_ICMP if self.is_only_tested(inst) => Ok(()),
            G_CHECKED_SDIV | G_CHECKED_UDIV | G_CHECKED_SREM | G_CHECKED_UREM | G_CHECKED_FPTOSI
            | G_CHECKED_FPTOUI => {
                self.cursor.set_srcloc(self.sites.locate_check(self.function[inst].attr().imm()));
                self.compute(inst)
            }
            G_LOAD | G_ZEXTLOAD | G_SEXTLOAD => self.load(inst),
            G_STORE => self.store(inst),
            G_FENCE | G_ATOMIC_CMPXCHG | G_ATOMICRMW_XCHG | G_ATOMICRMW_ADD | G_ATOMICRMW_SUB => {
                self.atomic(inst)
            }
            G_PTR_ADD if self.is_only_an_offset(inst) => Ok(()),
            G_FRAME_INDEX | G_GLOBAL_VALUE | G_CONSTANT_POOL => self.take_address(inst),
            G_DYN_STACKALLOC | G_STACKSAVE | G_STACKRESTORE => self.use_stack(inst),
            _ => self.compute(inst),
        }
    }

    fn ins(&mut self) -> impl InstBuilder<'_> {
        self.cursor.ins()
    }

    fn refuse<T>(&self, inst: Inst) -> Result<T, Error> {
        Err(Error::unsupported_inst(self.function, inst))
    }
}
