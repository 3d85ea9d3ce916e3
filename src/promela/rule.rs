//! The name of an option as a rule.

use super::Node;

/// `word`, if the line ends in `/* word */` or `// word`.
fn last_comment(line: &str) -> Option<&str> {
    let line = line.trim_end();
    let inside = line
        .strip_suffix("*/")
        .map_or_else(|| line.rsplit_once("//"), |rest| rest.rsplit_once("/*"))?
        .1
        .trim();
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
    Some(inside).filter(|word| !word.is_empty() && word.chars().all(is_word))
}

impl Node<'_> {
    /// A comment of one word that ends its first or its last line.
    pub fn given_rule_name(self) -> Option<String> {
        let sources = &self.code.store.sources;
        let span = self.site();
        let file = sources.file(span);
        let own = sources.file(span).local(span);
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let comment = |from: usize| {
            let rest = String::from_utf8_lossy(file.bytes[from..].split(is_break).next()?);
            // The comment belongs to the last option on its line.
            last_comment(&rest)
                .filter(|_| {
                    from < own.end && file.bytes[own.clone()].iter().any(is_break)
                        || !rest.contains("::")
                })
                .map(String::from)
        };
        comment(own.start + 2.min(own.len())).or_else(|| comment(own.end))
    }

    /// Without a given name, it is called by its process, its line and its number.
    pub fn rule_name(self) -> String {
        self.given_rule_name().unwrap_or_else(|| {
            let number =
                self.parent().and_then(|choice| choice.options().position(|option| option == self));
            format!(
                "{}:{}:{}",
                self.process_name().unwrap_or_default(),
                self.code.store.sources.position(self.site()).line,
                number.unwrap_or(0) + 1
            )
        })
    }
}
