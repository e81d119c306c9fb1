//! A server behind a UART that drops the bytes which it has no room for.

use std::collections::VecDeque;
use std::convert::Infallible;

use mfld::field::wire::{Decoder, Frame, Reply, Request, WAKING_BYTES};
use mfld::field::{Plan, WindowShape};

use crate::wire::{Chip, server};

const PLAN: Plan = Plan::for_windows(WindowShape::new(1, 0))
    .with_particles(4)
    .with_examples(8);
/// Time is counted in looks at the port.
const BYTE_TIME: usize = 50;
/// What the firmware does between two polls.
const WORK_TIME: usize = 140 * BYTE_TIME;

#[derive(Default)]
struct Uart {
    room: usize,
    now: usize,
    on_the_line: VecDeque<u8>,
    held: VecDeque<u8>,
    sent: Vec<u8>,
}

impl Uart {
    fn pass(&mut self, time: usize) {
        for _ in 0..time {
            self.now += 1;
            if self.now.is_multiple_of(BYTE_TIME) {
                let byte = self.on_the_line.pop_front();
                self.held
                    .extend(byte.filter(|_| self.held.len() < self.room));
            }
        }
    }
}

impl embedded_io::ErrorType for Uart {
    type Error = Infallible;
}

impl embedded_io::ReadReady for Uart {
    fn read_ready(&mut self) -> Result<bool, Infallible> {
        self.pass(1);
        Ok(!self.held.is_empty())
    }
}

impl embedded_io::Read for Uart {
    fn read(&mut self, bytes: &mut [u8]) -> Result<usize, Infallible> {
        bytes[0] = self.held.pop_front().unwrap();
        Ok(1)
    }
}

impl embedded_io::Write for Uart {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        self.sent.extend(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

/// Whether a busy firmware answers a long request after this many `zeros`, on a UART that holds `room` bytes.
fn is_answered(room: usize, zeros: usize) -> bool {
    let (mut server, mut frame) = (server::<i16, _>(PLAN, &Chip::new(4096)), Frame::new());
    frame.encode(1, &Request::Rows(&[7; 192])).unwrap();
    let on_the_line = [&vec![0; zeros], frame.bytes()].concat().into();
    let mut uart = Uart {
        room,
        on_the_line,
        ..Uart::default()
    };
    for _ in 0..500 {
        uart.pass(WORK_TIME);
        server.poll(&mut uart).unwrap();
    }
    let mut decoder = Decoder::new();
    uart.sent
        .iter()
        .any(|&byte| decoder.push::<Reply>(byte).is_some())
}

#[test]
fn a_busy_firmware_hears_a_frame_through_any_uart() {
    assert!(is_answered(160, 0));
    for room in [1, 6] {
        assert!(is_answered(room, WAKING_BYTES));
        assert!(!is_answered(room, 0), "the port must drop bytes");
    }
}

#[test]
fn endless_noise_does_not_hold_a_poll() {
    let on_the_line = vec![7; 5000].into();
    let mut uart = Uart {
        room: 1,
        on_the_line,
        ..Uart::default()
    };
    uart.pass(BYTE_TIME);
    server::<i16, _>(PLAN, &Chip::new(4096))
        .poll(&mut uart)
        .unwrap();
    assert_eq!(uart.on_the_line.len(), 5000 - 1024);
}

#[test]
#[cfg(unix)]
fn the_command_wakes_a_board_that_loses_the_start_of_what_it_is_sent() {
    use std::io::{Read, Write};

    use serialport::{SerialPort, TTYPort};

    let (mut master, slave) = TTYPort::pair().unwrap();
    let name = slave.name().unwrap();
    std::thread::spawn(move || {
        let (_held_open, mut server) = (slave, server::<i16, _>(PLAN, &Chip::new(4096)));
        let (mut bytes, mut to_lose) = ([0; 512], 140);
        loop {
            let len = master.read(&mut bytes).unwrap_or(0);
            let lost = len.min(to_lose);
            let reply = crate::wire::exchange(&mut server, &bytes[lost..len]);
            master.write_all(&reply).unwrap();
            to_lose = if reply.is_empty() {
                to_lose - lost
            } else {
                140
            };
        }
    });
    let info = crate::folder::Folder::new().json(&format!("device --port {name} info"));
    assert_eq!(info["particles"], 4);
}
