//! Folders that hold the same few takes.

use std::fs;

use host::dataset::{Data, Description, Labels, Recordings};
use mfld::NumberKind;
use tempfile::TempDir;

use crate::*;

pub const CLASSES: [&str; 2] = ["knock", "pour"];
pub const TAKES: usize = 5;
pub const ROWS: usize = 24;

pub struct Tree(TempDir);

impl Tree {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn data(&self, name: &str, arguments: &str) -> Result<Data> {
        let path = self.0.path().join(name);
        host::fit::windows::read(path.components().as_path(), &options(arguments))
    }

    pub fn read(&self, name: &str, arguments: &str) -> Result<Recordings> {
        match self.data(name, arguments)? {
            Data::Recordings(set, ..) => Ok(set),
            Data::Table(table) => anyhow::bail!("a table: {:?}", table.notes),
        }
    }

    pub fn describe(&self, name: &str, arguments: &str) -> Description {
        host::fit::windows::of_recordings(self.read(name, arguments).unwrap(), &options(arguments))
            .unwrap()
            .describe(NumberKind::F32)
    }

    pub fn read_like(
        &self,
        model: &Description,
        name: &str,
        arguments: &str,
        labels: Labels<'_>,
    ) -> Result<Data> {
        Data::read_like(
            model,
            self.0.path().join(name).components().as_path(),
            &options(arguments),
            labels,
        )
    }

    /// Writes each take of each class.
    pub fn of_takes<T: AsRef<[u8]>>(file: impl Fn(&str, usize) -> (String, T)) -> Self {
        let tree = Self::new();
        for index in 0..2 * TAKES {
            let (name, bytes) = file(CLASSES[index / TAKES], index);
            tree.write(&name, bytes);
        }
        tree
    }

    /// Writes each class's takes, one after another.
    pub fn of_classes(ending: &str, text: impl Fn(usize) -> String) -> Self {
        let tree = Self::new();
        for (place, class) in CLASSES.iter().enumerate() {
            tree.write(
                &format!("{class}.{ending}"),
                (place * TAKES..(place + 1) * TAKES)
                    .map(&text)
                    .collect::<String>(),
            );
        }
        tree
    }

    /// It gives every take, both to train on and to test a model of itself.
    #[track_caller]
    pub fn assert_whole(&self, name: &str, arguments: &str) -> Recordings {
        let set = self.read(name, arguments).unwrap();
        let expected: Vec<Vec<f64>> = (0..2 * TAKES)
            .map(|index| {
                readings(index, ROWS)
                    .concat()
                    .into_iter()
                    .map(f64::from)
                    .collect()
            })
            .collect();
        assert_eq!(set.schema.classes, CLASSES);
        assert_eq!(set.labels, [[0; TAKES], [1; TAKES]].concat());
        assert_eq!(set.examples, expected);
        let again = self
            .read_like(&self.describe(name, arguments), name, "", Labels::Known)
            .unwrap();
        assert_eq!(
            (again.examples(), again.labels()),
            (&expected[..], &set.labels[..])
        );
        set
    }
}

pub fn readings(index: usize, rows: usize) -> Vec<[i16; 2]> {
    let wobble = |seed: usize| ((seed * seed + 5 * index) % 31) as i16;
    (0..rows)
        .map(|row| [wobble(row) - 15, 900 + wobble(row + 7)])
        .collect()
}

pub fn lines(index: usize, line: impl Fn(usize, i16, i16) -> String) -> String {
    readings(index, ROWS)
        .iter()
        .enumerate()
        .map(|(row, &[x, y])| line(index * ROWS + row, x, y) + "\n")
        .collect()
}

/// A file of one example, at 50 Hz.
pub fn take(index: usize, rows: usize) -> String {
    let rows = readings(index, rows).into_iter().enumerate();
    rows.fold("timestamp,x,y\n".into(), |text, (row, [x, y])| {
        format!("{text}{},{x},{y}\n", 20 * row)
    })
}
