//! Each way of saving a table gives the clean table, or a message that names the option.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

/// Checks every form before it fails, with and without the header.
#[track_caller]
fn assert_clean<T: AsRef<[u8]>>(forms: impl IntoIterator<Item = T>) {
    let wrong = forms.into_iter().filter_map(|form| {
        let got = train(&form, "").map(|table| Table {
            notes: Vec::new(),
            ..table
        });
        let text = String::from_utf8_lossy(form.as_ref());
        (got.as_ref().ok() != Some(&clean()))
            .then(|| format!("{text}\n{:?}\n", got.map_err(|error| error.to_string())))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

fn european(text: &str) -> String {
    text.replace(',', ";").replace('.', ",")
}

fn dialects() -> Vec<String> {
    let mut forms = Vec::from(
        [
            ",", ";", "\t", "|", " ", ", ", " ; ", "    ", " \t", ",\t", ";\t",
        ]
        .map(|delimiter| CLEAN.replace(',', delimiter)),
    );
    forms.extend([
        european(CLEAN),
        european(CLEAN).replace(';', "\t"),
        european(CLEAN).replace(';', " "),
        each_line(|_, line| format!("\"{}\"", line.replace(',', "\",\""))),
        each_line(|_, line| format!("\"{}\"", line.replace(',', "\", \""))),
        each_line(|_, line| format!("\"{}\"", line.replace(',', "\",\"").replace('.', ","))),
        each_line(|_, line| line.split(',').map(|cell| format!("{cell:>9}")).collect()),
        each_line(|_, line| {
            line.split(',')
                .map(|cell| format!("{cell:>9}"))
                .collect::<Vec<_>>()
                .join(",")
        }),
        each_line(|_, line| format!("{line},")),
        each_line(|_, line| format!("{line},,,")),
        each_line(|_, line| format!(",{line}")),
        each_line(|_, line| european(line) + ";"),
        each_line(|index, line| format!("{line}{}", if index % 2 == 1 { "," } else { "" })),
    ]);
    forms
}

#[test]
fn delimiters_quotes_and_padding() {
    assert_clean(dialects());
}

#[test]
fn no_header() {
    for form in dialects() {
        let table = train(headless(&form), "").unwrap_or_else(|error| panic!("{form}{error}"));
        assert_eq!(
            (table.values, table.labels),
            (clean().values, clean().labels),
            "{form}"
        );
    }
}

#[test]
fn a_single_row_to_predict() {
    for form in dialects() {
        let lines: Vec<&str> = form.lines().collect();
        for text in [lines[..2].join("\n"), lines[1].to_owned()] {
            let table =
                predict(&text, &clean().schema).unwrap_or_else(|error| panic!("{text}\n{error}"));
            assert_eq!(table.values, [1.5, -2.25, 30.0], "{text}");
        }
    }
}

#[test]
fn line_ends_and_empty_rows() {
    assert_clean(
        ["\r\n", "\r", "\r\r\n", "\n\n", "\n,,,\n", "\n  \n"].map(|end| CLEAN.replace('\n', end)),
    );
    assert_clean([CLEAN.trim_end().to_owned(), format!("\n\n{CLEAN}\u{1a}")]);
}

#[test]
fn encodings() {
    let marked = format!("\u{feff}{CLEAN}");
    assert_clean([
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        encoding_rs::WINDOWS_1252.encode(CLEAN).0.into_owned(),
    ]);
    let western = encoding_rs::WINDOWS_1252.encode(CLEAN).0;
    assert_noted(&train(&western, "").unwrap().notes, "read as windows-1252");
    assert_refused(train(&western, "--encoding utf-8"), &["not valid UTF-8"]);
    let unmarked: Vec<u8> = CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_refused(train(&unmarked, ""), &["--encoding utf-16le"]);
    assert_eq!(train(&unmarked, "--encoding utf-16le").unwrap(), clean());
}

#[test]
fn separate_accents_and_colour_codes() {
    assert_clean([
        CLEAN.replace('é', "e\u{301}"),
        CLEAN.replacen('é', "e\u{301}", 1),
        CLEAN.replacen("walk", "\u{1b}[32mwalk\u{1b}[0m", 1),
        each_line(|_, line| format!("\u{1b}[0;32m{line}\u{1b}[0m")),
    ]);
}

#[test]
fn titles_comments_units_and_footers() {
    let titles = [
        "Bench results\n",
        "Bench results,,,\n,,,\n",
        "Exported on 3 May, 2024\nRate,100\n\n",
        "# rig 4, left arm\n# a,b,c,d\n",
        "// rig 4\n",
        "sep=,\n",
        "# ",
    ];
    assert_clean(titles.map(|title| format!("{title}{CLEAN}")));
    assert_clean(titles.map(|title| european(&format!("{title}{CLEAN}"))));
    assert_clean(
        ["# paused\n", "#9,9,9,run\n", "width,height,mass,label\n"]
            .map(|line| CLEAN.replace("2.5,", &format!("{line}2.5,"))),
    );
    assert_clean(
        ["mm,mm,g,\n", "[mm],[cm],[g],[-]\n", "---,---,---,---\n"]
            .map(|line| CLEAN.replace("label\n", &format!("label\n{line}"))),
    );
    assert_clean(
        [
            "\nEnd of report\n",
            "Total,12.625,4394,\n",
            "7.125,12.625,4394,Total\n",
            "(6 rows)\n",
        ]
        .map(|line| format!("{CLEAN}{line}")),
    );
    assert_noted(
        &train(format!("{CLEAN}Total,1,2,\n"), "").unwrap().notes,
        "line 8",
    );
}

#[test]
fn spellings_of_numbers() {
    assert_clean([
        CLEAN.replace('-', "−"),
        CLEAN.replace("0.", "."),
        CLEAN.replace("1.5", "+1.50"),
        CLEAN.replace("1200", "1.2E+03"),
        CLEAN.replace("1200", "\"1,200\""),
        CLEAN.replace("1200", "\"1,200.00\""),
        CLEAN.replace("1200", "1'200"),
        CLEAN.replace("1200", "0x4B0"),
        european(CLEAN).replace("1200", "1.200"),
        european(CLEAN).replace("1200", "1\u{202f}200,0"),
    ]);
    assert_eq!(
        train("on,label\nTRUE,a\nfalse,b\n", "").unwrap().values,
        [1.0, 0.0]
    );
}

#[test]
fn a_mark_that_could_group_thousands_needs_an_option() {
    for (text, point, comma) in [
        ("x;y;label\n1,234;5;a\n7;6;b\n", 1234.0, 1.234),
        ("x;y;label\n1.234;5;a\n7;6;b\n", 1.234, 1234.0),
    ] {
        assert_refused(train(text, ""), &["line 2", "\"x\"", "--decimal"]);
        assert_eq!(train(text, "--decimal point").unwrap().values[0], point);
        assert_eq!(train(text, "--decimal comma").unwrap().values[0], comma);
    }
    assert_eq!(
        train("x,label\n1.234,a\n7,b\n", "").unwrap().values[0],
        1.234
    );
    assert_refused(train(CLEAN, "--decimal comma"), &["\"1.5\"", "--decimal"]);
}

#[test]
fn numbers_as_column_names() {
    for header in ["0,1,2,3", "0,1,2,label", "400,410,420,class"] {
        let table = train(format!("{header}\n{}", headless(CLEAN)), "").unwrap();
        assert_eq!(table.values, clean().values, "{header}");
    }
    let rows = headless(CLEAN).repeat(2);
    let text = format!("400,410,420,species\n{rows}");
    assert_refused(train(&text, ""), &["line 1", "--header"]);
    assert_eq!(train(&text, "--header no").unwrap().rows(), 13);
    let table = train(&text, "--header yes").unwrap();
    assert_eq!(table.rows(), 12);
    assert_eq!(
        predict("400,410,420\n1,2,3\n", &table.schema)
            .unwrap()
            .values,
        [1.0, 2.0, 3.0]
    );
}

#[test]
fn labels_that_differ_in_case_spacing_or_number_format() {
    let table = train(
        "x,label\n1,Sit Down\n2,sit  down\n3,Sit Down\n4,SITDOWN\n5,run\n",
        "",
    )
    .unwrap();
    assert_eq!(table.schema.classes, ["run", "Sit Down"]);
    assert_eq!(table.labels, [1, 1, 1, 1, 0]);
    assert_noted(&table.notes, "one class");
    let table = train("x,label\n5,1.0\n2,1\n7,-1.000000e+00\n", "").unwrap();
    assert_eq!(table.schema.classes, ["-1", "1"]);
}

#[test]
fn classes_are_in_natural_order_whatever_the_rows() {
    let sorted = ["-2", "-1", "2", "10", "Fault 2", "fault 10", "idle"];
    for turn in 0..sorted.len() {
        let mut labels = sorted;
        labels.rotate_left(turn);
        let rows: String = labels
            .iter()
            .map(|label| format!("0.5,{label}\n"))
            .collect();
        assert_eq!(
            train(format!("x,label\n{rows}"), "")
                .unwrap()
                .schema
                .classes,
            sorted
        );
    }
}

#[test]
fn empty_cells_take_the_training_mean() {
    let table = train("x,y,label\n1,,a\n,4,b\n5,8,a\n", "").unwrap();
    assert_eq!(table.values, [1.0, 6.0, 3.0, 4.0, 5.0, 8.0]);
    assert_noted(&table.notes, "2 empty cells");
    assert_eq!(
        predict("x,y\n,100\n50,\n", &table.schema).unwrap().values,
        [3.0, 100.0, 50.0, 6.0]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_table_survives_any_dialect(
        (width, quarters) in (1..7usize, 2..40usize).prop_flat_map(|(width, rows)| (Just(width), prop::collection::vec(-4000..4000, width * rows))),
        (delimiter, mark) in prop::sample::select(&[(",", "."), (", ", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ","), (" ", "."), (",\t", "."), ("; ", ","), ("|", ",")][..]),
        labels in prop::sample::select(&[["0", "1"], ["off", "on"], ["\"sit down\"", "\"stand up\""]][..]),
        header: bool,
        decimals in prop::option::of(Just(2usize)),
    ) {
        let values: Vec<f64> = quarters.iter().map(|&quarters| f64::from(quarters) / 4.0).collect();
        let mut text = String::new();
        if header {
            text.extend((0..width).map(|column| format!("x{column}{delimiter}")));
            text += "kind\n";
        }
        for (row, label) in values.chunks(width).zip(labels.iter().cycle()) {
            text.extend(row.iter().map(|value| decimals.map_or(value.to_string(), |n| format!("{value:.n$}")).replace('.', mark) + delimiter));
            text += &format!("{label}\n");
        }
        let got = train(&text, "").map(|table| table.values).map_err(|error| error.to_string());
        prop_assert_eq!(got, Ok(values), "{}", text);
    }

    #[test]
    fn any_text_is_read_whole_or_refused(text in "([-0-9]{1,2}[,;]|[,;\n\r\t \"#.:eé]|\n|label|id|Total){0,60}") {
        for table in [train(&text, ""), eval(&text, &clean().schema)].into_iter().flatten() {
            prop_assert!(table.values.iter().all(|value| value.is_finite()));
            prop_assert_eq!(table.values.len(), table.labels.len() * table.schema.columns.len());
            prop_assert!(table.labels.iter().all(|&label| usize::from(label) < table.schema.classes.len()));
        }
    }
}
