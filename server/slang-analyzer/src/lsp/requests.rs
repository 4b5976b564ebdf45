//! Running requests on snapshots, so that each gets exactly one reply whatever interrupts it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};

use project::parallel::panic_message;
use salsa::{CancellationToken, Cancelled, Database};
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::Url;

use super::snapshot::Snapshot;

/// A query that fails on another thread may only have been cancelled there. One that panics will do so again.
const MAX_PROPAGATED_PANICS: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Policy {
    /// It speaks of positions in one version: after an edit to its document, the reply is "content modified".
    Document,
    /// Likewise, and it waits for a running scan, since its answer must be complete.
    Workspace,
    /// After an edit, it is answered for the new text.
    Latest,
}

/// Runs the handler and replies, or replies with the error.
type Responder = Box<dyn FnMut(Result<&Snapshot>) + Send>;

pub(super) struct Request {
    pub(super) policy: Policy,
    pub(super) uri: Option<Url>,
    /// The state's clock when it first arrived.
    pub(super) asked: Option<u64>,
    respond: Responder,
    interest: Arc<Mutex<Interest>>,
    propagated_panics: u32,
}

enum Interest {
    Waiting,
    Running(CancellationToken),
    Lost,
}

/// `$/cancelRequest` only drops the handler's future, and with it this.
struct CancelOnDrop(Arc<Mutex<Interest>>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        let mut interest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Interest::Running(token) = std::mem::replace(&mut *interest, Interest::Lost) {
            token.cancel();
        }
    }
}

impl Request {
    pub(super) fn new<R: Send + 'static>(
        policy: Policy,
        uri: Option<Url>,
        handler: impl Fn(&Snapshot) -> Result<R> + Send + 'static,
    ) -> (Request, impl Future<Output = Result<R>>) {
        let (sender, receiver) = oneshot::channel();
        let mut sender = Some(sender);
        let respond: Responder = Box::new(move |snapshot| {
            let result = snapshot.and_then(&handler);
            _ = sender.take().map(|sender| sender.send(result));
        });
        let interest = Arc::new(Mutex::new(Interest::Waiting));
        let guard = CancelOnDrop(interest.clone());
        let reply = async move {
            let _guard = guard;
            receiver.await.unwrap_or_else(|_| Err(Error::internal_error()))
        };
        (Request { policy, uri, asked: None, respond, interest, propagated_panics: 0 }, reply)
    }

    pub(super) fn fail(mut self, error: Error) {
        (self.respond)(Err(error));
    }

    /// Returns the request if it is to be tried again.
    fn run(mut self, snapshot: Snapshot) -> Option<Request> {
        match &mut *self.interest.lock().unwrap_or_else(PoisonError::into_inner) {
            Interest::Lost => return None,
            interest => *interest = Interest::Running(snapshot.db.cancellation_token()),
        }
        let payload = catch_unwind(AssertUnwindSafe(|| (self.respond)(Ok(&snapshot)))).err()?;
        let cancelled = payload.downcast_ref::<Cancelled>();
        self.propagated_panics += u32::from(matches!(cancelled, Some(Cancelled::PropagatedPanic)));
        if cancelled.is_some() && self.propagated_panics <= MAX_PROPAGATED_PANICS {
            return Some(self);
        }
        let message = format!("slang-analyzer failed, through a fault of its own: {}", panic_message(&*payload));
        self.fail(Error { message: message.into(), ..Error::internal_error() });
        None
    }
}

/// `retry` takes each request that a write has interrupted.
pub(super) fn start_workers(retry: impl Fn(Request) + Clone + Send + 'static) -> Sender<(Snapshot, Request)> {
    let (sender, jobs) = channel::<(Snapshot, Request)>();
    let jobs = Arc::new(Mutex::new(jobs));
    // Enough that searches of the workspace do not keep a hover waiting.
    for _ in 0..std::thread::available_parallelism().map_or(1, usize::from).clamp(4, 8) {
        let (jobs, retry) = (jobs.clone(), retry.clone());
        let next = move || jobs.lock().ok()?.recv().ok();
        super::spawn("worker", move || {
            while let Some((snapshot, request)) = next() {
                if let Some(interrupted) = request.run(snapshot) {
                    retry(interrupted);
                }
            }
        });
    }
    sender
}
