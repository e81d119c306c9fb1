use crate::support::Folder;

#[test]
fn bad_input_gets_one_error_and_the_old_model_stays() {
    let folder = Folder::with_pets();
    let files = [
        ("inf.csv", "a,b,label\n1,2,x\ninf,4,y\n5,1,x\n", "line 3"),
        ("text.csv", "a,b,label\n1,2,x\n3,oops,y\n5,1,x\n", "oops"),
        (
            "ragged.csv",
            "a,b,label\n1,2,x\n3,y\n5,1,x\n6,1,y\n",
            "line 3",
        ),
        ("one.csv", "a,b,label\n1,2,x\n3,4,x\n", "class"),
        ("empty.csv", "", "empty"),
    ];
    let options = [
        ("--temperature 1", "diverge"),
        ("--step-size NaN", "step size"),
        ("--temperature inf", "temperature"),
        ("--decay -1", "decay"),
        ("--steps 0", "steps"),
        ("--particles 0", "particles"),
        ("--particles 99999999999", "particles"),
        ("--particles 1000000 --batch 1000000", "memory"),
        ("--batch 300 --number i16", "batch"),
        ("--neuron paper", "two"),
        ("--test test.csv", "none of the model's classes"),
        ("--plot old", "another file"),
        ("--plot nowhere/curve.svg", "folder"),
    ];
    files
        .iter()
        .for_each(|(name, text, _)| folder.write(name, text));
    folder.write("old", "precious");
    let count = folder.files();
    files.iter().for_each(|(name, _, words)| {
        folder.refuses(&format!("train {name} --out old --force"), words)
    });
    options.iter().for_each(|(option, words)| {
        folder.refuses(&format!("train pets.csv --out old --force {option}"), words)
    });
    folder.refuses("train one.csv --task classify", "only one class");
    folder.refuses("train pets.csv --out ./pets.csv", "another file");
    assert_eq!(
        (folder.read("old"), folder.files()),
        (b"precious".into(), count)
    );
}

#[test]
fn a_damaged_or_foreign_model_is_refused_by_every_command() {
    let folder = Folder::with_pets();
    folder.run("train pets.csv --steps 10 --out m");
    let mut model = folder.read("m");
    folder.write("short", &model[..model.len() / 2]);
    model[300] ^= 4;
    folder.write("flipped", model);
    for (name, words) in [
        ("short", "cut short"),
        ("flipped", "checksum"),
        ("test.csv", "not an mfld model"),
        ("absent", "absent"),
    ] {
        for line in [
            "inspect {}",
            "size {}",
            "eval {} pets.csv",
            "predict {} pets.csv",
            "train pets.csv --resume {}",
        ] {
            folder.refuses(&line.replace("{}", name), words);
        }
    }
    folder.refuses("predict m test.csv", "weight");
    folder.refuses(
        "train pets.csv --resume m --particles 3",
        "keeps its 64 particles",
    );
}

#[test]
fn a_stopped_schedule_keeps_its_settings() {
    let folder = Folder::new();
    folder.write("stopped", include_bytes!("../data/version-1-f32.mfld"));
    folder.write(
        "rows.csv",
        "x,température,z,state\n1,2,3,idle\n4,1,6,run\n2,7,1,walk\n",
    );
    folder.refuses(
        "train rows.csv --resume stopped --steps 5",
        "step 120 of 200",
    );
    folder.run("train rows.csv --resume stopped --steps 200 --out finished");
    assert_eq!(folder.json("inspect finished")["steps_taken"], 200);
}
