//! The images for real chips, run with semihosting off and read as a debug probe would read them.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use end_to_end::{Run, board, mfld, text};
use firmware::launcher::{Image, Machine, Running, decode_log};

/// A guard against a hang, far above the second that a run takes.
const MOST_POLLS: usize = 1200;
const POLL_PERIOD: Duration = Duration::from_millis(100);

/// Where the first channel's buffer and write offset lie in an RTT control block.
const BUFFER_POINTER: u32 = 28;
const WRITE_OFFSET: u32 = 36;

/// Runs `image` until its RTT log holds `last_line`, and returns the log.
fn rtt_log(image: &Image, last_line: &str) -> String {
    let block = image.address("_SEGGER_RTT").unwrap() as u32;
    let mut machine = Machine::new(image).unwrap();
    // By the PC's clock, a busy PC delivers the timer's interrupt late, and the count runs backwards.
    let qemu = machine
        .qemu()
        .words("-icount shift=0 -serial null -qmp stdio");
    let mut qemu = Running(
        qemu.stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let mut input = qemu.0.stdin.take().unwrap();
    let mut lines = BufReader::new(qemu.0.stdout.take().unwrap()).lines();
    let mut execute = |command: serde_json::Value| {
        writeln!(input, "{command}").unwrap();
        let mut lines = lines.by_ref().map(Result::unwrap);
        let reply = lines.find(|line| line.contains(r#""return""#) || line.contains(r#""error""#));
        assert!(
            reply.as_ref().is_some_and(|reply| reply.contains("return")),
            "{reply:?}"
        );
    };
    execute(serde_json::json!({"execute": "qmp_capabilities"}));
    let mut read = |address: u32, bytes: u32| {
        let arguments = serde_json::json!({"val": address, "size": bytes, "filename": "memory"});
        execute(serde_json::json!({"execute": "memsave", "arguments": arguments}));
        machine.read(c"memory").unwrap()
    };

    let mut log = String::new();
    for _ in 0..MOST_POLLS {
        let [buffer, written] = [BUFFER_POINTER, WRITE_OFFSET]
            .map(|field| u32::from_le_bytes(read(block + field, 4).try_into().unwrap()));
        log.clear();
        decode_log(image, &read(buffer, written)[..], |line| {
            log += &(line + "\n")
        })
        .unwrap();
        if log.contains(last_line) {
            return log;
        }
        thread::sleep(POLL_PERIOD);
    }
    panic!("the log never came to {last_line:?}:\n{log}");
}

#[test]
fn the_hardware_image_checks_and_times_its_kernels_without_semihosting() {
    // One of each architecture. The longer run has the rest.
    ["netduinoplus2", "sifive-e"]
        .into_iter()
        .for_each(check_and_time);
}

#[test]
#[ignore = "builds an image for every board"]
fn so_does_every_boards() {
    host::boards::ALL
        .iter()
        .for_each(|board| check_and_time(board.name));
}

fn check_and_time(name: &str) {
    let log = rtt_log(
        &Image::build(board(name), "hardware", &["hardware"]).unwrap(),
        "done",
    );
    let numbers = 1 + usize::from(board(name).has_fpu());
    assert_eq!(log.matches("conforms").count(), numbers, "{name}: {log}");
    assert_eq!(
        log.matches("cycles a sample").count(),
        numbers,
        "{name}: {log}"
    );
}

/// Boots a serving image for a real chip, and gives `talk` the start of a command for it.
/// Returns QEMU's log of accesses to the parts that it does not model.
#[cfg(unix)]
fn serve(name: &str, image: &str, talk: impl FnOnce(&dyn Fn(&str) -> Command)) -> String {
    let image = Image::build(board(name), image, &["hardware"]).unwrap();
    let mut machine = Machine::new(&image).unwrap();
    machine.connect_uart("pty");
    // QEMU's nRF51 reads its port only when something else wakes its event loop.
    let qemu = machine
        .qemu()
        .words("-monitor stdio -d unimp -D unmodelled")
        .stdin(Stdio::piped());
    let mut qemu = Running(qemu.stdout(Stdio::piped()).spawn().unwrap());
    let mut monitor = qemu.0.stdin.take().unwrap();
    thread::spawn(move || {
        while writeln!(monitor).is_ok() {
            thread::sleep(POLL_PERIOD);
        }
    });
    let mut lines = BufReader::new(qemu.0.stdout.take().unwrap())
        .lines()
        .map_while(Result::ok);
    let port = lines.find_map(|line| {
        line.split(' ')
            .find(|word| word.starts_with("/dev/"))
            .map(str::to_owned)
    });
    thread::spawn(move || lines.count());
    let (port, folder) = (port.unwrap(), tempfile::TempDir::new().unwrap());
    let _held_open = std::fs::File::open(&port).unwrap();
    host::dataset::synthetic::write_tutorial(folder.path()).unwrap();
    talk(&|line| {
        let mut command = mfld!();
        command
            .current_dir(&folder)
            .args(["device", "--port", &port])
            .words(line);
        command
    });
    text(&machine.read(c"unmodelled").unwrap())
}

#[cfg(unix)]
fn saves_to_flash(device: &dyn Fn(&str) -> Command) {
    device("teach circle.csv").succeeds();
    let info = device("info --json").json();
    assert!(
        info["classes"][0]["name"] == "circle" && info["checkpoints_in_ram"] == false,
        "{info}"
    );
}

#[test]
#[cfg(unix)]
fn the_micro_bits_image_serves_and_one_that_lacks_ram_does_not_link() {
    serve("microbit", "serve_integer", saves_to_flash);
    let error = Image::build(board("microbit"), "serve_float", &["hardware"])
        .err()
        .unwrap();
    assert!(
        error
            .to_string()
            .contains("the learner does not fit the RAM"),
        "{error}"
    );
}

#[test]
#[cfg(unix)]
#[ignore = "builds four large images"]
fn so_do_the_other_serving_images() {
    for image in ["serve_float", "serve_integer"] {
        serve("virt", image, saves_to_flash);
        let accesses = serve("netduinoplus2", image, |device| {
            assert_eq!(device("info --json").json()["checkpoints_in_ram"], false);
            // QEMU ignores writes to this flash, and the board must not claim to have saved.
            assert!(
                device("teach circle.csv")
                    .refusal()
                    .contains("the board refused")
            );
        });
        // PC6 and PC7 take function 8, the USART. Port A has the LED and senses USB power.
        let pins: Vec<_> = (accesses.lines())
            .filter(|line| line.starts_with("GPIO") && line.contains("write"))
            .collect();
        assert_eq!(
            pins,
            [
                "GPIOC: unimplemented device write (size 4, offset 0x020, value 0x88000000)",
                "GPIOC: unimplemented device write (size 4, offset 0x000, value 0x0000a000)",
            ]
        );
    }
}

#[test]
fn the_hifive1s_image_starts_where_revision_bs_boot_loader_jumps() {
    let image = Image::build(board("sifive-e"), "hardware", &["hardware"]).unwrap();
    assert_eq!(image.address("_start").unwrap(), 0x2001_0000);
}

/// QEMU does not keep the bit, so this looks at what is written to the register.
#[test]
fn the_cortex_m55_turns_its_loop_cache_on() {
    let image = Image::build(board("mps3-an547"), "crashes", &[]).unwrap();
    let mut machine = Machine::new(&image).unwrap();
    machine.qemu().words("-d trace:nvic_sysreg_write -D trace");
    machine.ask::<()>(&"nothing").unwrap();
    let trace = text(&machine.read(c"trace").unwrap());
    let written = trace
        .split_once("addr 0xd14 data 0x")
        .expect("CCR is written")
        .1;
    let bits = u32::from_str_radix(written.split(' ').next().unwrap(), 16).unwrap();
    assert_ne!(bits & 1 << 19, 0);
}

#[test]
fn the_example_learns_from_static_buffers_and_flash() {
    let image = Image::build(board("netduinoplus2"), "static_buffers", &[]).unwrap();
    assert_eq!(
        rtt_log(&image, "the device lies"),
        "the device lies face down\n"
    );
}
