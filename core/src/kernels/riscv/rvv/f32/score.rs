//! The scores, which are sums across the lanes: the slow direction for a vector unit.
//!
//! With few heads, each score is one reduction. With many, the heads are laid along the vector, so that
//! nothing is reduced.

use super::FULL;
use crate::kernels::Row;
use crate::kernels::riscv::rvv::row_type;
use crate::math::LANES;

/// The fewest heads that go [`by_broadcast`]. Its cost is the same for up to sixteen heads, while that of
/// [`by_reduction`] grows with each, and is the lower only below this count.
const MANY_HEADS: usize = 5;

/// `scores[i][k]` += `share`·Σ `activations[i]`·`heads[k]`.
///
/// # Safety
///
/// `scores` must have `heads.len()` values for each activation.
#[inline]
pub unsafe fn score(heads: &[Row<f32>], activations: &[Row<f32>], share: f32, scores: *mut f32) {
    // SAFETY: the caller's promise is what both need.
    unsafe {
        if heads.len() < MANY_HEADS {
            by_reduction(heads, activations, share, scores, heads.len());
        } else {
            in_groups(heads, activations, share, scores);
        }
    }
}

/// [`score`], for up to 16 heads at a time.
///
/// # Safety
///
/// As for [`score`].
#[inline(never)]
unsafe fn in_groups(heads: &[Row<f32>], activations: &[Row<f32>], share: f32, scores: *mut f32) {
    let outputs = heads.len();
    for (group, heads) in heads.chunks(LANES).enumerate() {
        let (blocks, rest) = match heads.len() {
            MANY_HEADS.. => activations.as_chunks(),
            _ => (&[][..], activations),
        };
        let mut scores = scores.wrapping_add(group * LANES);
        // SAFETY: `scores` is this group's first score, and follows the activations down.
        unsafe {
            for block in blocks {
                by_broadcast(heads, block, share, scores, outputs);
                scores = scores.wrapping_add(FULL * outputs);
            }
            by_reduction(heads, rest, share, scores, outputs);
        }
    }
}

/// One element is one head. Each strided load serves seven activations, and nothing is reduced.
///
/// ```text
/// for each lane, for each i: sum[i] += activations[i][lane]·(that lane of every head)
/// scores[i] += share·sum[i]
/// ```
///
/// # Safety
///
/// There must be at most 16 heads. `scores` must have a value for each in seven rows, which are
/// `outputs` apart.
#[inline(always)]
unsafe fn by_broadcast(
    heads: &[Row<f32>],
    activations: &[Row<f32>; FULL],
    share: f32,
    scores: *mut f32,
    outputs: usize,
) {
    // SAFETY: it reads each lane of the heads and activations, and changes those scores.
    unsafe {
        vector_asm!(
            "vsetvl zero, {count}, {row_type}",
            each_row!("vmv.v.i \\sum, 0"),
            "2:",
            "vlse32.v v28, ({head}), {row_bytes}",
            each_row!("flw ft\\i, 64 * \\i({activation})"),
            "addi {head}, {head}, 4",
            "addi {activation}, {activation}, 4",
            each_row!("vfmacc.vf \\sum, ft\\i, v28"),
            "bne {activation}, {end}, 2b",
            each_row!(
                "vle32.v v28, ({score})",
                "vfmadd.vf \\sum, {share}, v28",
                "vse32.v \\sum, ({score})",
                "add {score}, {score}, {stride}"
            );
            height = const FULL,
            count = in(reg) heads.len(),
            row_type = in(reg) row_type(),
            row_bytes = in(reg) size_of::<Row<f32>>(),
            head = inout(reg) heads.as_ptr() => _,
            activation = inout(reg) activations.as_ptr() => _,
            end = in(reg) activations.as_ptr().wrapping_add(1),
            score = inout(reg) scores => _,
            stride = in(reg) outputs * size_of::<f32>(),
            share = in(freg) share,
            out("ft0") _, out("ft1") _, out("ft2") _, out("ft3") _,
            out("ft4") _, out("ft5") _, out("ft6") _,
        );
    }
}

/// ```text
/// for each head k, for each activation i: scores[i][k] += share·Σ activation·head
/// ```
///
/// # Safety
///
/// `scores` must have a value for each head in a row for each activation, `outputs` apart.
#[inline(always)]
unsafe fn by_reduction(
    heads: &[Row<f32>],
    activations: &[Row<f32>],
    share: f32,
    scores: *mut f32,
    outputs: usize,
) {
    if activations.is_empty() {
        return;
    }
    let activations = activations.as_ptr_range();
    for (output, head) in heads.iter().enumerate() {
        // SAFETY: it reads the head and each activation, and changes this head's score for each.
        unsafe {
            vector_asm!(
                "vsetvl zero, {lanes}, {row_type}",
                "vle32.v v4, ({head})",
                "vmv.s.x v0, zero",
                "2:",
                "vle32.v v8, ({activation})",
                "vfmul.vv v8, v8, v4",
                "vfredusum.vs v1, v8, v0",
                "flw {old}, 0({score})",
                "addi {activation}, {activation}, 64",
                "vfmv.f.s {sum}, v1",
                "fmadd.s {sum}, {sum}, {share}, {old}",
                "fsw {sum}, 0({score})",
                "add {score}, {score}, {stride}",
                "bne {activation}, {end}, 2b";
                lanes = in(reg) LANES,
                row_type = in(reg) row_type(),
                head = in(reg) head,
                activation = inout(reg) activations.start => _,
                end = in(reg) activations.end,
                score = inout(reg) scores.wrapping_add(output) => _,
                stride = in(reg) outputs * size_of::<f32>(),
                share = in(freg) share,
                old = out(freg) _,
                sum = out(freg) _,
            );
        }
    }
}
