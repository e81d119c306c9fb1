//! The number types, and the choice of kernels for each.
//!
//! A type lists the back ends that are compiled in, the fastest first. Each is asked whether this
//! processor can run it, and the portable code serves if none can.

use core::fmt;

use super::portable::Scalar;
use super::signal::Signal;
use super::sums::{FloatSums, IntegerSums, Sums};
use super::{Forward, Kernels};
use crate::math::{Arithmetic, NumberKind};

cfg_select! {
    all(target_arch = "arm", tuned_f32, not(feature = "helium")) => {
        use super::processor::f32_loops::Fpu as FloatSignal;
    }
    _ => {
        use Scalar as FloatSignal;
    }
}

cfg_select! {
    all(target_arch = "arm", tuned_i16, feature = "cortex-m-dsp") => {
        use super::processor::i16_loops::Dsp as ScalarSignal;
    }
    _ => {
        use Scalar as ScalarSignal;
    }
}

cfg_select! {
    all(target_arch = "arm", feature = "helium") => {
        type IntegerSignal = super::processor::vector_loops::Vectors<ScalarSignal>;
    }
    _ => {
        type IntegerSignal = ScalarSignal;
    }
}

/// The type of readings and particles: `f32`, or `i16` for training in fixed point.
///
/// | Limit | `f32` | `i16` |
/// |---|---|---|
/// | Inputs | 16,384 | 1,024 |
/// | Particles | 1,048,576 | 16,384 |
/// | Batch | 16,777,216 | 256 |
/// | Output scale | 10,000 | 128 |
///
/// Within these limits no `i16` sum can overflow, whatever the readings and particles are.
pub trait Number: Arithmetic {
    /// Which type this is.
    const KIND: NumberKind;
    /// The most inputs.
    const MAX_INPUTS: usize;
    /// The most particles.
    const MAX_PARTICLES: usize;
    /// The largest batch.
    const MAX_BATCH: usize;
    /// The largest output scale R.
    const MAX_SCALE: f32;
    #[doc(hidden)]
    type Sums: Sums<Self>;
    #[doc(hidden)]
    type Signal: Signal<Self, Self::Sums>;
    #[doc(hidden)]
    const SCALAR: &'static dyn Kernels<Self>;

    /// The fastest kernels that this processor runs.
    #[doc(hidden)]
    fn best_kernels() -> &'static dyn Kernels<Self>;
    /// Those of them that predict, with no mention of the others that would link them.
    #[doc(hidden)]
    fn best_forward() -> &'static dyn Forward<Self>;
    /// The tuned kernels that this processor runs, the fastest first.
    #[doc(hidden)]
    fn tuned_kernels() -> impl DoubleEndedIterator<Item = &'static dyn Kernels<Self>>;
}

/// The methods that choose kernels. The best are the first of these options to hold some, or the scalar ones.
macro_rules! best_of {
    ($(#[$compiled:meta] $found:expr,)*) => {
        best_of!(best_kernels -> Kernels: $(#[$compiled] $found,)*);
        best_of!(best_forward -> Forward: $(#[$compiled] $found,)*);

        fn tuned_kernels() -> impl DoubleEndedIterator<Item = &'static dyn Kernels<Self>> {
            let found: [Option<&'static dyn Kernels<Self>>; _] =
                [$(#[$compiled] $found.map(|kernels| kernels as _),)*];
            found.into_iter().flatten()
        }
    };
    ($method:ident -> $kernels:ident: $(#[$compiled:meta] $found:expr,)*) => {
        #[inline]
        fn $method() -> &'static dyn $kernels<Self> {
            $(
                #[$compiled]
                if let Some(kernels) = $found {
                    return kernels;
                }
            )*
            &Scalar
        }
    };
}

impl Number for f32 {
    const KIND: NumberKind = NumberKind::F32;
    const MAX_INPUTS: usize = 1 << 14;
    const MAX_PARTICLES: usize = 1 << 20;
    const MAX_BATCH: usize = 1 << 24;
    const MAX_SCALE: f32 = 1e4;
    type Sums = FloatSums;
    type Signal = FloatSignal;
    const SCALAR: &'static dyn Kernels<Self> = &Scalar;

    best_of! {
        #[cfg(target_arch = "x86_64")]
        super::x86::avx512::Avx512::detect(),
        #[cfg(target_arch = "x86_64")]
        super::x86::avx2::Avx2::detect(),
        #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
        Some(&super::aarch64::neon::Neon),
        #[cfg(tuned_f32)]
        super::adapters::f32::chip::Chip::detect(),
    }
}

impl Number for i16 {
    const KIND: NumberKind = NumberKind::I16;
    const MAX_INPUTS: usize = 1 << 10;
    const MAX_PARTICLES: usize = 1 << 14;
    const MAX_BATCH: usize = 256;
    const MAX_SCALE: f32 = 128.0;
    type Sums = IntegerSums;
    type Signal = IntegerSignal;
    const SCALAR: &'static dyn Kernels<Self> = &Scalar;

    best_of! {
        #[cfg(vector_i16)]
        super::adapters::i16::vector::Vector::detect(),
        #[cfg(tuned_i16)]
        super::adapters::i16::quads::Quads::detect(),
    }
}

/// A set of kernels. Holding one proves that this processor can run it.
///
/// ```
/// use mfld::Backend;
///
/// assert_eq!(Backend::<f32>::scalar().name(), "scalar");
/// assert!(Backend::<f32>::available().any(|backend| backend.name() == Backend::<f32>::best().name()));
/// ```
#[derive(Clone, Copy)]
pub struct Backend<N: Number>(&'static dyn Kernels<N>);

impl<N: Number> Backend<N> {
    /// The fastest kernels that this processor is found to run. On a board, a Cargo feature names
    /// those to try.
    pub fn best() -> Self {
        Self(N::best_kernels())
    }

    /// Safe, portable code that gives the same bits on every processor.
    pub const fn scalar() -> Self {
        Self(N::SCALAR)
    }

    /// Every back end that this processor runs, from the scalar one to the best.
    pub fn available() -> impl Iterator<Item = Self> {
        [N::SCALAR]
            .into_iter()
            .chain(N::tuned_kernels().rev())
            .map(Self)
    }

    /// Such as `"scalar"` or `"avx2"`.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    pub(crate) const fn kernels(self) -> &'static dyn Kernels<N> {
        self.0
    }
}

impl<N: Number> fmt::Debug for Backend<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Lets [`Backend::best`] choose the `rvv` kernels from now on. Call it before starting a trainer, a
/// learner or a model. It does nothing in a build without those kernels.
///
/// mfld cannot find RISC-V's vector unit by itself, since asking traps outside machine mode.
///
/// # Safety
///
/// Wherever mfld runs from now on, the hart has the V extension, and its vector unit is switched on:
/// `mstatus.VS` is not Off.
#[allow(unsafe_code)]
#[inline]
pub unsafe fn assume_riscv_vectors() {
    #[cfg(all(tuned_f32, feature = "rvv"))]
    // SAFETY: the caller has made the same promise.
    unsafe {
        super::riscv::rvv::detect::assume_present();
    }
}
