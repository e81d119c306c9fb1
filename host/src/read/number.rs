//! Numbers as people, spreadsheets and firmware spell them.

use super::options::Decimal;

/// What a cell says, before the file's decimal mark is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// The same number under either mark, such as 12.
    Plain(f64),
    /// A number under one mark only, such as 0,25.
    Marked(Decimal, f64),
    /// Two different numbers, such as 1,234.
    Either {
        point: f64,
        comma: f64,
    },
    Text,
}

pub fn read(cell: &str) -> Reading {
    match (parse(cell, Decimal::Point), parse(cell, Decimal::Comma)) {
        (Some(point), Some(comma)) if point == comma => Reading::Plain(point),
        (Some(point), Some(comma)) => Reading::Either { point, comma },
        (Some(value), None) => Reading::Marked(Decimal::Point, value),
        (None, Some(value)) => Reading::Marked(Decimal::Comma, value),
        (None, None) => Reading::Text,
    }
}

/// Whether a cell is empty, or has a usual mark for that.
pub fn is_missing(cell: &str) -> bool {
    const MARKS: [&str; 7] = ["", "?", "na", "n/a", "#n/a", "nan", "null"];
    MARKS.iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

pub fn is_number(cell: &str) -> bool {
    // Each cell of a recording is asked, and most show it without being worked out.
    let digits = cell.strip_prefix('-').unwrap_or(cell).as_bytes();
    let whole = digits
        .iter()
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    let is_plain = match &digits[whole..] {
        [] => true,
        [mark, fraction @ ..] => *mark == b'.' && fraction.iter().all(u8::is_ascii_digit),
    };
    (is_plain && whole > 0)
        || parse(cell, Decimal::Point).is_some()
        || parse(cell, Decimal::Comma).is_some()
}

/// The value of a cell under one decimal mark. It is infinite if it overflows, and never NaN.
pub fn parse(cell: &str, mark: Decimal) -> Option<f64> {
    let (negative, digits) = match cell.strip_prefix(['-', '−', '–']) {
        Some(rest) => (true, rest),
        None => (false, cell.strip_prefix('+').unwrap_or(cell)),
    };
    let magnitude = if !digits.starts_with(|c: char| c.is_ascii_digit() || c == '.' || c == ',') {
        return truth(cell);
    } else if let Some(hex) = digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        u64::from_str_radix(hex, 16).ok()? as f64
    } else {
        decimal(digits, mark)?
    };
    // Subtracting from zero turns "-0" into 0, so that it trains the same model.
    Some(if negative { 0.0 - magnitude } else { magnitude })
}

fn truth(cell: &str) -> Option<f64> {
    let index = ["false", "true"]
        .iter()
        .position(|word| cell.eq_ignore_ascii_case(word))?;
    Some(index as f64)
}

fn decimal(digits: &str, mark: Decimal) -> Option<f64> {
    let (mark, grouping) = match mark {
        Decimal::Point => ('.', ','),
        Decimal::Comma => (',', '.'),
    };
    if (mark == '.' || !digits.contains('.'))
        && let Ok(value) = digits.parse()
    {
        return Some(value);
    }
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    let separator =
        |c: char| c == grouping || matches!(c, ' ' | '\u{a0}' | '\u{202f}' | '\'' | '’');
    let mut groups = whole.split(separator);
    let mut plain = String::with_capacity(digits.len() + 1);
    plain.push_str(groups.next()?);
    let leads = (1..=3).contains(&plain.len()) && !plain.starts_with('0');
    for group in groups {
        if !leads || group.len() != 3 || !group.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        plain.push_str(group);
    }
    plain.push('.');
    plain.push_str(fraction);
    plain.parse().ok()
}

/// Whether a cell has the shape of 2024-01-31, 31.01.24, 31-Jan-2024 or 12:30:05.
pub fn is_date_or_time(cell: &str) -> bool {
    let digit_first = |part: &str| part.starts_with(|c: char| c.is_ascii_digit());
    let day = cell.split([' ', 'T']).next().unwrap_or(cell);
    let date = ['-', '/', '.'].iter().any(|&mark| {
        let parts: Vec<&str> = day.split(mark).collect();
        matches!(parts[..], [first, month, last] if digit_first(first) && (1..=3).contains(&month.len()) && digit_first(last))
    });
    let time = cell
        .split([' ', 'T'])
        .any(|word| word.contains(':') && word.split(':').all(digit_first));
    (date || time) && !is_number(cell)
}
