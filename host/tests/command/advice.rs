//! Whatever a message advises can be typed, and does away with that message.

use std::collections::BTreeSet;

use clap::CommandFactory;

use crate::support::Folder;

/// A line that draws advice, and the values that a user would think of where the advice gives none.
const LINES: &[(&str, &str)] = &[
    ("data two.csv", ""),
    ("data code.csv", ""),
    ("data ids.csv", ""),
    ("data marks.csv", ""),
    ("data head.csv", ""),
    ("data words.csv", ""),
    ("data wide.csv", ""),
    ("data commas.csv --delimiter ,", "--delimiter ;"),
    ("data trials.csv", ""),
    ("data values.csv", ""),
    ("data log.csv", "--window 20"),
    ("data log.csv --window 300", "--window 20"),
    ("data numbered", ""),
    ("data mixed", ""),
    ("data rates --window 20", ""),
    ("data lines", "--axes 2"),
    ("data table.csv --class-by name", ""),
    ("data table.csv --force", ""),
    ("data takes --pattern {class}.csv --class-by name", ""),
    ("train code.csv --steps 9 --transform none", ""),
    (
        "train table.csv --steps 9 --transform none --ram 9K",
        "--window 20",
    ),
    ("eval takes.mfld long", ""),
    ("teach takes.mfld long --out new.mfld", ""),
    ("convert takes.mfld long --out new.mfld", ""),
    ("predict takes.mfld long/up.csv", ""),
    ("teach takes.mfld takes --class odd --out new.mfld", ""),
    ("eval table.mfld marks.csv", ""),
    ("eval table.mfld kinds.csv", "--label kind"),
    ("eval table.mfld table.csv --window 3", ""),
    ("predict table.mfld table.csv --events", ""),
    ("predict table.mfld table.csv --task anomaly --table", ""),
    ("export table.mfld --format c --out test.csv", ""),
    ("parity --method ntk --dim 9 --samples 20 --steps 9", ""),
];

fn scatter(row: usize) -> f64 {
    ((row * row * 31 + row * 577) % 1009) as f64 / 100.0
}

fn wave(row: usize, class: usize) -> String {
    let phase = (row * (1 + class)) as f64 / 3.0;
    format!(
        "{:.2},{:.2}",
        phase.sin() + scatter(row) / 99.0,
        phase.cos()
    )
}

impl Folder {
    fn lines(&self, name: &str, header: &str, rows: usize, row: impl Fn(usize) -> String) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        let lines = (0..rows).map(|index| row(index) + "\n");
        self.write(name, header.to_owned() + &lines.collect::<String>());
    }

    /// Adds `table.csv`, `values.csv` and the recordings `takes`, each with its model.
    pub fn with_a_model_of_each_kind() -> Self {
        let folder = Self::new();
        let pair = |row| format!("{},{}", scatter(row), scatter(row + 3));
        folder.lines("table.csv", "a,b,label\n", 40, |row| {
            format!("{},k{}", pair(row), row % 2)
        });
        folder.lines("values.csv", "a,b,y\n", 40, |row| {
            format!("{},{:.2}", pair(row), scatter(row) + scatter(row + 3))
        });
        for (class, name) in ["takes/up.csv", "takes/down.csv"].into_iter().enumerate() {
            let end = |row| if row % 32 == 31 { "\n" } else { "" };
            folder.lines(name, "x,y\n", 192, |row| wave(row, class) + end(row));
        }
        for (data, model) in [
            ("table.csv", "table"),
            ("values.csv", "values"),
            ("takes --features statistics", "takes"),
        ] {
            folder.run(&format!(
                "train {data} --steps 30 --particles 16 --transform none --out {model}.mfld"
            ));
        }
        folder
    }

    fn write_doubtful_files(&self) {
        let pair = |row| format!("{},{}", scatter(row), scatter(row + 3));
        let labelled = |name, header, cells: &dyn Fn(usize) -> String| {
            self.lines(name, header, 80, |row| {
                format!("{},k{}", cells(row), row % 2)
            });
        };
        labelled("kinds.csv", "a,b,kind\n", &pair);
        labelled("head.csv", "1,2,x\n", &pair);
        labelled("ids.csv", "id,a,label\n", &|row| {
            format!("{row},{}", scatter(row))
        });
        labelled("words.csv", "a,w,label\n", &|row| {
            format!("{},w{row}x", scatter(row))
        });
        labelled("code.csv", "a,b,label\n", &|row| {
            if row % 9 == 7 {
                "-200,1".into()
            } else {
                pair(row)
            }
        });
        self.lines("two.csv", "", 80, |row| {
            format!("{},{}", row % 4, pair(row))
        });
        self.lines("marks.csv", "a;b;label\n", 40, |row| {
            format!("1,{};{};k{}", 200 + row * row % 700, row * row % 7, row % 2)
        });
        self.lines("commas.csv", "", 40, |row| match row {
            20 => "1,5;2;k0".into(),
            _ => format!("{:.2};{:.2};k{}", scatter(row), scatter(row + 3), row % 2)
                .replace('.', ","),
        });
        self.lines("trials.csv", "a,b,lot,label\n", 240, |row| {
            format!("{},{},k{}", pair(row), row / 10 * 7 % 24, row / 10 % 2)
        });
        let table = String::from_utf8(self.read("table.csv")).unwrap();
        self.write(
            "wide.csv",
            Vec::from_iter(table.encode_utf16().flat_map(u16::to_le_bytes)),
        );
        self.lines("log.csv", "x,y,label\n", 400, |row| {
            format!("{},k{}", wave(row, row / 100 % 2), row / 100 % 2)
        });
        self.lines("long/up.csv", "x,y\n", 400, pair);
        for name in ["gear_1", "gear_2", "jam_1", "jam_2"] {
            self.lines(&format!("numbered/{name}.csv"), "a,b\n", 300, pair);
        }
        for name in ["a/1", "a/2", "b/1", "c", "d"] {
            self.lines(&format!("mixed/{name}.csv"), "a,b\n", 160, pair);
        }
        for (name, step) in [("a", 10), ("b", 20)] {
            self.lines(&format!("rates/{name}.csv"), "time_ms,a,b\n", 300, |row| {
                format!("{},{}", row * step, pair(row))
            });
            self.lines(&format!("lines/{name}.csv"), "", 8, |row| {
                Vec::from_iter((40 * row..40 * row + 40).step_by(2).map(pair)).join(",")
            });
        }
    }

    /// The exit code, and standard error.
    fn told(&self, line: &str) -> (i32, String) {
        let output = self.command(line).output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        )
    }
}

/// The option of this `name`, if the subcommand of `line` has it.
fn option(line: &str, name: &str) -> Option<clap::Arg> {
    let root = host::command::Cli::command();
    let mut all = root
        .find_subcommand(line.split(' ').next()?)?
        .get_arguments();
    all.find(|arg| arg.get_long() == name.strip_prefix("--"))
        .cloned()
}

/// What a user types after `line`, on reading one remedy, if that names an option.
fn followed(line: &str, remedy: &str, values: &str) -> Option<String> {
    let words = Vec::from_iter(remedy.split(' '));
    let mut typed = Vec::from_iter(line.split(' '));
    for (place, &name) in words
        .iter()
        .enumerate()
        .filter(|word| word.1.starts_with("--"))
    {
        let arg = option(line, name).unwrap_or_else(|| panic!("{line} has no {name}: {remedy}"));
        let count = 1 + usize::from(arg.get_action().takes_values());
        if remedy.starts_with("leave out") {
            let start = typed.iter().position(|&word| word == name).expect(remedy);
            typed.drain(start..start + count);
        } else if values.split(' ').next() == Some(name) {
            typed.extend(values.split(' '));
        } else {
            typed.extend(words.get(place..place + count).expect(remedy));
        }
    }
    remedy.contains("--").then(|| typed.join(" "))
}

/// Each line that the messages of `line` lead to, after the cause that it is to remove.
fn advice<'a>(line: &str, told: &'a str, values: &str) -> Vec<(&'a str, String)> {
    let (mut cause, mut all) = ("", Vec::new());
    for message in told.lines() {
        if let Some(offer) = message.strip_prefix("  mfld ") {
            let offer = offer.split(" # ").next().unwrap();
            all.push((cause, offer.trim().replace('\'', "")));
        } else {
            let remedies;
            (cause, remedies) = message.split_once("; ").unwrap_or((message, ""));
            let subject = cause.split(' ').nth(1).unwrap_or_default();
            let remedies = remedies.replace("leave it out", &format!("leave out {subject}"));
            let lines = remedies
                .split(", or ")
                .filter_map(|own| followed(line, own, values));
            all.extend(lines.map(|line| (cause, line)));
        }
    }
    all
}

#[test]
fn advice_can_be_followed() {
    let folder = Folder::with_a_model_of_each_kind();
    folder.write_doubtful_files();
    let (mut wrong, mut advised) = (Vec::new(), BTreeSet::new());
    for &(line, values) in LINES {
        let (code, told) = folder.told(line);
        let mut all = advice(line, &told, values);
        // The model that it would save is not the point.
        all.retain(|(cause, _)| !cause.contains("was not saved"));
        let mut is_cured = code == 0;
        for (cause, next) in &all {
            let (code, told) = folder.told(next);
            is_cured |= code == 0;
            if code == 2 || told.lines().any(|message| message.starts_with(cause)) {
                wrong.push(format!("{line} led to {next}, and then {told}"));
            }
            let names = next.split([' ', '=']).filter(|word| word.starts_with("--"));
            advised.extend(names.map(String::from));
        }
        if all.is_empty() || !is_cured {
            wrong.push(format!("{line} leads nowhere: {told}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));

    // So a new option for reading needs a line above.
    let root = host::command::Cli::command();
    let all = root.find_subcommand("data").unwrap().get_arguments();
    let reading = all.filter(|arg| arg.get_help_heading() == Some("Reading data"));
    let mut left = Vec::from_iter(reading.map(|arg| format!("--{}", arg.get_long().unwrap())));
    left.retain(|name| !advised.contains(name));
    assert_eq!(left, ["--keep-ids"], "no message advises it");
}
