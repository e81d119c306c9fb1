//! Nothing but the answer of an i16 model, to measure its flash.

#![no_std]
#![no_main]

#[path = "../bare.rs"]
mod bare;
mod predict;

use mfld::Model;
use mfld::model::{Column, Row};
use predict::{Tables, varied};

static MODEL_TABLES: Tables<i16> = Tables {
    columns: varied!(index => Column::<i16> {
        center: index as i16,
        limit: 174,
        fraction: 0,
        gain: index as u8,
        shift: 12,
        knee: index as u8 % 8,
    }),
    rows: varied!(index => Row::splat(index as i16)),
    priors: varied!(index => index as u32),
    weights: varied!(index => index as i32),
    radii: varied!(index => index as i32),
    centers: varied!(index => index as i16),
    owners: varied!(index => index as u8 - 1),
};

static MODEL: Model<'static, i16> = match Model::<i16>::new(MODEL_TABLES.stages(0, 189_097)) {
    Ok(model) => model,
    Err(_) => panic!("the tables are no model"),
};

#[bare::entry]
fn main() -> ! {
    _ = core::hint::black_box(predict::predict(&MODEL));
    bare::halt()
}
