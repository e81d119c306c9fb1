//! Means over stretches of a tensor's last axis, as a product with a matrix of ones and zeros.

use crate::export::onnx::graph::Value;
use crate::export::onnx::proto::Kind;

/// Stretches of `count` items. Each has the index of its first item, and of the one after its last.
#[derive(Clone, Copy)]
pub struct Stretches<'g> {
    count: Value<'g>,
    starts: Value<'g>,
    ends: Value<'g>,
}

impl<'g> Stretches<'g> {
    /// Even `parts`, whose edges round down. With too few items, a part shares the next one's.
    pub fn even(parts: u32, count: Value<'g>) -> Self {
        let [starts, ends] = edges(parts, count, 0);
        Self {
            count,
            starts,
            ends: ends.with("Max", starts + 1.0),
        }
    }

    /// Four parts, whose edges round up. With too few items, a part shares the last one's.
    pub fn quarters(count: Value<'g>) -> Self {
        let [starts, ends] = edges(4, count, 3);
        Self {
            count,
            starts: starts.with("Min", ends - 1.0),
            ends,
        }
    }

    /// The same without item 0.
    pub fn after_first(self) -> Self {
        Self {
            starts: self.starts.at_least(1.0),
            ..self
        }
    }

    /// An empty stretch gives 0.
    pub fn means(self, items: Value<'g>) -> Value<'g> {
        let indices = self.count.range().unsqueeze(1);
        let is_before = |edges| indices.less(edges).cast(Kind::Float);
        let members = is_before(self.ends) - is_before(self.starts);
        items.with("MatMul", members) / divisor(self.ends - self.starts)
    }
}

/// (`count`·i + `bias`)/`parts` in whole numbers, for each part's start and for its end.
fn edges(parts: u32, count: Value<'_>, bias: u32) -> [Value<'_>; 2] {
    [0, 1].map(|first| {
        let indices: Vec<f64> = (first..first + parts).map(f64::from).collect();
        (count * indices + f64::from(bias)) / f64::from(parts)
    })
}

/// Makes means of the sums of `counts` items, and leaves a sum of none at 0.
pub fn divisor(counts: Value<'_>) -> Value<'_> {
    counts.cast(Kind::Float).at_least(1.0)
}
