//! Lists the core's source, which `mfld export` carries so that it can build firmware with no checkout.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use walkdir::WalkDir;

fn main() {
    let core = env::var("DEP_MFLD_SOURCE").expect("the core's build script names its folder");
    let mut list = String::from("&[\n");
    for part in ["Cargo.toml", "build.rs", "src", "tests"] {
        let path = Path::new(&core).join(part);
        println!("cargo::rerun-if-changed={}", path.display());
        for entry in WalkDir::new(path).sort_by_file_name().into_iter().flatten() {
            if let (true, Ok(name)) = (
                entry.file_type().is_file(),
                entry.path().strip_prefix(&core),
            ) {
                _ = writeln!(list, "({name:?}, include_str!({:?})),", entry.path());
            }
        }
    }
    let out = env::var("OUT_DIR").expect("Cargo names the folder");
    fs::write(Path::new(&out).join("core.rs"), list + "]").expect("Cargo's folder can be written");
}
