//! Which of several agents works while some are at a usage limit.

use crate::goal::timestamp::Timestamp;

/// For each agent, in the user's order, when its usage limit lifts.
#[derive(Clone, Debug)]
pub struct Relay(Vec<Timestamp>);

impl Relay {
    pub fn new(agents: usize) -> Self {
        Self(vec![Timestamp::from_unix(0); agents])
    }

    pub fn rest(&mut self, agent: usize, until: Timestamp) {
        self.0[agent] = until;
    }

    /// The first agent that is free, or else the one that is free soonest.
    pub fn next(&self, now: Timestamp) -> usize {
        (0..self.0.len()).min_by_key(|agent| self.0[*agent].seconds_since(now)).unwrap_or(0)
    }

    /// The seconds until any other agent is free, if there is another.
    pub fn relief_in(&self, agent: usize, now: Timestamp) -> Option<u64> {
        let others = self.0.iter().enumerate().filter(|(other, _)| *other != agent);
        others.map(|(_, free)| free.seconds_since(now)).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_free_agent_works_and_the_first_of_all_gets_the_goal_back() {
        let at = Timestamp::from_unix;
        let mut relay = Relay::new(2);
        relay.rest(0, at(500));
        assert_eq!((relay.next(at(100)), relay.relief_in(0, at(100))), (1, Some(0)));
        relay.rest(1, at(300));
        assert_eq!((relay.next(at(200)), relay.relief_in(1, at(200))), (1, Some(300)));
        assert_eq!(relay.next(at(500)), 0);
        assert_eq!(Relay::new(1).relief_in(0, at(0)), None);
    }
}
