//! One channel of some rows, as a loop with no check of bounds. Unless size matters most, it takes four rows a turn.

#![allow(unsafe_code)]

use core::marker::PhantomData;

use crate::math::first_mut;

/// One reading of each row, in order.
#[derive(Clone, Debug)]
pub struct Channel<'a, N> {
    next: *const N,
    stride: usize,
    left: usize,
    readings: PhantomData<&'a [N]>,
}

impl<'a, N> Channel<'a, N> {
    /// It is empty unless `readings` has this many `rows` of `channels`, and `channel` is one of those.
    #[inline(always)]
    pub fn new(readings: &'a [N], rows: u16, channels: u16, channel: usize) -> Self {
        let (rows, stride) = (usize::from(rows), usize::from(channels));
        let is_inside = channel < stride && rows as u32 * stride as u32 <= readings.len() as u32;
        Self {
            next: readings.as_ptr().wrapping_add(channel),
            stride,
            left: if is_inside { rows } else { 0 },
            readings: PhantomData,
        }
    }
}

impl<N: Copy> Channel<'_, N> {
    #[inline(always)]
    fn next_four(&mut self) -> Option<[N; 4]> {
        self.left = self.left.checked_sub(4).filter(|_| !cfg!(for_size))?;
        // SAFETY: as in `next`, for four.
        Some([(); 4].map(|()| unsafe { self.read() }))
    }

    /// # Safety
    ///
    /// The caller has taken one off `left` for it.
    #[inline(always)]
    unsafe fn read(&mut self) -> N {
        let place = self.next;
        self.next = place.wrapping_add(self.stride);
        // SAFETY: the caller's promise.
        unsafe { place.read() }
    }

    /// Fills the start of `out`.
    #[inline(always)]
    pub fn copy_to(mut self, out: &mut [N]) {
        self.left = self.left.min(out.len());
        if cfg!(for_size) {
            out.iter_mut().zip(self).for_each(|(to, from)| *to = from);
        } else {
            let (fours, rest) = first_mut(out, self.left).as_chunks_mut::<4>();
            fours
                .iter_mut()
                .zip(core::iter::from_fn(|| self.next_four()))
                .for_each(|(to, from)| *to = from);
            rest.iter_mut().zip(self).for_each(|(to, from)| *to = from);
        }
    }

    /// [`fold`](Iterator::fold) over the readings of two channels together.
    #[inline(always)]
    pub fn fold_with<T>(
        mut self,
        mut other: Self,
        mut value: T,
        mut call: impl FnMut(T, (N, N)) -> T,
    ) -> T {
        self.left = self.left.min(other.left);
        other.left = self.left;
        while let Some((own, others)) = self.next_four().zip(other.next_four()) {
            value = own.into_iter().zip(others).fold(value, &mut call);
        }
        self.zip(other).fold(value, call)
    }
}

impl<N: Copy> Iterator for Channel<'_, N> {
    type Item = N;

    #[inline(always)]
    fn next(&mut self) -> Option<N> {
        self.left = self.left.checked_sub(1)?;
        // SAFETY: `new` found the first `left` places, `stride` apart, to lie in the borrowed readings.
        Some(unsafe { self.read() })
    }

    #[inline(always)]
    fn fold<T, F: FnMut(T, N) -> T>(mut self, mut value: T, mut call: F) -> T {
        while let Some(four) = self.next_four() {
            value = four.into_iter().fold(value, &mut call);
        }
        for reading in self {
            value = call(value, reading);
        }
        value
    }
}
