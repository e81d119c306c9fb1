//! Words that say what a part of a path means.

use crate::read::names::fold;

const SENSORS: &[&str] = &[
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
const ACTIVITIES: &[&str] = &[
    "walk",
    "run",
    "jog",
    "sit",
    "stand",
    "lie",
    "jump",
    "fall",
    "idle",
    "rest",
    "wave",
    "punch",
    "shake",
    "upstairs",
    "downstairs",
    "stairs",
    "squat",
    "bike",
];
/// These make one class into several, as in `swipe_left` and `pump_fault`.
const QUALIFIERS: &[&str] = &[
    "left", "right", "up", "down", "in", "out", "forward", "back", "backward", "cw", "ccw", "on",
    "off", "open", "close", "closed", "fast", "slow", "high", "low", "mid", "medium", "light",
    "heavy", "soft", "hard", "small", "large", "big", "short", "long", "single", "double", "full",
    "half", "empty", "ok", "good", "bad", "normal", "healthy", "fault", "faulty", "broken", "worn",
    "new", "hot", "cold", "wet", "dry",
];

pub fn is_sensor(name: &str) -> bool {
    SENSORS.contains(
        &fold(name)
            .replace(['_', '-'], "")
            .trim_end_matches("uncalibrated"),
    )
}

/// Whether a name has a word such as "walk" or "sitting".
pub fn is_activity(name: &str) -> bool {
    let is_one = |word: &str| {
        ACTIVITIES.contains(&word) || (word.len() > 5 && word.ends_with("ing") && word != "bearing")
    };
    name.to_lowercase()
        .split(|c: char| !c.is_alphabetic())
        .any(is_one)
}

/// Whether a word is one such as "left" or "1200rpm".
pub fn is_qualifier(word: &str) -> bool {
    QUALIFIERS.contains(&fold(word).as_str())
        || (word.starts_with(|c: char| c.is_ascii_digit()) && word.ends_with(char::is_alphabetic))
}

/// Whether over half of `names` pass `test`.
pub fn mostly(names: &[impl AsRef<str>], test: impl Fn(&str) -> bool) -> bool {
    2 * names.iter().filter(|name| test(name.as_ref())).count() > names.len()
}
