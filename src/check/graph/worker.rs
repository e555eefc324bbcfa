//! What a thread keeps from one document to the next.

use std::sync::{Mutex, PoisonError};

use super::AnchorRef;
use super::cache::Cache;
use super::edge::Edges;
use crate::project::Deployment;
use crate::site::Buffer;

pub(super) struct Memory<N> {
    pub cache: Cache<N>,
    pub edges: Edges,
    pub unconfirmed: Vec<AnchorRef>,
}

pub(super) struct Worker<N> {
    pub buffer: Buffer,
    pub memory: Memory<N>,
}

/// Workers wait here between one run of jobs and the next.
pub(super) struct Workers<N> {
    files: usize,
    idle: Mutex<Vec<Worker<N>>>,
}

pub(super) struct Lent<'a, N>(Option<Worker<N>>, &'a Workers<N>);

impl<N> Workers<N> {
    pub(super) fn new(deployment: &Deployment) -> Self {
        Self { files: deployment.file_count(), idle: Mutex::default() }
    }

    pub(super) fn lend(&self) -> Lent<'_, N> {
        Lent(self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop(), self)
    }
}

impl<N> Lent<'_, N> {
    pub(super) fn worker(&mut self) -> &mut Worker<N> {
        self.0.get_or_insert_with(|| Worker {
            buffer: Buffer::default(),
            memory: Memory {
                cache: Cache::new(),
                edges: Edges::new(self.1.files),
                unconfirmed: Vec::new(),
            },
        })
    }
}

impl<N> Drop for Lent<'_, N> {
    fn drop(&mut self) {
        self.1.idle.lock().unwrap_or_else(PoisonError::into_inner).extend(self.0.take());
    }
}
