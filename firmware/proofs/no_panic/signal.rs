//! Windows and streams. One of an unknown shape links every family.

use core::hint::black_box;

use mfld::field::{
    Cut, Families, Family, Listening, Stream, StreamShape, Timing, Vote, Window, WindowShape,
};
use mfld::{Error, Number};

use crate::any;

pub fn shapes() {
    let (families, shape, timing) = any::<(Families, WindowShape, Timing)>();
    prove! {
        (Families::from_bits(any()), families.with(any()), families.and(any()), families.has(any()));
        families.iter().map(Family::name).map(black_box).last();
        (WindowShape::new(any(), any()), shape.with_features(any()), shape.with_code(any()));
        (shape.features(), shape.code(), shape.inputs().map(black_box).last());
        (Timing::gestures(any()), Timing::states(any()), Timing::default_for(any(), any()));
        (WindowShape::for_words(any()), Timing::words(any()), shape.with_stride(any()));
        (shape.parts().map(black_box).last(), timing.has_states());
        (timing.with_hop(any()), timing.is_sound(), Listening::of(any()));
        StreamShape::new(any(), any(), any()).with_thresholds(any());
    }
}

pub fn api<N: Number>() {
    let (shape, window) = any::<(WindowShape, &mut Window<N>)>();
    prove! {
        (shape.check::<N>(), shape.words::<N>(), shape.with_all_within::<N>(any(), any()));
        Window::<N>::new(any(), any());
        window.restart(any());
        window.push(any());
        window.push_rows(any());
    }

    let (shape, stream) = any::<(StreamShape, &mut Stream<N>)>();
    let judge = |cut: Cut<'_, N>| {
        black_box(cut);
        any::<Result<Vote, Error>>()
    };
    prove! {
        (shape.check::<N>(), shape.words::<N>());
        Stream::<N>::new(any(), any());
        stream.push(any(), judge);
        stream.finish(judge);
        stream.current();
    }
}
