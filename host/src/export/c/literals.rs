//! Numbers and names as C writes them.

use std::fmt::Debug;

/// `Debug` gives the shortest digits that read back exactly, and a point or an exponent in any float.
pub fn literal(number: &impl Debug) -> String {
    let digits = format!("{number:?}");
    if digits.contains(['.', 'e']) {
        digits + "f"
    } else {
        digits
    }
}

pub fn literals(numbers: &[impl Debug]) -> Vec<String> {
    numbers.iter().map(literal).collect()
}

/// Plain ASCII, whatever the compiler's character set. An octal escape ends after three digits,
/// where a hexadecimal one would swallow the next letter, and `?` could start a trigraph.
pub fn string_literal(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}
