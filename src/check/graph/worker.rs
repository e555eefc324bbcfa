//! Runs one job for each document in parallel. A thread reuses its buffers and its cache from one
//! document to the next.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::vec::IntoIter;

use rayon::prelude::*;

use super::cache::TargetCache;
use super::edge::EdgeCollector;
use crate::links::AnchorRef;
use crate::project::Deployment;
use crate::site::Buffer;

/// A thread keeps a batch to itself. Long batches suit its cache, which holds most within a folder.
const LONGEST_BATCH: usize = 128;
/// Batches get shorter towards the end, so that about so many are left for each thread.
const BATCHES_AHEAD: usize = 32;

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
    let threads = rayon::current_num_threads().min(jobs.len());
    let waiting = Mutex::new(jobs.into_iter());
    let store = Mutex::new(store);
    (0..threads).into_par_iter().with_max_len(1).for_each(|_| {
        let mut worker = Worker::new(deployment);
        while let Some(batch) = next_batch(&waiting, threads) {
            let outcomes: Vec<_> = batch.into_iter().map(|job| run(job, &mut worker)).collect();
            // The lock is taken once for a batch, since threads that take turns slow each other down.
            outcomes.into_iter().for_each(&mut *lock(&store));
        }
    });
}

/// Jobs are handed out in their order. The root's pages come first, and the largest of a site are
/// mostly among them, so that none of those is left for the end, when other threads would be idle.
fn next_batch<Job>(waiting: &Mutex<IntoIter<Job>>, threads: usize) -> Option<Vec<Job>> {
    let mut waiting = lock(waiting);
    let length = (waiting.len() / (threads * BATCHES_AHEAD)).clamp(1, LONGEST_BATCH);
    Some(Vec::from_iter(waiting.by_ref().take(length))).filter(|batch| !batch.is_empty())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
