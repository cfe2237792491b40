//! Zeroes the unused part of the stack.

/// Zeroes a frame of `BYTES` bytes just below the caller's.
#[inline(never)]
pub(super) fn one_frame<const BYTES: usize>() {
    zeroize::optimization_barrier(&[0u8; BYTES]);
}

/// Zeroes the stack from this function's frame down to the address `end`.
///
/// `floor` is the lowest usable address of the stack, or 0 if that is unknown. Memory is touched
/// from the top down, a page at most at a time, as the compiler's stack probes do: Windows grows its
/// stacks only that way, and no guard page can be stepped over.
///
/// The stack pointer follows the writes, as old kernels and Valgrind require, but stays
/// `SIGNAL_RESERVE` above `floor` so that a signal handler still fits. The last stretch is written
/// below it, where a handler can do no harm: it has returned before the next write.
#[cfg(all(
    any(target_arch = "x86_64", target_arch = "aarch64"),
    target_pointer_width = "64",
    not(miri)
))]
#[inline(never)]
pub(super) fn down_to(end: usize, floor: usize) {
    const SIGNAL_RESERVE: usize = 16 * 1024;

    /// Makes the compiler keep a frame pointer, so that a profiler can unwind while the stack
    /// pointer is moved.
    #[repr(align(64))]
    struct Realigned(#[expect(dead_code)] u8);

    let realigned = Realigned(0);
    core::hint::black_box(&realigned);
    let end = end.next_multiple_of(16);
    let lowest_pointer = floor.next_multiple_of(16) + SIGNAL_RESERVE;

    // SAFETY: a block without `nostack` owns the stack below the stack pointer, red zone included,
    // and this one writes nowhere else: if `end` is not below it, nothing is written. The stack
    // pointer never rises above its first value, stays 16-aligned and is restored. Should the stack
    // end above `end`, the writes meet its guard page like those of any deep call.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        core::arch::asm!(
            "mov {saved}, rsp",
            "mov {cursor}, rsp",
            "jmp 3f",
            "2:",
            "lea rdi, [{cursor} - 1]",
            "and rdi, -4096",
            "cmp rdi, {end}",
            "cmovb rdi, {end}",
            "cmp rdi, {lowest_pointer}",
            "cmovae rsp, rdi",
            "mov rcx, {cursor}",
            "sub rcx, rdi",
            "shr rcx, 3",
            "mov {cursor}, rdi",
            "rep stosq",
            "3:",
            "cmp {cursor}, {end}",
            "ja 2b",
            "mov rsp, {saved}",
            end = in(reg) end,
            lowest_pointer = in(reg) lowest_pointer,
            saved = out(reg) _,
            cursor = out(reg) _,
            in("rax") 0usize,
            out("rcx") _,
            out("rdi") _,
        );
    }

    // SAFETY: as for x86-64.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        core::arch::asm!(
            "mov {saved}, sp",
            "mov {cursor}, sp",
            "b 5f",
            "2:",
            "sub {stop}, {cursor}, #1",
            "and {stop}, {stop}, #-4096",
            "cmp {stop}, {end}",
            "csel {stop}, {end}, {stop}, lo",
            "cmp {stop}, {lowest_pointer}",
            "b.lo 4f",
            "mov sp, {stop}",
            "4:",
            "stp xzr, xzr, [{cursor}, #-16]!",
            "cmp {cursor}, {stop}",
            "b.hi 4b",
            "5:",
            "cmp {cursor}, {end}",
            "b.hi 2b",
            "mov sp, {saved}",
            end = in(reg) end,
            lowest_pointer = in(reg) lowest_pointer,
            saved = out(reg) _,
            cursor = out(reg) _,
            stop = out(reg) _,
        );
    }
}

/// Zeroes the stack down to about the address `end`, one frame at a time.
#[cfg(not(all(
    any(target_arch = "x86_64", target_arch = "aarch64"),
    target_pointer_width = "64",
    not(miri)
)))]
pub(super) fn down_to(end: usize, floor: usize) {
    const FRAME: usize = 1024;
    /// These frames are real ones, so they stop short of the floor, leaving room for their own
    /// overhead and for a signal handler.
    const RESERVE: usize = 4 * FRAME;

    #[inline(never)]
    fn descend(frames: usize, end: usize) {
        if frames > 0 && super::bounds::stack_position() > end {
            let frame = [0u8; FRAME];
            zeroize::optimization_barrier(&frame);
            descend(frames - 1, end);
            zeroize::optimization_barrier(&frame);
        }
    }

    let depth = super::bounds::stack_position().saturating_sub(end);
    descend(depth.div_ceil(FRAME), floor + RESERVE);
}
