//! Phone loggers write a file for each sensor. Those of one recording become its channels.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};

use super::found::Found;
use crate::dataset::folder::own_name;
use crate::read::heading::Heading;
use crate::read::names::fold;
use crate::read::recording::{Form, Recording, Stretch};
use crate::read::text;

/// What logging apps call their files.
const SENSORS: [&str; 14] = [
    "accelerometer",
    "acc",
    "accel",
    "gyroscope",
    "gyro",
    "gyr",
    "magnetometer",
    "mag",
    "gravity",
    "orientation",
    "barometer",
    "linearacceleration",
    "linearaccelerometer",
    "totalacceleration",
];

fn is_sensor(name: &str) -> bool {
    let name = fold(name).replace(['_', '-'], "");
    SENSORS.contains(&name.trim_end_matches("uncalibrated"))
}

/// Merges the files that differ only in their sensor: `walk/Gyroscope.csv`, or `walk_gyro.csv`. Those
/// that name none, such as `Location.csv`, join the `others`.
pub fn merge(found: Vec<Found>, root: &Path, others: &mut Vec<String>) -> Result<Vec<Found>> {
    let named: Vec<(&Found, String)> = found
        .iter()
        .filter_map(|found| Some((found, without_sensor(&found.path)?.1)))
        .collect();
    // One such word among other names is a class, as `accel` is beside `brake`.
    let has_several = named
        .iter()
        .any(|(_, sensor)| fold(sensor) != fold(&named[0].1));
    let is_alone = |(found, sensor): &(&Found, String)| {
        found.name() == sensor && found.path.len() > 1 && sensor.len() > "accel".len()
    };
    let rows = |found: &Found| found.recording.rows();
    let named_rows: usize = named.iter().map(|(found, _)| rows(found)).sum();
    let are_most =
        2 * named.len() > found.len() || 3 * named_rows > 2 * found.iter().map(rows).sum::<usize>();
    if !root.is_dir() || !are_most || !(has_several || named.iter().any(is_alone)) {
        return Ok(found);
    }
    let mut sessions = BTreeMap::<(Vec<String>, Option<String>), Vec<(String, Found)>>::new();
    for found in found {
        match without_sensor(&found.path) {
            Some((session, sensor)) => sessions
                .entry((session, found.said.class.clone()))
                .or_default()
                .push((sensor, found)),
            None => others.push(found.shown),
        }
    }
    let merged = |((mut path, _), sensors): ((Vec<String>, _), Vec<(String, Found)>)| {
        let (shown, said) = (sensors[0].1.shown.clone(), sensors[0].1.said.clone());
        let sensors = sensors
            .into_iter()
            .map(|(sensor, found)| (sensor, found.recording));
        let recording = aligned(text::name(&root.join(path.join("/"))), sensors.collect())?;
        if path.is_empty() {
            path.push(own_name(root).unwrap_or_default());
        }
        Ok(Found {
            recording,
            path,
            shown,
            said,
        })
    };
    sessions.into_iter().map(merged).collect()
}

/// The path of the recording that a sensor's file belongs to, and the sensor.
fn without_sensor(path: &[String]) -> Option<(Vec<String>, String)> {
    const GAPS: [char; 4] = ['_', '-', ' ', '.'];
    if let Some(place) = path.iter().rposition(|name| is_sensor(name)) {
        let mut rest = path.to_vec();
        let sensor = rest.remove(place);
        // A folder's name may come again in the names of its files.
        return Some((without_sensor(&rest).map_or(rest, |(rest, _)| rest), sensor));
    }
    let (name, folders) = path.split_last()?;
    let mut pieces: Vec<&str> = name.split_inclusive(GAPS).collect();
    let sensor = pieces.remove(
        pieces
            .iter()
            .rposition(|piece| is_sensor(piece.trim_end_matches(GAPS)))?,
    );
    let rest = pieces.concat().trim_end_matches(GAPS).to_owned();
    Some((
        [folders, &[rest]].concat(),
        sensor.trim_end_matches(GAPS).to_owned(),
    ))
}

/// All sensors at the times of the fastest, for as long as all of them ran.
fn aligned(file: String, mut sensors: Vec<(String, Recording)>) -> Result<Recording> {
    if sensors.len() == 1 {
        return Ok(sensors.remove(0).1);
    }
    // The first of those that are about as fast, so that every recording of a set picks the same.
    let most = sensors
        .iter()
        .map(|(_, sensor)| sensor.rows())
        .max()
        .unwrap_or(0);
    let leader = sensors
        .iter()
        .position(|(_, sensor)| 10 * sensor.rows() >= 9 * most)
        .unwrap_or(0);
    let untimed = sensors.iter().find(|(_, sensor)| sensor.times.is_empty());
    let is_timed = untimed.is_none();
    if let Some((_, sensor)) = untimed {
        ensure!(
            sensors.iter().all(|(_, sensor)| sensor.rows() == most),
            "{file}: its sensors' files differ in length, and no column of {} rises as a clock does; add one, or cut them to one length",
            sensor.heading.file
        );
    }
    let clocks: Vec<Vec<(f64, usize)>> = sensors
        .iter()
        .map(|(_, sensor)| ticks(sensor, is_timed))
        .collect();
    let within = |time: &f64| {
        clocks.iter().all(|clock| {
            clock
                .first()
                .zip(clock.last())
                .is_some_and(|(first, last)| (first.0..=last.0).contains(time))
        })
    };
    let times: Vec<f64> = clocks[leader]
        .iter()
        .map(|tick| tick.0)
        .filter(within)
        .collect();
    ensure!(
        2 * times.len() > sensors[leader].1.rows(),
        "{file}: its sensors' clocks hardly overlap; give files that were recorded together, with one clock"
    );

    let (mut heading, mut channels, rate) = (
        Heading {
            file,
            has_header: true,
            ..Heading::default()
        },
        Vec::new(),
        sensors[leader].1.rate,
    );
    let leading = &sensors[leader].1;
    let (labelling, group_column) = (leading.labelling, leading.group_column.clone());
    let rows = clocks[leader].iter().filter(|tick| within(&tick.0));
    let owners: Vec<usize> = rows
        .map(|&(_, row)| {
            leading
                .stretches
                .partition_point(|stretch| stretch.rows.end <= row)
        })
        .collect();
    let stretches = owners.chunk_by(|a, b| a == b).scan(0, |end, run| {
        Some(Stretch {
            rows: std::mem::replace(end, *end + run.len())..*end,
            ..leading.stretches[run[0]].clone()
        })
    });
    let stretches = stretches.collect();
    for ((sensor, mut recording), clock) in sensors.into_iter().zip(&clocks) {
        heading.notes.append(&mut recording.heading.notes);
        let columns = recording.heading.names.iter().zip(recording.series);
        for (name, series) in columns.filter_map(|(name, series)| {
            Some((name, series.filter(|series| series.doubt.is_none())?))
        }) {
            let values = series.values.map_err(anyhow::Error::new)?;
            heading.names.push(format!("{sensor} {name}"));
            channels.push(
                times
                    .iter()
                    .map(|&time| value_at(time, clock, &values))
                    .collect(),
            );
        }
    }
    ensure!(
        !channels.is_empty(),
        "{} has no columns to learn from",
        heading.file
    );
    Ok(Recording {
        stretches,
        labelling,
        group_column,
        ..Recording::plain(Form::Sensors, heading, channels, rate)
    })
}

/// The time and the row of each sound line, in the order of time.
fn ticks(sensor: &Recording, is_timed: bool) -> Vec<(f64, usize)> {
    let sound = (0..sensor.rows()).filter(|row| sensor.marks.damaged.binary_search(row).is_err());
    let ticks = sound.map(|row| {
        (
            if is_timed {
                sensor.times[row]
            } else {
                row as f64
            },
            row,
        )
    });
    let mut ticks: Vec<_> = ticks.filter(|tick| tick.0.is_finite()).collect();
    ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
    ticks
}

/// On the straight line between the readings either side.
fn value_at(time: f64, clock: &[(f64, usize)], values: &[f64]) -> f64 {
    let next = clock.partition_point(|tick| tick.0 < time);
    let ((end, after), (start, before)) = (clock[next], clock[next.saturating_sub(1)]);
    if end == time {
        return values[after];
    }
    values[before] + (values[after] - values[before]) * (time - start) / (end - start)
}
