//! Many searches in hash tables at once.
//!
//! A lone search waits for memory, and then mostly ends on a branch that the processor did not
//! foresee, which throws away the loads that were under way. Here all searches take one step
//! before any takes another, and nothing branches on what they find.

/// How many searches ahead the first slot is prefetched.
const AHEAD: usize = 32;

/// One thread's buffers.
#[derive(Debug, Default)]
pub(crate) struct Probes {
    /// The slot that each search is at.
    slots: Vec<usize>,
    /// The indexes of the searches that go on.
    unfinished: Vec<u32>,
}

impl Probes {
    /// Takes each of so many searches from its `home` to its last slot, and returns those slots.
    ///
    /// `step` gets a search's index, its slot and how many steps it has taken, and gives its next
    /// slot, or the same one to stop. `fetch` prefetches a slot. Whatever work these do is hidden
    /// in the wait for memory.
    #[inline(always)]
    pub fn run(
        &mut self,
        searches: usize,
        home: impl Fn(usize) -> usize,
        fetch: impl Fn(usize),
        mut step: impl FnMut(usize, usize, usize) -> usize,
    ) -> &[usize] {
        self.slots.resize(self.slots.len().max(searches), 0);
        self.unfinished.resize(self.slots.len(), 0);
        let slots = &mut self.slots[..searches];
        let unfinished = &mut self.unfinished[..searches];

        // In the first round, each search takes its step `AHEAD` searches after its home was
        // prefetched. Every search is written to the end of `unfinished`, but the list grows only
        // if the search moved, which takes no branch.
        let mut unfinished_count = 0;
        for ahead in 0..searches + AHEAD {
            if let Some(slot) = slots.get_mut(ahead) {
                *slot = home(ahead);
                fetch(*slot);
            }
            if let Some(search) = ahead.checked_sub(AHEAD) {
                let next = step(search, slots[search], 0);
                fetch(next);
                unfinished[unfinished_count] = search as u32;
                let previous = std::mem::replace(&mut slots[search], next);
                unfinished_count += usize::from(previous != next);
            }
        }

        // Each later round shortens the list in place, in the same way.
        let mut steps_taken = 0;
        while unfinished_count > 0 {
            steps_taken += 1;
            for turn in 0..std::mem::take(&mut unfinished_count) {
                let search = unfinished[turn] as usize;
                let next = step(search, slots[search], steps_taken);
                fetch(next);
                unfinished[unfinished_count] = search as u32;
                let previous = std::mem::replace(&mut slots[search], next);
                unfinished_count += usize::from(previous != next);
            }
        }
        slots
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_search_ends_where_it_would_alone() {
        let step = |index: usize, at: usize, taken: usize| {
            at + usize::from(taken < index % 11 && at % 7 < 6)
        };
        let mut probes = Probes::default();
        for searches in [300, 0, 1, AHEAD] {
            let alone = |index: usize| (0..11).fold(3 * index, |at, taken| step(index, at, taken));
            let together = probes.run(searches, |index| 3 * index, |_| (), step);
            assert_eq!(together, (0..searches).map(alone).collect::<Vec<_>>());
        }
    }
}
