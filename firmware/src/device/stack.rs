//! How much stack a call takes: the free stack is painted first, and the paint that is gone is counted.

#![allow(unsafe_code)]

use core::ptr::with_exposed_provenance_mut;

use super::{arch, layout};

const PAINT: u32 = 0xC5AC_CE55;

/// Runs `work` and returns the most bytes of stack that it wrote.
#[inline(never)]
pub fn used_by(work: &mut dyn FnMut()) -> usize {
    // Hidden from the optimiser, or its frame would merge with this one and go uncounted.
    let work = core::hint::black_box(work);
    let (bottom, top) = (layout::stack().start, arch::stack_pointer());
    // Plain loops make no calls, so nothing lives below `top` while they run.
    let mut address = bottom;
    while address < top {
        // SAFETY: the word is in the stack's region and below every live frame.
        unsafe { with_exposed_provenance_mut::<u32>(address).write_volatile(PAINT) };
        address += size_of::<u32>();
    }
    work();
    address = bottom;
    while address < top {
        // SAFETY: as above.
        if unsafe { with_exposed_provenance_mut::<u32>(address).read_volatile() } != PAINT {
            break;
        }
        address += size_of::<u32>();
    }
    top - address
}
