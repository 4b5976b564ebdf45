//! The thread that runs the compiler on saved shaders, and what the editor shows of its answers.

use std::sync::mpsc::{Sender, channel};

use portability::{Finding, Note};
use project::{is_header, start_of};
use syntax::Severity;

use super::snapshot::View;
use crate::compiler::{Compiler, Job, Verification, unreported};

const SETTING: &str = "slang-analyzer.verifyOnSave";

pub(super) type Task = (anyhow::Result<Compiler>, Job);

pub(super) fn start(report: impl Fn(Verification) + Send + 'static) -> Sender<Task> {
    let (sender, tasks) = channel::<Task>();
    super::spawn("verifier", move || {
        let mut waiting: Vec<Task> = Vec::new();
        loop {
            let first = if waiting.is_empty() { tasks.recv().ok() } else { None };
            for task in first.into_iter().chain(tasks.try_iter()) {
                waiting.retain(|(_, older)| older.root != task.1.root);
                waiting.push(task);
            }
            let verification = match waiting.pop() {
                Some((Ok(compiler), job)) => Verification::run(&compiler, job),
                Some((Err(error), job)) => Verification::impossible(job, &error),
                None => return,
            };
            report(verification);
        }
    });
    sender
}

/// None unless the user wants saved shaders verified.
pub(super) fn task(view: &View<'_>) -> Option<Task> {
    job(view).map(|job| (view.compiler(), job))
}

fn job(view: &View<'_>) -> Option<Job> {
    let (db, context) = (view.snapshot().db(), &view.context);
    let is_wanted = view.snapshot().project.invocation.editor.flag(SETTING)? && !is_header(db.path(context.root));
    is_wanted.then(|| Job::new(db, context, &context.configuration.build))
}

/// What the compiler has added to `ours`. Nothing, once the text or the settings that it saw have changed.
pub(super) fn findings(view: &View<'_>, ours: &[Finding]) -> Vec<Finding> {
    let (snapshot, root) = (view.snapshot(), view.context.root);
    let (db, project) = (snapshot.db(), &snapshot.project);
    let current = snapshot.verifications.get(&root).filter(|last| job(view).is_some_and(|job| job == last.job));
    let Some(verification) = current else { return Vec::new() };

    // Ours may stand in this file for a fault elsewhere, or in an import for a fault that shows here.
    let mut all = view.context.program_findings(db);
    all.extend_from_slice(ours);
    let news = unreported(db, &all, project.wanted(db, root, verification.findings(db)));
    news.into_iter().filter_map(|finding| shown_in(view, finding)).collect()
}

/// An error in another file shows at the start of the one that was compiled.
fn shown_in(view: &View<'_>, mut finding: Finding) -> Option<Finding> {
    let origin = finding.location?;
    if origin.file != view.file {
        if view.file != view.context.root || finding.severity != Severity::Error {
            return None;
        }
        finding.related.insert(0, Note { message: finding.message.clone(), location: Some(origin) });
        finding.message = format!("in {}: {}", view.snapshot().db().path(origin.file).file_name()?, finding.message);
        finding.location = Some(start_of(view.file));
    }
    Some(finding)
}
