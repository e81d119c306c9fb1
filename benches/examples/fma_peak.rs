//! Prints the multiply-adds a second that one core reaches with nothing to load, or 0 without FMA.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::hint::black_box;
    use std::time::Instant;

    const TURNS: usize = 100_000;
    /// Enough independent sums to hide the latency on any current core.
    const SUMS: usize = 12;

    macro_rules! burst {
        ($name:ident, $feature:literal, $splat:ident, $fma:ident, $lanes:literal) => {
            /// The rate over one short burst.
            #[target_feature(enable = $feature)]
            fn $name() -> f64 {
                let (factor, mut sums) = black_box(($splat(1e-3), [$splat(1.0); SUMS]));
                let start = Instant::now();
                for _ in 0..TURNS {
                    sums = sums.map(|sum| $fma(factor, factor, sum));
                }
                black_box(sums);
                (TURNS * SUMS * $lanes) as f64 / start.elapsed().as_secs_f64()
            }
        };
    }
    burst!(avx2, "avx2,fma", _mm256_set1_ps, _mm256_fmadd_ps, 8);
    burst!(avx512, "avx512f", _mm512_set1_ps, _mm512_fmadd_ps, 16);

    /// The peers' BLAS may use AVX-512, so the peak is the better of the two.
    pub fn peak() -> f64 {
        let mut best = 0.0_f64;
        for _ in 0..500 {
            if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
                // SAFETY: the features were just detected.
                best = best.max(unsafe { avx2() });
            }
            if is_x86_feature_detected!("avx512f") {
                // SAFETY: the feature was just detected.
                best = best.max(unsafe { avx512() });
            }
        }
        best
    }
}

fn main() {
    let peak = cfg_select! {
        target_arch = "x86_64" => { x86::peak() }
        _ => { 0.0 }
    };
    println!("{peak}");
}
