//! The random words behind the noise, for both number types.
//!
//! Each particle has its own xoshiro128++ generator. Sixteen of them step together, eight to a vector.

use core::arch::x86_64::*;

/// One step of xoshiro128++ in all sixteen lanes.
#[inline]
#[target_feature(enable = "avx2,fma")]
pub fn next_words([s0, s1, s2, s3]: &mut [[__m256i; 2]; 4]) -> [__m256i; 2] {
    let mut outputs = [_mm256_setzero_si256(); 2];
    for (half, output) in outputs.iter_mut().enumerate() {
        let sum = _mm256_add_epi32(s0[half], s3[half]);
        *output = _mm256_add_epi32(
            _mm256_or_si256(_mm256_slli_epi32::<7>(sum), _mm256_srli_epi32::<25>(sum)),
            s0[half],
        );
        let shifted = _mm256_slli_epi32::<9>(s1[half]);
        s2[half] = _mm256_xor_si256(s2[half], s0[half]);
        s3[half] = _mm256_xor_si256(s3[half], s1[half]);
        s1[half] = _mm256_xor_si256(s1[half], s2[half]);
        s0[half] = _mm256_xor_si256(s0[half], s3[half]);
        s2[half] = _mm256_xor_si256(s2[half], shifted);
        s3[half] = _mm256_or_si256(
            _mm256_slli_epi32::<11>(s3[half]),
            _mm256_srli_epi32::<21>(s3[half]),
        );
    }
    outputs
}
