//! The scaler's and the particles' sections of a file.
//!
//! In memory a row holds one coordinate of 16 particles, and in a file a particle's coordinates lie together.
//! So both directions transpose, a piece at a time. Loading checks all before it stores anything.

use super::body::{Body, MAX_COORDINATE, MAX_MIXING_ENTRY, are_sound, is_coordinate};
use super::{Header, Parser, Reader, Tag, Writer};
use crate::error::{Error, Quantity};
use crate::kernels::Number;
use crate::math::{LANES, NumberKind, Scaling, first, first_mut, pieces_mut};
use crate::network::Shape;

/// The coordinates that go to or from a file at once.
const PIECE: usize = 32;

impl<N: Number> Body<'_, N> {
    #[inline(never)]
    pub fn write(&self, writer: &mut Writer<'_>) {
        let shape = &self.shape;
        writer.header(shape, &self.settings, [self.run, self.step], &self.trend);
        if self.has_scaler {
            writer.open(Tag::SCALER, shape.inputs * size_of::<Scaling>());
            for column in first(self.columns, shape.inputs) {
                writer.numbers(&bytemuck::must_cast::<_, [f32; 4]>(N::scaling(column)));
            }
        }
        if self.answer_scale.to_bits() != self.settings.scale.to_bits() {
            writer.whole(Tag::ANSWER_SCALE, &[self.answer_scale]);
        }
        if self.step < self.settings.steps && self.ease.iter().any(|&pair| pair != 0) {
            writer.whole(Tag::EASE, self.ease);
        }
        if N::CAN_MIX && shape.mixing {
            writer.whole(Tag::MIXING, self.mixing);
        }
        let (coordinates, mut piece) = (shape.coordinates(), [N::ZERO; PIECE]);
        writer.open(
            Tag::PARTICLES,
            shape.particles * coordinates * size_of::<N>(),
        );
        for particle in 0..shape.particles {
            let strip = self.rows.get(particle / LANES * shape.rows_per_strip()..);
            for rows in first(strip.unwrap_or(&[]), coordinates).chunks(PIECE) {
                for (number, row) in piece.iter_mut().zip(rows) {
                    *number = row[particle % LANES];
                }
                writer.numbers(first(&piece, rows.len()));
            }
        }
    }

    /// Checks a file's sections, and only then takes them over.
    pub fn load(&mut self, reader: &mut Reader<'_>) -> Result<(), Error> {
        reader.parse(|parser| {
            let header = parser.header::<N>();
            self.check(parser, &header.shape, self.shape.inputs);
            if parser.is_sound() {
                self.take_over(parser, &header);
            }
        })
    }

    /// Finds whatever would refuse [`take_over`](Self::take_over) a model of the shape `stored`,
    /// once it has this many `inputs`.
    #[inline(never)]
    pub fn check(&self, parser: &mut Parser<'_>, stored: &Shape, inputs: usize) {
        let own = &self.shape;
        parser.agree(Quantity::Task, stored.regresses == own.regresses);
        parser.equal(Quantity::Inputs, stored.inputs, inputs);
        // A detector has no particles. With its scaler, any network can start from it.
        if !parser.relearns() && (stored.particles > 0 || !parser.seek(Tag::SCALER)) {
            parser.equal(Quantity::Particles, stored.particles, own.particles);
        }
        parser.agree(Quantity::Neuron, stored.neuron == own.neuron);
        parser.agree(Quantity::Transform, stored.mixing || !own.mixing);
        if let Some(most) = own.max_classes {
            parser.at_most(Quantity::Classes, stored.classes, most.into());
        } else {
            parser.equal(Quantity::Classes, stored.classes, own.classes);
            parser.agree(Quantity::Neuron, stored.head() == own.head());
        }

        if parser.sized(Tag::SCALER, inputs * size_of::<Scaling>()) {
            let are_sound = are_sound::<N>((0..inputs).map(|_| parser.scaling()));
            parser.require(are_sound);
        }
        parser.positive(Tag::ANSWER_SCALE, N::MAX_SCALE);
        if N::CAN_MIX && stored.mixing {
            parser.sized(Tag::MIXING, stored.mixing_len() * size_of::<N>());
            parser.check_numbers::<N>(stored.mixing_len(), MAX_MIXING_ENTRY);
        }
        // Every `i16` is a sound coordinate.
        if N::KIND == NumberKind::F32 && parser.seek(Tag::PARTICLES) {
            parser.check_numbers::<N>(parser.remaining() / size_of::<N>(), MAX_COORDINATE);
        }
    }

    /// Takes over sections that have been checked.
    #[inline(never)]
    pub fn take_over(&mut self, parser: &mut Parser<'_>, header: &Header) {
        self.begin(header.run);
        (self.settings, self.step, self.trend) = (header.settings, header.step, header.trend);
        self.shape.classes = header.shape.classes;
        parser.seek(Tag::EASE);
        parser.fill(first_mut(self.ease, parser.remaining()));
        let answer_scale = parser.positive(Tag::ANSWER_SCALE, N::MAX_SCALE);
        self.answer_scale = answer_scale.unwrap_or(header.settings.scale);

        self.reset_scaler();
        self.has_scaler = parser.seek(Tag::SCALER);
        if self.has_scaler {
            first_mut(self.columns, self.shape.inputs).fill_with(|| N::column(&parser.scaling()));
        }

        let (shape, stored, mut piece) =
            (&self.shape, header.shape.coordinates(), [N::ZERO; PIECE]);
        parser.seek(Tag::PARTICLES);
        for particle in
            (0..header.shape.particles).filter(|_| header.shape.particles == shape.particles)
        {
            let lane = particle % LANES;
            let strip = self
                .rows
                .get_mut(particle / LANES * shape.rows_per_strip()..);
            let strip = first_mut(strip.unwrap_or(&mut []), shape.coordinates());
            for rows in first_mut(strip, stored).chunks_mut(PIECE) {
                parser.fill(first_mut(&mut piece, rows.len()));
                rows.iter_mut()
                    .zip(&piece)
                    .for_each(|(row, number)| row[lane] = *number);
            }
            // Where two classes shared one score and now have one each, the first class's head is zero.
            if let Some([first, second]) = strip.get_mut(stored.wrapping_sub(1)..) {
                second[lane] = core::mem::take(&mut first[lane]);
            }
        }
        if N::CAN_MIX && header.shape.mixing && parser.seek(Tag::MIXING) {
            match self.shape.mixing {
                true => parser.fill(self.mixing),
                false => self.fold(parser),
            }
        }
        self.bound_heads();
    }

    /// Moves the mixing matrix M at `parser` into the particles: w·(Mz) is (Mᵀw)·z. A weight gains only
    /// from the rows above its own, so taking them from the bottom up needs no copy.
    fn fold(&mut self, parser: &mut Parser<'_>) {
        let (inputs, mut row_at) = (self.shape.inputs, parser.place() + parser.remaining());
        for row in (0..inputs).rev() {
            for column in (row..inputs).rev() {
                let mut entry = [N::ZERO];
                row_at -= size_of::<N>();
                parser.go_to(row_at);
                parser.fill(&mut entry);
                for strip in pieces_mut(self.rows, self.shape.rows_per_strip()) {
                    let from = strip.get(row).copied();
                    let Some((to, from)) = strip.get_mut(column).zip(from) else {
                        continue;
                    };
                    for (weight, own) in to.iter_mut().zip(from.iter()) {
                        let rest = if column == row { N::ZERO } else { *weight };
                        let folded = rest.plus(own.times(entry[0]));
                        // Or no reader would take the file that is saved next.
                        if is_coordinate(folded.to_f32(0)) {
                            *weight = folded;
                        }
                    }
                }
            }
        }
    }
}

impl Parser<'_> {
    #[inline(never)]
    fn scaling(&mut self) -> Scaling {
        let mut fields = [0_f32; 4];
        self.fill(&mut fields);
        bytemuck::must_cast(fields)
    }
}
