//! The dictionary of RFC 9651, which is the value of a Content-Usage line.

/// A key and its item as written, without parameters. A bare key has an empty item.
pub struct Member<'a> {
    pub key: &'a str,
    pub item: &'a str,
}

/// `None` if `text` is no dictionary, in which case a reader drops all of it.
pub fn parse(text: &str) -> Option<Vec<Member<'_>>> {
    let (mut reader, mut members) = (Reader { rest: text }, Vec::new());
    while !reader.rest.is_empty() {
        if !members.is_empty() {
            reader.expect(',')?;
            reader.take_while(is_blank);
        }
        let key = reader.key()?;
        let item = if reader.skip('=') { reader.item_or_list()? } else { "" };
        reader.parameters()?;
        reader.take_while(is_blank);
        members.push(Member { key, item });
    }
    Some(members)
}

fn is_blank(c: char) -> bool {
    c == ' ' || c == '\t'
}

struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|c| !test(c)).unwrap_or(self.rest.len()));
        taken
    }

    fn expect(&mut self, c: char) -> Option<()> {
        self.rest = self.rest.strip_prefix(c)?;
        Some(())
    }

    fn skip(&mut self, c: char) -> bool {
        self.expect(c).is_some()
    }

    fn key(&mut self) -> Option<&'a str> {
        let key = self.take_while(|c| matches!(c, 'a'..='z' | '0'..='9' | '_' | '-' | '.' | '*'));
        key.starts_with(|c: char| c.is_ascii_lowercase() || c == '*').then_some(key)
    }

    fn parameters(&mut self) -> Option<()> {
        while self.skip(';') {
            self.take_while(|c| c == ' ');
            self.key()?;
            if self.skip('=') {
                self.item()?;
            }
        }
        Some(())
    }

    fn item_or_list(&mut self) -> Option<&'a str> {
        let start = self.rest;
        if self.skip('(') {
            self.take_while(|c| c == ' ');
            while !self.skip(')') {
                self.item()?;
                self.parameters()?;
                if self.take_while(|c| c == ' ').is_empty() && !self.rest.starts_with(')') {
                    return None;
                }
            }
        } else {
            self.item()?;
        }
        Some(&start[..start.len() - self.rest.len()])
    }

    fn item(&mut self) -> Option<()> {
        if self.rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '*') {
            self.take_while(|c| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~:/".contains(c));
            Some(())
        } else if self.skip('?') {
            self.expect('0').or_else(|| self.expect('1'))
        } else if self.skip(':') {
            self.take_while(|c| c.is_ascii_alphanumeric() || "+/=".contains(c));
            self.expect(':')
        } else if self.rest.starts_with(['"', '%']) {
            self.skip('%');
            self.string()
        } else {
            self.skip('@');
            self.number()
        }
    }

    fn string(&mut self) -> Option<()> {
        self.expect('"')?;
        loop {
            self.take_while(|c| matches!(c, ' '..='~') && c != '"' && c != '\\');
            if !self.skip('\\') {
                return self.expect('"');
            }
            self.expect('"').or_else(|| self.expect('\\'))?;
        }
    }

    fn number(&mut self) -> Option<()> {
        self.skip('-');
        self.digits()?;
        if self.skip('.') { self.digits() } else { Some(()) }
    }

    fn digits(&mut self) -> Option<()> {
        (!self.take_while(|c| c.is_ascii_digit()).is_empty()).then_some(())
    }
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn members_keep_their_items_and_lose_their_parameters() {
        let members = parse(r#"a=n;why="x, \"y\"" ,b, c=(1.5 ?0;d :QQ==:),e=@-1"#).expect("a dictionary");
        let pairs: Vec<_> = members.iter().map(|member| (member.key, member.item)).collect();
        assert_eq!(pairs, [("a", "n"), ("b", ""), ("c", "(1.5 ?0;d :QQ==:)"), ("e", "@-1")]);
    }

    #[test]
    fn one_slip_spoils_the_whole() {
        for text in ["A=n", "a = n", "a=n,", "a=n b=y", "a=", "a=\"n", "a=(1", "a=n,,b=y", "a=é"] {
            assert!(parse(text).is_none(), "{text}");
        }
    }
}
