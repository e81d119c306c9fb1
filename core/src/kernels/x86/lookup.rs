//! The product of signs by table lookup, written once for AVX2 and AVX-512.
//! [`patterns`](crate::kernels::patterns) has the idea, and a [`Unit`] supplies the arithmetic.
//!
//! All of it is inlined into [`Unit::pass`], which has the processor's features. A closure would not
//! have them, so there is none.

use core::mem::MaybeUninit;

use super::prefetch;
use crate::kernels::Row;
use crate::kernels::patterns::{GROUP, PASS, PATTERNS, Patterns, Product, Word, pattern};

const ZEROS: Row<f32> = Row::splat(0.0);

/// One entry to a cache line.
#[repr(C, align(64))]
pub struct Table<Lanes>([Lanes; PATTERNS]);

/// A vector unit's arithmetic on whole rows. Holding a value proves that the processor has the unit.
pub trait Unit: Copy {
    /// A row, in registers.
    type Lanes: Copy;

    fn load(row: &Row<f32>) -> Self::Lanes;
    fn store(row: &mut Row<f32>, lanes: Self::Lanes);
    fn add(self, left: Self::Lanes, right: Self::Lanes) -> Self::Lanes;
    fn subtract(self, left: Self::Lanes, right: Self::Lanes) -> Self::Lanes;
    fn scaled(self, factor: f32, lanes: Self::Lanes) -> Self::Lanes;
    /// `sum` + `factor`·`lanes`, rounded once.
    fn add_scaled(self, sum: Self::Lanes, factor: f32, lanes: Self::Lanes) -> Self::Lanes;
    /// `sum` + Σ `tables[group][pattern(word, group)]`, over the groups from `FIRST` on.
    fn add_entries<const FIRST: usize, const GROUPS: usize>(
        self,
        sum: Self::Lanes,
        tables: &[Table<Self::Lanes>; GROUPS],
        word: Word,
    ) -> Self::Lanes;
    /// [`Pass::run`], with the unit's features on.
    fn pass<const GROUPS: usize>(self, pass: &Pass<'_>, out: &mut [Row<f32>]);
}

/// `asm!` for [`Unit::add_entries`], on each vector of the sum and its place in an entry. Every other
/// entry goes to a `$spare` register, which halves the chain of dependent adds.
///
/// A rotation and a mask give the offset. The compiler takes three instructions for that, which makes
/// the whole step about 7% slower.
macro_rules! each_entry {
    ($groups:ident from $first:ident, $tables:ident, $word:ident; $class:ident: $($sum:ident and $spare:ident at $at:literal),+) => {
        core::arch::asm!(
            ".macro add_entry sum, spare, at",
            ".if .Lgroup == {first}",
            "vmovups \\spare, [{tables} + {offset} + {table} * .Lgroup + \\at]",
            ".elseif (.Lgroup - {first}) % 2 == 0",
            "vaddps \\spare, \\spare, [{tables} + {offset} + {table} * .Lgroup + \\at]",
            ".else",
            "vaddps \\sum, \\sum, [{tables} + {offset} + {table} * .Lgroup + \\at]",
            ".endif",
            ".endm",
            ".set .Lgroup, {first}",
            ".rept {groups} - {first}",
            "rorx {offset}, {word}, (64 + {signs} * .Lgroup - {entry_bits}) % 64",
            "and {offset:e}, {mask}",
            $(concat!("add_entry {", stringify!($sum), "}, {", stringify!($spare), "}, ", $at),)+
            ".set .Lgroup, .Lgroup + 1",
            ".endr",
            $(concat!("vaddps {", stringify!($sum), "}, {", stringify!($sum), "}, {", stringify!($spare), "}"),)+
            ".purgem add_entry",
            first = const $first,
            groups = const $groups,
            signs = const crate::kernels::patterns::GROUP,
            entry_bits = const size_of::<Row<f32>>().ilog2(),
            mask = const size_of::<Table<Row<f32>>>() - size_of::<Row<f32>>(),
            table = const size_of::<Table<Row<f32>>>(),
            tables = in(reg) $tables,
            word = in(reg) u64::from_le_bytes($word),
            offset = out(reg) _,
            $($sum = inout($class) $sum, $spare = out($class) _,)+
            options(pure, readonly, nostack),
        )
    };
}

pub(crate) use each_entry;

pub fn multiply(
    unit: impl Unit,
    patterns: Patterns<'_>,
    product: Product<'_>,
    rows: &[Row<f32>],
    out: &mut [Row<f32>],
) {
    // The last pass is rounded up. Past the last row, its tables hold zeros.
    for (first, groups, words) in patterns.passes() {
        let pass = Pass {
            first,
            words,
            product,
            rows,
        };
        match groups {
            ..=4 => unit.pass::<4>(&pass, out),
            5..=8 => unit.pass::<8>(&pass, out),
            _ => unit.pass::<PASS>(&pass, out),
        }
    }
}

/// The groups of `rows` from `first` on, whose signs are in `words`.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    first: usize,
    words: &'a [Word],
    product: Product<'a>,
    rows: &'a [Row<f32>],
}

impl Pass<'_> {
    #[inline(always)]
    pub fn run<U: Unit, const GROUPS: usize>(self, unit: U, out: &mut [Row<f32>]) {
        // Clearing the tables first would cost as much as filling them.
        let mut tables = [const { MaybeUninit::uninit() }; GROUPS];
        for (group, table) in tables.iter_mut().enumerate() {
            let row = (self.first + group) * GROUP;
            self.tabulate(unit, table, row);
            // Filling a table leaves the loads idle. They fetch about the same rows of the next strip.
            let next = self
                .rows
                .as_ptr()
                .wrapping_add(self.rows.len() + out.len() + row);
            for bit in 0..GROUP {
                prefetch(next.wrapping_add(bit));
            }
        }
        // SAFETY: that loop filled every table.
        let tables = unsafe { &*(&raw const tables).cast::<[Table<U::Lanes>; GROUPS]>() };
        let outputs = out.iter_mut().zip(self.words);
        match self.product {
            Product::Forward { start, .. } if self.first == 0 => {
                for (row, &word) in outputs {
                    U::store(
                        row,
                        unit.add_entries::<0, GROUPS>(U::load(start), tables, word),
                    );
                }
            }
            Product::Forward { .. } => {
                for (row, &word) in outputs {
                    U::store(
                        row,
                        unit.add_entries::<0, GROUPS>(U::load(row), tables, word),
                    );
                }
            }
            Product::Backward { halves, .. } => {
                for ((row, &word), &factor) in outputs.zip(halves) {
                    let sum =
                        unit.add_entries::<1, GROUPS>(tables[0].0[pattern(word, 0)], tables, word);
                    U::store(row, unit.add_scaled(U::load(row), factor, sum));
                }
            }
        }
    }

    /// Fills `table` with every signed sum of the five rows from `first` on: the last row, plus one of the
    /// four sums of each pair. Those four are two values and their negatives, so all stay in registers.
    #[inline(always)]
    fn tabulate<U: Unit>(&self, unit: U, table: &mut MaybeUninit<Table<U::Lanes>>, first: usize) {
        let (lower, upper) = (self.pair(unit, first), self.pair(unit, first + 2));
        let last = self.term(unit, first + 4);
        let quads = table.as_mut_ptr().cast::<[U::Lanes; 4]>();
        for (half, one) in [unit.subtract(U::load(&ZEROS), last), last]
            .into_iter()
            .enumerate()
        {
            for (index, three) in each_sum(unit, one, upper).into_iter().enumerate() {
                // SAFETY: a table is eight times four entries.
                unsafe {
                    quads
                        .add(4 * half + index)
                        .write(each_sum(unit, three, lower))
                };
            }
        }
    }

    /// The sum and the difference of two terms.
    #[inline(always)]
    fn pair<U: Unit>(&self, unit: U, first: usize) -> [U::Lanes; 2] {
        let (low, high) = (self.term(unit, first), self.term(unit, first + 1));
        [unit.add(high, low), unit.subtract(high, low)]
    }

    #[inline(always)]
    fn term<U: Unit>(&self, unit: U, row: usize) -> U::Lanes {
        match self.rows.get(row) {
            Some(values) => unit.scaled(self.product.factor(row), U::load(values)),
            None => U::load(&ZEROS),
        }
    }
}

/// `base` plus a pair's terms, with each of their four patterns of signs.
#[inline(always)]
fn each_sum<U: Unit>(unit: U, base: U::Lanes, [sum, difference]: [U::Lanes; 2]) -> [U::Lanes; 4] {
    [
        unit.subtract(base, sum),
        unit.subtract(base, difference),
        unit.add(base, difference),
        unit.add(base, sum),
    ]
}
