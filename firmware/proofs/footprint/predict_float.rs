//! Nothing but the answer of an f32 model, to measure its flash.

#![no_std]
#![no_main]

#[path = "../bare.rs"]
mod bare;
mod predict;

use mfld::Model;
use mfld::model::{Column, Row};
use predict::{Tables, varied};

static MODEL_TABLES: Tables<f32> = Tables {
    columns: varied!(index => Column::<f32> {
        center: index as f32,
        gain: index as f32,
        limit: 0.68,
        knee: (index % 3) as f32,
    }),
    rows: varied!(index => Row::splat(index as f32)),
    priors: varied!(index => index as u32),
    weights: varied!(index => index as f32),
    radii: varied!(index => index as f32),
    centers: varied!(index => index as f32),
    owners: varied!(index => index as u8 - 1),
};

static MODEL: Model<'static, f32> = match Model::<f32>::new(MODEL_TABLES.stages(0.0, 1.7)) {
    Ok(model) => model,
    Err(_) => panic!("the tables are no model"),
};

#[bare::entry]
fn main() -> ! {
    _ = core::hint::black_box(predict::predict(&MODEL));
    bare::halt()
}
