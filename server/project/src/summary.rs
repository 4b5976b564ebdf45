//! For each target, how many entry points run, and why the others do not.

use itertools::Itertools;
use portability::{Code, Finding, Obstacle, Question, Subject, TargetVerdict, Verdict, codes};

use crate::Batch;

pub struct TargetSummary {
    pub label: String,
    /// One for each entry point that is built for it.
    verdicts: Vec<Verdict>,
    /// Of those that fail or are unknown. The commonest comes first.
    pub causes: Vec<CommonCause>,
}

pub struct CommonCause {
    pub code: Code,
    /// The commonest wording.
    pub text: String,
    /// Others differ from it in the names or numbers that they quote.
    pub has_others: bool,
    /// An entry point counts for each cause that it has.
    pub entry_points: usize,
}

impl TargetSummary {
    pub fn entry_points(&self) -> usize {
        self.verdicts.len()
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.verdicts.iter().filter(|other| **other == verdict).count()
    }
}

impl Batch<'_> {
    /// Of the named files, in the order in which targets are first met. A module on which analysis fails is left out,
    /// since checking it reports that.
    pub fn summary(self) -> Vec<TargetSummary> {
        let project = self.project;
        let tasks = self.named_tasks().into_iter().filter(|task| task.is_whole()).collect_vec();
        let modules = self.map("Judging", &tasks, |db, task| {
            project.verdicts(db, &task.context, &task.build(), Question::about(Subject::EntryPoints))
        });
        let cells = modules.into_iter().flatten().flatten().flat_map(|entry_point| entry_point.targets).collect_vec();
        let summarise = |label: &String| {
            let own = cells.iter().filter(|cell| cell.label == *label).collect_vec();
            let verdicts = own.iter().map(|cell| cell.verdict).collect();
            TargetSummary { label: label.clone(), verdicts, causes: common_causes(&own) }
        };
        cells.iter().map(|cell| &cell.label).unique().map(summarise).collect()
    }
}

fn common_causes(cells: &[&TargetVerdict]) -> Vec<CommonCause> {
    let failing = cells.iter().filter(|cell| matches!(cell.verdict, Verdict::Fails | Verdict::Unknown));
    let by_kind =
        failing.flat_map(|cell| cell.findings.iter().unique_by(|it| kind(it))).into_group_map_by(|it| kind(it));
    let describe = |((code, _), findings): (_, Vec<&Finding>)| {
        let wordings = findings.iter().counts_by(|finding| finding.bare_cause());
        let commonest = wordings.iter().min_by_key(|(text, count)| (std::cmp::Reverse(**count), **text));
        let text = commonest.map(|(text, _)| text.to_string()).unwrap_or_default();
        CommonCause { code, text, has_others: wordings.len() > 1, entry_points: findings.len() }
    };
    let order = |cause: &CommonCause| (std::cmp::Reverse(cause.entry_points), cause.code, cause.text.clone());
    by_kind.into_iter().map(describe).sorted_by_key(order).collect()
}

/// What findings with one remedy share: their wording, without what it quotes of the user's code.
fn kind(finding: &Finding) -> (Code, String) {
    let text = finding.bare_cause();
    if finding.obstacle() == Some(Obstacle::Stage) {
        return (codes::UNAVAILABLE_ON_TARGET, String::new());
    }
    // This quotes the built-in that the target lacks.
    if finding.code == codes::UNAVAILABLE_ON_TARGET {
        return (finding.code, text.to_owned());
    }
    if finding.code == codes::MISSING_SEMANTIC {
        return (finding.code, String::new());
    }
    let is_number = |word: &&str| word.trim_end_matches([',', ':']).parse::<u64>().is_ok();
    let words = text.split('`').step_by(2).flat_map(str::split_whitespace);
    (finding.code, words.filter(|word| !is_number(word)).join(" "))
}
