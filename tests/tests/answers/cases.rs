//! Models that between them have every part that an export must carry.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use host::model::ModelFile;
use mfld::NumberKind;
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use crate::events::{self, Event};
use crate::{recordings, run};

/// Each would end a literal or a comment, change under a compiler, or pass for part of a template.
const HOSTILE: [&str; 10] = [
    "\"}; int injected; //",
    "back\\slash\\",
    "*/ /* // '",
    "??/ ??= ???!",
    "two\nlines\r\t\u{1}7",
    "é1 漢字 🙂 \u{202e}b",
    "{{name}} {% if 1 %} {#",
    "{} {head} %s %n",
    "\\u{41} \\x41 \\101",
    "",
];

pub struct Case {
    pub name: String,
    pub model: ModelFile,
    /// What `mfld predict` gives for each row or window: the strangeness, and every probability.
    pub expected: Vec<Vec<f64>>,
    pub events: Vec<Event>,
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
        let recordings = Case::train_on_recordings(number);
        cases.extend([
            case("hostile", &digits, "--particles 40").with_hostile_names(),
            awkward,
            case("pair", &Table::awkward(2), "--particles 16"),
            case(
                "weighted",
                &Table::awkward(3),
                "--particles 16 --class-weight k1=40 --transform whiten",
            ),
            case("paper", &Table::awkward(2), "--particles 37 --neuron paper"),
            recordings.taught(&format!("recordings_{number}.test.csv --class sweep")),
            recordings,
            case("detector", &Table::awkward(1), "--centres 12").checked_as_detector(),
            case("states", &Table::random(1), "--task anomaly").checked_as_detector(),
        ]);
        cases.extend(recordings::cases(number));
        for seed in 0..3 {
            let options = format!("--particles {} --seed {seed}", 7 + 13 * seed);
            let factory = case(&format!("random_{seed}"), &Table::random(seed), &options);
            let lesson = format!("{}.train.csv", factory.name);
            cases.extend([factory.taught(&lesson), factory]);
        }
    }
    cases.push(Case::train("mixed", &digits, "--particles 20").with_mixing());
    cases
});

pub fn folder() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("export");
    fs::create_dir_all(&folder).unwrap();
    folder
}

pub fn mfld(line: &str) -> String {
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
    /// Uneven classes in columns of any size and offset. The test rows spread ever wider.
    fn random(seed: u64) -> Self {
        let mut generator = Xoshiro128PlusPlus::seed_from_u64(seed);
        let mut uniform = || f64::from(generator.next_u32()) / f64::from(1_u32 << 31) - 1.0;
        let columns: Vec<[f64; 3]> = (0..2 + 3 * seed)
            .map(|_| {
                [
                    10_f64.powf(4.0 * uniform()),
                    30.0 * uniform(),
                    2.0 * uniform(),
                ]
            })
            .collect();
        let mut rows = |count: u64, growth: f64| -> String {
            let header: String = (0..columns.len())
                .map(|column| format!("x{column},"))
                .collect();
            let row = |row: u64| {
                let class = (row % 9).isqrt().min(1 + seed) as f64;
                let spread = 1.0 + growth * row as f64;
                let cells = columns.iter().map(|[size, offset, shift]| {
                    format!(
                        "{:.5e},",
                        size * (offset + class * shift + spread * uniform())
                    )
                });
                format!("{}k{class}\n", cells.collect::<String>())
            };
            header + "kind\n" + &(0..count).map(row).collect::<String>()
        };
        Self {
            train: rows(54, 0.0),
            test: rows(150, 0.05),
        }
    }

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
        let steps = if name.starts_with("detector") {
            ""
        } else {
            " --steps 300"
        };
        mfld(&format!(
            "train {name}.train.csv --test {name}.train.csv{steps} --out {name}.mfld {options}"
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
            "train {name} --test {name} --window 20 --features statistics --steps 300 --number {number} --out {name}.mfld"
        ));
        let case = Self::open(&name);
        assert!(case.has_units() && case.has_windows());
        case
    }

    pub fn open(name: &str) -> Self {
        let model = ModelFile::open(&folder().join(format!("{name}.mfld"))).unwrap();
        let windowing = model.description.windowing.as_ref();
        let window = windowing.map_or(String::new(), |windowing| {
            format!(" --window {}", windowing.shape.rows)
        });
        let predicted = mfld(&format!(
            "predict {name}.mfld {name}.test.csv --all{window}"
        ));
        let probabilities = |line: &str| {
            // A detector's last column names the cause.
            let cells = line.split(',').skip(3).take(1 + model.classes().len());
            cells.map(|cell| cell.parse().unwrap()).collect()
        };
        Self {
            name: name.to_owned(),
            events: windowing.map_or(Vec::new(), |_| events::predicted(name, &model)),
            expected: predicted.lines().skip(1).map(probabilities).collect(),
            model,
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
        fs::write(self.path("mfld"), self.model.to_bytes().unwrap()).unwrap();
        self
    }

    /// The same particles behind a matrix whose entries all differ.
    fn with_mixing(mut self) -> Self {
        let (weights, inputs) = (&mut self.model.weights, 16);
        weights.header.shape.mixing = true;
        let identity =
            (0..inputs).flat_map(|row| (row..inputs).map(move |column| f32::from(column == row)));
        weights.mixing = (0_u16..)
            .zip(identity)
            .map(|(index, entry)| entry + 0.2 * f32::from(index).sin())
            .collect();
        fs::write(self.path("mfld"), self.model.to_bytes().unwrap()).unwrap();
        Self::open(&self.name)
    }

    /// What a learner makes of it, which corrects for imbalance and refuses some of the test rows.
    fn taught(&self, lesson: &str) -> Self {
        let name = format!("taught_{}", self.name);
        // A learner keeps a factory model's priors, so it is those that must be uneven.
        let mut factory = ModelFile::open(&self.path("mfld")).unwrap();
        factory.priors = Some((6..).step_by(13).take(factory.classes().len()).collect());
        fs::write(self.path("uneven"), factory.to_bytes().unwrap()).unwrap();
        mfld(&format!(
            "teach {}.uneven {lesson} --examples 59 --out {name}.mfld",
            self.name
        ));
        for extension in ["rows", "test.csv"] {
            fs::copy(
                self.path(extension),
                folder().join(&name).with_extension(extension),
            )
            .unwrap();
        }
        let case = Self::open(&name);
        assert!(case.model.progress.as_ref().is_some_and(|progress| {
            progress
                .priors
                .iter()
                .any(|&prior| prior != progress.priors[0])
        }));
        assert!(case.has_windows() || case.expected.iter().any(|answer| answer[0] > 1.0));
        case
    }

    /// It must square its distances, have several centres a class, and refuse only some of the test rows.
    pub fn checked_as_detector(self) -> Self {
        let (name, model) = (&self.name, &self.model);
        assert!(
            (model.novelty.as_ref()).is_some_and(|novelty| novelty.is_squared),
            "{name}"
        );
        assert!(model.centers() > model.classes().len(), "{name}");
        let alarms = self
            .expected
            .iter()
            .filter(|answer| answer[0] > 1.0)
            .count();
        assert!(
            alarms > 0 && alarms < self.expected.len(),
            "{name}: {alarms} alarms"
        );
        self
    }

    pub fn has_units(&self) -> bool {
        self.model.description.has_units()
    }

    pub fn has_windows(&self) -> bool {
        self.model.description.windowing.is_some()
    }

    fn has_bend(&self) -> bool {
        self.model
            .weights
            .scalings
            .iter()
            .any(|scaling| scaling.knee > 0.0)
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

    /// Checks what a driver printed: its [names and answers](Self::check_names_and_answers), among any events.
    pub fn check(&self, printed: &str) {
        self.check_names_and_answers(self.check_events(printed));
    }

    /// A line of hexadecimal bytes for each class's and column's name, and then for each row or window
    /// its [answer](Self::check_answers).
    pub fn check_names_and_answers<'a>(&self, mut lines: impl Iterator<Item = &'a str>) {
        self.check_names(&mut lines);
        self.check_answers(lines);
    }

    /// Takes the lines of names.
    pub fn check_names<'a>(&self, lines: &mut impl Iterator<Item = &'a str>) {
        let (case, schema) = (&self.name, &self.model.description.schema);
        let windowing = self.model.description.windowing.as_ref();
        let columns = windowing.map_or(&schema.columns, |windowing| &windowing.channels);
        let columns = columns.iter().map(|column| &column.name);
        for name in schema.classes.iter().chain(columns) {
            let hex: String = name.bytes().map(|byte| format!("{byte:02x}")).collect();
            assert_eq!(lines.next(), Some(hex.as_str()), "{case}: {name:?}");
        }
    }

    /// Each line has the likeliest class, the strangeness, and every probability or that class's alone.
    pub fn check_answers(&self, lines: impl Iterator<Item: AsRef<str>>) {
        // The command prints six places, and four of the strangeness. An `i16` step is 1.2e-4, so
        // those must be the same bits.
        let (case, slack) = (
            &self.name,
            if self.model.number == NumberKind::F32 {
                1e-5
            } else {
                0.0
            },
        );
        let lines: Vec<_> = lines.collect();
        assert_eq!(lines.len(), self.expected.len(), "{case}");
        let mut worst = 0_f64;
        for (row, (line, expected)) in lines.iter().zip(&self.expected).enumerate() {
            let numbers: Vec<f64> = line
                .as_ref()
                .split(' ')
                .map(|word| word.parse().unwrap())
                .collect();
            let (class, found, shares) = (numbers[0] as usize, &numbers[2..], &expected[1..]);
            let top = shares.iter().copied().fold(0.0, f64::max);
            assert!(
                shares[class] >= top - slack,
                "{case}, row {row}: class {class} for {shares:?}"
            );
            assert!(
                slack > 0.0 || !shares[..class].contains(&top),
                "{case}, row {row}: a tie"
            );
            let shares = if found.len() == 1 { &[top] } else { shares };
            assert_eq!(found.len(), shares.len(), "{case}");
            let error = found
                .iter()
                .zip(shares)
                .map(|(a, b)| (a - b).abs())
                .fold(0.0, f64::max);
            assert!(
                error <= 6e-7 + slack,
                "{case}, row {row}: {found:?} is not {shares:?}"
            );
            let is_as_strange =
                (numbers[1] as f32 as f64 - expected[0]).abs() <= 5.1e-5 + slack * expected[0];
            assert!(
                is_as_strange,
                "{case}, row {row}: strangeness {} is not {}",
                numbers[1], expected[0]
            );
            worst = worst.max(error);
        }
        println!("{case}: within {worst:.1e}");
    }
}
