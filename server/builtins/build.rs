//! Packs the reviewable index in `data/` into the form that the binary embeds.

#[path = "src/pack.rs"]
#[expect(dead_code, unreachable_pub, reason = "the library reads what this script writes")]
mod pack;
#[path = "src/record.rs"]
#[expect(dead_code, unreachable_pub, reason = "the generator writes what this script reads")]
mod record;

use std::error::Error;
use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=data");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let sets = fs::read_to_string("data/sets.txt")?;
    let mut fingerprint = DefaultHasher::new();
    for module in ["core", "glsl"] {
        let records = fs::read_to_string(format!("data/{module}.jsonl"))?;
        let packed = pack::pack(&records, &sets)?;
        fingerprint.write(&packed);
        fs::write(out.join(format!("{module}.bin")), packed)?;
    }
    println!("cargo::rustc-env=INDEX_FINGERPRINT={:x}", fingerprint.finish());
    Ok(())
}
