//! Crawlers that read another group than before.

use crate::common::file::Place;
use crate::common::side::Side;
use crate::robots::crawlers::{Crawler, STAR};
use crate::site::Pair;

/// A User-agent line whose coming or going moves a crawler to another group.
#[derive(Clone, Debug)]
pub struct Move<'c> {
    /// The side that alone has a group for `token`.
    pub side: Side,
    pub token: &'c str,
    pub line: Place,
}

/// The new group first. Falling back to a group that was there all along does not add it.
pub fn moves<'c>(pair: &Pair, crawler: &'c Crawler) -> Vec<Move<'c>> {
    let mut moves = Vec::new();
    for side in [Side::New, Side::Old] {
        let (here, there) = (pair.side(side), pair.side(side.other()));
        if let Some(token) = here.group_token(crawler)
            && there.reading(crawler.dialect()).named(token).is_none()
            && let Some(line) = here.agent_line(crawler)
        {
            moves.push(Move { side, token, line: here.place(line.span()) });
        }
    }
    moves
}

/// The first crawler's move to or from a named group, if all of them have one. The coming of `*` moves nobody:
/// it is a file's first rules.
pub fn shared_move<'c>(pair: &Pair, crawlers: &'c [Crawler]) -> Option<Move<'c>> {
    let named_move = |crawler| moves(pair, crawler).into_iter().find(|found| found.token != STAR);
    crawlers.iter().map(named_move).collect::<Option<Vec<_>>>()?.into_iter().next()
}
