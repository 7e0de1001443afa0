//! Whether a rule stops in the middle of a name.

/// Whether the last literal of `pattern`, wherever it can stand in `path`, starts or ends inside a segment.
pub fn cuts_segment(pattern: &str, path: &str) -> bool {
    let body = pattern.trim_end_matches(['*', '$']);
    let (literal, floats) = body.rsplit_once('*').map_or((body, false), |(_, last)| (last, true));
    let is_word = |c: char| c.is_ascii_alphanumeric();
    let is_clean = |(at, _): (usize, &str)| {
        let after = &path[at + literal.len()..];
        (floats || at == 0)
            && (!literal.starts_with(is_word) || path[..at].ends_with(['/', '?', '&', '=']))
            && (!literal.ends_with(is_word)
                || pattern.ends_with('*') && !floats
                || after.is_empty()
                || after.starts_with(['/', '?', '&', '=']))
    };
    !path.match_indices(literal).any(is_clean)
}

#[cfg(test)]
mod tests {
    use super::cuts_segment;

    #[test]
    fn a_cut_falls_inside_a_segment() {
        assert!(cuts_segment("/permit", "/permit-guide"));
        assert!(cuts_segment("/permit", "/permits/permit"));
        assert!(cuts_segment("/*basket", "/shop/red-basketball"));
        assert!(cuts_segment("/*basket*", "/basketball"));
        assert!(!cuts_segment("/permit", "/permit?a=1"));
        assert!(!cuts_segment("/*basket", "/baskets/basket/1"));
    }
}
