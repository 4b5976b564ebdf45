//! The driver reports the faults of the language and those of validation, each for its own job.

use capabilities::Stage;
use dxc::{Dxc, Job};

#[test]
#[ignore = "run by cargo xtask external"]
fn dxc_gives_each_job_its_verdict() {
    let job = |minor_version, statement: &str| Job {
        code: format!("RWBuffer<float> o; [numthreads(4, 1, 1)] void run() {{ {statement} }}"),
        entry_point: "run".to_owned(),
        stage: Stage::Compute,
        minor_version,
    };
    let jobs = [job(6, "o[0] = missing;"), job(6, "o[0] = ddx(o[1]);"), job(5, "o[0] = ddx(o[1]);")];
    let refusals = Dxc::from_env().unwrap().refusals(&jobs).unwrap();
    assert!(refusals[0].as_ref().unwrap().contains("missing"));
    assert_eq!(refusals[1], None);
    assert!(refusals[2].as_ref().unwrap().contains("6.6"));
}
