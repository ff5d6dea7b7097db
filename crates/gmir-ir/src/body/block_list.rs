//! A list of blocks that is quick to read when it is short, as most are.

use crate::Block;
use cranelift_entity::{EntityList, ListPool};

#[derive(Clone)]
pub(crate) struct BlockList {
    list: EntityList<Block>,
    len: u32,
    /// A copy of the first two.
    head: [Block; 2],
}

impl Default for BlockList {
    fn default() -> Self {
        Self { list: EntityList::new(), len: 0, head: [Block::from_u32(0); 2] }
    }
}

impl BlockList {
    #[inline]
    pub(crate) fn as_slice<'a>(&'a self, pool: &'a ListPool<Block>) -> &'a [Block] {
        self.head.get(..self.len as usize).unwrap_or_else(|| self.list.as_slice(pool))
    }

    /// Appends `block`, and gives its position.
    #[inline]
    pub(crate) fn push(&mut self, block: Block, pool: &mut ListPool<Block>) -> usize {
        let position = self.list.push(block, pool);
        if let Some(copy) = self.head.get_mut(position) {
            *copy = block;
        }
        self.len += 1;
        position
    }

    #[inline]
    pub(crate) fn edit(
        &mut self,
        pool: &mut ListPool<Block>,
        edit: impl FnOnce(&mut EntityList<Block>, &mut ListPool<Block>),
    ) {
        edit(&mut self.list, pool);
        let blocks = self.list.as_slice(pool);
        self.len = blocks.len() as u32;
        self.head.iter_mut().zip(blocks).for_each(|(copy, &block)| *copy = block);
    }
}
