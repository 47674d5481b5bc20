//! What the interpreter needs of QuickJS that has no safe binding.

use std::ptr::null_mut;
use std::rc::Rc;

use rquickjs::allocator::{Allocator, RustAllocator};
use rquickjs::{Ctx, qjs};

use crate::game::Instance;
use crate::interpreter::Budget;

// SAFETY: an instance holds its runtime, and every `Rc` and value that points into it. A call
// returns none of them, since its result must be `Send`. So they all change threads together.
unsafe impl Send for Instance {}

/// QuickJS measures recursion from the place that this sets, which differs from call to call.
pub fn use_this_stack(ctx: &Ctx) {
    // SAFETY: a `Ctx` proves that its runtime is alive, and locked by this thread.
    unsafe { qjs::JS_UpdateStackTop(qjs::JS_GetRuntime(ctx.as_raw().as_ptr())) }
}

/// With QuickJS's own limit, a script could catch the error, and it would often have no line.
pub struct CountingAllocator(pub Rc<Budget>);

impl CountingAllocator {
    /// Counts a new block, which replaces one of `old_size` unless it is null.
    fn counted(&self, old_size: usize, block: *mut u8) -> *mut u8 {
        if !block.is_null() {
            // SAFETY: every caller has the block from `RustAllocator`.
            self.0.count_memory(old_size, unsafe { Self::usable_size(block) });
        }
        block
    }
}

// SAFETY: every block comes from `RustAllocator`, and goes back to it.
unsafe impl Allocator for CountingAllocator {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        if self.0.may_allocate(size) {
            self.counted(0, RustAllocator.alloc(size))
        } else {
            null_mut()
        }
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        if !self.0.may_allocate(count.saturating_mul(size)) {
            return null_mut();
        }
        self.counted(0, RustAllocator.calloc(count, size))
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        // SAFETY: the caller got the block from this allocator.
        unsafe {
            self.0.count_memory(Self::usable_size(block), 0);
            RustAllocator.dealloc(block);
        }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        if block.is_null() {
            return self.alloc(size);
        }
        // SAFETY: the caller got the block from this allocator.
        unsafe {
            let old_size = Self::usable_size(block);
            if size > old_size && !self.0.may_allocate(size - old_size) {
                return null_mut();
            }
            self.counted(old_size, RustAllocator.realloc(block, size))
        }
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        // SAFETY: the caller got the block from this allocator.
        unsafe { RustAllocator::usable_size(block) }
    }
}
