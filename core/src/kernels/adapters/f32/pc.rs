//! The `f32` kernels of AVX2, AVX-512 and NEON.
//!
//! These back ends have a whole function for each kernel, which checks its own lengths. All that is
//! left to prove is that the processor has the extension, and a value of its type proves that.

#[cfg(target_arch = "x86_64")]
use crate::kernels::Lookup;
#[cfg(target_arch = "aarch64")]
use crate::kernels::aarch64::neon;
#[cfg(target_arch = "x86_64")]
use crate::kernels::x86::{avx2, avx512};
use crate::kernels::{Forward, Kernels, Row};
use crate::math::float::{Column, Rates};
use crate::math::{Matrix, Streams};

/// Implements the kernels for the type `$proof`, by the functions of the module `$extension::f32`.
macro_rules! adapt {
    ($extension:ident::$proof:ident $(, $lookup:path)?) => {
        impl Forward<f32> for $extension::$proof {
            fn name(&self) -> &'static str {
                stringify!($extension)
            }

            call_each! {
                $extension:
                scale(columns: &[Column], readings: &[f32], out: &mut [f32])
                product(inputs: &Matrix<'_, f32>, rows: &[Row<f32>], out: &mut [Row<f32>])
                tanh(rows: &mut [Row<f32>])
                score(heads: &[Row<f32>], activations: &[Row<f32>], share: f32, scores: &mut [f32])
            }
        }

        impl Kernels<f32> for $extension::$proof {
            $(fn lookup(&self) -> Option<Lookup> {
                Some($lookup(*self))
            })?

            call_each! {
                $extension:
                slope(residuals: &Matrix<'_, f32>, rows: &[Row<f32>], tanhs: &mut [Row<f32>])
                update(gradient: &[Row<f32>], weights: &mut [Row<f32>], noise: Option<&mut Streams>, rates: &Rates)
                descend(
                    inputs: &Matrix<'_, f32>, deltas: &[Row<f32>], weights: &mut [Row<f32>],
                    noise: Option<&mut Streams>, rates: &Rates
                )
            }
        }
    };
}

/// Methods that each call the function of the same name.
macro_rules! call_each {
    ($extension:ident: $($kernel:ident($($name:ident: $kind:ty),*))*) => {$(
        fn $kernel(&self, $($name: $kind),*) {
            // SAFETY: `self` proves that the processor has the function's target features.
            unsafe { $extension::f32::$kernel($($name),*) }
        }
    )*};
}

#[cfg(target_arch = "x86_64")]
adapt!(avx2::Avx2, Lookup::Avx2);
#[cfg(target_arch = "x86_64")]
adapt!(avx512::Avx512, Lookup::Avx512);
#[cfg(target_arch = "aarch64")]
adapt!(neon::Neon);
