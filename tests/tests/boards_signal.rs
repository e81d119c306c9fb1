//! Features and streams on boards: their bytes, and what they cost.

use std::fs;

use end_to_end::{Run, board, firmware, mfld, workspace};
use firmware::launcher::listen::{Subject, follow};
use firmware::launcher::{Image, Machine, families};
use firmware::protocol::{Manner, event_bytes};
use host::boards::costs::Price;
use host::dataset::synthetic::{PUNCH, REST, WAVE, write_tutorial};
use host::dataset::{ReadOptions, units};
use host::model::ModelFile;
use mfld::field::{Families, Family, Window, WindowShape};
use mfld::{Number, NumberKind};
use tempfile::TempDir;

const M4F: &str = "mps2-an386";

fn has_the_features_of_the_pc<N: Number>(image: &Image) {
    // The fine and the coarse families, with the longest frames and the shortest.
    for (channels, usual) in [(1, 600), (3, 100), (6, 10)] {
        let shape = WindowShape::new(channels, usual).with_features(Families::ALL);
        let mut recordings =
            [usual, 3, 2 * usual + 1].map(|rows| families::noise::<N>(channels * rows));
        // Full scale, where a sum would first overflow.
        for (index, reading) in recordings[2]
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| index % 5 < 2)
        {
            *reading = N::from_f32(if index % 5 == 0 { 32767.0 } else { -32768.0 }, 0);
        }
        let (mut memory, mut expected) = (vec![0; shape.words::<N>()], Vec::new());
        let mut window = Window::<N>::new(shape, &mut memory).unwrap();
        for readings in &recordings {
            window.restart(readings.len() / channels).unwrap();
            let features = window.push_rows(&mut &readings[..]).unwrap().unwrap();
            expected.extend_from_slice(bytemuck::cast_slice::<N, u8>(features));
        }
        for manner in [Manner::Push, Manner::PushRows] {
            let outcome = follow(
                Machine::new(image).unwrap(),
                Subject::Window(shape),
                manner,
                &recordings,
            );
            assert!(
                outcome.unwrap().answers == expected,
                "{} {shape:?} {manner:?}",
                image.board.name
            );
        }
    }
}

fn has_the_events_of_the_pc<N: Number>(image: &Image, folder: &TempDir) {
    let file = ModelFile::open(&folder.path().join(N::KIND.name())).unwrap();
    let logs = file
        .description
        .logs(&folder.path().join("stream.csv"), &ReadOptions::default())
        .unwrap();
    let mut memory = Vec::new();
    let model = file.model::<N>(&mut memory).unwrap();
    let events = logs
        .iter()
        .flat_map(|log| host::evaluate::events::find(&model, log, None).unwrap());
    let expected: Vec<[u8; 32]> = events.map(|event| event_bytes(&event)).collect();
    assert!(expected.len() >= 3);
    let readings = logs
        .iter()
        .map(|log| units::readings::<N>(file.description.row().1, &log.values));
    let outcome = follow(
        Machine::new(image).unwrap(),
        Subject::Model(&file),
        Manner::Stream,
        &readings.collect::<Vec<_>>(),
    );
    let found = outcome.unwrap().answers;
    // An `f32` network's last bits, and so the probability's, depend on its kernels.
    let len = if N::KIND == NumberKind::I16 { 32 } else { 24 };
    let found: Vec<&[u8]> = found.chunks(32).map(|event| &event[..len]).collect();
    assert_eq!(
        found,
        expected
            .iter()
            .map(|event| &event[..len])
            .collect::<Vec<_>>(),
        "{}",
        image.board.name
    );
}

/// The tutorial's recordings, a stream of such, and a model of each number type that is named after it.
fn trained(options: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    write_tutorial(folder.path()).unwrap();
    let text = [REST, WAVE, REST, PUNCH, REST]
        .map(|gesture| gesture.recording(3, 9))
        .concat();
    let header = text.lines().next().unwrap();
    let rows = text.lines().filter(|line| ![header, ""].contains(line));
    let lines: Vec<&str> = [header].into_iter().chain(rows).collect();
    fs::write(folder.path().join("stream.csv"), lines.join("\n")).unwrap();
    for number in ["f32", "i16"] {
        let line = format!(
            "train gestures --particles 16 --steps 300 --number {number} --out {number} {options}"
        );
        mfld!().current_dir(&folder).words(&line).succeeds();
    }
    folder
}

#[test]
fn every_family_and_the_stream_give_the_bytes_of_the_pc() {
    let folder = trained("--features bands,moments");
    for name in ["microbit", M4F, "virt"] {
        let image = Image::build(board(name), "signal", &[]).unwrap();
        has_the_features_of_the_pc::<i16>(&image);
        has_the_features_of_the_pc::<f32>(&image);
        has_the_events_of_the_pc::<i16>(&image, &folder);
        if image.board.has_fpu() {
            has_the_events_of_the_pc::<f32>(&image, &folder);
        }
    }
}

/// In the order of the rows of `families`.
fn prices(number: NumberKind) -> Vec<Price> {
    let own = Family::ALL.iter().map(|&family| Price::of(family, number));
    [Price::base(number), Price::spectra(number)]
        .into_iter()
        .chain(own)
        .collect()
}

#[test]
fn the_prices_are_the_measured_cycles_and_the_documented_ones() {
    let image = Image::build(board(M4F), "signal", &[]).unwrap();
    for (number, measured) in [
        (NumberKind::F32, families::cycles::<f32>(&image)),
        (NumberKind::I16, families::cycles::<i16>(&image)),
    ] {
        let measured: Vec<u64> = measured.unwrap().iter().collect();
        let is_near = |(price, &cycles): (&Price, &u64)| {
            cycles.abs_diff(price.cycles as u64) <= 2 + cycles / 10
        };
        assert!(
            prices(number).iter().zip(&measured).all(is_near),
            "{number:?}: {measured:?}"
        );
    }

    let page = fs::read_to_string(workspace().join("docs/cycles.md"))
        .unwrap()
        .replace(',', "");
    for (float, integer) in prices(NumberKind::F32).iter().zip(prices(NumberKind::I16)) {
        let row = format!(
            " | {} | {} | {} | {} |",
            float.cycles, integer.cycles, float.flash_bytes, integer.flash_bytes
        );
        assert!(page.contains(&row), "docs/cycles.md lacks{row}");
    }
}

#[test]
fn a_constant_shape_links_only_its_families_and_takes_the_flash_of_their_prices() {
    let linked = |image: &Image| {
        let symbols = image.symbols().unwrap();
        let has = |module: &str| symbols.iter().any(|symbol| symbol.name.contains(module));
        let own = Families::ALL
            .iter()
            .filter(|family| has(&format!("families::{}::", family.name())));
        (
            own.fold(Families::NONE, Families::with),
            has("signal::frames::"),
        )
    };
    for (number, families) in [
        (NumberKind::I16, Families::LADDER),
        (NumberKind::I16, Families::ALL),
        (NumberKind::F32, Families::BANDS),
    ] {
        let (image, hears) = (
            Image::window(board(M4F), number, families).unwrap(),
            families.has(Family::Bands),
        );
        assert_eq!(linked(&image), (families, hears));
        let own = families.iter().map(|family| Price::of(family, number));
        let all = own
            .chain([Price::base(number)])
            .chain(hears.then(|| Price::spectra(number)));
        let priced: u64 = all.map(|price| price.flash_bytes as u64).sum();
        let measured =
            image.code_bytes().unwrap() + families::network_bytes(board(M4F), number).unwrap();
        // The base has the routines that any two families share, and one alone needs fewer.
        assert!(
            (priced * 3 / 4..priced * 21 / 20).contains(&measured),
            "{families:?}: {measured} against {priced}"
        );
    }
}

#[test]
fn six_channels_at_100_hz_take_under_a_tenth_of_a_micro_bit() {
    let folder = trained("--features statistics --window 119");
    let report = firmware!("microbit")
        .current_dir(&folder)
        .words("listen i16 stream.csv --json")
        .json();
    let [cycles, rows] = ["cycles", "rows"].map(|key| report["stream"][key].as_u64().unwrap());
    assert!(
        (1_000..16_000_000 / 100 / 10).contains(&(cycles / rows)),
        "{report}"
    );
}
