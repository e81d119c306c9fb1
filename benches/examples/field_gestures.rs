//! Writes the tutorial's made-up recordings into a folder.

use anyhow::{Context, Result, ensure};

fn main() -> Result<()> {
    let folder = std::env::args_os()
        .nth(1)
        .context("give a new folder to write to")?;
    let folder = std::path::Path::new(&folder);
    ensure!(
        !folder.exists(),
        "{} exists already; give a new folder",
        folder.display()
    );
    Ok(host::dataset::synthetic::write_tutorial(folder)?)
}
