//! Checks that code in assembly keeps the calling convention.
//!
//! Each callee-saved register is given a mark before the call, and compared with it afterwards.

use super::changed_register_bits;

/// Runs `work` and says whether every callee-saved register came back unchanged.
pub fn keeps_registers(mut work: &mut dyn FnMut()) -> bool {
    extern "C" fn call(work: &mut &mut dyn FnMut()) {
        work();
    }
    changed_register_bits(&mut work, call) == 0
}
