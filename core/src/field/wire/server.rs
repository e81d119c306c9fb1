//! Serves a learner of any task: the line takes the requests, and the board carries them out.

use core::fmt;

use embedded_io::{Read, ReadReady, Write};
use embedded_storage::nor_flash::NorFlash;

use super::board::Board;
use super::intake::Intake;
use super::line::Line;
use super::messages::PIECE_BYTES;
use crate::error::Quantity;
use crate::field::checkpoints::Checkpoints;
use crate::field::error::FieldError;
use crate::field::learner::Learner;
use crate::field::plan::{Classes, Plan};
use crate::field::task::{Task, Values};
use crate::kernels::Number;
use crate::math::{saturated, words};

/// Serves a [`Learner`] and its [`Checkpoints`] to `mfld device`.
///
/// ```
/// use embedded_io::{Read, ReadReady, Write};
/// use embedded_storage::nor_flash::NorFlash;
/// use mfld::Arena;
/// use mfld::field::wire::Server;
/// use mfld::field::{Checkpoints, FieldError, Learner, Plan, RamFlash, Slots, WindowShape};
///
/// const PLAN: Plan = Plan::for_windows(WindowShape::new(3, 0)).with_particles(16);
/// let mut memory = Arena::<{ PLAN.words::<i16>() }>::new();
/// let mut buffers = Arena::<{ PLAN.server_words::<i16>() }>::new();
/// let mut flash = [0; 24 * 1024];
/// let mut learner = Learner::<i16>::new(PLAN, &mut memory)?;
/// let mut checkpoints = Checkpoints::with_slots(RamFlash::new(&mut flash), 0..24 * 1024, Slots::Three)?;
/// let server = Server::new(&mut learner, &mut checkpoints, &mut buffers)?;
/// assert_eq!(server.learner().classes(), 0);
///
/// fn serve(mut server: Server<i16, impl NorFlash>, mut uart: impl Read + ReadReady + Write) -> ! {
///     loop {
///         _ = server.poll(&mut uart); // Bounded work: feed the watchdog between calls.
///     }
/// }
/// # Ok::<(), FieldError>(())
/// ```
pub struct Server<'a, 'm, N: Number, F, T: Task = Classes> {
    board: Board<'a, 'm, N, F, T>,
    line: Line<'a>,
}

/// The [`Server`] of a [`Gauge`](crate::field::Gauge).
pub type GaugeServer<'a, 'm, N, F> = Server<'a, 'm, N, F, Values>;

impl<T: Task> Plan<T> {
    /// The memory that a [`Server`] needs beside its learner's: two frames, an example, and any window
    /// unless the plan has [`Room`](crate::field::Room) for that. Without room, it follows a stream only if
    /// it is given the stream's words in place of the window's.
    pub const fn server_words<N: Number>(&self) -> usize {
        if self.check::<N>().is_err() {
            return usize::MAX;
        }
        let window = match (self.window, self.room) {
            (Some(window), None) => window.block_words::<N>() as u64,
            _ => 0,
        };
        saturated(Line::WORDS + words::<N>(self.widest_row() as u64) + window)
    }
}

impl<'a, 'm, N: Number, F: NorFlash, T: Task> Server<'a, 'm, N, F, T> {
    /// Loads the newest checkpoint. If that is refused, the PC is told why and can pull or erase it.
    ///
    /// `memory` needs [`Plan::server_words`] words. A row of a classifier's window must fit a message, since
    /// the PC sends it rows and not features.
    pub fn new(
        learner: &'a mut Learner<'m, N, T>,
        checkpoints: &'a mut Checkpoints<F>,
        mut memory: &'a mut [u32],
    ) -> Result<Self, FieldError> {
        if let Some(window) = learner.window().filter(|_| T::HAS_NAMES) {
            Quantity::Channels.within(window.channels, 1, PIECE_BYTES / size_of::<N>())?;
        }
        Quantity::ArenaWords.within(
            memory.len(),
            learner.plan().server_words::<N>(),
            usize::MAX,
        )?;
        let line = Line::new(&mut memory)?;
        let intake = Intake::new(learner.plan(), memory);
        let board = Board::new(learner, checkpoints, intake);
        Ok(Self { board, line })
    }

    /// Has it watch the examples that it answers for drift, while the learner's inputs need no more than
    /// `memory`: see [`Monitor::words`](crate::field::Monitor::words).
    pub fn watch_drift(&mut self, memory: &'a mut [u32]) {
        memory.fill(0);
        self.board.monitor.0 = memory;
    }

    /// Does one piece of work that was asked for, or else takes bytes up to the end of a request, and
    /// answers it. Returns whether there was anything to do.
    ///
    /// While bytes keep coming it waits for the next, since a UART holds too few to last until another
    /// call. So a call may take as long as the line needs for 1,024 bytes.
    pub fn poll<P: Read + ReadReady + Write>(&mut self, port: &mut P) -> Result<bool, P::Error> {
        self.line.poll(&mut self.board, port)
    }

    /// The learner, to look at. It shows no examples while a stream has their memory.
    pub const fn learner(&self) -> &Learner<'m, N, T> {
        self.board.learner
    }

    /// The learner and its checkpoints, for the firmware's own use between polls. A stream that had
    /// the examples' memory ends.
    pub fn parts(&mut self) -> (&mut Learner<'m, N, T>, &mut Checkpoints<F>) {
        self.board.take_back_store();
        self.board.is_unsaved = true;
        (self.board.learner, self.board.checkpoints)
    }
}

impl<N: Number, F, T: Task> fmt::Debug for Server<'_, '_, N, F, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("learner", &self.board.learner)
            .field("checkpoints", &self.board.checkpoints)
            .finish_non_exhaustive()
    }
}
