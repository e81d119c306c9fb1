//! Builds a graph from ordinary expressions: each operation on a [`Value`] adds a node.
//!
//! Converters for microcontrollers know few operators, and not every form of those. What a table's `f32`
//! graph uses keeps to onnx2c's: no `IsNaN` or `ArgMax`, no cast to int64, and `Min` and `Max` only
//! between tensors of one rank.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::ops::{Add, Div, Mul, Range, Sub};

use super::proto::{self, Attribute, Dimension, Kind};

#[derive(Default)]
pub struct Graph {
    proto: RefCell<proto::Graph>,
    /// The tensors so far.
    count: Cell<usize>,
    /// The id of each constant, so that it is stored once.
    constants: RefCell<HashMap<Constant, usize>>,
}

/// A type, a shape and bytes.
type Constant = (Kind, Vec<usize>, Vec<u8>);

/// The size of an axis of an input or an output.
#[derive(Clone, Copy)]
pub enum Size {
    Fixed(usize),
    /// Whatever the caller gives, under a name.
    Any(&'static str),
}

/// A tensor in a graph.
#[derive(Clone, Copy)]
pub struct Value<'g> {
    graph: &'g Graph,
    id: usize,
    kind: Kind,
}

impl Graph {
    pub fn input(&self, name: &str, kind: Kind, shape: &[Size]) -> Value<'_> {
        let info = described(name, kind, shape);
        self.proto.borrow_mut().input.push(info);
        self.node("Identity", vec![name.to_owned()], vec![], kind)
    }

    pub fn output(&self, name: &str, value: Value<'_>, shape: &[Size]) {
        let mut graph = self.proto.borrow_mut();
        graph.output.push(described(name, value.kind, shape));
        graph.node.push(proto::Node {
            input: vec![value.name()],
            output: vec![name.to_owned()],
            name: name.to_owned(),
            op_type: "Identity".to_owned(),
            attribute: vec![],
        });
    }

    /// Keeps only the nodes and constants that an output depends on.
    pub fn finish(self, name: &str) -> proto::Graph {
        let mut graph = self.proto.into_inner();
        let mut used: HashSet<_> = graph.output.iter().map(|info| info.name.clone()).collect();
        for node in graph.node.iter().rev() {
            if used.contains(&node.name) {
                used.extend(node.input.iter().cloned());
            }
        }
        graph.node.retain(|node| used.contains(&node.name));
        graph
            .initializer
            .retain(|tensor| used.contains(&tensor.name));
        graph.name = name.to_owned();
        graph
    }

    fn next(&self, kind: Kind) -> Value<'_> {
        Value {
            graph: self,
            id: self.count.replace(self.count.get() + 1),
            kind,
        }
    }

    fn constant(&self, kind: Kind, dims: &[usize], numbers: &[f64]) -> Value<'_> {
        let mut raw_data = Vec::new();
        for &number in numbers {
            match kind {
                Kind::Float => raw_data.extend((number as f32).to_le_bytes()),
                Kind::Double => raw_data.extend(number.to_le_bytes()),
                Kind::Int64 => raw_data.extend((number as i64).to_le_bytes()),
                Kind::Bool => raw_data.push((number != 0.0).into()),
            }
        }
        let (mut constants, key) = (
            self.constants.borrow_mut(),
            (kind, dims.to_vec(), raw_data.clone()),
        );
        if let Some(&id) = constants.get(&key) {
            return Value {
                graph: self,
                id,
                kind,
            };
        }
        let value = self.next(kind);
        constants.insert(key, value.id);
        self.proto.borrow_mut().initializer.push(proto::Tensor {
            dims: dims.iter().map(|&dim| dim as i64).collect(),
            data_type: kind as i32,
            name: value.name(),
            raw_data,
        });
        value
    }

    fn node(
        &self,
        op: &str,
        input: Vec<String>,
        attribute: Vec<Attribute>,
        kind: Kind,
    ) -> Value<'_> {
        let value = self.next(kind);
        self.proto.borrow_mut().node.push(proto::Node {
            input,
            output: vec![value.name()],
            name: value.name(),
            op_type: op.to_owned(),
            attribute,
        });
        value
    }
}

/// What may stand beside a value: another, a number, or a number for each column.
pub trait Operand<'g> {
    fn beside(self, value: Value<'g>) -> Value<'g>;
}

impl<'g> Operand<'g> for Value<'g> {
    fn beside(self, _: Value<'g>) -> Value<'g> {
        self
    }
}

impl<'g> Operand<'g> for f64 {
    fn beside(self, value: Value<'g>) -> Value<'g> {
        value.constant(&[], &[self])
    }
}

impl<'g> Operand<'g> for Vec<f64> {
    fn beside(self, value: Value<'g>) -> Value<'g> {
        value.constant(&[self.len()], &self)
    }
}

impl<'g> Value<'g> {
    fn name(self) -> String {
        format!("v{}", self.id)
    }

    /// A constant of this value's type.
    pub fn constant(self, dims: &[usize], numbers: &[f64]) -> Self {
        self.graph.constant(self.kind, dims, numbers)
    }

    /// An operator with one input, and a result of its type.
    pub fn apply(self, op: &str) -> Self {
        self.configured(op, vec![], self.kind)
    }

    /// An operator with two inputs, and a result of the first one's type.
    pub fn with(self, op: &str, other: impl Operand<'g>) -> Self {
        let inputs = vec![self.name(), other.beside(self).name()];
        self.graph.node(op, inputs, vec![], self.kind)
    }

    fn configured(self, op: &str, attributes: Vec<Attribute>, kind: Kind) -> Self {
        self.graph.node(op, vec![self.name()], attributes, kind)
    }

    pub fn cast(self, kind: Kind) -> Self {
        if kind == self.kind {
            return self;
        }
        self.configured("Cast", vec![int("to", kind as i64)], kind)
    }

    pub fn abs(self) -> Self {
        self.apply("Abs")
    }

    pub fn sign(self) -> Self {
        self.apply("Sign")
    }

    pub fn floor(self) -> Self {
        self.apply("Floor")
    }

    pub fn sqrt(self) -> Self {
        self.apply("Sqrt")
    }

    /// The nearest whole number, with halves rounded up. ONNX's `Round` takes them to even.
    pub fn round(self) -> Self {
        (self + 0.5).floor()
    }

    /// 2 to the power of this.
    pub fn exp2(self) -> Self {
        2.0.beside(self).with("Pow", self)
    }

    pub fn clamp(self, low: f64, high: f64) -> Self {
        let inputs = [self, low.beside(self), high.beside(self)].map(Self::name);
        self.graph.node("Clip", inputs.to_vec(), vec![], self.kind)
    }

    pub fn at_least(self, low: f64) -> Self {
        self.clamp(low, f64::INFINITY)
    }

    pub fn at_most(self, high: f64) -> Self {
        self.clamp(f64::NEG_INFINITY, high)
    }

    /// Holds each column of a matrix within ± its limit.
    pub fn clamp_columns(self, limits: &[f64]) -> Self {
        let row = |sign: f64| {
            let bounds: Vec<_> = limits.iter().map(|limit| sign * limit).collect();
            self.constant(&[1, limits.len()], &bounds)
        };
        self.with("Max", row(-1.0)).with("Min", row(1.0))
    }

    /// This where `mask` is set, and `other` elsewhere.
    pub fn where_else(self, mask: Self, other: impl Operand<'g>) -> Self {
        let inputs = vec![mask.name(), self.name(), other.beside(self).name()];
        self.graph.node("Where", inputs, vec![], self.kind)
    }

    /// A mask of columns, which is set where its flag is not 0.
    pub fn mask(self, flags: &[f64]) -> Self {
        self.graph.constant(Kind::Bool, &[flags.len()], flags)
    }

    pub fn less(self, other: Self) -> Self {
        self.compared("Less", other)
    }

    /// NaN equals nothing, not even itself.
    pub fn equals(self, other: Self) -> Self {
        self.compared("Equal", other)
    }

    fn compared(self, op: &str, other: Self) -> Self {
        Self {
            kind: Kind::Bool,
            ..self.with(op, other)
        }
    }

    /// The entries of `table` at these indices.
    pub fn look_up(self, table: Vec<f64>) -> Self {
        table.beside(self).gather(0, self.cast(Kind::Int64))
    }

    /// The items at `indices` along an axis, whose place the axes of `indices` take.
    pub fn gather(self, axis: usize, indices: Self) -> Self {
        let (inputs, axis) = (vec![self.name(), indices.name()], int("axis", axis as i64));
        self.graph.node("Gather", inputs, vec![axis], self.kind)
    }

    /// The same for constant indices.
    pub fn pick(self, axis: usize, indices: impl IntoIterator<Item = usize>) -> Self {
        self.gather(axis, self.indices(indices))
    }

    /// Every `stride`th item of a range, which may be empty. A negative index counts from the end.
    pub fn slice(self, axis: usize, range: Range<i32>, stride: i32) -> Self {
        let numbers = [range.start, range.end, axis as i32, stride];
        let rest = numbers.map(|number| self.graph.constant(Kind::Int64, &[1], &[number.into()]));
        let inputs = [self].into_iter().chain(rest).map(Self::name);
        self.graph
            .node("Slice", inputs.collect(), vec![], self.kind)
    }

    pub fn shape(self) -> Self {
        self.configured("Shape", vec![], Kind::Int64)
    }

    /// The size of an axis, as one int64.
    pub fn size(self, axis: usize) -> Self {
        let shape = self.shape();
        shape.gather(0, (axis as f64).beside(shape))
    }

    /// 0, 1, 2 and so on, below this number.
    pub fn range(self) -> Self {
        let inputs = [0.0.beside(self), self, 1.0.beside(self)].map(Self::name);
        self.graph.node("Range", inputs.to_vec(), vec![], self.kind)
    }

    /// End to end along an axis. There must be at least one.
    pub fn join(axis: usize, values: &[Self]) -> Self {
        let (first, axis) = (values[0], int("axis", axis as i64));
        let inputs = values.iter().map(|value| value.name()).collect();
        first.graph.node("Concat", inputs, vec![axis], first.kind)
    }

    /// A size of 0 stays as it is.
    pub fn reshape(self, dims: &[usize]) -> Self {
        self.with("Reshape", self.indices(dims.iter().copied()))
    }

    pub fn transpose(self, order: &[i64]) -> Self {
        self.configured("Transpose", vec![ints("perm", order)], self.kind)
    }

    pub fn squeeze(self, axis: usize) -> Self {
        self.with("Squeeze", self.indices([axis]))
    }

    /// With a new axis of size 1.
    pub fn unsqueeze(self, axis: usize) -> Self {
        self.with("Unsqueeze", self.indices([axis]))
    }

    /// The axis stays, with a size of 1, as in each reduction.
    pub fn sum(self, axis: usize) -> Self {
        self.with("ReduceSum", self.indices([axis]))
    }

    pub fn mean(self, axis: usize) -> Self {
        self.reduced("ReduceMean", axis)
    }

    pub fn min(self, axis: usize) -> Self {
        self.reduced("ReduceMin", axis)
    }

    pub fn max(self, axis: usize) -> Self {
        self.reduced("ReduceMax", axis)
    }

    fn reduced(self, op: &str, axis: usize) -> Self {
        self.configured(op, vec![ints("axes", &[axis as i64])], self.kind)
    }

    /// For each row of a matrix, the first of its `columns` that holds its largest number.
    pub fn argmax(self, columns: usize) -> Self {
        let (is_largest, last) = (self.equals(self.max(1)), (columns - 1) as f64);
        let candidates = self.indices(0..columns).where_else(is_largest, last);
        candidates.min(1).squeeze(1)
    }

    /// A constant list of int64.
    pub fn indices(self, indices: impl IntoIterator<Item = usize>) -> Self {
        let numbers: Vec<f64> = indices.into_iter().map(|index| index as f64).collect();
        self.graph.constant(Kind::Int64, &[numbers.len()], &numbers)
    }
}

/// ONNX names these operators as Rust does.
macro_rules! operators {
    ($($op:ident $method:ident),*) => {$(
        impl<'g, T: Operand<'g>> $op<T> for Value<'g> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.with(stringify!($op), other)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

fn int(name: &str, value: i64) -> Attribute {
    Attribute {
        name: name.to_owned(),
        i: Some(value),
        r#type: proto::INT,
        ..Attribute::default()
    }
}

fn ints(name: &str, values: &[i64]) -> Attribute {
    Attribute {
        name: name.to_owned(),
        ints: values.to_vec(),
        r#type: proto::INTS,
        ..Attribute::default()
    }
}

fn described(name: &str, kind: Kind, shape: &[Size]) -> proto::ValueInfo {
    let dimension = |size: &Size| match *size {
        Size::Fixed(size) => Dimension {
            dim_value: Some(size as i64),
            dim_param: None,
        },
        Size::Any(name) => Dimension {
            dim_value: None,
            dim_param: Some(name.to_owned()),
        },
    };
    let tensor_type = proto::TensorType {
        elem_type: kind as i32,
        shape: proto::Shape {
            dim: shape.iter().map(dimension).collect(),
        },
    };
    proto::ValueInfo {
        name: name.to_owned(),
        r#type: proto::Type { tensor_type },
    }
}
