//! The images for real chips, run with semihosting off and read as a debug probe would read them.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use end_to_end::board;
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
    let qemu = machine.qemu().args(["-serial", "null", "-qmp", "stdio"]);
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
    for (name, numbers) in [("netduinoplus2", 2), ("sifive-e", 1)] {
        let log = rtt_log(
            &Image::build(board(name), "hardware", &["hardware"]).unwrap(),
            "done",
        );
        assert_eq!(log.matches("conforms").count(), numbers, "{log}");
        assert_eq!(log.matches("cycles a sample").count(), numbers, "{log}");
    }
}

#[test]
fn the_example_learns_from_static_buffers_and_flash() {
    let image = Image::build(board("netduinoplus2"), "static_buffers", &[]).unwrap();
    assert_eq!(
        rtt_log(&image, "the device lies"),
        "the device lies face down\n"
    );
}
