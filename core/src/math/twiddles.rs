//! The cosines and sines of a Fourier transform of up to 256 real numbers.
//!
//! Both number types take them from one table with 15 bits after the point. They are kept negated, since
//! an `i16` holds −1 and not 1.

/// A whole turn, in the steps of [`cosine`].
pub const TURN: usize = 256;

const SINES: [u16; TURN / 4 + 1] = [
    0, 804, 1608, 2411, 3212, 4011, 4808, 5602, 6393, 7180, 7962, 8740, 9512, 10279, 11039, 11793,
    12540, 13279, 14010, 14733, 15447, 16151, 16846, 17531, 18205, 18868, 19520, 20160, 20788,
    21403, 22006, 22595, 23170, 23732, 24279, 24812, 25330, 25833, 26320, 26791, 27246, 27684,
    28106, 28511, 28899, 29269, 29622, 29957, 30274, 30572, 30853, 31114, 31357, 31581, 31786,
    31972, 32138, 32286, 32413, 32522, 32610, 32679, 32729, 32758, 32768,
];

/// With 15 bits after the point. It is for constants.
pub const fn cosine(angle: usize) -> i32 {
    let from_half = (angle % TURN).abs_diff(TURN / 2);
    let size = SINES[from_half.abs_diff(TURN / 4)] as i32;
    if from_half < TURN / 4 { -size } else { size }
}

/// Each twiddle is −cos θ and −sin θ.
#[derive(Debug)]
pub struct Twiddles<T> {
    /// Each step of a quarter turn.
    pub quarter: [T; TURN / 4],
    /// θ, 2θ and 3θ, for each fourth step of a quarter turn.
    pub triples: [[T; 3]; TURN / 16],
}

macro_rules! twiddles {
    ($zero:expr, |$cosine:ident, $sine:ident| $twiddle:expr) => {{
        let mut all = [$zero; TURN];
        let mut angle = 0;
        while angle < TURN {
            let ($cosine, $sine) = (-cosine(angle), cosine(angle + TURN / 4));
            all[angle] = $twiddle;
            angle += 1;
        }
        Twiddles::of(&all)
    }};
}

impl<T: Copy> Twiddles<T> {
    const fn of(all: &[T; TURN]) -> Self {
        let mut twiddles = Self {
            quarter: [all[0]; TURN / 4],
            triples: [[all[0]; 3]; TURN / 16],
        };
        let mut angle = 0;
        while angle < TURN / 4 {
            twiddles.quarter[angle] = all[angle];
            if angle % 4 == 0 {
                twiddles.triples[angle / 4] = [all[angle], all[2 * angle], all[3 * angle]];
            }
            angle += 1;
        }
        twiddles
    }
}

pub static FLOAT: Twiddles<[f32; 2]> = twiddles!([0.0; 2], |cosine, sine| [
    cosine as f32 / 32768.0,
    sine as f32 / 32768.0
]);
/// The cosine is the low half of a word, as the DSP instructions take it.
pub static FIXED: Twiddles<i32> = twiddles!(0, |cosine, sine| sine << 16 | cosine & 0xffff);
