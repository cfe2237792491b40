//! Each thread's own wiped slots, which it reuses with no lock and no atomic write.

#![forbid(unsafe_code)]

use super::chunk::Chunk;
use super::class::Class;
use super::depot::{self, Depot};
use crate::storage::KEY_LIMIT;
use core::cell::Cell;
use core::ptr::NonNull;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Beyond this size, the depot's lock is small beside the copy and the wipe.
const CLASSES: usize = Class::of(32 << 10).index() + 1;
pub(super) const DEPTH: usize = 15;
/// Spares count against the lock limit, so a stack holds this many bytes at most, or one slot.
const STACK_BYTES: usize = 4096;

/// What all threads together may still set aside for spares larger than a key. No other thread
/// can reclaim a spare, so without this bound many idle threads would use up the lock limit.
static ALLOWANCE: AtomicUsize = AtomicUsize::new(1 << 20);

/// The spare slots of one class.
///
/// `limit` is 0 until the thread has arranged to return them, and again once it has. That sends a
/// release to the slow path with no further test.
struct Stack {
    len: Cell<u32>,
    limit: Cell<u32>,
    slots: [Cell<NonNull<u8>>; DEPTH],
}

struct ReturnOnExit;

std::thread_local! {
    // No destructor, so an access is one address computation and works until the thread is gone.
    static STACKS: [Stack; CLASSES] = const { [const { Stack::new() }; CLASSES] };
    static RETURN_ON_EXIT: ReturnOnExit = const { ReturnOnExit };
}

impl Stack {
    const fn new() -> Self {
        Self {
            len: Cell::new(0),
            limit: Cell::new(0),
            slots: [const { Cell::new(NonNull::dangling()) }; DEPTH],
        }
    }

    #[inline(always)]
    fn pop(&self) -> Option<NonNull<u8>> {
        let top = self.len.get().wrapping_sub(1);
        let slot = self.slots.get(top as usize)?.get();
        self.len.set(top);
        Some(slot)
    }

    #[inline(always)]
    fn push(&self, slot: NonNull<u8>) -> bool {
        let len = self.len.get();
        match self.slots.get(len as usize) {
            Some(place) if len < self.limit.get() => {
                place.set(slot);
                self.len.set(len + 1);
                true
            }
            _ => false,
        }
    }

    fn return_down_to(&self, keep: u32, class: Class, depot: &mut Depot) {
        while self.len.get() > keep {
            if let Some(slot) = self.pop() {
                depot.give_back(class, slot);
            }
        }
    }
}

impl Drop for ReturnOnExit {
    fn drop(&mut self) {
        close_all();
    }
}

#[inline(always)]
fn with_stack<R>(class: Class, action: impl FnOnce(&Stack) -> R) -> Option<R> {
    STACKS
        .try_with(|stacks| stacks.get(class.index()).map(action))
        .ok()?
}

#[inline(always)]
pub(super) fn pop(class: Class) -> Option<NonNull<u8>> {
    with_stack(class, Stack::pop)?
}

/// Keeps a wiped slot if there is room, and says whether it did.
#[inline(always)]
pub(super) fn push(class: Class, slot: NonNull<u8>) -> bool {
    with_stack(class, |stack| stack.push(slot)) == Some(true)
}

/// Lets the thread keep spares of `class`, unless it is exiting or the allowance is spent.
pub(super) fn open(class: Class) {
    with_stack(class, |stack| {
        if stack.limit.get() != 0 || RETURN_ON_EXIT.try_with(|_| ()).is_err() {
            return;
        }
        let limit = (STACK_BYTES / class.slot_len()).clamp(1, DEPTH) as u32;
        let spend = |left: usize| left.checked_sub(cost(class, limit));
        if ALLOWANCE.fetch_update(Relaxed, Relaxed, spend).is_ok() {
            stack.limit.set(limit);
        }
    });
}

/// Returns the spares of `class`, and keeps none until the next [`open`].
pub(super) fn close(class: Class, depot: &mut Depot) {
    with_stack(class, |stack| {
        stack.return_down_to(0, class, depot);
        if let refund @ 1.. = cost(class, stack.limit.take()) {
            ALLOWANCE.fetch_add(refund, Relaxed);
        }
    });
}

pub(super) fn close_all() {
    let mut depot = depot::lock();
    Class::all().for_each(|class| close(class, &mut depot));
}

fn cost(class: Class, slots: u32) -> usize {
    match class.slot_len() {
        ..=KEY_LIMIT => 0,
        slot_len => slot_len * slots as usize,
    }
}

pub(super) fn return_all(depot: &mut Depot) {
    for class in Class::all() {
        with_stack(class, |stack| stack.return_down_to(0, class, depot));
    }
}

/// Leaves the stack half full, so that neither a run of takes nor of releases returns here soon.
pub(super) fn return_half(class: Class, depot: &mut Depot) {
    with_stack(class, |stack| {
        stack.return_down_to(stack.limit.get() / 2, class, depot)
    });
}

pub(super) fn fill_half(chunk: &mut Chunk) {
    with_stack(chunk.class, |stack| {
        while stack.len.get() < stack.limit.get() / 2 {
            let Some(slot) = chunk.take() else { return };
            stack.push(slot);
        }
    });
}
