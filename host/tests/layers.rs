//! Imports point one way.

use std::fs;
use std::path::{Path, PathBuf};

const CORE: &str = "error math kernels parity signal network pipeline model train field";
const HOST: &str = "with_number error output plot runtime boards read dataset model evaluate fit export device research command";
const FIRMWARE: &str = "protocol device launcher";

/// Each Rust file under a package's `src`: its top module, and its code without comments.
fn sources(package: &str) -> Vec<(String, PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("..")
        .join(package)
        .join("src");
    let (mut paths, mut found) = (vec![root.clone()], Vec::new());
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(
                fs::read_dir(path)
                    .unwrap()
                    .map(|entry| entry.unwrap().path()),
            );
        } else if path.extension().is_some_and(|end| end == "rs") {
            let inside = path.strip_prefix(&root).unwrap().to_owned();
            let module = inside
                .with_extension("")
                .iter()
                .next()
                .unwrap()
                .to_str()
                .unwrap()
                .to_owned();
            let text = fs::read_to_string(&path).unwrap();
            let code = text
                .lines()
                .filter(|line| !line.trim_start().starts_with("//"));
            found.push((module, inside, code.collect::<Vec<_>>().join("\n")));
        }
    }
    found.retain(|(module, ..)| !["lib", "main"].contains(&module.as_str()));
    found
}

/// The top modules that code `depth` modules down names, from the root or by climbing to it.
fn imports(code: &str, depth: usize) -> Vec<&str> {
    let climb = "super::".repeat(depth);
    let rests = code
        .split("crate::")
        .skip(1)
        .chain(code.split(&climb).skip(1))
        .collect::<Vec<_>>();
    let lists = rests
        .into_iter()
        .flat_map(|rest| match rest.strip_prefix('{') {
            Some(list) => list.split('}').next().unwrap().split(',').collect(),
            None => vec![rest],
        });
    lists
        .filter_map(|path| {
            path.trim()
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .next()
        })
        .collect()
}

fn upward_imports(package: &str, order: &str) -> Vec<String> {
    let rank = |module: &str| order.split(' ').position(|layer| layer == module);
    let mut wrong = Vec::new();
    for (module, path, code) in sources(package) {
        let own = rank(&module).unwrap_or_else(|| panic!("{module} has no place in the order"));
        let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
        // A name at the root has no rank: it would hide which layer it comes from.
        let upward = imports(&code, depth)
            .into_iter()
            .filter(|name| rank(name).is_none_or(|rank| rank > own));
        wrong.extend(upward.map(|name| format!("{} imports {name}", path.display())));
    }
    wrong
}

#[test]
fn each_layer_imports_only_from_those_before_it() {
    for (package, order) in [("core", CORE), ("host", HOST), ("firmware", FIRMWARE)] {
        assert_eq!(upward_imports(package, order), [""; 0], "{package}");
        let reversed: Vec<&str> = order.split(' ').rev().collect();
        assert!(
            !upward_imports(package, &reversed.join(" ")).is_empty(),
            "the control found nothing"
        );
    }
    // The firmware's two halves know nothing of each other.
    assert_eq!(
        upward_imports("firmware", "protocol launcher device"),
        [""; 0]
    );
}

/// The top modules of a package whose code has one of `words`.
fn modules_with(package: &str, words: &[&str]) -> Vec<String> {
    let with = sources(package)
        .into_iter()
        .filter(|(.., code)| words.iter().any(|word| code.contains(word)));
    let mut modules: Vec<String> = with.map(|(module, ..)| module).collect();
    modules.sort();
    modules.dedup();
    modules
}

#[test]
fn each_concern_has_one_home() {
    assert_eq!(
        modules_with(
            "host",
            &[
                "clap",
                "indicatif",
                "ctrlc",
                "println!",
                "stdout()",
                "stderr()"
            ]
        ),
        ["command"]
    );
    assert_eq!(modules_with("core", &["unsafe "]), ["kernels"]);
    assert_eq!(modules_with("core", &[".section("]), ["model"]);
    assert_eq!(modules_with("host", &["Tag::", "Writer::new::"]), ["model"]);
}
