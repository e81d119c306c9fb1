//! An option changes what a command does or is refused, and a command needs nobody to read its notes.

use std::process::Output;

use clap::CommandFactory;

use crate::support::Folder;

/// For each option, a value that none of the files would be read with anyway.
const CONTRARY: &str = "--label 1,--task regress,--group 1,--ignore 1,--missing 0.00 --missing 6.08,--rate 7,\
    --delimiter ;,--decimal comma,--header no,--encoding utf-16le,--window 8,--axes 2,--pattern x,\
    --class-by folder,--hop 3,--plot new,--use 1,--class odd,--batch 3,--centres 2,--examples 9,--classes 5,\
    --board microbit,--test table.csv,--number f32,--out other";

/// These matter to other files of the same kind: ones with a counter, with a clock, or in the way.
fn waits_for_its_case(line: &str, option: &str) -> bool {
    match option {
        "--use 1" | "--keep-ids" | "--rate 7" => line.contains("takes"),
        "--force" => line.contains("--out"),
        _ => false,
    }
}

impl Folder {
    /// All that a command prints and saves.
    fn result(&self, line: &str) -> (Output, Option<Vec<u8>>) {
        _ = std::fs::remove_file(self.path("new"));
        let output = self.command(line).output().unwrap();
        (output, std::fs::read(self.path("new")).ok())
    }
}

#[test]
fn each_option_for_a_model_has_an_effect_or_is_refused() {
    let (folder, root) = (
        Folder::with_a_model_of_each_kind(),
        host::command::Cli::command(),
    );
    let mut idle = Vec::new();
    for (model, data, one) in [
        ("table.mfld", "table.csv", "table.csv"),
        ("values.mfld", "values.csv", "values.csv"),
        ("takes.mfld", "takes", "takes/up.csv"),
    ] {
        for (name, rest) in [
            ("predict", one.to_owned()),
            ("eval", data.to_owned()),
            ("convert", format!("{data} --out new")),
            ("teach", format!("{data} --out new")),
        ] {
            let line = format!("{name} {model} {rest}");
            let plain = folder.result(&line);
            assert!(plain.0.status.success(), "{line}");
            let all = root.find_subcommand(name).unwrap().get_arguments();
            for arg in all.filter(|arg| !arg.is_positional()) {
                let name = format!("--{}", arg.get_long().unwrap());
                let is_own = |option: &&str| option.split(' ').next() == Some(&name);
                let option = match arg.get_action().takes_values() {
                    true => CONTRARY.split(',').find(is_own).expect(&name),
                    false => &name,
                };
                let longer = format!("{line} {option}");
                if !waits_for_its_case(&line, option) && folder.result(&longer) == plain {
                    idle.push(longer);
                }
            }
        }
    }
    assert_eq!(idle, [""; 0]);
}

#[test]
fn work_is_saved_when_nobody_reads_its_notes() {
    let folder = Folder::with_a_model_of_each_kind();
    for line in [
        "train values.csv --steps 9 --out",
        "teach takes.mfld takes/up.csv --window 30 --out",
        "sweep --dim 9 --samples 9 --particles 16 --steps 1,2 --test-samples 9 --out",
    ] {
        assert!(!folder.notes(&format!("{line} heard")).is_empty(), "{line}");
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut unheard = folder.command(&format!("{line} unheard"));
        assert!(unheard.stderr(writer).output().unwrap().status.success());
        // A sweep's rows hold their times.
        let lines = |name| folder.read(name).split(|&byte| byte == b'\n').count();
        assert_eq!(lines("unheard"), lines("heard"), "{line}");
        for name in ["heard", "unheard"] {
            std::fs::remove_file(folder.path(name)).unwrap();
        }
    }
}
