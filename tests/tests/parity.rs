//! Boards generate a parity problem and solve it, with nothing from the host but κ and a seed.

use end_to_end::board;
use firmware::launcher::{Image, Machine};
use mfld::parity::{Parity, Split};

const SEED: u64 = 1;
/// As in the image.
const TEST_ROWS: usize = 1024;

fn solves_only_the_anisotropic_problem(name: &str) {
    let image = Image::build(board(name), "parity", &[]).unwrap();
    let run = |kappa: f32| -> (f32, Option<[u8; 3]>) {
        Machine::new(&image).unwrap().ask(&(kappa, SEED)).unwrap()
    };
    let ((anisotropic, last_row), (isotropic, _)) = (run(4.0), run(1.0));
    assert!(anisotropic >= 0.95, "{anisotropic}");
    assert!(isotropic < 0.65, "{isotropic}");

    let mut bits = [0; 3 * TEST_ROWS];
    let mut rows = Parity::new(24, &[0]).unwrap().rows(SEED, Split::Test);
    rows.fill(&mut bits, &mut [0; TEST_ROWS]).unwrap();
    assert_eq!(last_row.as_ref(), bits.last_chunk(), "the host's rows");
}

#[test]
fn an_arm_board_solves_a_parity() {
    solves_only_the_anisotropic_problem("mps2-an386");
}

#[test]
fn a_risc_v_board_solves_a_parity() {
    solves_only_the_anisotropic_problem("virt");
}
