//! A rewrite's target or a condition's subject, with its variables and back-references.

/// What a `%{…}` stands for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Variable {
    Filename,
    Uri,
    PathInfo,
    Query,
    RequestLine,
    DocumentRoot,
    IsSubrequest,
    /// The same for every request.
    Fixed(&'static str),
    Host,
    /// Something that follows from the scheme: its value over https, and over http.
    Scheme(&'static str, &'static str),
    Environment(String),
    /// A header, the visitor's address or the time.
    Visitor,
    /// A look-up in a `RewriteMap`, or a setting of the server.
    Unknown,
}

impl Variable {
    fn named(name: &str) -> Self {
        match &*name.to_ascii_uppercase() {
            "REQUEST_FILENAME" | "SCRIPT_FILENAME" => Self::Filename,
            "REQUEST_URI" => Self::Uri,
            "PATH_INFO" => Self::PathInfo,
            "QUERY_STRING" => Self::Query,
            "THE_REQUEST" => Self::RequestLine,
            "DOCUMENT_ROOT" | "CONTEXT_DOCUMENT_ROOT" => Self::DocumentRoot,
            "IS_SUBREQ" => Self::IsSubrequest,
            "REQUEST_METHOD" => Self::Fixed("GET"),
            "CONTEXT_PREFIX" => Self::Fixed(""),
            "HTTP_HOST" | "SERVER_NAME" | "HTTP:HOST" => Self::Host,
            "HTTPS" | "ENV:HTTPS" | "HTTP:X-FORWARDED-SSL" => Self::Scheme("on", "off"),
            "REQUEST_SCHEME" | "HTTP:X-FORWARDED-PROTO" => Self::Scheme("https", "http"),
            "HTTP:CF-VISITOR" => Self::Scheme(r#"{"scheme":"https"}"#, r#"{"scheme":"http"}"#),
            "SERVER_PORT" => Self::Scheme("443", "80"),
            upper => match upper.strip_prefix("ENV:") {
                Some(name) => Self::Environment(name.to_owned()),
                None if ["HTTP", "REMOTE_", "TIME"].iter().any(|it| upper.starts_with(it)) => {
                    Self::Visitor
                }
                None => Self::Unknown,
            },
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Piece {
    Fixed(String),
    /// `$1`
    RuleGroup(usize),
    /// `%1`
    ConditionGroup(usize),
    Variable(Variable),
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Text(pub Vec<Piece>);

impl Text {
    pub(super) fn parse(written: &str) -> Self {
        let mut pieces = Vec::new();
        let mut chars = written.chars();
        while let Some(c) = chars.next() {
            let rest = chars.as_str();
            let digit = rest
                .chars()
                .next()
                .and_then(|it| it.to_digit(10))
                .filter(|_| matches!(c, '$' | '%'));
            if let Some(group) = digit.map(|digit| digit as usize) {
                pieces.push(if c == '$' {
                    Piece::RuleGroup(group)
                } else {
                    Piece::ConditionGroup(group)
                });
                chars.next();
            } else if matches!(c, '$' | '%')
                && let Some(inside) = rest.strip_prefix('{')
            {
                let (name, after) = inside.split_once('}').unwrap_or((inside, ""));
                pieces.push(Piece::Variable(if c == '%' {
                    Variable::named(name)
                } else {
                    Variable::Unknown
                }));
                chars = after.chars();
            } else {
                let c = if c == '\\' { chars.next().unwrap_or(c) } else { c };
                match pieces.last_mut() {
                    Some(Piece::Fixed(text)) => text.push(c),
                    _ => pieces.push(Piece::Fixed(c.to_string())),
                }
            }
        }
        Self(pieces)
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Variable(variable) => Some(variable),
            _ => None,
        })
    }

    pub(super) fn is_fixed(&self) -> bool {
        self.0.iter().all(|piece| matches!(piece, Piece::Fixed(_)))
    }

    /// Whether every request gets the same file, as with `index.php?p=$1` or `index.php/$1`.
    pub(super) fn names_one_file(&self) -> bool {
        for piece in &self.0 {
            match piece {
                Piece::Fixed(text) if text.contains('?') || text.contains(".php") => return true,
                Piece::RuleGroup(_) | Piece::ConditionGroup(_) => return false,
                Piece::Variable(Variable::Uri | Variable::Filename) => return false,
                Piece::Fixed(_) | Piece::Variable(_) => {}
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backslash_keeps_a_reference_from_being_one() {
        let fixed = |text: &str| Piece::Fixed(text.to_owned());
        let wanted =
            [fixed("/a%20"), Piece::ConditionGroup(2), fixed("0"), Piece::Variable(Variable::Uri)];
        assert_eq!(Text::parse(r"\/a\%20%20%{request_uri}").0, wanted);
    }

    #[test]
    fn a_reference_after_the_file_leaves_it_one_file() {
        let targets = ["index.php/$1", "app.html?p=$1", "$1.php", "public%{REQUEST_URI}"];
        assert_eq!(targets.map(|it| Text::parse(it).names_one_file()), [true, true, false, false]);
    }
}
