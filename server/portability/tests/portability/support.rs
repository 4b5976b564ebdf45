//! What the tests share: builds written as flags, and the reference compiler.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use devices::Device;
use itertools::Itertools;
use portability::{Build, Edit, NamedEntryPoint, TargetRequest};
use semantics::fixture::Fixture;
use semantics::{Db, Def};
use syntax::Location;

pub(crate) fn build(flags: &str) -> Build {
    let mut build = Build::default();
    let mut words = flags.split_whitespace();
    while let Some(flag) = words.next() {
        let mut value = || words.next().unwrap();
        match flag {
            "-target" => build.targets.push(TargetRequest::new(value().parse().unwrap())),
            "-profile" => build.targets.last_mut().unwrap().profile = Some(value().parse().unwrap()),
            "-capability" => build.targets.last_mut().unwrap().capabilities.push(value().parse().unwrap()),
            "--device" => build.targets.last_mut().unwrap().device = Some(Arc::new(Device::named(value()).unwrap())),
            "-entry" => {
                let name = value();
                build.specialising.entry_points.push(portability::Specialisation::new(name));
                build.entry_points.push(NamedEntryPoint { name: name.to_owned(), stage: None });
            }
            "-specialize" => build.specialising.entry_points.last_mut().unwrap().arguments.push(value().to_owned()),
            "-conformance" => build.specialising.conformances.push(value().parse().unwrap()),
            "-stage" => build.entry_points.last_mut().unwrap().stage = Some(value().parse().unwrap()),
            "-restrictive-capability-check" => build.restrictive_capability_check = true,
            "-ignore-capabilities" => build.ignore_capabilities = true,
            "-warnings-as-errors" => build.warnings.as_errors.push(value().to_owned()),
            "-warnings-disable" => build.warnings.disabled.push(value().to_owned()),
            _ => panic!("unknown flag {flag}"),
        }
    }
    for request in &mut build.targets {
        request.specialising = build.specialising.clone();
    }
    build
}

pub(crate) fn line(db: &dyn Db, location: Location) -> usize {
    1 + db.text(location.file)[..location.range.start().into()].matches('\n').count()
}

pub(crate) fn def(fixture: &Fixture, name: &str) -> Def {
    fixture.module().defs(&fixture.db).find(|def| def.name(&fixture.db) == name).unwrap()
}

pub(crate) fn applied<'a>(text: &str, edits: impl IntoIterator<Item = &'a Edit>) -> String {
    let mut text = text.to_owned();
    for edit in edits.into_iter().sorted_by_key(|edit| edit.location.range.start()).rev() {
        text.replace_range(std::ops::Range::<usize>::from(edit.location.range), &edit.text);
    }
    text
}

/// Whether slangc succeeds on the fixture's first file, and what it prints.
pub(crate) fn slangc(fixture: &Fixture, flags: &str) -> (bool, String) {
    slangc_in(tempfile::tempdir().unwrap().path(), fixture, flags)
}

pub(crate) fn slangc_in(folder: &Path, fixture: &Fixture, flags: &str) -> (bool, String) {
    let db = fixture.db.upcast();
    let name = |file| db.path(file).file_name().unwrap();
    for &file in &fixture.files {
        std::fs::write(folder.join(name(file)), db.text(file)).unwrap();
    }
    // Some examples send the compiler into a loop that takes all memory.
    let mut command = Command::new("timeout");
    command.arg("20").arg(std::env::var("SLANGC").expect("SLANGC names the compiler"));
    command.current_dir(folder).arg(name(fixture.files[0])).args(flags.split_whitespace());
    let output = command.arg("-enable-machine-readable-diagnostics").output().unwrap();
    (output.status.success(), String::from_utf8_lossy(&output.stderr).into_owned())
}
