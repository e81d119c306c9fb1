//! Imports point one way: from a layer to those before it, and between files too.

mod imports;

use std::collections::BTreeSet;

use clap::CommandFactory;
use host::error::Parameter;
use imports::Package;

const CORE: &str = "error math kernels parity signal network pipeline model train field c";
const HOST: &str = "error output plot runtime boards read dataset model evaluate fit export device research command";
const FIRMWARE: &str = "protocol device launcher";

/// The top module that a file belongs to.
fn layer(file: &str) -> &str {
    file.split(['/', '.']).next().unwrap()
}

/// Each import or re-export from a layer that comes later in `order`.
fn upward_imports(package: &Package, order: &str) -> Vec<String> {
    let rank = |file: &str| {
        let place = order.split(' ').position(|name| name == layer(file));
        place.unwrap_or_else(|| panic!("{file} has no place in the order"))
    };
    let is_root = |file: &str| ["lib.rs", "main.rs"].contains(&file);
    let mut wrong = Vec::new();
    for (file, others) in package.imports().into_iter().chain(package.reexports()) {
        if !is_root(file) {
            let own = rank(file);
            let upward = (others.iter()).filter(|other| !is_root(other) && rank(other) > own);
            wrong.extend(upward.map(|other| format!("{file} imports {other}")));
        }
    }
    wrong
}

#[test]
fn each_layer_imports_only_from_those_before_it() {
    // The firmware's two halves know nothing of each other, so either may come first.
    let swapped = "protocol launcher device";
    for (name, order) in [
        ("core", CORE),
        ("host", HOST),
        ("firmware", FIRMWARE),
        ("firmware", swapped),
    ] {
        let package = Package::read(name);
        assert_eq!(upward_imports(&package, order), [""; 0], "{name}");
        let reversed: Vec<&str> = order.split(' ').rev().collect();
        assert!(
            !upward_imports(&package, &reversed.join(" ")).is_empty(),
            "the control found nothing"
        );
    }
}

#[test]
fn no_files_import_each_other() {
    let mut wrong = Vec::new();
    for name in ["core", "host", "firmware", "capi", "python"] {
        let package = Package::read(name);
        let imports = package.imports();
        assert!(imports.values().any(|others| !others.is_empty()), "{name}");
        for cycle in package.cycles() {
            wrong.push(format!("a cycle in {name}:"));
            for file in &cycle {
                let within = imports[file].iter().filter(|other| cycle.contains(other));
                wrong.push(format!("  {file} imports {:?}", Vec::from_iter(within)));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn package(files: &[(&str, &str)]) -> Package {
    Package::of(files.iter().map(|&(path, text)| (path.into(), text.into())))
}

#[test]
fn a_cycle_is_found_however_its_import_is_written() {
    let with_c = |text: &str| {
        package(&[
            ("lib.rs", "mod a; mod c; pub use a::Renamed;"),
            ("a/mod.rs", "mod b; pub use b::*; pub use b::B as Renamed;"),
            ("a/b.rs", "pub struct B(crate::c::C); pub fn make() {}"),
            ("c.rs", &format!("pub struct C; {text}")),
        ])
    };
    for text in [
        "use crate::a::b::B;",
        "use crate::a::{self, B};",
        "use crate::Renamed;",
        "use super::a; fn f() { a::make() }",
        "use crate::a::*; fn f() { make() }",
        "fn f() { use crate::a::make; }",
        "fn f() { assert!(crate::a::make()) }",
        "#[cfg(any())] mod inner { type T = super::super::a::B; }",
    ] {
        let cycle = BTreeSet::from([vec!["a/b.rs", "c.rs"]]);
        assert_eq!(with_c(text).cycles(), cycle, "{text}");
    }
    for text in [
        "/// Unlike [`crate::a::B`].\nconst NAME: &str = \"crate::a::B\";",
        "use other::a::B;",
        "use crate::a::*; fn f(make: u8) -> u8 { make }",
    ] {
        assert!(with_c(text).cycles().is_empty(), "{text}");
    }
}

#[test]
fn a_parent_is_in_a_cycle_only_if_it_uses_a_child_that_uses_it() {
    let with_parent = |text: &str| {
        let parent = format!("mod b; pub use b::make; const LIMIT: u8 = 1; {text}");
        package(&[
            ("lib.rs", "mod a;"),
            ("a/mod.rs", &parent),
            ("a/b.rs", "pub fn make() -> u8 { super::LIMIT }"),
        ])
    };
    assert!(with_parent("").cycles().is_empty());
    assert_eq!(
        with_parent("fn f() { make(); }").cycles(),
        BTreeSet::from([vec!["a/b.rs", "a/mod.rs"]])
    );
}

/// The long options of a command and all its subcommands.
fn options(command: &clap::Command) -> BTreeSet<String> {
    let own = command.get_arguments().filter_map(clap::Arg::get_long);
    (own.map(String::from))
        .chain(command.get_subcommands().flat_map(options))
        .collect()
}

/// The files with a string that names one of `mfld`'s options.
fn files_with_options(package: &Package) -> Vec<&str> {
    let options = options(&host::command::Cli::command());
    let names_one = |text: &String| {
        text.split("--").skip(1).any(|rest| {
            let mut words = rest.split(|c: char| !c.is_alphanumeric() && c != '-');
            words.next().is_some_and(|word| options.contains(word))
        })
    };
    (package.files.iter())
        .filter(|(_, file)| file.strings.iter().any(names_one))
        .map(|(path, _)| path.as_str())
        .collect()
}

#[test]
fn only_the_command_names_its_options() {
    let host = Package::read("host");
    let mut wrong = files_with_options(&host);
    wrong.retain(|file| layer(file) != "command");
    assert_eq!(wrong, [""; 0]);

    let control = package(&[
        ("a.rs", r#"fn f() { bail!("give --class-by={}", 1) }"#),
        ("b.rs", r#"const ADVICE: &str = "try `--window`";"#),
        (
            "c.rs",
            "/// As `--window`.\nconst FLAG: &str = \"--gc-sections\";",
        ),
    ]);
    assert_eq!(files_with_options(&control), ["a.rs", "b.rs"]);
}

/// The layers of a package whose code, outside comments, has one of `words`.
fn layers_with<'a>(package: &'a Package, words: &[&str]) -> Vec<&'a str> {
    let has_one = |line: &str| {
        !line.trim_start().starts_with("//") && words.iter().any(|word| line.contains(word))
    };
    let with = (package.files.iter())
        .filter(|(path, file)| *path != "main.rs" && file.text.lines().any(has_one));
    Vec::from_iter(BTreeSet::from_iter(with.map(|(path, _)| layer(path))))
}

#[test]
fn each_concern_has_one_home() {
    let (core, host) = (Package::read("core"), Package::read("host"));
    let terminal = [
        "clap",
        "indicatif",
        "ctrlc",
        "println!",
        "stdout()",
        "stderr()",
    ];
    assert_eq!(layers_with(&host, &terminal), ["command"]);
    assert_eq!(layers_with(&core, &["unsafe "]), ["c", "kernels"]);
    assert_eq!(layers_with(&core, &[".section("]), ["model"]);
    assert_eq!(layers_with(&host, &["Tag::", "Writer::new::"]), ["model"]);
}

/// The options among some words: `window` for "give --window ROWS".
fn named_options(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '-');
    (words.filter_map(|word| word.strip_prefix("--"))).filter(|name| !name.is_empty())
}

/// What is wrong with the command lines that `text` quotes, such as `mfld eval --plot`.
fn faults_of_quoted_lines(text: &str) -> Vec<String> {
    let mut root = host::command::Cli::command();
    root.build();
    let quoted = text.split('`').skip(1).step_by(2);
    let is_wrong = |line: &&str| {
        let mut command = &root;
        for word in line.split(' ').take_while(|word| !word.starts_with('-')) {
            match command.find_subcommand(word) {
                Some(inner) => command = inner,
                None if command.is_subcommand_required_set() => return true,
                None => break,
            }
        }
        let has = |name| (command.get_arguments()).any(|arg| arg.get_long() == Some(name));
        !named_options(line).all(has)
    };
    let lines = quoted.filter_map(|line| line.strip_prefix("mfld "));
    lines.filter(is_wrong).map(String::from).collect()
}

#[test]
fn every_command_and_option_that_a_message_names_exists() {
    let (host, known) = (
        Package::read("host"),
        options(&host::command::Cli::command()),
    );
    let mut wrong = Vec::new();
    for (path, file) in &host.files {
        for text in file.strings.iter().filter(|text| text.contains("`mfld ")) {
            wrong.extend(faults_of_quoted_lines(text));
        }
        let own = file.strings.iter().filter(|_| layer(path) == "command");
        let unknown = own.flat_map(|text| named_options(text));
        wrong.extend(
            unknown
                .filter(|&name| !known.contains(name))
                .map(String::from),
        );
    }
    // The rest are the launcher's, which this package cannot ask.
    let launcher = Package::read("firmware");
    for name in Parameter::ALL.iter().map(|parameter| parameter.name()) {
        let field = format!(" {name}: ");
        let mut files = launcher.files.iter();
        if !known.contains(&name.replace('_', "-"))
            && !files.any(|(path, file)| layer(path) == "launcher" && file.text.contains(&field))
        {
            wrong.push(name);
        }
    }
    assert_eq!(wrong, [""; 0]);

    let control = "`mfld eval --events`, `mfld predict M --events` or `mfld device sing`";
    assert_eq!(
        faults_of_quoted_lines(control),
        ["eval --events", "device sing"]
    );
}
