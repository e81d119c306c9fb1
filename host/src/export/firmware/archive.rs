//! Builds a sensor's archive with Cargo, from the source that this program carries.
//!
//! Cargo's own archive also exports Rust's `sinf`, `memcpy` and their like, which would take the place of the C
//! library's. So it is linked into one object, in which only the sensor's calls are global.

use std::env;
use std::fs::{self, File};
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use ar_archive_writer::{
    ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream,
};
use object::{Object, ObjectSection, SectionKind};

use super::cores::Core;

/// Each file's path in the core's folder, and its text.
const CORE_SOURCE: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/core.rs"));

pub struct Archive {
    pub bytes: Vec<u8>,
    /// With every call linked.
    pub flash_bytes: u64,
    pub ram_bytes: u64,
}

impl Archive {
    /// Of the crate in `files`, whose `calls` it exports.
    pub fn build(core: Core, files: &[(&str, Vec<u8>)], calls: &[String]) -> Result<Self> {
        let folder = cache()?;
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        let own = files
            .iter()
            .map(|(path, bytes)| (folder.join(path), &bytes[..]));
        let carried = CORE_SOURCE
            .iter()
            .map(|(path, text)| (folder.join("core").join(path), text.as_bytes()));
        for (path, bytes) in own.chain(carried) {
            // A file that stays as it is need not be compiled again.
            if !fs::read(&path).is_ok_and(|old| old == bytes) {
                fs::create_dir_all(path.parent().unwrap_or(&folder))?;
                fs::write(&path, bytes)
                    .with_context(|| format!("cannot write {}", path.display()))?;
            }
        }

        log::info!("building the sensor with Cargo, in {}", folder.display());
        let mut cargo = Command::new("cargo");
        cargo.args([
            "build",
            "--quiet",
            "--release",
            "--target-dir",
            "target",
            "--target",
            core.target,
        ]);
        cargo.env(
            "CARGO_ENCODED_RUSTFLAGS",
            core.processor
                .map(|name| format!("-Ctarget-cpu={name}"))
                .unwrap_or_default(),
        );
        run(&mut cargo, &folder).with_context(|| {
            format!("the sensor did not build; it needs Rust from https://rustup.rs, and: rustup target add {}", core.target)
        })?;

        let tools = Path::new(
            run(
                Command::new("rustc").args(["--print", "target-libdir"]),
                &folder,
            )?
            .trim(),
        )
        .join("../bin");
        let each =
            |option: &'static str| calls.iter().map(move |call| format!("--{option}={call}"));
        let mut link = Command::new(tools.join("rust-lld"));
        link.args([
            "-flavor",
            "gnu",
            "-r",
            "--gc-sections",
            "--strip-debug",
            "-o",
            "sensor.o",
        ])
        .args(each("undefined"));
        run(
            link.arg(format!("target/{}/release/libsensor.a", core.target)),
            &folder,
        )?;
        // Older RISC-V linkers refuse the way that Rust spells the architecture.
        let mut hide = Command::new(tools.join("rust-objcopy"));
        // It finds LLVM only where rustc points it.
        let llvm = tools.join("../../..");
        hide.envs(["LD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"].map(|name| (name, &llvm)));
        hide.args(each("keep-global-symbol")).args([
            "--remove-section=.riscv.attributes",
            "--remove-section=.llvm*",
            "--wildcard",
        ]);
        run(hide.arg("sensor.o"), &folder)?;
        Self::of(&fs::read(folder.join("sensor.o"))?)
    }

    fn of(object: &[u8]) -> Result<Self> {
        let file = object::File::parse(object)?;
        let size = |kinds: &[SectionKind]| {
            file.sections()
                .filter(|own| kinds.contains(&own.kind()))
                .map(|own| own.size().next_multiple_of(4))
                .sum()
        };
        let member = NewArchiveMember::new(object, &DEFAULT_OBJECT_READER, "sensor.o".into());
        let mut bytes = Cursor::new(Vec::new());
        write_archive_to_stream(&mut bytes, &[member], ArchiveKind::Gnu, false, None)?;
        Ok(Self {
            bytes: bytes.into_inner(),
            flash_bytes: size(&[
                SectionKind::Text,
                SectionKind::ReadOnlyData,
                SectionKind::ReadOnlyString,
                SectionKind::Data,
            ]),
            ram_bytes: size(&[SectionKind::Data, SectionKind::UninitializedData]),
        })
    }
}

/// Where builds are kept, so that only the first one is slow.
fn cache() -> Result<PathBuf> {
    let named = env::var_os("XDG_CACHE_HOME")
        .filter(|path| !path.is_empty())
        .map(PathBuf::from);
    let root = named
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .context("there is no home folder to build in; set XDG_CACHE_HOME")?;
    let folder =
        std::path::absolute(root)?.join(concat!("mfld/sensor-", env!("CARGO_PKG_VERSION")));
    fs::create_dir_all(&folder).with_context(|| format!("cannot write {}", folder.display()))?;
    Ok(folder)
}

/// Gives what it prints.
fn run(command: &mut Command, folder: &Path) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot run {name}"))?;
    ensure!(
        output.status.success(),
        "{name} failed:\n{}",
        String::from_utf8_lossy(&output.stderr).trim_end()
    );
    Ok(String::from_utf8(output.stdout)?)
}
