//! Adds and drops items as text, so that every other byte stays.

use foldhash::HashSet;

use super::yaml::{self, Node, YamlValue};
use super::{Accept, AcceptId, Config, DEFAULT_NAME, ListReader};
use crate::common::file::{self, Edit, File, Span};
use crate::common::side::Side;
use crate::common::yaml::{Item, List};

/// A change to one list of the expectations file.
#[derive(Clone, Copy)]
pub struct Amendment<'a> {
    pub list: List,
    pub new: &'a [Item],
    /// The lines to drop, if the list is `accept`.
    pub stale: &'a [AcceptId],
}

impl<'a> Amendment<'a> {
    pub fn adding(list: List, new: &'a [Item]) -> Self {
        Self { list, new, stale: &[] }
    }

    /// The amended file, which starts with `heading` if it is new. The error says why there is none.
    pub fn apply(self, config: &Config, heading: &str) -> Result<Config, String> {
        self.apply_with(config, heading, &|path| config.list_text(path))
    }

    /// As [`Self::apply`], for items that may name a new list.
    pub fn apply_with(self, config: &Config, heading: &str, lists: ListReader<'_>) -> Result<Config, String> {
        let fresh: String = self.new.iter().map(|item| item.line("  ")).collect();
        let fresh = format!("{}:\n{fresh}", self.list.key());
        let parse = |file| {
            Config::read(&file, lists)
                .map_err(|mistakes| format!("cannot write an entry: {}", mistakes[0].message))
        };
        let Some(file) = &config.file else {
            return parse(File::new(DEFAULT_NAME, None, format!("{heading}{fresh}").into()));
        };
        let refusal =
            || format!("cannot edit {} and keep its layout\nhelp: write it with one key a line", file.name);
        let root = yaml::parse(file).map_err(|_| refusal())?;
        let stale: HashSet<usize> = self.stale.iter().map(|&id| config.accept(id).span.start).collect();
        let edits = Editor { file, key: self.list.key(), stale: &stale, new: self.new }
            .edits(&root)
            .ok_or_else(refusal)?;
        let amended = file.with_bytes(file::edited(file, edits.iter().collect()));
        if !self.reads_back(&root, &amended, &fresh).is_some_and(|is_right| is_right) {
            return Err(refusal());
        }
        let result = parse(amended)?;
        let kept =
            config.accepts.iter().filter(|accept| !stale.contains(&accept.span.start)).map(Accept::identity);
        let keeps_lines = kept.clone().eq(result.accepts.iter().take(kept.count()).map(Accept::identity));
        if keeps_lines { Ok(result) } else { Err(refusal()) }
    }

    /// Whether `amended` has the other keys of `root`, and a list that ends in the items of `fresh`.
    fn reads_back(self, root: &Node, amended: &std::sync::Arc<File>, fresh: &str) -> Option<bool> {
        let key = self.list.key();
        let (after, fresh) =
            (yaml::parse(amended).ok()?, yaml::parse(&amended.with_bytes(fresh.into())).ok()?);
        let is_other = |(name, _): &&(Node, Node)| name.key_name() != key;
        let earlier = items_under(&after, key).strip_suffix(items_under(&fresh, key))?;
        Some(
            after.pairs().iter().filter(is_other).eq(root.pairs().iter().filter(is_other))
                && (!self.stale.is_empty() || earlier == items_under(root, key)),
        )
    }
}

fn items_under<'n>(root: &'n Node, key: &str) -> &'n [Node] {
    root.pairs().iter().find(|(name, _)| name.key_name() == key).map_or(&[], |(_, list)| list.items())
}

/// The values of `added` and `removed` in one entry.
fn line_lists(item: &Node) -> impl Iterator<Item = &Node> {
    let is_list = |key: &Node| [Side::New.verb(), Side::Old.verb()].contains(&key.key_name().as_str());
    item.pairs().iter().filter(move |(key, _)| is_list(key)).map(|(_, list)| list)
}

struct Editor<'a> {
    file: &'a File,
    key: &'static str,
    /// Where the stale lines start.
    stale: &'a HashSet<usize>,
    new: &'a [Item],
}

impl Editor<'_> {
    fn edits(&self, root: &Node) -> Option<Vec<Edit>> {
        let opens_with = |node: &Node, byte| self.file.bytes.get(node.span.start) == Some(&byte);
        let Some((key, list)) = root.pairs().iter().find(|(key, _)| key.key_name() == self.key) else {
            return Some(vec![if opens_with(root, b'{') {
                self.first_key(root)
            } else {
                self.last_key(root)?
            }]);
        };
        let mut edits = match &list.value {
            YamlValue::List(items) if opens_with(root, b'{') => self.in_brackets(list, items),
            _ if list.items().is_empty() => self.in_place_of_empty(key, list),
            YamlValue::List(items) if opens_with(list, b'[') => self.in_brackets(list, items),
            YamlValue::List(items) => self.under_dashes(items, (root.pairs().len() > 1).then_some(key)),
            _ => None,
        }?;
        // An entry that keeps some of its lines loses just the others.
        let dropping = Editor { new: &[], ..*self };
        for lines in list.items().iter().filter(|item| !self.is_stale(item)).flat_map(line_lists) {
            match &lines.value {
                YamlValue::List(items) if opens_with(lines, b'[') => {
                    edits.extend(dropping.in_brackets(lines, items)?)
                }
                YamlValue::List(items) => edits.extend(dropping.under_dashes(items, None)?),
                YamlValue::Text(_) if self.is_stale(lines) => edits.push(Edit::new(lines.span.clone(), "[]")),
                _ => {}
            }
        }
        Some(edits)
    }

    /// For a line, or for an entry with all its lines.
    fn is_stale(&self, node: &Node) -> bool {
        match node.value {
            YamlValue::Map(_) => {
                !self.stale.is_empty()
                    && line_lists(node).flat_map(Node::items).all(|line| self.is_stale(line))
            }
            _ => self.stale.contains(&node.span.start),
        }
    }

    /// For a file that is one map in braces, as JSON is.
    fn first_key(&self, root: &Node) -> Edit {
        let (at, comma) = (root.span.start + 1, if root.pairs().is_empty() { "" } else { "," });
        Edit::new(at..at, format!("\"{}\": [{}]{comma}", self.key, self.inline_items()))
    }

    fn last_key(&self, root: &Node) -> Option<Edit> {
        let indent = self.indent(root.pairs().first()?.0.span.start);
        let document_end = file::lines(&self.file.bytes, self.file.line_at(root.span.start).start)
            .find(|line| self.file.bytes[line.clone()].starts_with(b"..."))
            .map_or(self.file.bytes.len(), |line| line.start);
        Some(self.insert_lines(
            document_end,
            format!("\n{indent}{}:\n{}", self.key, self.items(&format!("{indent}  "))),
        ))
    }

    /// The list is `[]`, `~`, `null` or nothing.
    fn in_place_of_empty(&self, key: &Node, list: &Node) -> Option<Vec<Edit>> {
        let colon = self.past(key.span.end, b':')?;
        let value = self.token_from(colon);
        let word = ["~", "null", "Null", "NULL"]
            .into_iter()
            .find(|word| self.file.bytes[value..].starts_with(word.as_bytes()));
        let end = match list.value {
            YamlValue::List(_) => self.past(value + 1, b']')?,
            _ => word.map_or(colon, |word| value + word.len()),
        };
        let has_comment = self.file.bytes[colon..end].contains(&b'#');
        let blanks = if has_comment { vec![value..value + 1, end - 1..end] } else { vec![colon..end; 1] };
        let items = self.items(&format!("{}  ", self.indent(key.span.start)));
        let addition = self.insert_lines(self.file.whole_line_at(end).end, items);
        Some(blanks.into_iter().map(|span| Edit::new(span, "")).chain([addition]).collect())
    }

    fn in_brackets(&self, list: &Node, items: &[Node]) -> Option<Vec<Edit>> {
        let (mut edits, mut end, mut needs_comma) = (Vec::new(), list.span.start + 1, false);
        for (index, item) in items.iter().enumerate() {
            let closed = self.closed(item)?;
            let comma = self.past(closed, b',');
            end = comma.unwrap_or(closed);
            if self.is_stale(item) {
                let is_followed = index + 1 < items.len() && self.file.bytes.get(end) == Some(&b' ');
                let leads = self.file.bytes[item.span.start - 1] == b'[';
                edits.push(Edit::new(item.span.start..end + usize::from(leads && is_followed), ""));
            } else {
                needs_comma = comma.is_none();
            }
        }
        if !self.new.is_empty() {
            let is_first = items.iter().all(|item| self.is_stale(item));
            let lead = if needs_comma {
                ", "
            } else if is_first {
                ""
            } else {
                " "
            };
            edits.push(Edit::new(end..end, format!("{lead}{}", self.inline_items())));
        }
        Some(edits)
    }

    /// The end of an item in brackets, whose span stops at its last scalar.
    fn closed(&self, item: &Node) -> Option<usize> {
        if self.file.bytes.get(item.span.start) != Some(&b'{') {
            return Some(item.span.end);
        }
        let step = |&end: &usize| b"],:".iter().find_map(|&byte| self.past(end, byte));
        self.past(std::iter::successors(Some(item.span.end), step).last()?, b'}')
    }

    /// `spare_key` is the list's key, if the file can do without it.
    fn under_dashes(&self, items: &[Node], spare_key: Option<&Node>) -> Option<Vec<Edit>> {
        let extents: Vec<Span> = items.iter().map(|item| self.item_lines(item)).collect::<Option<_>>()?;
        let stale = extents.iter().zip(items).filter(|(_, item)| self.is_stale(item));
        let mut edits: Vec<Edit> = stale.map(|(lines, _)| Edit::new(lines.clone(), "")).collect();
        let last = extents.last()?;
        if !self.new.is_empty() {
            let is_replaced = self.is_stale(items.last()?);
            let items = self.items(&self.indent(last.start));
            edits.push(if is_replaced {
                Edit::new(last.end..last.end, items)
            } else {
                self.insert_lines(last.end, items)
            });
        } else if edits.len() == items.len() {
            let line = spare_key.map(|key| self.file.whole_line_at(key.span.start));
            let bare = line.filter(|line| !self.file.bytes[line.clone()].contains(&b'#'));
            edits.extend(bare.map(|line| Edit::new(line, "")));
        }
        Some(edits)
    }

    /// From the line of the item's dash to the last that is indented further, but for comments after it.
    fn item_lines(&self, item: &Node) -> Option<Span> {
        let content = |line: &Span| self.file.bytes[line.clone()].trim_ascii();
        let above = |line: &Span| {
            Some(self.file.line_at(line.start.checked_sub(1)?)).filter(|up| up.start < line.start)
        };
        let dash = std::iter::successors(Some(self.file.line_at(item.span.start)), above)
            .find(|line| content(line).starts_with(b"-"))?;
        let depth = self.indent(dash.start).len();
        let last = file::lines(&self.file.bytes, dash.start)
            .skip(1)
            .filter(|line| !matches!(content(line), [] | [b'#', ..]))
            .take_while(|line| self.indent(line.start).len() > depth)
            .last();
        // In a block scalar, a line that starts with `#` is text.
        let text_end = self.file.bytes[..item.span.end].trim_ascii_end().len();
        Some(dash.start..self.file.whole_line_at(last.unwrap_or(dash).end.max(text_end)).end)
    }

    fn items(&self, indent: &str) -> String {
        self.new.iter().map(|item| item.line(indent)).collect()
    }

    fn inline_items(&self) -> String {
        self.new.iter().map(Item::json).collect::<Vec<_>>().join(", ")
    }

    fn indent(&self, offset: usize) -> String {
        let line = &self.file.bytes[self.file.line_at(offset)];
        " ".repeat(line.iter().take_while(|&&byte| byte == b' ').count())
    }

    /// The first place from `offset` on that is neither space nor comment.
    fn token_from(&self, mut offset: usize) -> usize {
        loop {
            match self.file.bytes.get(offset) {
                Some(b'#') => offset = self.file.line_at(offset).end,
                Some(byte) if byte.is_ascii_whitespace() => offset += 1,
                _ => return offset,
            }
        }
    }

    /// Just past `byte`, if that comes next.
    fn past(&self, offset: usize, byte: u8) -> Option<usize> {
        let at = self.token_from(offset);
        (self.file.bytes.get(at) == Some(&byte)).then_some(at + 1)
    }

    /// `offset` is the start of a line or the end of the file.
    fn insert_lines(&self, offset: usize, lines: String) -> Edit {
        let is_ended = matches!(self.file.bytes[..offset].last(), None | Some(b'\n' | b'\r'));
        Edit::new(offset..offset, if is_ended { lines } else { format!("\n{lines}") })
    }
}
