//! Learns to tell signals on pin P0.02 apart, on an nRF52840 DK. Hold button 1 or 2 to teach what is
//! there now as that button's class. What it has learned outlasts a loss of power.

#![no_std]
#![no_main]

use embassy_embedded_hal::adapter::BlockingAsync;
use embassy_executor::Spawner;
use embassy_nrf::gpio::{Input, Pull};
use embassy_nrf::nvmc::Nvmc;
use embassy_nrf::saadc::{self, ChannelConfig, Saadc};
use embassy_time::{Duration, Ticker};
use mfld::Arena;
use mfld::field::{AsyncCheckpoints, FieldError, Learner, Plan, Window, WindowShape};
use static_cell::ConstStaticCell;
use {defmt_rtt as _, panic_probe as _};

/// Under a SoftDevice, its own `Flash` takes this one's place.
type Flash = BlockingAsync<Nvmc<'static>>;

const WINDOW: WindowShape = WindowShape::new(1, 128);
const PLAN: Plan = Plan::for_windows(WINDOW).with_particles(32).with_classes(2);
/// What `memory.x` leaves free.
const REGION: core::ops::Range<u32> = (1024 - 32) * 1024..1024 * 1024;
const SAVED_WORDS: usize = AsyncCheckpoints::<Flash>::words(PLAN.model_bytes::<i16>());

static WINDOW_MEMORY: ConstStaticCell<Arena<{ WINDOW.words::<i16>() }>> =
    ConstStaticCell::new(Arena::new());
static LEARNER_MEMORY: ConstStaticCell<Arena<{ PLAN.words::<i16>() }>> =
    ConstStaticCell::new(Arena::new());
static SAVED_MEMORY: ConstStaticCell<Arena<SAVED_WORDS>> = ConstStaticCell::new(Arena::new());

embassy_nrf::bind_interrupts!(struct Interrupts {
    SAADC => saadc::InterruptHandler;
});

#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    if let Err(error) = run().await {
        defmt::error!("{}", error);
    }
}

async fn run() -> Result<(), FieldError> {
    let chip = embassy_nrf::init(Default::default());
    // Without its cache, the flash makes the processor wait.
    embassy_nrf::pac::NVMC
        .icachecnf()
        .write(|cache| cache.set_cacheen(true));
    let buttons = [
        ("one", Input::new(chip.P0_11, Pull::Up)),
        ("two", Input::new(chip.P0_12, Pull::Up)),
    ];
    let channels = [ChannelConfig::single_ended(chip.P0_02)];
    let mut sensor = Saadc::new(chip.SAADC, Interrupts, saadc::Config::default(), channels);

    let mut window = Window::<i16>::new(WINDOW, WINDOW_MEMORY.take())?;
    let mut learner = Learner::<i16>::new(PLAN, LEARNER_MEMORY.take())?;
    let flash = Flash::new(Nvmc::new(chip.NVMC));
    let mut checkpoints = AsyncCheckpoints::new(flash, REGION, SAVED_MEMORY.take())?;
    checkpoints.load(&mut learner).await?;

    let mut ticker = Ticker::every(Duration::from_hz(128));
    loop {
        ticker.next().await;
        let mut row = [0];
        sensor.sample(&mut row).await;
        let Some(features) = window.push(&row)? else {
            continue;
        };
        if let Some((name, _)) = buttons.iter().find(|(_, button)| button.is_low()) {
            learner.teach(name, features)?;
        } else if learner.work_left() > 0 {
            while learner.work()? > 0 {
                embassy_futures::yield_now().await;
            }
            checkpoints.save(&learner).await?;
            ticker.reset();
        } else if let Ok(answer) = learner.predict(features) {
            let name = answer.class().and_then(|class| learner.name(class));
            defmt::info!("{=str}", name.unwrap_or("none of these"));
        }
    }
}
