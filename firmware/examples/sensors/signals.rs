//! Made-up rows of three channels, in place of a sensor's.

use core::ops::Range;

pub type Row = [i16; 3];

/// Faint noise on a level that depends on the row's place and the channel.
fn rows(places: Range<u32>, level: impl Fn(u32, u32) -> i32) -> impl Iterator<Item = Row> {
    places.map(move |place| {
        [1, 2, 3].map(|channel| {
            let mixed = (3 * place + channel).wrapping_mul(0x9e37_79b9);
            let noise = (mixed ^ mixed >> 15).wrapping_mul(747_796_405) >> 28;
            (level(place, channel) + noise as i32) as i16
        })
    })
}

fn wave(place: u32, period: u32) -> i32 {
    (4000 * (place % period) / period).abs_diff(2000) as i32 - 1000
}

/// A motor's hum, with a rattle in the second channel from the row `fault` on.
pub fn hum(places: Range<u32>, fault: u32) -> impl Iterator<Item = Row> {
    rows(places, move |place, channel| {
        wave(place, 16)
            + if place >= fault && channel == 2 {
                wave(place, 4) / 4
            } else {
                0
            }
    })
}

/// These `takes` of a shake with this `period`, each in stillness.
pub fn shakes(takes: Range<u32>, period: u32) -> impl Iterator<Item = Row> {
    rows(200 * takes.start..200 * takes.end, move |place, channel| {
        let size = (10 + (place / 200 * 2 + channel) % 3) as i32;
        if place % 200 / 48 == 2 {
            size * wave(place % 200, period) / 10
        } else {
            0
        }
    })
}

/// Three load cells under this many `grams`.
pub fn weighing(places: Range<u32>, grams: i32) -> impl Iterator<Item = Row> {
    rows(places, move |_, channel| {
        300 + grams * (20 + channel as i32)
    })
}
