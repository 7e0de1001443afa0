//! When the next request may be sent. Times count from the start of the crawl, so nothing here reads a clock.

use std::time::Duration;

/// Four requests a second.
const REMOTE_INTERVAL: Duration = Duration::from_millis(250);

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// A server that is still busy after this, or asks for more than `LONGEST_WAIT`, is left alone.
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct Pace {
    interval: Duration,
    /// The interval while the server is busy. It doubles with each refusal, and halves with each other answer.
    backoff: Duration,
    last_refusal: Duration,
    next: Duration,
}

/// The server wants no more requests for now.
#[derive(Debug, PartialEq, Eq)]
pub struct TooBusy;

impl Pace {
    pub fn new(is_loopback: bool) -> Self {
        let interval = if is_loopback { Duration::ZERO } else { REMOTE_INTERVAL };
        Self { interval, backoff: Duration::ZERO, last_refusal: Duration::ZERO, next: Duration::ZERO }
    }

    /// When to send a request that is ready at `now`.
    pub fn schedule(&mut self, now: Duration) -> Duration {
        let at = self.next.max(now);
        self.next = at + self.interval.max(self.backoff);
        at
    }

    pub fn answered(&mut self) {
        self.backoff = if self.backoff > FIRST_BACKOFF { self.backoff / 2 } else { Duration::ZERO };
    }

    /// Takes a 429 or a 503 for a request that went out at `sent`.
    pub fn refused(
        &mut self,
        sent: Duration,
        now: Duration,
        retry_after: Option<Duration>,
    ) -> Result<(), TooBusy> {
        // Requests that were already under way do not show that the last pause was too short.
        if sent >= self.last_refusal {
            (self.backoff, self.last_refusal) = (FIRST_BACKOFF.max(self.backoff * 2), now);
        }
        let wait = retry_after.unwrap_or_default().max(self.backoff);
        if self.backoff > LONGEST_BACKOFF || wait > LONGEST_WAIT {
            return Err(TooBusy);
        }
        self.next = self.next.max(now + wait);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    #[test]
    fn off_loopback_no_second_has_more_than_four_requests() {
        let times =
            |mut pace: Pace| [0, 0, 0, 0, 0, 5000, 5000].map(|now| pace.schedule(ms(now)).as_millis());
        assert_eq!(times(Pace::new(false)), [0, 250, 500, 750, 1000, 5000, 5250]);
        assert_eq!(times(Pace::new(true)), [0, 0, 0, 0, 0, 5000, 5000]);
    }

    #[test]
    fn each_refusal_doubles_the_pause_until_the_server_is_left_alone() {
        let (mut pace, mut now, mut pauses) = (Pace::new(true), ms(0), Vec::new());
        while pace.refused(now, now, None).is_ok() {
            let at = pace.schedule(now);
            pauses.push((at - now).as_millis());
            now = at;
        }
        assert_eq!(pauses, [500, 1000, 2000, 4000, 8000]);
    }

    #[test]
    fn refusals_of_one_burst_count_once_and_an_answer_ends_the_backoff() {
        let mut pace = Pace::new(true);
        (0..20).for_each(|_| pace.refused(ms(0), ms(10), None).unwrap());
        pace.answered();
        assert_eq!([pace.schedule(ms(10)), pace.schedule(ms(10))], [ms(510), ms(510)]);
    }

    #[test]
    fn retry_after_is_obeyed() {
        let mut pace = Pace::new(false);
        pace.refused(ms(0), ms(0), Some(ms(30_000))).unwrap();
        assert_eq!(pace.schedule(ms(0)), ms(30_000));
        assert_eq!(pace.refused(ms(0), ms(0), Some(Duration::MAX)), Err(TooBusy));
    }
}
