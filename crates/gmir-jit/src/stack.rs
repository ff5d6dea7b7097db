//! Dynamic stack allocation, which Cranelift lacks.
//!
//! A frame keeps a chain of heap blocks, newest first. The head of the chain stands for the stack pointer, and
//! every return releases the whole chain.

use std::alloc::{self, Layout};

/// The start of a block, which the caller's bytes follow.
pub(crate) struct Link {
    older: *mut Link,
    layout: Layout,
}

/// Adds a block to the chain, and gives the address of `size` bytes in it.
///
/// # Safety
///
/// `head` points to null or to the newest block of a chain.
#[expect(unsafe_code)]
pub(crate) unsafe extern "C" fn allocate(head: *mut *mut Link, size: usize, align: usize) -> *mut u8 {
    let bytes = Layout::from_size_align(size, align.max(16));
    // A stack would have overflowed, which also ends the process.
    let Ok((layout, offset)) = bytes.and_then(|bytes| Layout::new::<Link>().extend(bytes)) else {
        std::process::abort()
    };
    // SAFETY: the layout holds a link, so it is not empty, and the block has room for the link and the offset.
    unsafe {
        let block = alloc::alloc(layout);
        if block.is_null() {
            alloc::handle_alloc_error(layout);
        }
        block.cast::<Link>().write(Link { older: *head, layout });
        *head = block.cast();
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
            alloc::dealloc(head.replace(older).cast(), layout);
        }
    }
}
