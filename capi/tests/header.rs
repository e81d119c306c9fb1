//! The header is checked in, so that C users need no generator.

use std::{env, fs};

const HEADER: &str = "include/mfld.h";

#[test]
fn the_header_is_up_to_date() {
    let mut generated = Vec::new();
    cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file("cbindgen.toml").unwrap())
        .with_src("../core/src/c/flash.rs")
        .with_src("../core/src/c/status.rs")
        .with_src("src/lib.rs")
        .generate()
        .unwrap()
        .write(&mut generated);
    if env::var_os("MFLD_BLESS").is_some() {
        fs::write(HEADER, &generated).unwrap();
    }
    assert!(
        fs::read(HEADER).unwrap() == generated,
        "{HEADER} is stale; run MFLD_BLESS=1 cargo test -p mfld-capi"
    );
}
