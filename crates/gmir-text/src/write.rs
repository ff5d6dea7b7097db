//! From a function to a document. The keys that describe the body are brought up to date, and the rest copied.

use crate::keys::{Key, Keys};
use crate::yaml::{self, Entry, Node, Scalar};
use crate::{Document, Origin};
use gmir_ir::{EntityRef, FileDetails, Function, Inst, Reg, SecondaryMap, StackSlotKind};
use gmir_llvm::quirks;
use hashbrown::HashSet;
use std::borrow::Cow;
use std::fmt::{self, Display, Write};

/// LLVM starts the values of a document's keys in this column.
const VALUE_COLUMN: usize = 17;

/// A document that holds `function` and nothing else. See [`Origin::write`] for one that was read from a file.
pub fn function_to_string(function: &Function) -> String {
    let mut out = String::new();
    Origin::default().write(&mut out, function);
    out
}

impl Origin<'_> {
    /// Appends the document that `function` came from, with the function as it is now.
    pub fn write(&self, out: &mut String, function: &Function) {
        let mut function = Cow::Borrowed(function);
        for marker in quirks::markers_of_unnamed_objects(&function) {
            function.to_mut().erase(marker);
        }
        let calls = quirks::renamed_calls(&function, quirks::RoutineName::Assembler);
        if !calls.is_empty() {
            quirks::rename_calls(function.to_mut(), &calls);
        }
        // Writing to a string cannot fail.
        _ = Writer { out, origin: self, function: &function }.document();
    }
}

impl Document<'_> {
    /// Whether llc wrote the function, and its body has scalable vectors. A [`Reader`](crate::Reader) skips it.
    pub(crate) fn has_scalable_vectors(&self) -> bool {
        let has_them = |keys: Keys<'_>| {
            let body = keys.get(Key::Body).filter(|_| keys.get(Key::FailedIsel).is_some());
            body.is_some_and(|body| body.value.text().contains("<vscale x "))
        };
        Keys::of(self.span).is_ok_and(has_them)
    }

    /// Appends a document that a [`Reader`](crate::Reader) has skipped, for the passes after llc's legalizer.
    ///
    /// One that is not legalized gets `failedISel: true`, which has llc compile it from its LLVM IR.
    pub fn write_for_selector(&self, out: &mut String) {
        let start = out.len();
        self.write_unchanged(out);
        let keys = Keys::of(self.span).unwrap_or_default();
        let is_set = |key| matches!(keys.is_set(key), Ok(true));
        if ![Key::Legalized, Key::RegBankSelected, Key::Selected, Key::FailedIsel].into_iter().any(is_set)
            && let Some(entry) = keys.get(Key::FailedIsel)
            && let Some(line) = entry.lines.lines().next()
            && let Some(at) = out[start..].find(line.text())
        {
            let marked = format!("{:1$}failedISel:      true\n", "", line.indent());
            out.replace_range(start + at..start + at + line.text().len(), &marked);
        }
    }
}

struct Writer<'a> {
    out: &'a mut String,
    origin: &'a Origin<'a>,
    function: &'a Function,
}

impl Writer<'_> {
    fn document(&mut self) -> fmt::Result {
        let keys = &self.origin.keys;
        let is_late = |key: Key| key != Key::Name && key != Key::Body;
        self.out.push_str("---\n");
        self.key(Key::Name)?;
        for &(key, entry) in &keys.entries {
            match key {
                Some(key) if is_late(key) => self.key(key)?,
                Some(_) => {}
                None => self.copy(entry),
            }
        }
        for &key in Key::ALL.iter().filter(|&&key| is_late(key) && keys.get(key).is_none()) {
            self.key(key)?;
        }
        self.key(Key::Body)?;
        self.out.write_str("...\n")
    }

    /// Writes `key`, unless it has nothing to say and the document did not have it.
    fn key(&mut self, key: Key) -> fmt::Result {
        let (function, origin) = (self.function, self.origin);
        let has_phis = || function.blocks().any(|block| function.phis(block).next().is_some());
        let claims = |key| matches!(origin.keys.is_set(key), Ok(true));
        match key {
            Key::Name => self.value(key, Scalar(function.name())),
            Key::Signature => function.signature().map_or(Ok(()), |signature| self.value(key, signature)),
            Key::QuietNans if function.settings().quiets_nans != claims(key) => {
                self.value(key, function.settings().quiets_nans)
            }
            Key::Legalized if function.is_legalized() != claims(key) => {
                self.value(key, function.is_legalized())
            }
            Key::FailedIsel if function.left_to_llvm().is_some() => self.value(key, true),
            Key::NoPhis if claims(key) && has_phis() => self.value(key, false),
            Key::NoVregs if claims(key) && function.reg_capacity() > 0 => self.value(key, false),
            Key::Registers if origin.registers.is_empty() => Ok(()),
            Key::Registers => self.list(key, &origin.registers),
            Key::FixedStack => self.stack(key, &origin.fixed_stack),
            Key::Stack => self.stack(key, &origin.stack),
            Key::Constants if function.constant_pool().len() > origin.constants.len() => self.constant_pool(),
            Key::JumpTable if function.jump_tables().len() > 0 => self.jump_tables(),
            Key::CallSites | Key::CalledGlobals if origin.sites.iter().any(|site| site.key == key) => {
                self.sites(key)
            }
            Key::Body => {
                self.value(key, '|')?;
                gmir_ir::print::write_body(self.out, &with_distinct_numbers(function), "  ");
                Ok(())
            }
            _ => self.keep(key),
        }
    }

    fn keep(&mut self, key: Key) -> fmt::Result {
        if let Some(entry) = self.origin.keys.get(key) {
            self.copy(entry);
        }
        Ok(())
    }

    fn copy(&mut self, entry: Entry<'_>) {
        let margin = entry.lines.indent();
        for line in entry.lines.lines().filter(|&line| !yaml::is_filler(line)) {
            self.out.push_str(line.skip(margin.min(line.indent())).text());
        }
        if !self.out.ends_with('\n') {
            self.out.push('\n');
        }
    }

    fn value(&mut self, key: Key, value: impl Display) -> fmt::Result {
        // LLVM gives a body's `|` one space more.
        let padding = VALUE_COLUMN - key.name().len() - usize::from(key != Key::Body);
        writeln!(self.out, "{}:{:padding$}{value}", key.name(), "")
    }

    fn list(&mut self, key: Key, items: &[impl Display]) -> fmt::Result {
        if items.is_empty() {
            return self.value(key, "[]");
        }
        writeln!(self.out, "{}:", key.name())?;
        items.iter().try_for_each(|item| writeln!(self.out, "  - {item}"))
    }

    /// Adds the objects that passes have made to those that were `listed`.
    fn stack(&mut self, key: Key, listed: &[Node<'_>]) -> fmt::Result {
        let slots = self.function.stack_slots().map(|slot| &self.function[slot]);
        let of_this_kind = slots.filter(|slot| (slot.kind == StackSlotKind::Local) == (key == Key::Stack));
        let added = of_this_kind.skip(listed.len()).map(|slot| {
            let name = slot.name.map(|name| format!(" name: {},", Scalar(&self.function[name])));
            let offset = if let StackSlotKind::Fixed(offset) = slot.kind { offset } else { 0 };
            let (id, name, size, align) = (slot.number, name.unwrap_or_default(), slot.size, slot.align);
            format!("{{ id: {id},{name} offset: {offset}, size: {size}, alignment: {align} }}")
        });
        let added: Vec<String> = added.collect();
        if added.is_empty() {
            return self.keep(key);
        }
        self.list(key, &listed.iter().map(Node::to_string).chain(added).collect::<Vec<_>>())
    }

    /// Adds the entries that passes have made to those that were listed.
    fn constant_pool(&mut self) -> fmt::Result {
        let (function, listed) = (self.function, &self.origin.constants);
        let added = function.constant_pool()[listed.len()..].iter().filter_map(|&(id, value)| {
            let bits = &function[value?];
            let (width, align) = (bits.width(), bits.width().div_ceil(8).next_power_of_two());
            Some(format!("{{ id: {id}, value: i{width} {bits}, alignment: {align} }}"))
        });
        self.list(Key::Constants, &listed.iter().map(Node::to_string).chain(added).collect::<Vec<_>>())
    }

    fn jump_tables(&mut self) -> fmt::Result {
        let function = self.function;
        let kind = FileDetails::jump_table_kind(function);
        writeln!(self.out, "jumpTable:\n  kind:            {}\n  entries:", Scalar(kind))?;
        for table in function.jump_tables() {
            write!(self.out, "    - id:              {}\n      blocks:          [", table.index())?;
            // A table that has lost a block has lost its branch too. It stays, empty, to keep the numbering.
            let targets = function.jump_targets(table);
            if targets.iter().all(|&target| function.has_block(target)) {
                for (index, &target) in targets.iter().enumerate() {
                    let separator = if index == 0 { "" } else { "," };
                    write!(self.out, "{separator} '%bb.{}'", function.label(target).number)?;
                }
            }
            self.out.push_str(" ]\n");
        }
        Ok(())
    }

    /// LLVM reads `bb` as a position in the layout, and not as a block's number.
    fn sites(&mut self, key: Key) -> fmt::Result {
        let function = self.function;
        let mut positions = SecondaryMap::<Inst, Option<(usize, usize)>>::new();
        for (index, block) in function.blocks().enumerate() {
            function
                .insts(block)
                .enumerate()
                .for_each(|(offset, inst)| positions[inst] = Some((index, offset)));
        }
        let sites = self.origin.sites.iter().filter(|site| site.key == key).filter_map(|site| {
            let (block, offset) = positions[site.inst]?;
            let others =
                site.entry.fields().ok()?.iter().filter(|(name, _)| !name.is("bb") && !name.is("offset"));
            let others: String = others.map(|(name, value)| format!(", {name}: {value}")).collect();
            Some(format!("{{ bb: {block}, offset: {offset}{others} }}"))
        });
        self.list(key, &sites.collect::<Vec<_>>())
    }
}

/// The reader takes a sparse number such as `%5000` for a name. If passes have since made the register of that
/// index, it gets another number.
fn with_distinct_numbers(function: &Function) -> Cow<'_, Function> {
    let count = function.reg_capacity();
    let names = (0..count).filter_map(|index| function.reg_name(Reg::new(index)));
    let taken: HashSet<usize> = names.filter_map(|name| function[name].parse().ok()).collect();
    let mut clashing: Vec<Reg> =
        taken.iter().filter(|&&index| index < count).map(|&index| Reg::new(index)).collect();
    clashing.retain(|&reg| function.reg_name(reg).is_none());
    clashing.sort_unstable();

    let mut function = Cow::Borrowed(function);
    for (reg, number) in clashing.into_iter().zip((count..).filter(|number| !taken.contains(number))) {
        let name = function.to_mut().intern_text(&number.to_string());
        function.to_mut().set_reg_name(reg, Some(name));
    }
    function
}
