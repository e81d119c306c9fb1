//! What images are proved not to do, each proof with a control that shows it can fail.

use end_to_end::board;
use firmware::launcher::{Image, Machine};
use mfld::NumberKind;

/// Between them, these boards have every target and back end.
const DISTINCT_BOARDS: [&str; 7] = [
    "mps2-an386",
    "microbit",
    "lm3s6965evb",
    "mps3-an547",
    "sifive-e",
    "virt",
    "virt-v",
];

fn link_error(name: &str, image: &str) -> String {
    let built = Image::build(board(name), image, &[]);
    built.err().expect("it must not link").to_string()
}

#[test]
fn no_call_of_the_cores_api_can_panic_allocate_or_use_f64() {
    prove_no_panic(&DISTINCT_BOARDS[..1]);
}

#[test]
#[ignore = "each board takes over half a minute to link"]
fn nor_can_any_with_the_other_targets_and_back_ends() {
    prove_no_panic(&DISTINCT_BOARDS[1..]);
}

fn prove_no_panic(boards: &[&str]) {
    for name in boards {
        let image = Image::build(board(name), "no_panic", &["link-only"]).unwrap();
        // An optimiser that had thrown the calls away would prove nothing.
        assert!(image.code_bytes().unwrap() > 20_000, "{name}");
        assert_eq!(routines(&image, is_forbidden), [""; 0], "{name}");
    }
}

#[test]
fn one_unchecked_index_fails_that_proof() {
    for name in ["mps2-an386", "virt"] {
        let error = link_error(name, "may_panic");
        assert!(
            error.contains("undefined symbol: a_panic_is_reachable"),
            "{error}"
        );
    }
}

#[test]
fn a_static_shape_that_does_not_fit_fails_to_link() {
    for name in ["microbit", "sifive-e"] {
        let error = link_error(name, "too_big");
        assert!(error.contains("will not fit in region 'RAM'"), "{error}");
    }
    Image::build(board("mps2-an386"), "too_big", &[]).unwrap();
}

/// The names in `image` for which `is_wanted` holds.
fn routines(image: &Image, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let names = image
        .symbols()
        .unwrap()
        .into_iter()
        .map(|symbol| symbol.name);
    names.filter(|name| is_wanted(name)).collect()
}

/// Whether this is a support routine for `float`, which Arm's ABI calls `letter` and GCC's `mode`.
fn is_float_routine(name: &str, float: &str, letter: char, mode: &str) -> bool {
    if let Some(name) = name.strip_prefix("__aeabi_") {
        return name.trim_start_matches('c').starts_with(letter)
            || name.ends_with(&format!("2{letter}"));
    }
    let is_builtin = name.starts_with("__") && !name[2..].contains('_');
    (is_builtin && name.contains(mode))
        || (name.contains("compiler_builtins") && name.contains(float))
}

fn is_f32_routine(name: &str) -> bool {
    is_float_routine(name, "::float::", 'f', "sf")
}

fn is_f64_routine(name: &str) -> bool {
    is_float_routine(name, "f64", 'd', "df")
}

fn is_allocator(name: &str) -> bool {
    name.contains("__rust_alloc")
        || name.starts_with("alloc::")
        || ["malloc", "_sbrk"].contains(&name)
}

fn is_forbidden(name: &str) -> bool {
    is_f64_routine(name) || is_allocator(name)
}

#[test]
fn the_routines_are_recognised_by_name() {
    for name in [
        "__aeabi_dmul",
        "__aeabi_f2d",
        "__aeabi_cdcmple",
        "__muldf3",
        "__extendsfdf2",
        "__fixdfsi",
    ] {
        assert!(is_f64_routine(name), "{name}");
    }
    for name in [
        "__aeabi_fadd",
        "__aeabi_ui2f",
        "__mulsf3",
        "__floatsisf",
        "__ltsf2",
    ] {
        assert!(is_f32_routine(name) && !is_f64_routine(name), "{name}");
    }
    assert!(is_allocator("__rustc::__rust_alloc"));
}

#[test]
fn no_image_holds_an_allocator_or_an_f64_routine() {
    for name in DISTINCT_BOARDS {
        for image in ["float", "integer"] {
            let built = Image::build(board(name), image, &[]).unwrap();
            let found = routines(&built, is_forbidden);
            assert!(found.is_empty(), "{name}'s {image} image holds {found:?}");
        }
    }
}

#[test]
fn integer_images_link_no_soft_float_routine() {
    for name in ["microbit", "lm3s6965evb", "sifive-e"] {
        let found = |number| {
            routines(
                &Image::trainer(board(name), number).unwrap(),
                is_f32_routine,
            )
        };
        assert_eq!(found(NumberKind::I16), [""; 0], "{name}");
        assert!(
            !found(NumberKind::F32).is_empty(),
            "{name}: the control found nothing"
        );
    }
}

#[test]
fn integer_features_and_streams_link_no_soft_float_routine() {
    // It has every family, the stream and the learner.
    let image = Image::build(board("microbit"), "serve_integer", &[]).unwrap();
    for part in ["families::bands", "families::moments", "signal::stream"] {
        assert!(
            !routines(&image, |name| name.contains(part)).is_empty(),
            "{part}"
        );
    }
    assert_eq!(routines(&image, is_f32_routine), [""; 0]);
}

#[test]
fn an_integer_gauge_links_no_soft_float_routine() {
    let image = Image::build(board("microbit"), "gauge_integer", &[]).unwrap();
    assert!(!routines(&image, |name| name.contains("cholesky")).is_empty());
    assert_eq!(routines(&image, is_f32_routine), [""; 0]);
}

#[test]
fn a_detector_links_no_network_and_no_trainer() {
    let parts = [
        "mfld::network::strip",
        "mfld::model::body",
        "mfld::train::",
        "mfld::kernels::",
    ];
    let found = |image: &str, part: &str| {
        let image = Image::build_small(board("microbit"), image).unwrap();
        routines(&image, |name| name.contains(part))
    };
    for part in parts {
        assert_eq!(found("detect_integer", part), [""; 0]);
        assert!(
            !found("learn_integer", part).is_empty(),
            "the control has no {part}"
        );
    }
    // Nor does a classifier with no centres link what only a detector needs.
    assert!(!found("detect_integer", "novelty::cluster").is_empty());
    assert_eq!(found("learn_integer", "novelty::cluster"), [""; 0]);
}

#[test]
fn each_kind_of_crash_ends_the_run_with_its_cause() {
    crash_on(["microbit", "mps2-an386", "virt"].map(board));
}

#[test]
#[ignore = "builds an image for every board"]
fn so_it_does_on_every_board() {
    crash_on(host::boards::ALL);
}

fn crash_on(boards: impl IntoIterator<Item = &'static host::boards::Board>) {
    for board in boards {
        let image = Image::build(board, "crashes", &[]).unwrap();
        let run = |crash: &str| Machine::new(&image).unwrap().ask::<()>(&crash);
        run("nothing").unwrap();
        let crashes = [
            ("overflow", "the stack overflowed"),
            ("fault", "the processor faulted"),
            ("overread", "the processor faulted"),
            ("panic", "the image panicked"),
            ("register", "the image gave up"),
        ];
        let with_fpu = board
            .has_fpu()
            .then_some(("float register", "the image gave up"));
        for (crash, cause) in crashes.into_iter().chain(with_fpu) {
            let error = format!("{:#}", run(crash).expect_err(crash));
            assert!(error.contains(cause), "{crash}: {error}");
        }
    }
}
