//! The way from a sensor to an example: units, the window, and where a stream is cut.
//!
//! A blank learner has only its plan's window. A model from the PC brings the rest, which the learner keeps
//! as the file had it, and saves again.

use super::plan::Plan;
use crate::error::Quantity;
use crate::kernels::Number;
use crate::math::{carve, first};
use crate::model::{Parser, Tag, Units, Writer};
use crate::signal::WindowShape;

pub struct Frontend<'a, T> {
    /// The plan's, or a loaded model's.
    pub window: Option<WindowShape>,
    /// The rows in a second of a loaded model's recordings, or 0.
    rate: f32,
    /// A loaded model's section on its channels, or on the units of its columns.
    description: &'a mut [u8],
    description_len: usize,
    /// A loaded model's section on its streams.
    listening: &'a mut [u32],
    listening_len: usize,
    /// Gives a model's window, and refuses features that the plan does not take. As a pointer, it spares
    /// the firmware of a plan without room the sizes of all the families.
    admit: fn(&Plan<T>, &mut Parser<'_>) -> Option<WindowShape>,
}

impl<'a, T> Frontend<'a, T> {
    #[inline(always)]
    pub fn new<N: Number>(plan: &Plan<T>, memory: &mut &'a mut [u32]) -> Self {
        Self {
            window: plan.window,
            rate: 0.0,
            description: carve(memory, plan.description_bytes()),
            description_len: 0,
            listening: carve(memory, plan.listening_words()),
            listening_len: 0,
            admit: match plan.room {
                Some(_) => admit_what_fits::<N, T>,
                None => admit_own,
            },
        }
    }

    pub const fn clear(&mut self, plan: &Plan<T>) {
        (self.window, self.rate) = (plan.window, 0.0);
        (self.description_len, self.listening_len) = (0, 0);
    }

    pub fn description(&self) -> &[u8] {
        first(self.description, self.description_len)
    }

    pub fn units(&self) -> Units<'_> {
        Units::of(self.description(), self.window.is_some())
    }

    /// The words of [`Listening::of`](crate::signal::Listening::of).
    pub fn listening(&self) -> &[u32] {
        first(self.listening, self.listening_len)
    }

    pub const fn rate(&self) -> Option<f32> {
        if self.rate.to_bits() == 0 {
            None
        } else {
            Some(self.rate)
        }
    }

    pub fn write(&self, writer: &mut Writer<'_>) {
        if let Some(window) = self.window {
            writer.window(window);
        }
        if let description @ [_, ..] = self.description() {
            writer.description(description, self.window.is_some());
        }
        if let Some(rate) = self.rate() {
            writer.rate(rate);
        }
        if let listening @ [_, ..] = self.listening() {
            writer.whole(Tag::STREAM, listening);
        }
    }

    /// Refuses a model with other windows than the plan takes, or units that it has no room for.
    pub fn check(&self, plan: &Plan<T>, parser: &mut Parser<'_>) {
        let words = parser.window_words();
        let [channels, rows, _] = words.unwrap_or_default().map(|word| word as usize);
        let own = plan.window.unwrap_or(WindowShape::new(0, 0));
        parser.equal(Quantity::Channels, channels, own.channels);
        parser.require(words.is_some() == plan.window.is_some());
        (self.admit)(plan, parser);
        if own.rows > 0 {
            parser.equal(Quantity::Window, rows, own.rows);
        }
        if plan.room.is_none() {
            parser.equal(Quantity::Inputs, parser.inputs(), plan.inputs);
        }
        parser.description();
        let room = self.description.len();
        parser.at_most(Quantity::NameBytes, parser.remaining(), room);
    }

    pub fn take_over(&mut self, plan: &Plan<T>, parser: &mut Parser<'_>) {
        self.rate = parser.rate().unwrap_or(0.0);
        self.window = (self.admit)(plan, parser);
        self.description_len = parser.copy_description(self.description);
        self.listening_len = parser.listening(self.listening);
    }
}

fn admit_own<T>(plan: &Plan<T>, parser: &mut Parser<'_>) -> Option<WindowShape> {
    let (mut window, [_, rows, code]) = (plan.window?, parser.window_words()?);
    parser.agree(Quantity::Features, code == window.code());
    window.rows = rows as usize;
    Some(window)
}

fn admit_what_fits<N: Number, T>(plan: &Plan<T>, parser: &mut Parser<'_>) -> Option<WindowShape> {
    let window = parser.window()?;
    parser.heed(&plan.room?.check::<N>(window, plan.examples));
    Some(window)
}
