//! Examples from a board that prints its sensor's rows as lines of numbers.

use std::fs;
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serialport::SerialPort;

use crate::error::{Parameter, Problem};
use crate::output::files;
use crate::output::text::{csv_text, printable, quoted};

/// Longer than a board takes to restart, as many do when their port is opened.
const SILENCE: Duration = Duration::from_secs(5);
const MOST_LINE_BYTES: u64 = 1 << 16;
/// Damaged lines in one example, past which the line is at fault.
const MOST_RESTARTS: usize = 5;

enum Line {
    Row(Vec<String>),
    Names(Vec<String>),
    Other,
}

impl Line {
    fn of(text: &str) -> Self {
        let is_number = |cell: &String| cell.parse::<f64>().is_ok_and(f64::is_finite);
        let cells: Vec<String> = if text.contains([',', '"']) {
            let mut reader = csv::ReaderBuilder::new()
                .has_headers(false)
                .from_reader(text.as_bytes());
            let record = reader
                .records()
                .next()
                .and_then(Result::ok)
                .unwrap_or_default();
            record.iter().map(|cell| cell.trim().to_owned()).collect()
        } else {
            text.split_whitespace().map(str::to_owned).collect()
        };
        let is_name = |cell: &String| cell.parse::<f64>().is_err() && !cell.is_empty();
        match &cells[..] {
            [] => Self::Other,
            all if all.iter().all(is_number) => Self::Row(cells),
            // Bare words are likelier a greeting.
            all if text.contains([',', '"']) && all.iter().all(is_name) => Self::Names(cells),
            _ => Self::Other,
        }
    }
}

pub struct Recorder {
    port: BufReader<Box<dyn SerialPort>>,
    name: String,
    /// The channels' names, which are numbered if the board gives none.
    pub channels: Vec<String>,
}

impl Recorder {
    /// Listens until it knows the board's channels.
    pub fn open(name: &str, baud: u32) -> Result<Self> {
        // Boards with their own USB send nothing until DTR says that someone listens.
        let builder = serialport::new(name, baud)
            .timeout(SILENCE)
            .dtr_on_open(true);
        #[cfg(unix)]
        let builder = builder.exclusive(false);
        let port = builder
            .open()
            .with_context(|| format!("cannot open {name}"))?;
        let mut this = Self {
            port: BufReader::new(port),
            name: name.to_owned(),
            channels: Vec::new(),
        };
        // It may have begun before the port was opened.
        this.line()?;
        let (start, mut names, mut last_width) = (Instant::now(), Vec::new(), 0);
        let mut first_row = None;
        while this.channels.is_empty() {
            match this.line()? {
                Line::Names(found) => names = found,
                Line::Row(row) if row.len() == names.len() => {
                    this.channels = std::mem::take(&mut names)
                }
                Line::Row(row) => {
                    // The capture sketch repeats its names every second.
                    let waited = first_row.get_or_insert_with(Instant::now).elapsed();
                    if row.len() == last_width && waited > Duration::from_millis(1500) {
                        this.channels = (1..=row.len())
                            .map(|place| format!("channel {place}"))
                            .collect();
                    }
                    last_width = row.len();
                }
                Line::Other => {}
            }
            ensure!(
                start.elapsed() < 2 * SILENCE,
                Problem::new(format!("{name} sends no rows of numbers"))
                    .advise_with("check the sketch and", Parameter::Baud)
            );
        }
        Ok(this)
    }

    /// Lets rows go by, so that the next example starts when it is asked for.
    pub fn skip(&mut self, time: Duration) -> Result<()> {
        let start = Instant::now();
        while start.elapsed() < time {
            self.line()?;
        }
        Ok(())
    }

    /// The next rows, with none lost between them, as lines of CSV.
    pub fn example(&mut self, rows: usize) -> Result<String> {
        let (mut lines, mut restarts, mut last_row) = (Vec::new(), 0, Instant::now());
        while lines.len() < rows {
            match self.line()? {
                Line::Row(row) if row.len() == self.channels.len() => {
                    lines.push(row.join(",") + "\n");
                    last_row = Instant::now();
                }
                Line::Names(names) if names == self.channels => {}
                _ if lines.is_empty() => {}
                _ => {
                    restarts += 1;
                    ensure!(
                        restarts <= MOST_RESTARTS,
                        Problem::new(format!("{} keeps damaging rows", self.name))
                            .advise_with("check", Parameter::Baud)
                            .advise("send fewer a second")
                    );
                    log::info!("a row was damaged, so this example starts again");
                    lines.clear();
                }
            }
            ensure!(
                last_row.elapsed() < 2 * SILENCE,
                "{} no longer sends its rows",
                self.name
            );
        }
        Ok(lines.concat())
    }

    /// The next line that is not blank.
    fn line(&mut self) -> Result<Line> {
        let (mut bytes, name, start) = (Vec::new(), &self.name, Instant::now());
        while bytes.trim_ascii().is_empty() {
            bytes.clear();
            match self
                .port
                .by_ref()
                .take(MOST_LINE_BYTES)
                .read_until(b'\n', &mut bytes)
            {
                Ok(0) => bail!("lost the board on {name}"),
                Ok(_) if start.elapsed() < SILENCE => {}
                Err(error) if error.kind() != ErrorKind::TimedOut => {
                    bail!("lost the board on {name}: {error}")
                }
                _ => bail!(
                    Problem::new(format!("nothing comes from {name}")).advise_with(
                        "check the cable, that the board runs the capture sketch, and",
                        Parameter::Baud
                    )
                ),
            }
        }
        Ok(Line::of(String::from_utf8_lossy(&bytes).trim()))
    }
}

/// A class's recording, with a blank line after each example.
pub struct ClassFile {
    pub path: PathBuf,
    text: String,
}

impl ClassFile {
    /// Reads what `folder` already has of `class`, which must be able to name a file there.
    pub fn open(folder: &Path, class: &str) -> Result<Self> {
        let is_unfit = |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter);
        ensure!(
            !class.trim().is_empty() && !class.starts_with('.') && !class.contains(is_unfit),
            Problem::new(format!("the class {} cannot name a file", quoted(class)))
                .advise_with("give another", Parameter::Class)
        );
        let path = folder.join(format!("{class}.csv"));
        let text = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text.with_context(|| format!("cannot read {}", path.display()))?,
        };
        Ok(Self { path, text })
    }

    /// Gets ready for examples of these channels, which must be those of any that it holds.
    pub fn expect(&mut self, channels: &[String]) -> Result<()> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(
            channels
                .iter()
                .map(|name| csv_text(&printable(name)).into_owned()),
        )?;
        let (heading, name) = (
            String::from_utf8(writer.into_inner()?)?,
            self.path.display(),
        );
        ensure!(
            self.text
                .lines()
                .next()
                .is_none_or(|first| first == heading.trim_end()),
            "{name} has other channels than the board's {}; record to another folder",
            heading.trim_end()
        );
        self.text = match self.text.trim_end() {
            old if old.len() > heading.len() => format!("{old}\n\n"),
            _ => heading,
        };
        fs::create_dir_all(self.path.parent().unwrap_or(&self.path))
            .with_context(|| format!("cannot write {name}"))?;
        files::check_writable(&self.path).map(drop)
    }

    /// Saves at once, so that an interruption loses no example.
    pub fn add(&mut self, example: &str) -> Result<()> {
        self.text.extend([example, "\n"]);
        files::save(&self.path, self.text.as_bytes())
    }
}
