//! The random words behind the noise, for both number types.
//!
//! Each particle has its own xoshiro128++ generator. The state of sixteen fills half the registers, so
//! many words are drawn at once, before the arithmetic that uses them.

use core::arch::aarch64::*;

use crate::math::Streams;

/// Fills each of `rows` with the next output of all sixteen xoshiro128++ generators.
#[inline]
#[target_feature(enable = "neon")]
pub fn draw(streams: &mut Streams, rows: &mut [[uint32x4_t; 4]]) {
    let state = streams.0.as_mut_ptr().cast::<[[uint32x4_t; 4]; 4]>();
    // SAFETY: the state is sixty-four words, and any bits are valid for either type.
    let [mut s0, mut s1, mut s2, mut s3] = unsafe { state.read_unaligned() };
    for row in rows {
        for (quarter, words) in row.iter_mut().enumerate() {
            let (a, b) = (s0[quarter], s1[quarter]);
            let sum = vaddq_u32(a, s3[quarter]);
            *words = vaddq_u32(vsriq_n_u32::<25>(vshlq_n_u32::<7>(sum), sum), a);
            let (c, d) = (veorq_u32(s2[quarter], a), veorq_u32(s3[quarter], b));
            s0[quarter] = veorq_u32(a, d);
            s1[quarter] = veorq_u32(b, c);
            s2[quarter] = veorq_u32(c, vshlq_n_u32::<9>(b));
            s3[quarter] = vsriq_n_u32::<21>(vshlq_n_u32::<11>(d), d);
        }
    }
    // SAFETY: as above.
    unsafe { state.write_unaligned([s0, s1, s2, s3]) };
}
