//! The questions that are open on this thread, and what each one's answer rests on so far.

use std::any::Any;
use std::cell::RefCell;
use std::mem;

use rustc_hash::FxHashMap;

use super::{Limit, with_stack};

/// How deep questions about types may nest, with no question about a declaration between them.
pub(crate) const MAX_DEPTH: usize = 1_000;
/// The height of an answer that exceeds the limit wherever it is used.
const TOO_HIGH: usize = MAX_DEPTH + 1;
/// After so many provisional answers a cycle reuses them until it closes, so that a dense one ends.
const MAX_RECOMPUTED: usize = 5_000;

/// The hash of a question's key.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Question(pub(super) u64);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Starts a new count of depth.
    Declaration,
    CachedType,
    UncachedType,
    /// Neither cuts a cycle nor counts towards the depth.
    Derived,
}

impl Kind {
    fn is_about_types(self) -> bool {
        matches!(self, Kind::CachedType | Kind::UncachedType)
    }
}

/// What must be known of a cached answer for its reuse to equal working it out again.
pub(super) struct Grounds {
    /// The longest chain of questions about types that it took.
    height: u16,
    /// Few answers have any, and every cached answer has room for this.
    cuts: Option<Box<Cuts>>,
}

impl Grounds {
    /// Of an answer that took no other question.
    pub(super) const NONE: Grounds = Grounds { height: 0, cuts: None };
}

struct Cuts {
    /// The members of the cycles that it rests on, directly or not.
    cycles: Vec<Question>,
    limit: Option<Limit>,
}

pub(super) enum Status {
    Final(Grounds),
    /// It rests on a question that is still open, or on one that was abandoned.
    Provisional,
}

struct Frame {
    question: Question,
    kind: Kind,
    /// The position of an outer frame with the same question.
    shadowed: Option<usize>,
    /// The questions about types that are open since the last one about a declaration, this one included.
    depth: usize,
    /// The greatest height among the answers that it has used.
    height: usize,
    limit: Option<Limit>,
    /// The position of the outermost open question that it has met.
    head: Option<usize>,
    /// Each answer of its own cycle was its fallback.
    members_fell_back: bool,
    /// Few questions meet a cycle, and every one has a frame.
    cycles: Option<Box<Cycles>>,
    partial_answer: Option<Box<dyn Any>>,
    /// For a question about a declaration: whether the chain that it interrupts is abandoned.
    was_abandoned: bool,
}

#[derive(Default)]
struct Cycles {
    /// The questions of its own cycle that were answered provisionally.
    members: Vec<Question>,
    /// The members of other cycles that it rests on.
    closed: Vec<Question>,
    /// As a head: how many provisional answers there were, and those that are now reused.
    provisional_count: usize,
    reused: Vec<Question>,
}

impl Frame {
    fn cycles(&mut self) -> &mut Cycles {
        self.cycles.get_or_insert_default()
    }
}

struct Reused {
    value: Box<dyn Any>,
    head: usize,
}

#[derive(Default)]
struct Stack {
    frames: Vec<Frame>,
    /// The innermost frame of each open question that can cut a cycle.
    positions: FxHashMap<Question, usize>,
    reused: FxHashMap<Question, Reused>,
    /// The innermost chain of questions about types has exceeded the limit, and is being left.
    is_abandoned: bool,
    /// For [`watch_limits`].
    limit: Option<Limit>,
}

thread_local! {
    static STACK: RefCell<Stack> = RefCell::default();
}

impl Stack {
    fn depth(&self) -> usize {
        self.frames.last().map_or(0, |frame| frame.depth)
    }

    fn note_limit(&mut self, limit: Option<Limit>) {
        let noted = self.frames.last_mut().map_or(&mut self.limit, |frame| &mut frame.limit);
        *noted = limit.max(*noted);
    }

    fn note_height(&mut self, height: usize) {
        if let Some(frame) = self.frames.last_mut() {
            frame.height = frame.height.max(height);
        }
    }

    fn note_head(&mut self, position: usize) {
        let frame = self.frames.last_mut().expect("a question was met, so it is open");
        frame.head = Some(frame.head.map_or(position, |head| head.min(position)));
    }

    #[cold]
    fn exceed_limit(&mut self) {
        self.is_abandoned |= self.depth() > 0;
        self.note_height(TOO_HIGH);
        self.note_limit(Some(Limit::Growth));
    }

    fn try_reuse(&mut self, grounds: &Grounds) -> bool {
        if let Some(cuts) = &grounds.cuts
            && let Some(frame) = self.frames.last_mut()
        {
            if cuts.cycles.iter().any(|member| self.positions.contains_key(member)) {
                return false;
            }
            frame.cycles().closed.extend_from_slice(&cuts.cycles);
        }
        let height = usize::from(grounds.height);
        if self.depth() + height > MAX_DEPTH {
            self.exceed_limit();
        }
        self.note_height(height);
        if let Some(cuts) = &grounds.cuts {
            self.note_limit(cuts.limit);
        }
        true
    }

    fn reused_answer<T: Clone + 'static>(&mut self, question: Question) -> Option<T> {
        let reused = self.reused.get(&question)?;
        let (value, head) = (reused.value.downcast_ref::<T>()?.clone(), reused.head);
        self.note_head(head);
        Some(value)
    }

    /// False if the question is past the limit.
    fn push(&mut self, question: Question, kind: Kind) -> bool {
        let depth = match kind {
            Kind::Declaration => 0,
            Kind::CachedType | Kind::UncachedType => self.depth() + 1,
            Kind::Derived => self.depth(),
        };
        if kind.is_about_types() && (self.is_abandoned || depth > MAX_DEPTH) {
            self.exceed_limit();
            return false;
        }
        let shadowed = if kind == Kind::Derived { None } else { self.positions.insert(question, self.frames.len()) };
        let was_abandoned = kind == Kind::Declaration && mem::take(&mut self.is_abandoned);
        self.frames.push(Frame {
            question,
            kind,
            shadowed,
            depth,
            height: 0,
            limit: None,
            head: None,
            members_fell_back: true,
            cycles: None,
            partial_answer: None,
            was_abandoned,
        });
        true
    }

    fn pop(&mut self) -> Frame {
        let frame = self.frames.pop().expect("each frame is popped once");
        if let Some(outer) = frame.shadowed {
            self.positions.insert(frame.question, outer);
        } else if frame.kind != Kind::Derived {
            self.positions.remove(&frame.question);
        }
        if frame.kind == Kind::Declaration {
            self.is_abandoned = frame.was_abandoned;
        } else if self.depth() == 0 {
            self.is_abandoned = false;
        }
        frame
    }

    fn forget_reused(&mut self, frame: &Frame) {
        for question in frame.cycles.iter().flat_map(|cycles| &cycles.reused) {
            self.reused.remove(question);
        }
    }

    /// Closes the innermost question. Its answer is dropped if it was abandoned.
    fn finish<T: Clone + 'static>(&mut self, value: T, is_fallback: bool) -> (Option<T>, Status) {
        let was_cut_short = self.is_abandoned;
        let mut frame = self.pop();
        frame.members_fell_back &= is_fallback;
        let height = match frame.kind {
            Kind::Declaration => 0,
            Kind::CachedType | Kind::UncachedType => TOO_HIGH.min(frame.height + 1),
            Kind::Derived => frame.height,
        };
        self.note_height(height);
        self.note_limit(frame.limit);

        let status = match frame.head {
            Some(head) if head < self.frames.len() => {
                if !was_cut_short {
                    self.count_provisional(&mut frame, head, &value);
                }
                self.join_cycle(&mut frame, head);
                Status::Provisional
            }
            _ => {
                let cycles = self.close_cycle(&mut frame);
                let is_cut = !cycles.is_empty() || frame.limit.is_some();
                let cuts = is_cut.then(|| Box::new(Cuts { cycles, limit: frame.limit }));
                let grounds = Grounds { height: height as u16, cuts };
                // Once the first question of an abandoned chain is closed, the stack is no longer abandoned.
                if was_cut_short && self.is_abandoned { Status::Provisional } else { Status::Final(grounds) }
            }
        };
        if was_cut_short && frame.kind.is_about_types() { (None, status) } else { (Some(value), status) }
    }

    #[cold]
    fn count_provisional<T: Clone + 'static>(&mut self, frame: &mut Frame, head: usize, value: &T) {
        let count = &mut self.frames[head].cycles().provisional_count;
        *count += 1 + frame.cycles().provisional_count;
        if *count > MAX_RECOMPUTED {
            self.reused.insert(frame.question, Reused { value: Box::new(value.clone()), head });
            let question = frame.question;
            frame.cycles().reused.push(question);
        }
    }

    /// Hands what a provisional answer rests on to the question that asked for it.
    #[cold]
    fn join_cycle(&mut self, frame: &mut Frame, head: usize) {
        let mut own = frame.cycles.take().unwrap_or_default();
        for question in &own.reused {
            self.reused.entry(*question).and_modify(|reused| reused.head = head);
        }
        self.frames[head].cycles().reused.append(&mut own.reused);
        if frame.kind != Kind::Derived {
            own.members.push(frame.question);
        }
        self.note_head(head);
        let asker = self.frames.last_mut().expect("the head is open");
        asker.members_fell_back &= frame.members_fell_back;
        merge(&mut asker.cycles().members, &mut own.members);
        merge(&mut asker.cycles().closed, &mut own.closed);
    }

    /// The questions that must not be open when the frame's answer is reused.
    fn close_cycle(&mut self, frame: &mut Frame) -> Vec<Question> {
        self.forget_reused(frame);
        let mut cycles = Vec::new();
        if let Some(mut own) = frame.cycles.take() {
            cycles = mem::take(&mut own.closed);
            // If every answer in a cycle is its fallback, it does not matter where the cycle is cut.
            if !frame.members_fell_back {
                merge(&mut cycles, &mut own.members);
            }
        }
        // A cached head is opened again only if one of its members is.
        if frame.head.is_some() && frame.kind == Kind::UncachedType {
            cycles.push(frame.question);
        }
        if cycles.is_empty() {
            return cycles;
        }
        cycles.sort_unstable();
        cycles.dedup();
        if let Some(asker) = self.frames.last_mut() {
            asker.cycles().closed.extend(&cycles);
        }
        cycles
    }
}

/// Moves the shorter list, so that a long cycle is not copied at each of its steps.
fn merge(into: &mut Vec<Question>, from: &mut Vec<Question>) {
    if into.len() < from.len() {
        mem::swap(into, from);
    }
    into.append(from);
}

/// Closes a question that is left by a panic, which is also how salsa cancels.
struct PopOnUnwind;

impl Drop for PopOnUnwind {
    fn drop(&mut self) {
        STACK.with_borrow_mut(|stack| {
            let frame = stack.pop();
            stack.forget_reused(&frame);
        });
    }
}

/// Opens a question and answers it. There is no answer to a question about types that exceeds the limit.
pub(super) fn evaluate<T: Clone + 'static>(
    question: Question,
    kind: Kind,
    answer: impl FnOnce() -> T,
    is_fallback: impl FnOnce(&T) -> bool,
) -> (Option<T>, Status) {
    if let Some(value) = STACK.with_borrow_mut(|stack| stack.reused_answer(question)) {
        return (Some(value), Status::Provisional);
    }
    if !STACK.with_borrow_mut(|stack| stack.push(question, kind)) {
        return (None, Status::Provisional);
    }
    let guard = PopOnUnwind;
    let value = with_stack(answer);
    let is_fallback = is_fallback(&value);
    mem::forget(guard);
    STACK.with_borrow_mut(|stack| stack.finish(value, is_fallback))
}

/// Whether a cached answer may be used here. If so, the open question now rests on the same grounds.
#[inline]
pub(super) fn try_reuse(grounds: &Grounds) -> bool {
    let is_unconditional = grounds.cuts.is_none() && grounds.height == 0;
    is_unconditional || STACK.with_borrow_mut(|stack| stack.try_reuse(grounds))
}

/// Whether the question is open. If so, all that was opened since becomes provisional.
pub(super) fn meets_itself(question: Question) -> bool {
    STACK.with_borrow_mut(|stack| {
        let Some(&position) = stack.positions.get(&question) else { return false };
        stack.note_head(position);
        true
    })
}

/// What an open question has found so far. If there is any, all that was opened since becomes provisional.
pub(super) fn partial_answer<T: Clone + 'static>(question: Question) -> Option<T> {
    STACK.with_borrow_mut(|stack| {
        let position = *stack.positions.get(&question)?;
        let partial = stack.frames[position].partial_answer.as_ref()?.downcast_ref::<T>()?.clone();
        stack.note_head(position);
        Some(partial)
    })
}

/// Says what the innermost open question has found so far.
pub(crate) fn set_partial_answer<T: 'static>(partial: T) {
    STACK.with_borrow_mut(|stack| {
        stack.frames.last_mut().expect("a question is open").partial_answer = Some(Box::new(partial));
    });
}

/// Records that the answer being worked out stops at a limit of its own.
#[cold]
pub(crate) fn note_limit(limit: Limit) {
    STACK.with_borrow_mut(|stack| stack.note_limit(Some(limit)));
}

/// Records that a type was too large to make, so that the error type stands for it.
#[cold]
pub(crate) fn note_oversized_type() {
    STACK.with_borrow_mut(|stack| {
        // Checking that declaration makes the same type again. It is reported there, and not at each use.
        if stack.frames.last().is_none_or(|frame| frame.kind != Kind::Declaration) {
            stack.exceed_limit();
        }
    });
}

/// Puts back what [`watch_limits`] set aside.
struct Restore {
    stack: Option<Stack>,
    limit: Option<Limit>,
}

impl Drop for Restore {
    fn drop(&mut self) {
        STACK.with_borrow_mut(|stack| {
            if let Some(outer) = self.stack.take() {
                *stack = outer;
            }
            stack.limit = self.limit;
        });
    }
}

/// Runs an analysis, and says which limit ended a part of it. It does not see the questions that are open, so that
/// salsa may cache its result.
pub(crate) fn watch_limits<T>(analysis: impl FnOnce() -> T) -> (T, Option<Limit>) {
    let _restore = STACK.with_borrow_mut(|stack| {
        let limit = stack.limit.take();
        Restore { stack: (!stack.frames.is_empty()).then(|| mem::take(stack)), limit }
    });
    let value = analysis();
    (value, STACK.with_borrow(|stack| stack.limit))
}
