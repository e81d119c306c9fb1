//! Examples from a board that prints its sensor's rows as lines of numbers.

use std::fs;
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serialport::SerialPort;

use crate::dataset::table::clock::mentions_time;
use crate::error::{Parameter, Problem};
use crate::output::files;
use crate::output::text::{csv_text, printable, quoted};
use crate::read::plotter;

/// Longer than a board takes to restart, as many do when their port is opened.
const SILENCE: Duration = Duration::from_secs(5);
const MOST_LINE_BYTES: u64 = 1 << 16;
/// Damaged lines in one example, past which the line is at fault.
const MOST_RESTARTS: usize = 5;
/// Rows are counted for this long, to find their rate.
const TIMING: Duration = Duration::from_secs(1);
/// The column that keeps that rate.
const CLOCK: &str = "time (s)";

enum Line {
    /// With its channels' names, if it has the Serial Plotter's cells.
    Row(Vec<String>, Vec<String>),
    Names(Vec<String>),
    Other,
}

impl Line {
    fn of(text: &str) -> Self {
        let is_number = |cell: &String| cell.parse::<f64>().is_ok_and(f64::is_finite);
        let owned = |cells: Vec<&str>| Vec::from_iter(cells.into_iter().map(str::to_owned));
        // Between semicolons or tabs, a comma is a decimal mark.
        let text = text.trim_end_matches([',', ';']);
        let delimiter = [b';', b'\t', b',']
            .into_iter()
            .find(|&own| text.as_bytes().contains(&own));
        let pointed = |cell: &String| {
            Some(cell.replace(',', "."))
                .filter(is_number)
                .unwrap_or(cell.clone())
        };
        if let Some((names, values)) = plotter::cells(text)
            && let values = Vec::from_iter(owned(values).iter().map(pointed))
            && values.iter().all(is_number)
        {
            return Self::Row(values, owned(names));
        }
        let has_cells = delimiter.is_some() || text.contains('"');
        let cells: Vec<String> = if has_cells {
            let mut reader = csv::ReaderBuilder::new()
                .has_headers(false)
                .delimiter(delimiter.unwrap_or(b','))
                .from_reader(text.as_bytes());
            let record = reader
                .records()
                .next()
                .and_then(Result::ok)
                .unwrap_or_default();
            record
                .iter()
                .map(|cell| pointed(&cell.trim().to_owned()))
                .collect()
        } else {
            text.split_whitespace().map(str::to_owned).collect()
        };
        let is_name = |cell: &String| cell.parse::<f64>().is_err() && !cell.is_empty();
        match &cells[..] {
            [] => Self::Other,
            all if all.iter().all(is_number) => Self::Row(cells, Vec::new()),
            // Bare words are likelier a greeting.
            all if has_cells && all.iter().all(is_name) => Self::Names(cells),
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
                Line::Row(_, own) if !own.is_empty() && own == names => this.channels = own,
                Line::Row(_, own) if !own.is_empty() => names = own,
                Line::Row(row, _) if row.len() == names.len() => {
                    this.channels = std::mem::take(&mut names)
                }
                Line::Row(row, _) => {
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

    /// The rows in a second, to three digits.
    pub fn rate(&mut self) -> Result<f64> {
        // Rows that waited in a buffer would come too fast.
        self.skip(TIMING / 4)?;
        let (start, mut rows) = (Instant::now(), 0);
        while start.elapsed() < TIMING || rows < 2 {
            rows += u32::from(!matches!(self.line()?, Line::Names(_)));
            ensure!(
                start.elapsed() < 4 * SILENCE,
                "{} no longer sends its rows",
                self.name
            );
        }
        Ok(format!("{:.2e}", f64::from(rows) / start.elapsed().as_secs_f64()).parse()?)
    }

    /// Lets rows go by, so that the next example starts when it is asked for.
    pub fn skip(&mut self, time: Duration) -> Result<()> {
        let start = Instant::now();
        while start.elapsed() < time {
            self.line()?;
        }
        Ok(())
    }

    /// The next rows, with none lost between them.
    pub fn example(&mut self, rows: usize) -> Result<Vec<String>> {
        let (mut lines, mut restarts, mut last_row) = (Vec::new(), 0, Instant::now());
        while lines.len() < rows {
            match self.line()? {
                Line::Row(row, names)
                    if row.len() == self.channels.len()
                        && (names.is_empty() || names == self.channels) =>
                {
                    lines.push(row.join(","));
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
        Ok(lines)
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
    /// Whether it adds a column of times, and the next example's first.
    clock: Option<f64>,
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
        Ok(Self {
            path,
            text,
            clock: None,
        })
    }

    /// Gets ready for examples of these channels, which must be those of any that it holds.
    pub fn expect(&mut self, channels: &[String]) -> Result<()> {
        let has_clock = self
            .text
            .lines()
            .next()
            .is_none_or(|first| first.ends_with(CLOCK))
            && !channels.iter().any(|name| mentions_time(name));
        let last = self
            .text
            .trim_end()
            .rsplit(',')
            .next()
            .and_then(|cell| cell.parse::<f64>().ok());
        self.clock = has_clock.then(|| last.map_or(0.0, |time| time.ceil() + 1.0));
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(
            channels
                .iter()
                .map(String::as_str)
                .chain(has_clock.then_some(CLOCK))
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

    /// Saves at once, so that an interruption loses no example. Its `rows` came at this `rate`.
    pub fn add(&mut self, rows: &[String], rate: f64) -> Result<()> {
        for (index, row) in (0..).zip(rows) {
            self.text += &match self.clock {
                Some(start) => format!("{row},{:.6}\n", start + f64::from(index) / rate),
                None => format!("{row}\n"),
            };
        }
        self.text.push('\n');
        self.clock = self
            .clock
            .map(|start| (start + rows.len() as f64 / rate).ceil() + 1.0);
        files::save(&self.path, self.text.as_bytes())
    }
}
