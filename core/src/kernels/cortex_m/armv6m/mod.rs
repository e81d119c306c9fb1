//! ARMv6-M: the Cortex-M0 and M0+, which have no FPU.
//!
//! Most instructions reach only r0 to r7, and the compiler spills to the stack where r8 to r12 would
//! do, so the loops are assembly.

pub mod i16;
