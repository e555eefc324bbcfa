//! Runs one job for each document in parallel. A thread reuses its buffers and its cache from one
//! document to the next.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::cache::TargetCache;
use super::edge::EdgeCollector;
use crate::links::AnchorRef;
use crate::project::Deployment;
use crate::site::Buffer;

/// A thread keeps a batch to itself, so with longer batches the others could be idle at the end.
const LONGEST_BATCH: usize = 16;

pub(super) struct Worker {
    pub buffer: Buffer,
    pub memory: ScanMemory,
}

pub(super) struct ScanMemory {
    pub cache: TargetCache,
    pub edges: EdgeCollector,
    pub unconfirmed: Vec<AnchorRef>,
}

impl Worker {
    fn new(deployment: &Deployment) -> Self {
        let memory = ScanMemory {
            cache: TargetCache::default(),
            edges: EdgeCollector::new(deployment.file_count()),
            unconfirmed: Vec::new(),
        };
        Self { buffer: Buffer::default(), memory }
    }
}

/// Calls `run` for each job, and `store` for each result, in no order.
pub(super) fn run_jobs<Job: Send, Outcome>(
    deployment: &Deployment,
    jobs: Vec<Job>,
    run: impl Fn(Job, &mut Worker) -> Outcome + Sync,
    store: impl FnMut(Outcome) + Send,
) {
    let idle_workers = Mutex::new(Vec::new());
    let store = Mutex::new(store);
    let batch_length = (jobs.len() / 256).clamp(1, LONGEST_BATCH);
    jobs.into_par_iter().chunks(batch_length).with_max_len(1).for_each(|batch| {
        let idle = lock(&idle_workers).pop();
        let mut worker = idle.unwrap_or_else(|| Worker::new(deployment));
        let outcomes: Vec<_> = batch.into_iter().map(|job| run(job, &mut worker)).collect();
        lock(&idle_workers).push(worker);
        // The lock is taken once for a batch, since threads that take turns slow each other down.
        outcomes.into_iter().for_each(&mut *lock(&store));
    });
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
