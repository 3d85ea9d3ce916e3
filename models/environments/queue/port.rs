//! A Rust port of queue.pml. The variable BUG of the environment plants a bug in it.
#![allow(non_camel_case_types, non_snake_case)]

use std::collections::VecDeque;

pub use Status::*;

const QUEUES: usize = 2;

#[derive(Clone, Copy, Default)]
pub enum Status {
    #[default]
    E_OK,
    E_FULL,
    E_EMPTY,
}

#[derive(Default)]
pub struct Queue {
    pub count: usize,
    capacity: usize,
    messages: VecDeque<u8>,
}

#[derive(Default)]
pub struct Port {
    pub queue: [Queue; QUEUES + 1],
    pub status: Status,
    pub received: u8,
}

fn has_bug(name: &str) -> bool {
    std::env::var("BUG").is_ok_and(|bug| bug == name)
}

impl Port {
    pub fn new() -> Self {
        Self::default()
    }

    fn finish(&mut self, q: usize, status: Status, received: u8) {
        self.queue[q].count = self.queue[q].messages.len();
        self.status = status;
        self.received = received;
    }

    pub fn Create(&mut self, q: usize, room: usize) {
        self.queue[q].capacity = room;
        self.finish(q, E_OK, 0);
    }

    pub fn Send(&mut self, q: usize, message: u8) {
        let queue = &mut self.queue[q];
        if queue.count == queue.capacity + usize::from(has_bug("overfull")) {
            return self.finish(q, if has_bug("silent-drop") { E_OK } else { E_FULL }, 0);
        }
        queue.messages.push_back(message);
        self.finish(q, E_OK, 0);
    }

    pub fn Receive(&mut self, q: usize) {
        let messages = &mut self.queue[q].messages;
        match if has_bug("lifo") { messages.pop_back() } else { messages.pop_front() } {
            Some(message) => self.finish(q, E_OK, message),
            None if has_bug("stale-message") => self.finish(q, E_EMPTY, self.received),
            None => self.finish(q, E_EMPTY, 0),
        }
    }

    pub fn Flush(&mut self, q: usize) {
        let queue = &mut self.queue[q];
        if !has_bug("full-flush") || queue.count < queue.capacity {
            queue.messages.clear();
        }
        self.finish(q, E_OK, 0);
    }
}
