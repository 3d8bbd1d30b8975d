//! Bytes to tokens, one at a time. The parser asks for a regular expression or a template where the grammar has one.

mod literals;
mod token;

pub(crate) use token::{RESERVED_WORDS, T, Token};

use crate::ast::{BinaryOperator as B, LogicalOperator as L};
use crate::error::{Result, SyntaxError, fail};
use crate::text::{decode, line_terminator};
use crate::{Name, Names};

const INVALID_TOKEN: &str = "Invalid or unexpected token";

const ASCII_WORD_PART: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'$' || byte == b'_';
        byte += 1;
    }
    table
};

fn is_word_start(character: char) -> bool {
    matches!(character, '$' | '_') || unicode_id_start::is_id_start(character)
}

fn is_word_part(character: char) -> bool {
    matches!(character, '$' | '_' | '\u{200C}' | '\u{200D}') || unicode_id_start::is_id_continue(character)
}

fn is_wide_space(point: u32) -> bool {
    matches!(point, 0xA0 | 0x1680 | 0x2000..=0x200A | 0x202F | 0x205F | 0x3000 | 0xFEFF)
}

/// A place to which the scanner can go back.
#[derive(Clone, Copy)]
pub(crate) struct Bookmark {
    token: Token,
    previous_end: u32,
}

pub(crate) struct Scanner<'s> {
    pub source: &'s [u8],
    pub names: &'s mut Names,
    /// The next token that the parser has not consumed.
    pub token: Token,
    /// Where the last consumed token ends.
    pub previous_end: u32,
    /// Why the token is `Illegal`.
    pub error: Option<Box<SyntaxError>>,
    at: usize,
    html_comments: bool,
}

impl<'s> Scanner<'s> {
    pub fn new(source: &'s [u8], names: &'s mut Names, start: u32, html_comments: bool) -> Self {
        let token = Token {
            kind: T::End,
            start,
            end: start,
            newline_before: false,
            is_word: false,
            escaped: false,
            legacy_octal: false,
            name: Name::UNDEFINED,
            number: 0.0,
        };
        let mut scanner =
            Self { source, names, token, previous_end: 0, error: None, at: start as usize, html_comments };
        if start == 0 && source.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(source).starts_with(b"#!") {
            scanner.skip_line();
        }
        scanner.advance();
        scanner
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark { token: self.token, previous_end: self.previous_end }
    }

    pub fn rewind(&mut self, bookmark: Bookmark) {
        self.token = bookmark.token;
        self.previous_end = bookmark.previous_end;
        self.at = self.token.end as usize;
    }

    /// Goes on as if a token that ends at `position` had just been consumed.
    pub fn seek(&mut self, position: u32) {
        self.token.end = position;
        self.at = position as usize;
        self.advance();
    }

    /// Steps over the current token, a `.`, and the plain word after it if there is one, without interning that.
    #[inline]
    pub fn skip_dotted_word(&mut self) -> bool {
        let length = self.ascii_word_length();
        let is_plain = length > 0 && !self.byte(0).is_ascii_digit() && !matches!(self.byte(length), b'\\' | 0x80..);
        if is_plain {
            self.seek((self.at + length) as u32);
        }
        is_plain
    }

    #[inline(always)]
    fn ascii_word_length(&self) -> usize {
        let rest = &self.source[self.at..];
        rest.iter().position(|&byte| !ASCII_WORD_PART[usize::from(byte)]).unwrap_or(rest.len())
    }

    /// The token `distance` after the current one.
    pub fn peek(&mut self, distance: usize) -> Token {
        let bookmark = self.bookmark();
        for _ in 0..distance {
            self.advance();
        }
        let token = self.token;
        self.rewind(bookmark);
        token
    }

    /// Whether the next token is a colon. The byte after the current token nearly always settles it.
    pub fn colon_follows(&mut self) -> bool {
        !matches!(self.byte(0), b'(' | b'.' | b'[' | b'=') && self.peek(1).kind == T::Colon
    }

    pub fn text(&self, start: u32, end: u32) -> &'s [u8] {
        &self.source[start as usize..end as usize]
    }

    pub fn advance(&mut self) {
        self.previous_end = self.token.end;
        self.token.newline_before = false;
        self.token.is_word = false;
        self.token.escaped = false;
        self.token.legacy_octal = false;
        self.token.kind = self.scan().unwrap_or_else(|error| {
            self.error = Some(error);
            T::Illegal
        });
        self.token.end = self.at as u32;
    }

    /// The byte `offset` ahead, or zero past the end.
    #[inline(always)]
    fn byte(&self, offset: usize) -> u8 {
        self.source.get(self.at + offset).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn take(&mut self, length: usize, kind: T) -> T {
        self.at += length;
        kind
    }

    /// An operator of `length` bytes, or its assignment form.
    #[inline(always)]
    fn operator(&mut self, length: usize, operator: B) -> T {
        match self.byte(length) {
            b'=' => self.take(length + 1, T::BinaryAssign(operator)),
            _ => self.take(length, T::Binary(operator)),
        }
    }

    fn logical(&mut self, operator: L) -> T {
        match self.byte(2) {
            b'=' => self.take(3, T::LogicalAssign(operator)),
            _ => self.take(2, T::Logical(operator)),
        }
    }

    /// Eight at a time, so that the depth of an indentation is no branch to mispredict.
    #[inline(always)]
    fn skip_spaces(&mut self) {
        while let Some(&bytes) = self.source.get(self.at..).and_then(<[u8]>::first_chunk) {
            let spaces = (u64::from_le_bytes(bytes) ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() as usize / 8;
            self.at += spaces;
            if spaces < 8 {
                break;
            }
        }
    }

    #[inline(always)]
    fn scan(&mut self) -> Result<T> {
        loop {
            self.skip_spaces();
            self.token.start = self.at as u32;
            let Some(&first) = self.source.get(self.at) else { return Ok(T::End) };
            match first {
                b' ' | b'\t' | 0x0B | 0x0C => self.at += 1,
                b'\n' | b'\r' => {
                    self.at += 1;
                    self.token.newline_before = true;
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'$' | b'_' | b'\\' => return self.word(),
                b'0'..=b'9' => return self.number(),
                b'.' if self.byte(1).is_ascii_digit() => return self.number(),
                b'"' | b'\'' => return self.string(first),
                b'/' if self.byte(1) == b'/' => self.skip_line(),
                b'/' if self.byte(1) == b'*' => self.skip_block_comment()?,
                b'<' | b'-' if self.at_html_comment() => self.skip_line(),
                b'#' => {
                    self.at += 1;
                    self.token.name = self.unusual_word(String::from("#"))?;
                    return Ok(T::PrivateName);
                }
                0x80.. => match decode(self.source, self.at) {
                    (0x2028 | 0x2029, length) => {
                        self.at += length;
                        self.token.newline_before = true;
                    }
                    (point, length) if is_wide_space(point) => self.at += length,
                    _ => return self.word(),
                },
                _ => return self.punctuator(first),
            }
        }
    }

    #[inline(always)]
    fn punctuator(&mut self, first: u8) -> Result<T> {
        Ok(match (first, self.byte(1)) {
            (b'(', _) => self.take(1, T::LeftParen),
            (b')', _) => self.take(1, T::RightParen),
            (b'[', _) => self.take(1, T::LeftBracket),
            (b']', _) => self.take(1, T::RightBracket),
            (b'{', _) => self.take(1, T::LeftBrace),
            (b'}', _) => self.take(1, T::RightBrace),
            (b';', _) => self.take(1, T::Semicolon),
            (b',', _) => self.take(1, T::Comma),
            (b':', _) => self.take(1, T::Colon),
            (b'~', _) => self.take(1, T::Tilde),
            (b'`', _) => self.take(1, T::Backtick),
            (b'.', b'.') if self.byte(2) == b'.' => self.take(3, T::Ellipsis),
            (b'.', _) => self.take(1, T::Dot),
            (b'?', b'?') => self.logical(L::Coalesce),
            (b'?', b'.') if !self.byte(2).is_ascii_digit() => self.take(2, T::QuestionDot),
            (b'?', _) => self.take(1, T::Question),
            (b'=', b'=') if self.byte(2) == b'=' => self.take(3, T::Binary(B::StrictEqual)),
            (b'=', b'=') => self.take(2, T::Binary(B::Equal)),
            (b'=', b'>') => self.take(2, T::Arrow),
            (b'=', _) => self.take(1, T::Assign),
            (b'!', b'=') if self.byte(2) == b'=' => self.take(3, T::Binary(B::StrictNotEqual)),
            (b'!', b'=') => self.take(2, T::Binary(B::NotEqual)),
            (b'!', _) => self.take(1, T::Not),
            (b'<', b'<') => self.operator(2, B::ShiftLeft),
            (b'<', b'=') => self.take(2, T::Binary(B::LessOrEqual)),
            (b'<', _) => self.take(1, T::Binary(B::Less)),
            (b'>', b'>') if self.byte(2) == b'>' => self.operator(3, B::ShiftRightLogical),
            (b'>', b'>') => self.operator(2, B::ShiftRight),
            (b'>', b'=') => self.take(2, T::Binary(B::GreaterOrEqual)),
            (b'>', _) => self.take(1, T::Binary(B::Greater)),
            (b'+', b'+') => self.take(2, T::Increment),
            (b'+', _) => self.operator(1, B::Add),
            (b'-', b'-') => self.take(2, T::Decrement),
            (b'-', _) => self.operator(1, B::Sub),
            (b'*', b'*') => self.operator(2, B::Exp),
            (b'*', _) => self.operator(1, B::Mul),
            (b'/', _) => self.operator(1, B::Div),
            (b'%', _) => self.operator(1, B::Mod),
            (b'^', _) => self.operator(1, B::BitwiseXor),
            (b'&', b'&') => self.logical(L::And),
            (b'&', _) => self.operator(1, B::BitwiseAnd),
            (b'|', b'|') => self.logical(L::Or),
            (b'|', _) => self.operator(1, B::BitwiseOr),
            _ => return fail(self.token.start, INVALID_TOKEN),
        })
    }

    fn at_html_comment(&self) -> bool {
        let rest = &self.source[self.at..];
        let starts_line = self.token.newline_before || self.previous_end == 0;
        self.html_comments && (rest.starts_with(b"<!--") || starts_line && rest.starts_with(b"-->"))
    }

    fn skip_line(&mut self) {
        while let Some(&byte) = self.source.get(self.at) {
            if matches!(byte, b'\n' | b'\r' | 0xE2) && line_terminator(self.source, self.at).is_some() {
                break;
            }
            self.at += 1;
        }
    }

    fn skip_block_comment(&mut self) -> Result<()> {
        self.at += 2;
        while let Some(&byte) = self.source.get(self.at) {
            match byte {
                b'*' if self.byte(1) == b'/' => {
                    self.at += 2;
                    return Ok(());
                }
                b'\n' | b'\r' | 0xE2 => self.token.newline_before |= line_terminator(self.source, self.at).is_some(),
                _ => {}
            }
            self.at += 1;
        }
        fail(self.token.start, "Unterminated comment")
    }

    #[inline(always)]
    fn word(&mut self) -> Result<T> {
        let rest = &self.source[self.at..];
        let length = self.ascii_word_length();
        let name = if matches!(self.byte(length), b'\\' | 0x80..) {
            self.unusual_word(String::new())?
        } else {
            self.at += length;
            self.names.intern(&rest[..length])
        };
        self.token.name = name;
        self.token.is_word = true;
        Ok(match RESERVED_WORDS.get(name.0 as usize) {
            None => T::Identifier,
            Some(_) if self.token.escaped => T::EscapedKeyword,
            Some(&(_, keyword)) => keyword,
        })
    }

    /// A word that may have escapes and characters beyond ASCII.
    fn unusual_word(&mut self, mut word: String) -> Result<Name> {
        let prefix = word.len();
        while self.at < self.source.len() {
            let fits = if word.len() == prefix { is_word_start } else { is_word_part };
            if self.byte(0) == b'\\' {
                let start = self.at as u32;
                let is_unicode = self.byte(1) == b'u';
                self.at += if is_unicode { 2 } else { 1 };
                let point = is_unicode.then(|| self.unicode_escape()).flatten();
                let Some(character) = point.and_then(char::from_u32).filter(|&character| fits(character)) else {
                    return fail(start, "Invalid Unicode escape sequence");
                };
                self.token.escaped = true;
                word.push(character);
            } else {
                let (point, length) = decode(self.source, self.at);
                let Some(character) = char::from_u32(point).filter(|&character| fits(character)) else { break };
                self.at += length;
                word.push(character);
            }
        }
        if word.len() == prefix {
            return fail(self.token.start, INVALID_TOKEN);
        }
        Ok(self.names.intern(word.as_bytes()))
    }
}
