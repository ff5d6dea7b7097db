//! A switch with sparse cases: tables for the dense runs, and a binary search among those.

use crate::MachineIRBuilder;
use alloc::format;
use alloc::vec;
use alloc::vec::Vec;
use gmir_ir::llt::{S32, S64};
use gmir_ir::{Block, Int, IntPredicate, Reg};

/// Fewer cases than this are quicker to compare with one by one.
const MIN_TABLE_CASES: usize = 4;
/// A table may have this many entries for each of its cases.
const MAX_SPARSENESS: u128 = 4;

/// The bits of a value, and where it leads.
type Case = (u128, Block);

impl MachineIRBuilder<'_> {
    /// Ends the block with a branch to the case that `value` equals, or else to `default`.
    ///
    /// The value is a scalar of up to 128 bits, which each case must fit, as signed or as unsigned. The search may take
    /// blocks of its own, so values are best passed to the targets in [variables](Self::declare).
    #[track_caller]
    pub fn switch_cases(
        &mut self,
        value: Reg,
        cases: impl IntoIterator<Item = (i128, Block)>,
        default: Block,
    ) {
        let (ty, home) = (self.ty(value), self.insert_point());
        let bits = |(number, target)| Some((Int::fitting(ty.bits(), number)?.to_u128()?, target));
        let is_integer = ty.is_scalar() && ty.bits() <= u128::BITS;
        let Some(mut cases) =
            is_integer.then(|| cases.into_iter().map(bits).collect::<Option<Vec<Case>>>()).flatten()
        else {
            return self.function.report_misuse(format!("cannot switch on a {ty} with these cases"));
        };
        cases.sort_unstable();
        if let Some(pair) = cases.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return self.function.report_misuse(format!("a switch has two cases for {}", pair[0].0));
        }
        cases.retain(|case| case.1 != default);
        self.search(value, &clusters(&cases), default);
        self.set_insert_point(home);
    }

    #[track_caller]
    fn search(&mut self, value: Reg, clusters: &[&[Case]], default: Block) {
        let width = self.ty(value).bits();
        match *clusters {
            [] => _ = self.br(default),
            [&[(number, target)]] => {
                let matches = self.icmp(IntPredicate::Eq, value, Int::from_u128(width, number));
                self.branch(matches, target, default);
            }
            [cases] => self.look_up(value, cases, default),
            _ => {
                let (low, high) = clusters.split_at(clusters.len() / 2);
                let is_low = self.icmp(IntPredicate::Ult, value, Int::from_u128(width, high[0][0].0));
                let home = self.block();
                let [if_high, if_low] = [(); 2].map(|()| self.function.insert_block_after(home));
                self.branch(is_low, if_low, if_high);
                for (half, block) in [(low, if_low), (high, if_high)] {
                    self.switch_to(block);
                    self.search(value, half, default);
                }
            }
        }
    }

    /// The default is the last entry, which all other values are clamped to.
    #[track_caller]
    fn look_up(&mut self, value: Reg, cases: &[Case], default: Block) {
        let width = self.ty(value).bits();
        let first = Some(cases[0].0).filter(|&first| first > MAX_SPARSENESS).unwrap_or(0);
        let mut targets = vec![default; (cases[cases.len() - 1].0 - first) as usize + 2];
        cases.iter().for_each(|&(number, target)| targets[(number - first) as usize] = target);
        let offset = if first == 0 { value } else { self.sub(value, Int::from_u128(width, first)) };
        let offset = if width < u32::BITS { self.zext(S32, offset) } else { offset };
        let index = self.umin(offset, targets.len() as u64 - 1);
        let index = if width > u64::BITS { self.trunc(S64, index) } else { index };
        self.switch(index, &targets);
    }
}

/// Cuts sorted cases into runs that are dense enough for a table, and single ones.
fn clusters(mut cases: &[Case]) -> Vec<&[Case]> {
    let mut clusters = Vec::new();
    while let Some(&(first, _)) = cases.first() {
        let is_near = |&(count, &(number, _)): &(usize, &Case)| {
            number - first < MAX_SPARSENESS * count.max(MIN_TABLE_CASES) as u128
        };
        let dense = (1..).zip(cases).take_while(is_near).count();
        clusters.extend(cases.split_off(..if dense < MIN_TABLE_CASES { 1 } else { dense }));
    }
    clusters
}
