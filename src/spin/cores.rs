//! The cores of a check that no search uses, which compiling and hunting may borrow.

use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

pub struct Cores {
    /// It is below 0 while a search runs on a core that is still borrowed.
    idle: AtomicIsize,
}

/// Dropping it gives the core back.
pub struct Core<'a>(&'a Cores);

impl Cores {
    pub fn new(count: usize) -> Self {
        Self { idle: AtomicIsize::new(count.cast_signed()) }
    }

    /// A search does not wait for a borrower, who is to leave soon.
    pub fn take(&self) -> Core<'_> {
        self.idle.fetch_sub(1, Relaxed);
        Core(self)
    }

    pub fn borrow(&self) -> Option<Core<'_>> {
        let less = |idle: isize| (idle > 0).then(|| idle - 1);
        self.idle.fetch_update(Relaxed, Relaxed, less).ok().map(|_| Core(self))
    }

    pub fn are_overdrawn(&self) -> bool {
        self.idle.load(Relaxed) < 0
    }
}

impl Drop for Core<'_> {
    fn drop(&mut self) {
        self.0.idle.fetch_add(1, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::Cores;

    #[test]
    fn a_search_takes_a_borrowed_core_and_the_borrower_can_tell() {
        let cores = Cores::new(2);
        let _first = cores.take();
        let borrowed = cores.borrow().unwrap();
        assert!(cores.borrow().is_none() && !cores.are_overdrawn());
        let _second = cores.take();
        assert!(cores.are_overdrawn());
        drop(borrowed);
        assert!(cores.borrow().is_none() && !cores.are_overdrawn());
    }
}
