//! Walks along the code, for what no table can say: whether an access may move, or is overwritten on every way on.

use super::CombinerHelper;
use gmir_builder::Driven;
use gmir_ir::Block;

impl CombinerHelper<'_> {
    /// Whether a rule that walks along the code may take one more step. All rules share an allowance that is in
    /// proportion to the function, so none needs a limit of its own to stay linear.
    #[inline]
    pub fn take_step(&self) -> bool {
        self.builder.is_inspected().set(true);
        let left = &self.analyses.walks.steps_left;
        left.get().checked_sub(1).inspect(|&rest| left.set(rest)).is_some()
    }

    /// Whether every way on from the end of `start` comes to a block that `is_goal`. That gives `None` to give up, and
    /// sees each block once at most.
    pub fn always_reaches(&self, start: Block, mut is_goal: impl FnMut(Block) -> Option<bool>) -> bool {
        let (function, (mut order, mut seen)) = (self.function(), self.analyses.walks.reached.take());
        order.drain(..).for_each(|block| _ = seen.remove(block));
        let (mut from, mut visited) = (Some(start), 0);
        let reaches = loop {
            let successors = from.map_or(&[][..], |from| function.successors(from));
            if from.is_some() && successors.is_empty() || !successors.iter().all(|_| self.take_step()) {
                break false;
            }
            // An exit ends most walks, so it comes first.
            for are_exits in [true, false] {
                let next = successors.iter().filter(|&&to| function.successors(to).is_empty() == are_exits);
                order.extend(next.filter(|&&to| seen.insert(to)));
            }
            let Some(&block) = order.get(visited) else { break true };
            let Some(has_arrived) = is_goal(block) else { break false };
            (from, visited) = ((!has_arrived).then_some(block), visited + 1);
        };
        self.analyses.walks.reached.replace((order, seen));
        reaches
    }
}
