//! Each layout of text gives the same data with another separator, encoding, line end, letter case or title.

use host::dataset::{Data, class_key};

use crate::tree::{ROWS, TAKES, Tree, lines};
use crate::*;

const CLASSES: [&str; 2] = ["démarrage", "pour"];

/// Files, and the arguments that they need. In them, a comma is only ever the separator.
type Layout = (&'static str, Vec<(String, String)>, &'static str);

/// For each take, a file's name and some of its text. A file starts with the `header`.
fn files(header: &str, part: impl Fn(&str, usize) -> (String, String)) -> Vec<(String, String)> {
    let mut files = std::collections::BTreeMap::new();
    for index in 0..2 * TAKES {
        let (name, text) = part(CLASSES[index / TAKES], index);
        *files.entry(name).or_insert(header.to_owned()) += &text;
    }
    files.into_iter().collect()
}

fn layouts() -> Vec<Layout> {
    let cells = |x: i16, y: i16| format!("{x}.25,{y}.5");
    let plain = |index| lines(index, |_, x, y| cells(x, y));
    let timed = |index| lines(index, |row, x, y| format!("{},{}", 20 * row, cells(x, y)));
    let labelled = |class: &str, index| timed(index).replace('\n', &format!(",{class}\n"));
    let named = |class: &str, index| plain(index).replace('\n', &format!(",{class}\n"));
    let (header, clocked) = ("côté,haut\n", "millis,côté,haut\n");
    let log = "millis,côté,haut,label\n";
    let sensor = |name: &str| {
        files(clocked, |class, index| {
            (format!("{class}/{name}.csv"), timed(index))
        })
    };
    vec![
        (
            "a.csv",
            files("côté,haut,label\n", |class, index| {
                ("a.csv".into(), named(class, index))
            }),
            "--table",
        ),
        (
            "a.csv",
            files("", |class, index| ("a.csv".into(), named(class, index))),
            "--table",
        ),
        (
            "a.csv",
            files(log, |class, index| ("a.csv".into(), labelled(class, index))),
            "--window 24",
        ),
        (
            "",
            files(log, |class, index| {
                (format!("{}.csv", index % 2), labelled(class, index))
            }),
            "--window 24",
        ),
        (
            "",
            files(header, |class, index| {
                (format!("{class}.csv"), plain(index) + "\n")
            }),
            "",
        ),
        (
            "",
            files("", |class, index| {
                (format!("{class}.txt"), plain(index) + "\n")
            }),
            "",
        ),
        (
            "",
            files(header, |class, index| {
                (format!("{class}.csv"), plain(index))
            }),
            "--window 24",
        ),
        (
            "",
            files(clocked, |class, index| {
                (format!("{class}/{index}.csv"), timed(index))
            }),
            "",
        ),
        (
            "",
            files(clocked, |class, index| {
                (format!("{class}_{index}.csv"), timed(index))
            }),
            "",
        ),
        (
            "",
            [sensor("Accelerometer"), sensor("Gyroscope")].concat(),
            "--window 24",
        ),
        (
            "",
            files("", |class, index| {
                (
                    format!("{class}.csv"),
                    plain(index).trim_end().replace('\n', ",") + "\n",
                )
            }),
            "",
        ),
        (
            "",
            files("", |class, index| {
                (
                    format!("{class}.txt"),
                    lines(index, |_, x, y| format!("côté:{x}.25,haut:{y}.5")) + "\n",
                )
            }),
            "",
        ),
    ]
}

type Variant = fn(&str) -> Vec<u8>;

const VARIANTS: [(&str, Variant); 14] = [
    ("semicolons", |text| text.replace(',', ";").into()),
    ("decimal commas", |text| {
        text.replace(',', ";").replace('.', ",").into()
    }),
    ("tabs", |text| text.replace(',', "\t").into()),
    ("bars", |text| text.replace(',', "|").into()),
    ("spaces", |text| text.replace(',', "   ").into()),
    ("padding", |text| text.replace(',', ", ").into()),
    ("a byte-order mark", |text| format!("\u{feff}{text}").into()),
    ("UTF-16", |text| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    }),
    ("a code page", |text| {
        encoding_rs::WINDOWS_1252.encode(text).0.into()
    }),
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("CR", |text| text.replace('\n', "\r").into()),
    ("capitals", |text| text.to_uppercase().into()),
    ("a title", |text| {
        format!("Bench run 4 of 12\n{text}").into()
    }),
    ("a title and a gap", |text| {
        format!("Exported on 3 May, 2024\n\n{text}").into()
    }),
];

/// All that training sees, but for letter case.
fn contents((name, files, arguments): &Layout, variant: Variant) -> Result<impl PartialEq + use<>> {
    let tree = Tree::new();
    files
        .iter()
        .for_each(|(name, text)| tree.write(name, variant(text)));
    let data = tree.data(name, arguments)?;
    let (schema, values, rate) = match &data {
        Data::Table(table) => (&table.schema, table.values.clone(), None),
        Data::Recordings(set, ..) => (&set.schema, set.examples.concat(), set.rate),
    };
    anyhow::ensure!(
        values.len() >= 4 * TAKES * ROWS && schema.classes.len() == 2,
        "rows are lost"
    );
    let names = names(schema)
        .into_iter()
        .chain(schema.classes.iter().map(String::as_str));
    let names = Vec::from_iter(names.map(class_key));
    Ok((
        names,
        values,
        rate,
        data.labels().to_vec(),
        data.groups().ids.clone(),
    ))
}

#[test]
fn every_layout_survives_every_variant() {
    let mut wrong = Vec::new();
    for layout in layouts() {
        let (name, text) = &layout.1[0];
        let sample = format!("{name}: {:?}", &text[..text.floor_char_boundary(40)]);
        let clean = contents(&layout, |text| text.into()).expect(&sample);
        for (variant, rewrite) in VARIANTS {
            match contents(&layout, rewrite) {
                Ok(own) if own == clean => {}
                Ok(_) => wrong.push(format!("{sample} differs with {variant}")),
                Err(error) => wrong.push(format!("{sample} with {variant}: {error}")),
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
