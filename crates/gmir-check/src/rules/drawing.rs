//! The checker's [`Sampler`]: one instance, while it is being built.

use super::instance;
use super::numbers::Numbers;
use super::types::{Constraint, TypeSource};
use crate::hazards;
use fastrand::Rng;
use gmir_builder::MachineIRBuilder;
use gmir_combine::Sampler;
use gmir_ir::opcodes::*;
use gmir_ir::{
    Attr, BooleanContent, ByteOrder, DataModel, Flags, Function, InsertPoint, Inst, Int, Llt, Opcode,
    OpcodeInfo, Reg, Signature, TypeClass,
};
use std::ops::{Deref, DerefMut};

/// One of a rule's instances in this many is put across the edge of a loop.
const STRADDLING_ODDS: u8 = 8;

const FAST_MATH: Flags = Flags::NNAN
    .union(Flags::NINF)
    .union(Flags::NSZ)
    .union(Flags::ARCP)
    .union(Flags::CONTRACT)
    .union(Flags::REASSOC);

/// The flags that mean something on an opcode.
pub(crate) fn meaningful_flags(info: &OpcodeInfo) -> Flags {
    match info.opcode {
        G_ADD | G_SUB | G_MUL | G_SHL | G_TRUNC => Flags::NUW | Flags::NSW,
        G_SDIV | G_UDIV | G_LSHR | G_ASHR => Flags::EXACT,
        G_OR => Flags::DISJOINT,
        G_ZEXT | G_UITOFP => Flags::NNEG,
        G_ICMP => Flags::SAME_SIGN,
        G_PTR_ADD => Flags::NUW | Flags::NUSW,
        _ if info.classes.contains(&TypeClass::Float) => FAST_MATH,
        _ => Flags::empty(),
    }
}

pub(super) fn name_parameter(function: &mut Function, param: Reg, position: usize) {
    let name = ["x", "y", "z", "w"].get(position).map_or_else(|| format!("x{position}"), |&name| name.into());
    let name = function.intern_text(&name);
    function.set_reg_name(param, Some(name));
}

/// The main type of an instance.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Setting {
    pub(super) lanes: u32,
    pub(super) width: u32,
}

impl Setting {
    pub(super) const fn all<const N: usize>(lanes_and_widths: [(u32, u32); N]) -> [Self; N] {
        let (mut settings, mut index) = ([Self { lanes: 1, width: 1 }; N], 0);
        while index < N {
            (settings[index].lanes, settings[index].width) = lanes_and_widths[index];
            index += 1;
        }
        settings
    }
}

/// A seed for each choice that makes an instance, so that changing one leaves the others as they were.
#[derive(Clone)]
pub(super) struct Genes {
    seeds: Vec<u64>,
    /// The source of the seeds that are not there yet.
    rest: Rng,
}

impl Genes {
    /// A copy of `parent` with some seeds changed, or else all new ones.
    pub(super) fn mutant(parent: Option<&Self>, rng: &mut Rng) -> Self {
        let mut seeds = parent.map(|parent| parent.seeds.clone()).unwrap_or_default();
        if !seeds.is_empty() {
            for _ in 0..=rng.usize(..=seeds.len() / 2) {
                let changed = rng.usize(..seeds.len());
                seeds[changed] = rng.u64(..);
            }
        }
        Self { seeds, rest: rng.fork() }
    }
}

pub(super) struct Drawing<'f> {
    builder: MachineIRBuilder<'f>,
    genes: &'f mut Genes,
    next_gene: usize,
    pub(super) setting: Setting,
    types: TypeSource,
    pub(super) numbers: Numbers,
    /// Some instances have only parameters for values, and some no flags, which makes them the most general.
    has_shaped_values: bool,
    has_flags: bool,
    params: Vec<Reg>,
    /// The values that every block may use.
    values: Vec<Reg>,
    observed: Vec<Reg>,
    /// What draws the hazards, if it is to have any, and the root.
    hazards: Option<(Rng, Option<Inst>)>,
}

impl<'f> Drawing<'f> {
    pub(super) fn new(function: &'f mut Function, setting: Setting, genes: &'f mut Genes) -> Self {
        function.clear();
        function.set_name("instance");
        let mut drawing = Self {
            builder: MachineIRBuilder::at_entry(function),
            genes,
            next_gene: 0,
            setting,
            types: TypeSource::new(setting),
            numbers: Numbers::default(),
            has_shaped_values: false,
            has_flags: false,
            params: Vec::new(),
            values: Vec::new(),
            observed: Vec::new(),
            hazards: None,
        };
        (drawing.has_shaped_values, drawing.has_flags) = (drawing.rng().bool(), drawing.rng().bool());
        let (mut rng, mut model) = (drawing.rng(), DataModel::default());
        if rng.u8(..3) == 0 {
            let contents = [BooleanContent::ZeroOrOne, BooleanContent::ZeroOrAllOnes];
            (model.scalar_booleans, model.vector_booleans) =
                (contents[rng.usize(..2)], contents[rng.usize(..2)]);
            model.byte_order = if rng.u8(..4) == 0 { ByteOrder::Little } else { ByteOrder::Big };
        }
        drawing.function_mut().set_data_model(model);
        drawing.function_mut().settings_mut().quiets_nans = rng.bool();
        drawing
    }

    /// The randomness for one choice.
    pub(super) fn rng(&mut self) -> Rng {
        if self.next_gene == self.genes.seeds.len() {
            self.genes.seeds.push(self.genes.rest.u64(..));
        }
        self.next_gene += 1;
        Rng::with_seed(self.genes.seeds[self.next_gene - 1])
    }

    pub(super) fn has_instructions(&self) -> bool {
        self.function().all_insts().next().is_some()
    }

    /// Lets the finished function have lifetime markers, and a loop that may start at `root`.
    pub(super) fn allow_hazards(&mut self, root: Option<Inst>) {
        self.hazards = Some((self.rng(), root));
    }

    /// Gives the function its parameters, its return and its signature.
    pub(super) fn finish(mut self) {
        let (block, function) = (self.block(), self.builder.function_mut());
        if self.observed.is_empty() {
            let results = function.insts(block).flat_map(|inst| function.results(inst));
            self.observed.extend(results.filter(|&&result| function.use_count(result) == 0));
        }
        let types = |regs: &[Reg]| regs.iter().map(|&reg| function.ty(reg)).collect::<Vec<_>>();
        function.set_signature(Some(Signature::new(types(&self.params), types(&self.observed))));
        function.insert(InsertPoint::End(block), G_RETURN, Flags::empty(), Attr::None, &[], &self.observed);
        if let Some(first) = function.entry().and_then(|entry| function.first_inst(entry)) {
            function.insert(
                InsertPoint::Before(first),
                G_PARAMS,
                Flags::empty(),
                Attr::None,
                &self.params,
                &[],
            );
        }
        if let Some((mut rng, root)) = self.hazards {
            hazards::mark_lifetimes(function, &mut rng);
            if rng.u8(..STRADDLING_ODDS) == 0 {
                hazards::straddle_loop(function, root, &mut rng);
            }
        }
    }

    /// Some of the flags that mean something on `opcode`, and most of the `favoured` ones.
    pub(super) fn draw_flags(&mut self, opcode: Opcode, favoured: Flags) -> Flags {
        let meaningful = meaningful_flags(self.function().opcode_info(opcode));
        let mut rng = self.rng();
        let odds = |flag| {
            if favoured.contains(flag) {
                6
            } else if meaningful == FAST_MATH {
                2
            } else {
                4
            }
        };
        (meaningful | favoured)
            .iter()
            .filter(|&flag| (self.has_flags || favoured.contains(flag)) && rng.u8(..8) < odds(flag))
            .collect()
    }

    /// A value of which an analysis can learn something, or that the driver treats apart.
    fn shaped_value(&mut self, ty: Llt, rng: &mut Rng) -> Reg {
        let (width, is_float) = (ty.element_bits(), TypeClass::Float.admits(ty));
        let peers: Vec<_> = self.values.iter().copied().filter(|&value| self.ty(value) == ty).collect();
        let kind = rng.u8(..if TypeClass::Int.admits(ty) { 20 } else { 6 });
        match (kind, rng.choice(peers)) {
            (0, _) => return self.undef(ty),
            (1, Some(peer)) => return peer,
            (6, Some(peer)) => return self.not(peer),
            (2 | 3, _) => return self.constant_lanes(ty, is_float && self.numbers.has_floats(), rng),
            _ => {}
        }
        if let (7..=9, 2..) = (kind, width) {
            let narrow =
                self.any_param(ty.with_element_bits([1, width / 2, rng.u32(1..width)][rng.usize(..3)]));
            return self.resize(if kind == 7 { G_SEXT } else { G_ZEXT }, ty, narrow);
        }
        let (param, amount) = (self.any_param(ty), rng.u32(..width));
        let mask = self.numbers.int(width, rng);
        match kind {
            4 => self.freeze(param),
            10..=12 => self.and(param, mask),
            13 | 14 => self.or(param, mask),
            15 => self.shl(param, amount),
            16 => self.lshr(param, amount),
            17 => self.ashr(param, amount),
            18 => {
                let one = self.constant(ty, 1);
                self.shl(one, param)
            }
            19 if is_float => self.fabs(param),
            _ => param,
        }
    }

    /// A constant whose lanes may differ.
    fn constant_lanes(&mut self, ty: Llt, is_float: bool, rng: &mut Rng) -> Reg {
        let (element, is_splat) = (ty.element(), rng.bool());
        let mut lane = || match is_float {
            true => self.builder.fconstant_bits(element, &self.numbers.float(element.bits(), rng)),
            false => self.builder.constant(element, self.numbers.int(element.bits(), rng)),
        };
        let first = lane();
        let lanes: Vec<_> =
            (0..ty.lanes()).map(|index| if is_splat || index == 0 { first } else { lane() }).collect();
        if ty.is_vector() { self.build_vector(ty, lanes) } else { first }
    }
}

impl<'f> Deref for Drawing<'f> {
    type Target = MachineIRBuilder<'f>;

    fn deref(&self) -> &Self::Target {
        &self.builder
    }
}

impl DerefMut for Drawing<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

impl gmir_combine::Sealed for Drawing<'_> {}

impl<'f> Sampler<'f> for Drawing<'f> {
    fn below(&mut self, limit: u32) -> u32 {
        self.rng().u32(..limit.max(1))
    }

    fn any_type(&mut self, class: TypeClass) -> Llt {
        let mut rng = self.rng();
        let ty = self.types.draw(&Constraint::of(class), false, &mut rng);
        self.numbers.note_type(ty, class);
        ty
    }

    fn any_int(&mut self, width: u32) -> Int {
        let mut rng = self.rng();
        self.numbers.int(width, &mut rng)
    }

    fn any_float(&mut self, width: u32) -> Int {
        let mut rng = self.rng();
        self.numbers.float(width, &mut rng)
    }

    fn any_flags(&mut self, opcode: Opcode) -> Flags {
        self.draw_flags(opcode, Flags::empty())
    }

    fn any_param(&mut self, ty: Llt) -> Reg {
        let function = self.builder.function_mut();
        let param = function.new_reg(ty);
        name_parameter(function, param, self.params.len());
        self.params.push(param);
        param
    }

    fn any_value(&mut self, ty: Llt) -> Reg {
        let mut rng = self.rng();
        let is_shaped = self.has_shaped_values && rng.u8(..4) != 0 && ty.is_valid();
        let value = if is_shaped { self.shaped_value(ty, &mut rng) } else { self.any_param(ty) };
        if Some(self.block()) == self.function().entry() {
            self.values.push(value);
        }
        value
    }

    fn any_inst(&mut self, opcode: Opcode) -> Option<Inst> {
        instance::of_opcode(self, opcode)
    }

    fn observe(&mut self, value: Reg) {
        self.observed.push(value);
    }
}
