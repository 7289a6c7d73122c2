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
    places: Vec<usize>,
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
        self.places.resize(self.places.len().max(searches), 0);
        self.unfinished.resize(self.places.len(), 0);
        let (places, unfinished) = (
            &mut self.places[..searches],
            &mut self.unfinished[..searches],
        );
        let mut left = 0;
        for ahead in 0..searches + AHEAD {
            if let Some(place) = places.get_mut(ahead) {
                *place = home(ahead);
                fetch(*place);
            }
            if let Some(index) = ahead.checked_sub(AHEAD) {
                let next = step(index, places[index], 0);
                fetch(next);
                unfinished[left] = index as u32;
                left += usize::from(std::mem::replace(&mut places[index], next) != next);
            }
        }
        let mut taken = 0;
        while left > 0 {
            taken += 1;
            for turn in 0..std::mem::take(&mut left) {
                let index = unfinished[turn] as usize;
                let next = step(index, places[index], taken);
                fetch(next);
                unfinished[left] = index as u32;
                left += usize::from(std::mem::replace(&mut places[index], next) != next);
            }
        }
        places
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
