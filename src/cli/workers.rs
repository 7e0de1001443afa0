//! Spreads a stream of jobs over the cores, in order and in bounded memory.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{Scope, available_parallelism};

/// More workers would only wait for the one thread that reads and writes.
const MOST_WORKERS: usize = 4;
const JOBS_PER_WORKER: usize = 4;

pub struct Pipeline<Job, Done> {
    workers: Vec<(Sender<Job>, Receiver<Done>)>,
    sent: usize,
    received: usize,
}

impl<Job: Send, Done: Send> Pipeline<Job, Done> {
    /// `new_worker` is called once for each thread.
    pub fn new<'scope, Worker>(scope: &'scope Scope<'scope, '_>, new_worker: impl Fn() -> Worker) -> Self
    where
        Worker: FnMut(Job) -> Done + Send + 'scope,
        Job: 'scope,
        Done: 'scope,
    {
        Self::with_at_most(MOST_WORKERS, scope, new_worker)
    }

    /// With one worker, a job may depend on those before it.
    pub fn with_at_most<'scope, Worker>(
        workers: usize,
        scope: &'scope Scope<'scope, '_>,
        new_worker: impl Fn() -> Worker,
    ) -> Self
    where
        Worker: FnMut(Job) -> Done + Send + 'scope,
        Job: 'scope,
        Done: 'scope,
    {
        let start = |_| {
            let ((jobs, inbox), (outbox, results), work) = (channel(), channel(), new_worker());
            scope.spawn(move || inbox.into_iter().map(work).all(|done| outbox.send(done).is_ok()));
            (jobs, results)
        };
        let cores = available_parallelism().map_or(1, usize::from);
        Self { workers: (0..cores.min(workers)).map(start).collect(), sent: 0, received: 0 }
    }

    /// Hands out a job. Once enough are under way, waits for the oldest.
    pub fn push(&mut self, job: Job) -> Option<Done> {
        // A worker stops only by a panic, which the scope passes on.
        _ = self.workers[self.sent % self.workers.len()].0.send(job);
        self.sent += 1;
        if self.sent - self.received > self.workers.len() * JOBS_PER_WORKER { self.pop() } else { None }
    }

    /// The result of the oldest job that is still under way.
    pub fn pop(&mut self) -> Option<Done> {
        let oldest = (self.received..self.sent).next()?;
        self.received += 1;
        self.workers[oldest % self.workers.len()].1.recv().ok()
    }
}
