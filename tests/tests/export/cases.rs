//! Models that between them have every part that an export must carry.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use host::memory::Memory;
use host::model::Model;
use host::units::Unit;
use mfld::{Number, NumberKind, Trainer};

use crate::run;

/// Each would end a literal or a comment, change under a compiler, or pass for part of a template.
const HOSTILE: [&str; 10] = [
    "\"}; int injected; //",
    "back\\slash\\",
    "*/ /* // '",
    "??/ ??= ???!",
    "two\nlines\r\t\u{1}7",
    "é1 漢字 🙂 \u{202e}b",
    "$name $NAME $units $title",
    "{} {head} %s %n",
    "\\u{41} \\x41 \\101",
    "",
];

pub struct Case {
    pub name: String,
    pub model: Model,
    /// What `mfld predict` gives for each line of [`rows`](Self::rows).
    expected: Vec<Vec<f64>>,
}

pub static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let digits = Table {
        train: include_str!("../../../data/penbased.train.csv").to_owned(),
        test: first_lines(include_str!("../../../data/penbased.test.csv"), 200),
    };
    let mut cases = Vec::new();
    for number in ["f32", "i16"] {
        let case = |name: &str, table: &Table, options: &str| {
            let name = format!("{name}_{number}");
            Case::train(&name, table, &format!("--number {number} {options}"))
        };
        let awkward = case("awkward", &Table::awkward(3), "--particles 70");
        assert!(awkward.has_units() && awkward.has_bend());
        cases.extend([
            case("digits", &digits, "--particles 40").with_hostile_names(),
            awkward,
            case("pair", &Table::awkward(2), "--particles 16"),
            case("paper", &Table::awkward(2), "--particles 37 --neuron paper"),
            Case::train_on_recordings(number),
        ]);
    }
    cases.push(Case::train("mixed", &digits, "--particles 20").with_mixing());
    cases
});

pub fn folder() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("export");
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn mfld(line: &str) -> String {
    let mut command = Command::new(crate::MFLD);
    run(command.args(line.split(' ')).current_dir(folder()))
}

fn first_lines(text: &str, count: usize) -> String {
    text.split_inclusive('\n').take(count).collect()
}

/// CSV with the label last.
struct Table {
    train: String,
    test: String,
}

impl Table {
    /// Fractions, a heavy tail, a faint signal on a huge offset, and a constant. The test rows go on
    /// to values far outside the training range.
    fn awkward(classes: u32) -> Self {
        let row = |row: u32| {
            let class = row % classes;
            let wave = |rate: f64| (f64::from(row) * rate).sin() + 0.5 * f64::from(class);
            let tail = wave(2.3).powi(9) * 40.0;
            let faint = 1e9 + wave(0.7);
            format!("{:.4},{tail:.3},{faint:.3},7,k{class}\n", wave(1.1))
        };
        let header = "plain,tail,faint,constant,kind\n".to_owned();
        let wild = ["0", "-1e-20", "0.5", "-40000", "3e9", "-1e29"]
            .map(|value| format!("{value},{value},{value},{value},k0\n"));
        Self {
            train: header.clone() + &(0..300).map(row).collect::<String>(),
            test: header + &(300..500).map(row).chain(wild).collect::<String>(),
        }
    }
}

impl Case {
    fn train(name: &str, table: &Table, options: &str) -> Self {
        let write = |extension: &str, text: &str| {
            fs::write(folder().join(name).with_extension(extension), text).unwrap();
        };
        write("train.csv", &table.train);
        write("test.csv", &table.test);
        let lines = table.test.lines().skip(1);
        let rows = lines.map(|line| line.rsplit_once(',').unwrap().0.replace(',', " ") + "\n");
        write("rows", &rows.collect::<String>());
        mfld(&format!(
            "train {name}.train.csv --test {name}.train.csv --steps 300 --out {name}.mfld {options}"
        ));
        Self::open(name)
    }

    /// Two channels, one of them a faint signal on a huge offset, which must get a unit.
    fn train_on_recordings(number: &str) -> Self {
        let name = format!("recordings_{number}");
        let row = |row: u32, rate: f64| {
            let wave = (f64::from(row) * rate).sin();
            format!("{:.3},{:.3}\n", 3.0 * wave, 1e9 + wave * rate)
        };
        let write = |file: String, rows: String| {
            fs::write(folder().join(file), format!("swing,faint\n{rows}")).unwrap();
        };
        fs::create_dir_all(folder().join(&name)).unwrap();
        for (class, rate) in [("slow", 0.3), ("fast", 0.5)] {
            let rows = (0..400).map(|index| row(index, rate));
            write(format!("{name}/{class}.csv"), rows.collect());
        }
        let sweep: String = (0..400)
            .map(|index| row(index, 0.3 + f64::from(index / 20) / 95.0))
            .collect();
        fs::write(
            folder().join(format!("{name}.rows")),
            sweep.replace(',', " "),
        )
        .unwrap();
        write(format!("{name}.test.csv"), sweep);
        mfld(&format!(
            "train {name} --test {name} --window 20 --steps 300 --number {number} --out {name}.mfld"
        ));
        let case = Self::open(&name);
        assert!(case.has_units() && case.has_windows());
        case
    }

    fn open(name: &str) -> Self {
        let predicted = mfld(&format!("predict {name}.mfld {name}.test.csv --all"));
        let probabilities = |line: &str| {
            let cells = line.split(',').skip(2);
            cells.map(|cell| cell.parse().unwrap()).collect()
        };
        Self {
            name: name.to_owned(),
            model: Model::open(&folder().join(format!("{name}.mfld"))).unwrap(),
            expected: predicted.lines().skip(1).map(probabilities).collect(),
        }
    }

    /// The names go straight into the model, since the reader of tables would tidy them.
    fn with_hostile_names(mut self) -> Self {
        let schema = &mut self.model.description.schema;
        let columns = schema.columns.iter_mut().map(|column| &mut column.name);
        for (name, hostile) in
            (schema.classes.iter_mut().chain(columns)).zip(HOSTILE.iter().cycle())
        {
            *name = (*hostile).to_owned();
        }
        match self.model.number {
            NumberKind::F32 => self.save_again::<f32>(),
            NumberKind::I16 => self.save_again::<i16>(),
        }
        self
    }

    fn save_again<N: Number>(&self) {
        let mut memory = self.model.memory::<N>().unwrap();
        self.save(&self.model.trainer::<N>(&mut memory).unwrap());
    }

    fn save<N: Number>(&self, trainer: &Trainer<'_, N>) {
        let bytes = self.model.description.encode(trainer).unwrap();
        fs::write(self.path("mfld"), bytes).unwrap();
    }

    /// The same particles behind a matrix whose entries all differ.
    fn with_mixing(self) -> Self {
        let shape = self.model.header.shape.with_mixing();
        let mut memory = Memory::new::<f32>(&shape).unwrap();
        let mut trainer = Trainer::new(shape, self.model.header.settings, memory.arena()).unwrap();
        host::convert::convert(&self.model, &self.model.description.units, &mut trainer).unwrap();
        let entries = (0_u16..).zip(trainer.mixing());
        let matrix: Vec<f32> = entries
            .map(|(index, entry)| entry + 0.2 * f32::from(index).sin())
            .collect();
        trainer.set_mixing(&matrix).unwrap();
        self.save(&trainer);
        Self::open(&self.name)
    }

    pub fn has_units(&self) -> bool {
        let units = &self.model.description.units;
        units.iter().any(|unit| *unit != Unit::IDENTITY)
    }

    pub fn has_windows(&self) -> bool {
        self.model.description.windowing.is_some()
    }

    fn has_bend(&self) -> bool {
        let mut bytes = self.model.bytes.as_slice();
        let mut reader = mfld::model::Reader::open(&mut bytes).unwrap();
        let mut scaler = reader.section(mfld::model::Tag::SCALER).unwrap().unwrap();
        std::iter::from_fn(|| scaler.scaling().ok()).any(|scaling| scaling.knee > 0.0)
    }

    pub fn path(&self, extension: &str) -> PathBuf {
        folder().join(&self.name).with_extension(extension)
    }

    /// A line of values for each test row.
    pub fn rows(&self) -> fs::File {
        fs::File::open(self.path("rows")).unwrap()
    }

    pub fn export(&self, format: &str, extension: &str) -> PathBuf {
        let name = &self.name;
        mfld(&format!(
            "export {name}.mfld --format {format} --out {name}.{extension}"
        ));
        self.path(extension)
    }

    /// Checks what a driver printed: a line of hexadecimal bytes for each class's and column's name,
    /// and then for each row or window its class and every probability.
    pub fn check(&self, printed: &str) {
        let (case, schema) = (&self.name, &self.model.description.schema);
        let mut lines = printed.lines();
        let windowing = self.model.description.windowing.as_ref();
        let columns = windowing.map_or(&schema.columns, |windowing| &windowing.channels);
        let columns = columns.iter().map(|column| &column.name);
        for name in schema.classes.iter().chain(columns) {
            let hex: String = name.bytes().map(|byte| format!("{byte:02x}")).collect();
            assert_eq!(lines.next(), Some(hex.as_str()), "{case}: {name:?}");
        }

        // The command prints six places. An `i16` step is 1.2e-4, so those must be the same bits.
        let tolerance = match self.model.number {
            NumberKind::F32 => 1e-5,
            NumberKind::I16 => 1e-6,
        };
        assert_eq!(lines.clone().count(), self.expected.len(), "{case}");
        let mut worst = 0_f64;
        for (row, (line, expected)) in lines.zip(&self.expected).enumerate() {
            let numbers: Vec<f64> = line.split(' ').map(|word| word.parse().unwrap()).collect();
            let (class, found) = numbers.split_first().unwrap();
            assert_eq!(found.len(), expected.len(), "{case}");
            for (found, expected) in found.iter().zip(expected) {
                let error = (found - expected).abs();
                assert!(
                    error <= tolerance,
                    "{case}, row {row}: {found} is not {expected}"
                );
                worst = worst.max(error);
            }
            let top = found.iter().copied().fold(0.0, f64::max);
            let first = found.iter().position(|&probability| probability == top);
            assert_eq!(first, Some(*class as usize), "{case}, row {row}");
        }
        println!("{case}: within {worst:.1e}");
    }
}
