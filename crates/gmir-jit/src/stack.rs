//! Dynamic stack allocation, which Cranelift lacks.
//!
//! A frame keeps a chain of heap blocks, newest first. The head of the chain stands for the stack pointer, and
//! every return releases the whole chain.

use crate::traps;
use std::alloc::{self, Layout};
use std::cell::RefCell;
use std::ptr::null_mut;

/// The start of a block, which the caller's bytes follow.
pub(crate) struct Link {
    older: *mut Link,
    layout: Layout,
}

/// The blocks of all the frames that a trap would abandon, oldest first.
#[derive(Default)]
pub(crate) struct Blocks(RefCell<Vec<*mut Link>>);

impl Blocks {
    /// # Safety
    ///
    /// Their frames have gone.
    #[expect(unsafe_code)]
    pub(crate) unsafe fn free(&self) {
        // SAFETY: each was allocated with the layout that it holds, and would have left the list had it been freed.
        self.0.take().into_iter().for_each(|block| unsafe { alloc::dealloc(block.cast(), (*block).layout) });
    }

    fn forget(&self, block: *mut Link) {
        let mut blocks = self.0.borrow_mut();
        blocks.iter().rposition(|&listed| listed == block).inspect(|&position| _ = blocks.remove(position));
    }
}

/// Adds a block to the chain, and gives the address of `size` bytes in it, or null if there is no room.
///
/// # Safety
///
/// `head` points to null or to the newest block of a chain.
#[expect(unsafe_code)]
pub(crate) unsafe extern "C" fn allocate(head: *mut *mut Link, size: usize, align: usize) -> *mut u8 {
    let bytes = Layout::from_size_align(size, align.max(16));
    let Ok((layout, offset)) = bytes.and_then(|bytes| Layout::new::<Link>().extend(bytes)) else {
        return null_mut();
    };
    // SAFETY: the layout holds a link, so it is not empty, and the block has room for the link and the offset.
    unsafe {
        let block = alloc::alloc(layout);
        if block.is_null() {
            return block;
        }
        block.cast::<Link>().write(Link { older: *head, layout });
        *head = block.cast();
        traps::with_blocks(|blocks| blocks.0.borrow_mut().push(block.cast()));
        block.add(offset)
    }
}

/// Frees the blocks that are newer than `kept`, or all of them if that is null.
///
/// # Safety
///
/// As for [`allocate`].
#[expect(unsafe_code)]
pub(crate) unsafe extern "C" fn release(head: *mut *mut Link, kept: *mut Link) {
    // SAFETY: each block of the chain was allocated with the layout that it holds, and leaves it as it is freed.
    unsafe {
        while !(*head).is_null() && *head != kept {
            let Link { older, layout } = (*head).read();
            traps::with_blocks(|blocks| blocks.forget(*head));
            alloc::dealloc(head.replace(older).cast(), layout);
        }
    }
}
