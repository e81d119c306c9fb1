//! Runs an image in QEMU.

use std::ffi::CStr;
use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::{env, fs, thread};

use anyhow::{Context, Result, anyhow, bail};
use defmt_decoder::{DecodeError, Table};
use host::boards::Board;
use host::command::options;
use host::command::terminal;
use serde::{Serialize, de::DeserializeOwned};
use tempfile::TempDir;

use super::image::Image;
use crate::protocol::{Exit, MESSAGE_BYTES, REPLY, REQUEST};

const IMAGE_FILE: &str = "image.elf";

/// Finds one of QEMU's programs on the `PATH`, or where `scripts/setup` unpacks them.
pub fn find_qemu(program: &str) -> Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME")
        .filter(|path| !path.is_empty())
        .map(PathBuf::from);
    let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache")));
    let unpacked = cache.map(|cache| cache.join("mfld/usr/bin"));
    which::which(program)
        .or_else(|_| which::which_in(program, unpacked, "."))
        .map_err(|_| {
            let package = match program {
                "qemu-system-arm" => "qemu-system-arm",
                "qemu-system-riscv32" => "qemu-system-misc",
                _ => "qemu-user",
            };
            anyhow!(
                "{program} is missing; run scripts/setup, or install QEMU 7.2 or later \
             (Debian and Ubuntu: apt install {package}; macOS: brew install qemu)"
            )
        })
}

/// An emulated board with an image in its flash, and the scratch folder that it reads and writes.
pub struct Machine<'a> {
    image: &'a Image,
    folder: TempDir,
    qemu: Command,
}

/// The board to emulate, and how.
#[derive(Clone, Debug, clap::Args)]
pub struct Emulator {
    /// The board
    #[arg(long, global = true, default_value = "mps2-an386", value_parser = options::board())]
    pub board: &'static Board,
    /// More arguments for QEMU, such as "-cpu rv32,v=true,vlen=512" or "-s -S"
    #[arg(long, global = true, default_value = "", hide_default_value = true)]
    #[arg(value_name = "ARGS", allow_hyphen_values = true)]
    pub qemu: String,
}

impl Emulator {
    pub fn machine<'a>(&self, image: &'a Image) -> Result<Machine<'a>> {
        let mut machine = Machine::new(image)?;
        machine.qemu().args(self.qemu.split_whitespace());
        Ok(machine)
    }
}

/// A child process that does not outlive its owner.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        // Both fail only if the process has already been reaped.
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl<'a> Machine<'a> {
    pub fn new(image: &'a Image) -> Result<Self> {
        let mut qemu = Command::new(find_qemu(image.board.qemu_program())?);
        let folder = TempDir::with_prefix("mfld-").context("cannot make a scratch folder")?;
        fs::write(folder.path().join(IMAGE_FILE), &image.elf)?;
        qemu.current_dir(&folder)
            .args(image.board.qemu.split_whitespace().skip(1))
            .args(["-display", "none", "-nic", "none", "-kernel", IMAGE_FILE])
            .stdin(Stdio::null());
        Ok(Self {
            image,
            folder,
            qemu,
        })
    }

    /// The image in its flash.
    pub fn image(&self) -> &'a Image {
        self.image
    }

    /// QEMU's command line, to add to or to run by other means.
    pub fn qemu(&mut self) -> &mut Command {
        &mut self.qemu
    }

    /// Joins the UART that the board serves on to one of QEMU's character devices, such as `pty`.
    pub fn connect_uart(&mut self, device: &str) {
        // QEMU takes them in order, and the Netduino's header has the sixth.
        let before = if self.image.board.feature == "netduinoplus2" {
            5
        } else {
            0
        };
        self.qemu
            .args(["-serial", "null"].repeat(before))
            .args(["-serial", device]);
    }

    fn path(&self, file: &CStr) -> PathBuf {
        self.folder.path().join(&*file.to_string_lossy())
    }

    /// Leaves a file for the image.
    pub fn write(&self, file: &CStr, bytes: &[u8]) -> Result<()> {
        let path = self.path(file);
        fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))
    }

    /// Puts a file for the image at the end of the flash, on a word boundary.
    pub fn program(&mut self, file: &CStr, bytes: &[u8]) -> Result<()> {
        self.write(file, bytes)?;
        let code = &self.image.board.code;
        let address = (code.0 + code.1) as usize - bytes.len().next_multiple_of(4);
        let file = file.to_string_lossy();
        self.qemu.args([
            "-device",
            &format!("loader,file={file},addr={address:#x},force-raw=on"),
        ]);
        Ok(())
    }

    /// Reads a file that the image left.
    pub fn read(&self, file: &CStr) -> Result<Vec<u8>> {
        fs::read(self.path(file)).with_context(|| format!("the board wrote no {file:?} file"))
    }

    /// Runs the image to its end, with its log on stderr, and returns its reply.
    pub fn ask<T: DeserializeOwned>(&mut self, request: &impl Serialize) -> Result<T> {
        self.ask_and_listen(request, |_| false)
    }

    /// Like [`ask`](Self::ask). `listen` sees each line of QEMU's stderr, and says if it took it.
    pub(super) fn ask_and_listen<T: DeserializeOwned>(
        &mut self,
        request: &impl Serialize,
        listen: impl FnMut(&str) -> bool + Send,
    ) -> Result<T> {
        let mut message = [0; MESSAGE_BYTES];
        postcard::to_slice(request, &mut message)?;
        self.write(REQUEST, &message)?;
        let image = self.image;
        let board = image.board.name;
        self.run_with(listen, |stdout| {
            decode_log(image, stdout, |line| {
                terminal::progress(format_args!("[{board}] {line}"))
            })
        })?;
        Ok(postcard::from_bytes(&self.read(REPLY)?)?)
    }

    /// Runs an image that knows nothing of the launcher to its end, with what it prints on stderr.
    pub fn run(&mut self) -> Result<()> {
        self.run_with(
            |_| false,
            |mut stdout| Ok(io::copy(&mut stdout, &mut io::stderr()).map(drop)?),
        )
    }

    fn run_with(
        &mut self,
        mut listen: impl FnMut(&str) -> bool + Send,
        show: impl FnOnce(ChildStdout) -> Result<()>,
    ) -> Result<()> {
        // Stdout carries the defmt stream, so nothing else may write to it.
        let qemu = (self.qemu)
            .args(["-monitor", "none", "-serial", "null"])
            .args(["-semihosting-config", "enable=on,target=native"])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut running = Running(qemu.spawn().context("cannot start QEMU")?);
        let (stdout, stderr) = running
            .0
            .stdout
            .take()
            .zip(running.0.stderr.take())
            .context("no pipes")?;

        let remarks = thread::scope(|scope| {
            let remarks = scope.spawn(move || {
                let lines = BufReader::new(stderr).lines().map_while(Result::ok);
                lines.filter(|line| !listen(line)).collect::<Vec<_>>()
            });
            let logged = show(stdout);
            if logged.is_err() {
                running.0.kill()?;
            }
            logged.and(
                remarks
                    .join()
                    .map_err(|_| anyhow!("cannot read QEMU's stderr")),
            )
        })?;
        explain(running.0.wait()?, &remarks).with_context(|| self.image.board.name)
    }
}

/// Turns the image's defmt `stream` into lines.
pub fn decode_log(image: &Image, stream: impl Read, mut each: impl FnMut(String)) -> Result<()> {
    let table = Table::parse(&image.elf)?.context("the image has no defmt table")?;
    let mut decoder = table.new_stream_decoder();
    for byte in BufReader::new(stream).bytes() {
        decoder.received(&[byte?]);
        match decoder.decode() {
            Ok(frame) => each(frame.display_message().to_string()),
            Err(DecodeError::UnexpectedEof) => {}
            Err(DecodeError::Malformed) => each("(a damaged log line)".to_owned()),
        }
    }
    Ok(())
}

/// QEMU's `remarks` are shown only if it failed: some machines warn of devices that we do not use.
fn explain(status: ExitStatus, remarks: &[String]) -> Result<()> {
    let is = |exit: Exit| status.code() == Some(exit as i32);
    let causes = [
        (
            Exit::Failed,
            "the image gave up, for the reason that it logged",
        ),
        (Exit::Panic, "the image panicked"),
        (Exit::Fault, "the processor faulted"),
        (
            Exit::StackOverflow,
            "the stack overflowed; raise the board's stack_bytes",
        ),
    ];
    match causes.iter().find(|(exit, _)| is(*exit)) {
        Some((_, cause)) => bail!("{cause}"),
        None if is(Exit::Done) => Ok(()),
        None => bail!("QEMU stopped ({status}): {}", remarks.join("\n")),
    }
}
