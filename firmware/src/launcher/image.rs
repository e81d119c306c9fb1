//! Cross-builds an image, and reads what is in it.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::Message;
use mfld::NumberKind;
use mfld::field::Families;
use object::read::elf::{ElfFile32, ProgramHeader};
use object::{Endianness, Object, ObjectSection, ObjectSymbol, SymbolKind};

use host::boards::Board;

const FOR_SIZE: &[&str] = &["--config", "profile.device.opt-level='s'"];

/// The root of the workspace that the launcher was built from.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("the package lies in the workspace")
}

/// A linked image for one board.
pub struct Image {
    pub board: &'static Board,
    pub elf: Vec<u8>,
}

/// A named address in an image.
pub struct Symbol {
    /// Demangled, without its hash.
    pub name: String,
    pub address: u64,
    pub is_function: bool,
}

impl Image {
    /// The image that trains in `number`.
    pub fn trainer(board: &'static Board, number: NumberKind) -> Result<Self> {
        let name = match number {
            NumberKind::F32 => "float",
            NumberKind::I16 => "integer",
        };
        Self::build(board, name, &[])
    }

    /// Builds one of this package's example targets, with `features` beside the board's own.
    pub fn build(board: &'static Board, name: &str, features: &[&str]) -> Result<Self> {
        // A small flash must hold every family beside the checkpoints.
        let is_cramped = name.starts_with("serve_") && board.code.1 <= 256 * 1024;
        Self::build_with(
            board,
            name,
            features,
            if is_cramped { FOR_SIZE } else { &[] },
            &[],
        )
    }

    /// Builds an example target for size rather than for speed.
    pub fn build_small(board: &'static Board, name: &str) -> Result<Self> {
        Self::build_with(board, name, &[], FOR_SIZE, &[])
    }

    /// Builds, for size, an image with nothing but a window that has these families.
    pub fn window(board: &'static Board, number: NumberKind, families: Families) -> Result<Self> {
        let bits = families.bits().to_string();
        let variables = [("MFLD_FAMILIES", &*bits), ("MFLD_FLOAT", "1")];
        let count = 1 + usize::from(number == NumberKind::F32);
        Self::build_with(board, "window", &[], FOR_SIZE, &variables[..count])
    }

    fn build_with(
        board: &'static Board,
        name: &str,
        features: &[&str],
        cargo_args: &[&str],
        variables: &[(&str, &str)],
    ) -> Result<Self> {
        require_target(board.target)?;
        // Boards with one target share an output path, and Cargo's lock ends before the file is read.
        let _lock = lock_builds().context("cannot lock target/firmware.lock")?;

        let output = Command::new(env!("CARGO"))
            .current_dir(workspace())
            .args([
                "build",
                "--quiet",
                "--package",
                "firmware",
                "--profile",
                "device",
            ])
            .args(["--example", name, "--target", board.target])
            .args([
                "--features",
                &[&[board.feature], features].concat().join(","),
            ])
            .args(["--message-format", "json-render-diagnostics"])
            .args(cargo_args)
            .envs(variables.iter().copied())
            // Flags meant for the PC, such as target-cpu=native, must not reach the board.
            .env("CARGO_ENCODED_RUSTFLAGS", "")
            .stdin(Stdio::null())
            .output()
            .context("cannot run cargo")?;
        ensure!(
            output.status.success(),
            "the {name} image for {} did not build:\n{}",
            board.name,
            String::from_utf8_lossy(&output.stderr).trim_end(),
        );
        let path = Message::parse_stream(&output.stdout[..]).find_map(|message| match message {
            Ok(Message::CompilerArtifact(artifact)) => artifact.executable,
            _ => None,
        });
        let path = path.context("cargo named no executable")?;
        let elf = fs::read(&path).with_context(|| format!("cannot read {path}"))?;
        Ok(Self { board, elf })
    }

    pub(super) fn parsed(&self) -> Result<ElfFile32<'_, Endianness>> {
        ElfFile32::parse(&*self.elf).context("the image is no 32-bit ELF file")
    }

    /// Every named symbol, in order of address.
    pub fn symbols(&self) -> Result<Vec<Symbol>> {
        let mut symbols = Vec::new();
        for symbol in self
            .parsed()?
            .symbols()
            .filter(|symbol| !symbol.is_undefined())
        {
            let is_function = symbol.kind() == SymbolKind::Text;
            symbols.push(Symbol {
                name: addr2line::demangle_auto(symbol.name()?.into(), None).into_owned(),
                // A Thumb function's lowest bit is no part of its address.
                address: symbol.address() & !u64::from(is_function),
                is_function,
            });
        }
        symbols.sort_by_key(|symbol| symbol.address);
        Ok(symbols)
    }

    /// The address of the symbol with this name.
    pub fn address(&self, name: &str) -> Result<u64> {
        match self.symbols()?.iter().find(|symbol| symbol.name == name) {
            Some(symbol) => Ok(symbol.address),
            None => bail!("the image has no symbol {name}"),
        }
    }

    /// The bytes of code and constants, without the vector table.
    pub fn code_bytes(&self) -> Result<u64> {
        let elf = self.parsed()?;
        let sections = [".text", ".rodata", ".data"].map(|name| elf.section_by_name(name));
        Ok(sections.iter().flatten().map(ObjectSection::size).sum())
    }

    /// The size of the static that holds a footprint's model, if it has one.
    pub(super) fn model_bytes(&self) -> Result<u64> {
        let elf = self.parsed()?;
        let tables = (elf.symbols()).filter(|symbol| {
            symbol
                .name()
                .is_ok_and(|name| name.contains("MODEL_TABLES"))
        });
        Ok(tables.map(|symbol| symbol.size()).sum())
    }

    /// The RAM that neither the stack nor a static takes.
    pub fn free_ram_bytes(&self) -> Result<usize> {
        Ok((self.address("_free_ram_end")? - self.address("__sheap")?) as usize)
    }

    /// The flash past the end of the image.
    pub fn free_flash_bytes(&self) -> Result<usize> {
        let elf = self.parsed()?;
        let endian = elf.endian();
        let code = &self.board.code;
        let flash = code.0..code.0 + code.1;
        let ends = (elf.elf_program_headers().iter())
            .filter(|segment| flash.contains(&segment.p_paddr(endian)))
            .map(|segment| segment.p_paddr(endian) + segment.p_filesz(endian));
        Ok((flash.end - ends.max().unwrap_or(flash.start)) as usize)
    }
}

fn lock_builds() -> std::io::Result<File> {
    let folder = workspace().join("target");
    fs::create_dir_all(&folder)?;
    let file = File::create(folder.join("firmware.lock"))?;
    file.lock()?;
    Ok(file)
}

fn require_target(target: &str) -> Result<()> {
    let output = Command::new("rustc")
        .current_dir(workspace())
        .args(["--print", "target-libdir", "--target", target])
        .output()
        .context("cannot run rustc; install Rust from https://rustup.rs")?;
    ensure!(
        Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir(),
        "the Rust target {target} is missing; run scripts/setup, or: rustup target add {target}",
    );
    Ok(())
}
