//! The core's problem generators.

use mfld::parity::{Parity, Spectrum, Split, mix, random_rotation};
use mfld::{Dataset, Error, Quantity, SignSamples};
use nalgebra::DMatrix;

fn draw(parity: Parity, seed: u64, split: Split, rows: usize) -> (Vec<u8>, Vec<u8>) {
    let (mut bits, mut labels) = (vec![0; rows * parity.row_bytes()], vec![0; rows]);
    let mut source = parity.rows(seed, split);
    source.fill(&mut bits, &mut labels).unwrap();
    (bits, labels)
}

fn rotation(seed: u64, dim: usize) -> DMatrix<f32> {
    let mut entries = vec![f32::NAN; dim * dim];
    random_rotation(seed, dim, &mut entries).unwrap();
    DMatrix::from_row_slice(dim, dim, &entries)
}

#[test]
fn the_label_is_the_product_of_the_support_and_no_pair_of_columns_is_related() {
    let (dim, rows, ones) = (19, 4000, [1f32; 19]);
    for support in [&[18][..], &[7, 8], &[16, 0, 9], &[1, 2, 3, 4]] {
        let (bits, labels) = draw(Parity::new(dim, support).unwrap(), 3, Split::Test, rows);
        let samples = SignSamples::new(&bits, &labels, &ones).unwrap();
        for (row, label) in labels.iter().enumerate() {
            let product: f32 = support.iter().map(|&j| samples.reading(row, j)).product();
            assert_eq!(product, f32::from(2 * label) - 1.0);
        }
        let signs = DMatrix::from_fn(rows, dim, |row, column| samples.reading(row, column));
        let signs = signs.insert_column(0, 1.0);
        let moments = signs.tr_mul(&signs) / rows as f32 - DMatrix::identity(dim + 1, dim + 1);
        assert!(moments.amax() < 4.5 / (rows as f32).sqrt());
    }
}

#[test]
fn rows_follow_the_seed_and_split_and_not_how_many_are_drawn_at_once() {
    let parity = Parity::new(40, &[0, 1]).unwrap();
    let (bits, _) = draw(parity, 1, Split::Training, 6);
    let mut source = parity.rows(1, Split::Training);
    for expected in bits.chunks(10) {
        let mut pair = [0; 10];
        source.fill(&mut pair, &mut [0; 2]).unwrap();
        assert_eq!(pair, expected);
    }
    for (seed, split) in [(2, Split::Training), (1, Split::Test)] {
        let (other, _) = draw(parity, seed, split, 6);
        assert!(other.chunks(5).all(|row| bits.chunks(5).all(|r| r != row)));
    }
}

#[test]
fn each_spectrum_has_the_sizes_of_its_definition() {
    let parity = Parity::new(16, &[5, 2]).unwrap();
    let scales = |spectrum| {
        let mut scales = [0.0; 16];
        parity.scales(spectrum, &mut scales).unwrap();
        scales
    };
    let mut expected = [0.25; 16];
    assert_eq!(scales(Spectrum::Isotropic), expected);
    expected[5] = 0.5;
    let (alpha, spikes) = (0.5, 1);
    assert_eq!(scales(Spectrum::Spiked { alpha, spikes }), expected);
    expected[2] = 0.5;
    assert_eq!(scales(Spectrum::Scaled { kappa: 2.0 }), expected);

    let variances = scales(Spectrum::PowerLaw { alpha }).map(|scale| scale * scale);
    assert!((variances.iter().sum::<f32>() - 1.0).abs() < 1e-6);
    assert!((variances[0] / variances[8] - 3.0).abs() < 1e-5);
}

#[test]
fn a_rotation_is_orthogonal_and_favours_no_direction() {
    let large = rotation(5, 60);
    assert!((large.tr_mul(&large) - DMatrix::identity(60, 60)).amax() < 1e-5);
    // In three dimensions, each entry is uniform from −1 to 1.
    let draws: Vec<_> = (0..2000).map(|seed| rotation(seed, 3)).collect();
    for entry in 0..9 {
        for (bound, expected) in [(-0.8, 0.1), (0.0, 0.5), (0.5, 0.75)] {
            let below = draws.iter().filter(|draw| draw[entry] < bound).count();
            assert!((below as f32 / 2000.0 - expected).abs() < 0.04);
        }
    }
}

#[test]
fn mixing_multiplies_by_the_matrix_and_not_its_transpose() {
    let mut readings = [0.0; 2];
    mix(&[1.0, 2.0, 0.0, 3.0], &[10.0, 1.0], &[0b01], &mut readings).unwrap();
    assert_eq!(readings, [8.0, -3.0]);
}

#[test]
fn impossible_problems_and_wrong_buffers_are_refused() {
    for support in [&[][..], &[8], &[1, 2, 1]] {
        assert_eq!(
            Parity::new(8, support),
            Err(Error::Setting(Quantity::Support))
        );
    }
    let parity = Parity::new(8, &[0]).unwrap();
    let (alpha, spikes) = (0.5, 2);
    for spectrum in [
        Spectrum::Scaled { kappa: 0.0 },
        Spectrum::Scaled { kappa: f32::NAN },
        Spectrum::Spiked { alpha, spikes },
        Spectrum::PowerLaw { alpha: -1.0 },
    ] {
        assert!(parity.scales(spectrum, &mut [0.0; 8]).is_err());
    }
    assert!(parity.scales(Spectrum::Isotropic, &mut [0.0; 7]).is_err());
    let mut rows = parity.rows(0, Split::Test);
    assert!(rows.fill(&mut [0; 3], &mut [0; 2]).is_err());
    assert!(random_rotation(0, 3, &mut [0.0; 8]).is_err());
    assert!(mix(&[1.0; 3], &[1.0; 2], &[0], &mut [0.0; 2]).is_err());
}
