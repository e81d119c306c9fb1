//! `cargo run -p firmware -- serve`.

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use host::boards::{Board, Learner};
use host::command::options::{NUMBERS, one_of};
use host::command::terminal;
use host::model::ModelFile;
use host::with_number;
use mfld::field::wire::PIECE_BYTES;
use mfld::field::{Room, WindowShape};
use mfld::{Number, NumberKind};

use super::image::Image;
use super::machine::{Machine, Running, decode_log};
use crate::protocol::{Ceilings, GaugeSize, Job, MESSAGE_BYTES, Measured, REQUEST, Size};

/// The size of a flash bank on `virt`, which QEMU insists on.
const FLASH_FILE_BYTES: u64 = 32 << 20;

/// The defaults are the board's, which docs/field.md lists.
#[derive(Debug, Default, clap::Args)]
pub struct Args {
    /// Keep the board's flash in this file, so that it outlasts QEMU (virt only)
    #[arg(long, value_name = "FILE")]
    pub flash: Option<PathBuf>,
    /// The type to learn in [default: f32 with an FPU, else i16]
    #[arg(long, value_parser = one_of(NUMBERS))]
    pub number: Option<NumberKind>,
    /// Readings in a row of a recording [default: 6]
    #[arg(long, value_name = "C")]
    pub channels: Option<usize>,
    /// Hidden units
    #[arg(long, value_name = "N")]
    pub particles: Option<usize>,
    /// The most classes
    #[arg(long, value_name = "K")]
    pub classes: Option<u16>,
    /// The most examples kept
    #[arg(long, value_name = "E")]
    pub examples: Option<usize>,
    /// The most inputs of a model
    #[arg(long, value_name = "D")]
    pub inputs: Option<usize>,
    /// The most centres by which it tells strange input, or 0 for one a class
    #[arg(long = "centres", alias = "centers", value_name = "M")]
    pub centers: Option<usize>,
    /// The memory for a window or a stream, beside what the examples can spare
    #[arg(long, value_name = "BYTES")]
    pub signal_bytes: Option<usize>,
    /// Serve a gauge with room for this regressor, in place of a learner. It keeps --examples references
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["number", "channels", "particles", "classes", "inputs", "centers", "signal_bytes", "measure"])]
    pub gauge: Option<PathBuf>,
    /// Do not serve: print the most instructions that each call takes, and the memory
    #[arg(long, conflicts_with = "flash")]
    pub measure: bool,
}

/// A serving image, and the size of learner that it will be asked for.
pub struct Firmware {
    pub image: Image,
    number: NumberKind,
    size: Sizes,
}

enum Sizes {
    Learner(Size),
    Gauge(GaugeSize),
}

impl Firmware {
    pub fn build<N: Number>(board: &'static Board, args: &Args) -> Result<Self> {
        let default = board.learner.with_context(|| {
            format!(
                "{} has no UART driver; give --board microbit, netduinoplus2 or virt",
                board.name
            )
        })?;
        ensure!(
            args.flash.is_none() || board.name == "virt",
            "QEMU cannot keep {}'s flash in a file; leave out --flash, or give --board virt",
            board.name
        );
        if let Some(path) = &args.gauge {
            return Self::of_gauge(
                board,
                &ModelFile::open(path)?,
                args.examples.unwrap_or(default.examples),
            );
        }
        let (channels, most) = (
            args.channels.unwrap_or(Learner::CHANNELS),
            PIECE_BYTES / size_of::<N>(),
        );
        ensure!(
            (1..=most).contains(&channels),
            "--channels must be from 1 to {most}"
        );
        // A blank board has at least the statistics.
        let least = WindowShape::new(channels, 0);
        let room = Room {
            inputs: args.inputs.unwrap_or(default.inputs).max(least.features()),
            words: args
                .signal_bytes
                .map_or(default.signal_words, |bytes| bytes.div_ceil(4))
                .max(least.words::<N>()),
        };
        let size = Size {
            centers: args.centers.unwrap_or(match default.centers {
                0 => 0,
                own => own.max(args.classes.unwrap_or(0).into()),
            }),
            channels,
            room,
            particles: args.particles.unwrap_or(default.particles),
            classes: args.classes.unwrap_or(default.classes),
            examples: args.examples.unwrap_or(default.examples),
            batch: default.batch,
        };
        Ok(Self {
            image: image_for::<N>(board, &size)?,
            number: N::KIND,
            size: Sizes::Learner(size),
        })
    }

    fn of_gauge(board: &'static Board, model: &ModelFile, references: usize) -> Result<Self> {
        ensure!(
            model.is_regressor(),
            "--gauge takes a regressor, and this model is none"
        );
        let (shape, windowing) = (model.shape(), model.description.windowing.as_ref());
        let size = GaugeSize {
            inputs: shape.inputs,
            window: windowing.map(|own| (own.shape.channels, own.shape.code())),
            particles: shape.particles,
            outputs: shape.classes as u16,
            references,
        };
        let name = match model.number {
            NumberKind::F32 => "serve_gauge_float",
            NumberKind::I16 => "serve_gauge_integer",
        };
        let (plan, image) = (size.plan(), Image::build(board, name, &[])?);
        with_number!(model.number, N => {
            plan.check::<N>()?;
            check_ram(&image, plan.words::<N>() + plan.server_words::<N>(), plan.model_bytes::<N>())?;
        });
        Ok(Self {
            image,
            number: model.number,
            size: Sizes::Gauge(size),
        })
    }

    /// Switches the board on, in a `machine` that holds the image.
    pub fn serve<'a>(&self, mut machine: Machine<'a>, flash: Option<&Path>) -> Result<Served<'a>> {
        let mut request = [0; MESSAGE_BYTES];
        match &self.size {
            Sizes::Learner(size) => postcard::to_slice(&Job::Serve(*size), &mut request),
            Sizes::Gauge(size) => postcard::to_slice(size, &mut request),
        }?;
        machine.write(REQUEST, &request)?;
        if let Some(path) = flash {
            let path = flash_file(path).with_context(|| path.display().to_string())?;
            let file = path.to_string_lossy().replace(',', ",,");
            boot_as_bios(machine.qemu());
            machine.qemu().args([
                "-drive",
                &format!("if=pflash,unit=1,format=raw,file={file}"),
            ]);
        }
        machine.connect_uart("pty");
        let qemu = (machine.qemu())
            .args(["-monitor", "none"])
            .args(["-semihosting-config", "enable=on,target=native"]);
        let mut qemu = Running(
            qemu.stdout(Stdio::piped())
                .spawn()
                .context("cannot start QEMU")?,
        );
        // A server has no end of its own, so it must be stopped even if this process is killed.
        let mut guard = Command::new("sh");
        guard.args([
            "-c",
            "read _; kill $0 2>/dev/null",
            &qemu.0.id().to_string(),
        ]);
        let guard = Running(guard.stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?);

        let mut log = BufReader::new(qemu.0.stdout.take().context("no pipe")?);
        let mut line = String::new();
        log.read_line(&mut line)?;
        let port = line
            .split_whitespace()
            .find(|word| word.starts_with("/dev/"));
        let port = port.context("QEMU gave no serial port")?.to_owned();
        // QEMU takes up to a second to notice that a closed port has been opened.
        let held_open = File::open(&port)?;
        ensure!(
            !log.fill_buf()?.is_empty(),
            "QEMU stopped before the board started"
        );
        Ok(Served {
            port,
            log,
            _held_open: held_open,
            _guard: guard,
            _qemu: qemu,
            _machine: machine,
        })
    }

    /// The row of the table in `docs/field.md`.
    pub fn measure(&self, mut machine: Machine<'_>) -> Result<String> {
        machine.qemu().args(["-icount", "shift=0"]);
        let Sizes::Learner(size) = self.size else {
            bail!("only a learner's calls are measured");
        };
        let ceilings: Ceilings = machine.ask(&Job::Measure(size))?;
        let per_cycle =
            f64::from(Measured::CALIBRATION_INSTRUCTIONS) / ceilings.calibration_cycles as f64;
        let thousands = ceilings
            .cycles
            .map(|cycles| format!("{:.0}", (cycles as f64 * per_cycle / 1e3).ceil()));
        Ok(format!(
            "| {} | {} | {} | {} | {} |",
            self.image.board.name,
            self.number.name(),
            thousands.join(" | "),
            ceilings.ram_bytes,
            ceilings.stack_bytes
        ))
    }
}

/// A board that is running. Dropping it cuts the power.
pub struct Served<'a> {
    pub port: String,
    log: BufReader<ChildStdout>,
    _guard: Running,
    _qemu: Running,
    _held_open: File,
    _machine: Machine<'a>,
}

pub fn run(firmware: &Firmware, machine: Machine<'_>, args: &Args) -> Result<()> {
    if args.measure {
        log::info!(
            "thousands of instructions for push, teach, work, predict, forget, save and load; bytes of RAM and of stack",
        );
        return terminal::print(&firmware.measure(machine)?);
    }
    let name = firmware.image.board.name;
    let mut served = firmware.serve(machine, args.flash.as_deref())?;
    terminal::print(&served.port)?;
    log::info!(
        "try `mfld device --port {} info`; Ctrl-C switches the board off",
        served.port
    );
    if args.flash.is_none() {
        log::info!(
            "what the board learns ends with QEMU; `mfld device pull` or `--board virt --flash FILE` keeps it",
        );
    }
    decode_log(&firmware.image, &mut served.log, |line| {
        terminal::progress(format_args!("[{name}] {line}"))
    })?;
    bail!("{name} stopped")
}

fn image_for<N: Number>(board: &'static Board, size: &Size) -> Result<Image> {
    let plan = size.plan::<N>();
    ensure!(
        plan.examples >= plan.classes.into(),
        "--examples must be at least --classes"
    );
    plan.check::<N>()?;
    let name = if N::KIND == NumberKind::F32 {
        "serve_float"
    } else {
        "serve_integer"
    };
    let image = Image::build(board, name, &[])?;
    check_ram(
        &image,
        plan.words::<N>() + plan.server_words::<N>(),
        plan.model_bytes::<N>(),
    )?;
    Ok(image)
}

fn check_ram(image: &Image, words: usize, model_bytes: usize) -> Result<()> {
    let name = image.board.name;
    let checkpoints = if name == "netduinoplus2" {
        2 * (model_bytes + 512)
    } else {
        0
    };
    let (needed, free) = (4 * words + checkpoints, image.free_ram_bytes()?);
    ensure!(
        needed <= free,
        "this learner needs {needed} bytes of RAM, and {name} has {free}; give fewer --examples or --particles"
    );
    Ok(())
}

/// With a second flash bank, QEMU 7 leaves `-kernel` for a BIOS to load, so the image must be the BIOS.
fn boot_as_bios(qemu: &mut Command) {
    let mut bios = Command::new(qemu.get_program());
    bios.args(qemu.get_args().map(|word| {
        if word == "-kernel" {
            "-bios".as_ref()
        } else {
            word
        }
    }));
    bios.current_dir(qemu.get_current_dir().unwrap_or(".".as_ref()))
        .stdin(Stdio::null());
    *qemu = bios;
}

/// Makes the file if it is missing, and leaves any file alone that is not a flash.
fn flash_file(path: &Path) -> Result<PathBuf> {
    match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
        created => created?.set_len(FLASH_FILE_BYTES)?,
    }
    ensure!(
        path.metadata()?.len() == FLASH_FILE_BYTES,
        "it is not a board's flash; give a new file"
    );
    Ok(path.canonicalize()?)
}
