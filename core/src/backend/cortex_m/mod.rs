//! `f32` kernels for Cortex-M: for the scalar FPU, and for Helium.
//!
//! Both need the hard-float ABI. Without it their features are ignored, and the scalar code runs.

use super::Kernels;

cfg_select! {
    all(target_abi = "eabihf", any(feature = "cortex-m-fpu", feature = "helium")) => {
        mod kernels;
        mod tanh_table;

        #[cfg(not(feature = "helium"))]
        mod fpu;
        #[cfg(feature = "helium")]
        mod helium;

        pub(crate) fn best() -> Option<&'static dyn Kernels<f32>> {
            #[cfg(feature = "helium")]
            helium::require_armv8m();
            Some(&kernels::CortexM)
        }
    }
    _ => {
        pub(crate) fn best() -> Option<&'static dyn Kernels<f32>> {
            None
        }
    }
}
