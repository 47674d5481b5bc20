//! What the interpreter needs of QuickJS that has no safe binding.

use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::rc::Rc;

use rquickjs::allocator::{Allocator, RustAllocator};
use rquickjs::{Ctx, Error, Object, Result, Value, qjs};

use super::boundary::slice;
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

/// Tells apart objects that are alive.
pub fn address_of(object: &Object) -> usize {
    // SAFETY: the value of an object holds a pointer.
    unsafe { qjs::JS_VALUE_GET_PTR(object.as_raw()).addr() }
}

/// The built-in kind of an object. An instance of a script's class is an ordinary object.
pub fn class_of(object: &Object) -> qjs::JSClassID {
    // SAFETY: the object is alive.
    unsafe { qjs::JS_GetClassID(object.as_raw()) }
}

pub fn freeze(object: &Object) -> Result<()> {
    // SAFETY: the object is alive, and belongs to this context.
    let status = unsafe { qjs::JS_FreezeObject(object.ctx().as_raw().as_ptr(), object.as_raw()) };
    if status < 0 { Err(Error::Exception) } else { Ok(()) }
}

/// Visits the value of each of an object's own enumerable members, without running any getter.
pub fn for_each_data_member<'js>(
    object: &Object<'js>,
    mut visit: impl FnMut(Value<'js>),
) -> Result<()> {
    let (ctx, raw) = (object.ctx().as_raw().as_ptr(), object.as_raw());
    let flags = (qjs::JS_GPN_STRING_MASK | qjs::JS_GPN_ENUM_ONLY) as i32;
    let (mut keys, mut count, mut status) = (null_mut(), 0, 0);
    // SAFETY: the object is alive, and belongs to this context. QuickJS fills in a descriptor when
    // it returns 1. We then own its three values, as we do the keys, and free each once.
    unsafe {
        if qjs::JS_GetOwnPropertyNames(ctx, &mut keys, &mut count, raw, flags) < 0 {
            return Err(Error::Exception);
        }
        for key in slice(keys, count as usize) {
            let mut member = MaybeUninit::uninit();
            status = qjs::JS_GetOwnProperty(ctx, member.as_mut_ptr(), raw, key.atom);
            if status < 0 {
                break;
            } else if status > 0 {
                let member = member.assume_init();
                qjs::JS_FreeValue(ctx, member.getter);
                qjs::JS_FreeValue(ctx, member.setter);
                visit(Value::from_raw(object.ctx().clone(), member.value));
            }
        }
        qjs::JS_FreePropertyEnum(ctx, keys, count);
    }
    if status < 0 { Err(Error::Exception) } else { Ok(()) }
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
