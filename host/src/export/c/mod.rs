//! A model as one C99 file: declarations, constant data, and the code that runs it.
//!
//! The fixed parts are the files beside this one, where `$name` and `$NAME` stand for the prefix.
//! Users' names appear only in string literals, and are added after those are filled in.

use std::fmt::Write;
use std::path::Path;

use mfld::frozen::{Column, Frozen, TANH};
use mfld::{Number, NumberKind};

use super::network::{Network, items};

/// How a number type is written in C.
pub trait Spelling: Number {
    const TYPE: &str;
    const COLUMN_FIELDS: &str;
    /// Everything that computes.
    const CODE: &str;

    fn literal(self) -> String;
    fn column_literal(column: &Column<Self>) -> String;
    /// The constants that only this type has.
    fn constants(frozen: &Frozen<'_, Self>) -> String;
}

impl Spelling for f32 {
    const TYPE: &str = "float";
    const COLUMN_FIELDS: &str = "float center, gain, limit, knee;";
    const CODE: &str = include_str!("float.c.in");

    fn literal(self) -> String {
        format!("{self:?}f")
    }

    fn column_literal(column: &Column<Self>) -> String {
        braced([column.center, column.gain, column.limit, column.knee].into_iter())
    }

    fn constants(frozen: &Frozen<'_, Self>) -> String {
        let mut text = format!("static const float $name_gain = {:?}f;\n", frozen.gain);
        if !frozen.mixing.is_empty() {
            text += "#define $NAME_HAS_MIXING\n";
            let entries = frozen.mixing.iter().map(|entry| entry.literal());
            text += &array("static const float $name_mixing[]", entries);
        }
        text
    }
}

impl Spelling for i16 {
    const TYPE: &str = "int16_t";
    const COLUMN_FIELDS: &str = "int16_t center, limit; uint8_t fraction, gain, shift, knee;";
    const CODE: &str = include_str!("integer.c.in");

    fn literal(self) -> String {
        self.to_string()
    }

    fn column_literal(column: &Column<Self>) -> String {
        let bytes = [column.fraction, column.gain, column.shift, column.knee].map(i16::from);
        braced(
            [column.center, column.limit as i16]
                .into_iter()
                .chain(bytes),
        )
    }

    fn constants(frozen: &Frozen<'_, Self>) -> String {
        let table = TANH.iter().map(i16::to_string);
        format!("static const uint32_t $name_gain = {}u;\n", frozen.gain)
            + &array("static const int16_t $name_tanh_table[]", table)
    }
}

pub fn source<N: Spelling>(network: &Network<'_, N>, out: &Path) -> String {
    let name = prefix(out);
    let is_header = out.extension().is_none_or(|extension| extension != "c");
    let fill = |template: &str| {
        network
            .fill(template)
            .replace("$linkage ", if is_header { "static inline " } else { "" })
            .replace("$number", N::TYPE)
            .replace("$value", network.units().map_or(N::TYPE, |_| "double"))
            .replace(
                "$one",
                if N::KIND == NumberKind::I16 {
                    "8192"
                } else {
                    "1.0f"
                },
            )
            .replace("$NAME", &name.to_ascii_uppercase())
            .replace("$name", &name)
    };
    let names = |what: &str, names: &mut dyn Iterator<Item = &str>| {
        let declaration = format!("static const char *const {name}_{what}_names[]");
        array(&declaration, names.map(string_literal))
    };
    let entry = match network.window_rows() {
        None => include_str!("table.c.in"),
        Some(_) => include_str!("window.c.in"),
    };
    let (declarations, definitions) = entry.split_once("$definitions\n").unwrap_or_default();
    [
        fill(include_str!("head.c.in")),
        fill(declarations),
        names("class", &mut network.class_names()),
        names("column", &mut network.column_names()),
        fill(&data(network)),
        fill(N::CODE),
        fill(include_str!("shared.c.in")),
        fill(definitions),
        "#endif\n".to_owned(),
    ]
    .join("\n")
}

fn data<N: Spelling>(network: &Network<'_, N>) -> String {
    let frozen = &network.frozen;
    let mut text = format!(
        "#define $NAME_PARTICLES {}\n#define $NAME_OUTPUTS {}\n\n",
        network.particles, frozen.outputs
    );
    if let Some(units) = network.units() {
        text += "#define $NAME_HAS_UNITS\n/* reading = (value - origin) / step */\n";
        text += &array(
            "static const struct { double origin, step; } $name_units[]",
            (units.iter()).map(|unit| format!("{{{:?}, {:?}}}", unit.origin, unit.step)),
        );
    }
    text += &array(
        &format!(
            "static const struct $name_column {{ {} }} $name_columns[]",
            N::COLUMN_FIELDS
        ),
        frozen.columns.iter().map(N::column_literal),
    );
    let particles = || 0..network.particles;
    text += &array(
        "static const $number $name_weights[$NAME_PARTICLES][$NAME_INPUTS + 1]",
        particles().map(|particle| braced(network.weights(particle))),
    );
    text += &array(
        "static const $number $name_heads[$NAME_PARTICLES][$NAME_OUTPUTS]",
        particles().map(|particle| braced(network.heads(particle))),
    );
    for (what, value) in [("share", frozen.share), ("offset", frozen.offset)] {
        let value = value.literal();
        _ = writeln!(text, "static const $number $name_{what} = {value};");
    }
    text + &N::constants(frozen)
}

fn array(declaration: &str, entries: impl Iterator<Item = String>) -> String {
    format!("{declaration} = {{{}}};\n", items(entries))
}

/// A short list on one line, or a long one on lines of its own.
fn braced<N: Spelling>(numbers: impl Iterator<Item = N>) -> String {
    let lines = items(numbers.map(N::literal));
    let inside = lines.trim().trim_end_matches(',');
    format!("{{{}}}", inside.replace('\n', "\n "))
}

/// Plain ASCII, whatever the compiler's character set. An octal escape ends after three digits,
/// where a hexadecimal one would swallow the next letter, and `?` could start a trigraph.
fn string_literal(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

/// The file's stem as an identifier.
fn prefix(out: &Path) -> String {
    let stem = out.file_stem().unwrap_or_default().to_string_lossy();
    let mut words: Vec<&str> = stem
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let starts_well = |word: &&str| word.starts_with(|c: char| c.is_ascii_alphabetic());
    if !words.first().is_some_and(starts_well) {
        words.insert(0, "model");
    }
    words.join("_").to_ascii_lowercase()
}
