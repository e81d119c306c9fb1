//! Builds a graph from ordinary expressions: each operation on a [`Value`] adds a node.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Sub};

use super::proto::{self, Attribute, Dimension, Kind};

#[derive(Default)]
pub struct Graph(RefCell<proto::Graph>);

/// A tensor in a graph.
#[derive(Clone, Copy)]
pub struct Value<'g> {
    graph: &'g Graph,
    id: usize,
    kind: Kind,
}

impl Graph {
    /// A table of any number of rows.
    pub fn input(&self, name: &str, kind: Kind, columns: usize) -> Value<'_> {
        let info = table(name, kind, Some(columns));
        self.0.borrow_mut().input.push(info);
        self.node("Identity", vec![name.to_owned()], vec![], kind)
    }

    /// A table, or with no `columns` one number for each row.
    pub fn output(&self, name: &str, value: Value<'_>, columns: Option<usize>) {
        let mut graph = self.0.borrow_mut();
        graph.output.push(table(name, value.kind, columns));
        graph.node.push(proto::Node {
            input: vec![value.name()],
            output: name.to_owned(),
            op_type: "Identity".to_owned(),
            attribute: vec![],
        });
    }

    pub fn finish(self, name: &str) -> proto::Graph {
        proto::Graph {
            name: name.to_owned(),
            ..self.0.into_inner()
        }
    }

    fn next(&self, kind: Kind) -> Value<'_> {
        let graph = self.0.borrow();
        Value {
            graph: self,
            id: graph.node.len() + graph.initializer.len(),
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
        let value = self.next(kind);
        self.0.borrow_mut().initializer.push(proto::Tensor {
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
        self.0.borrow_mut().node.push(proto::Node {
            input,
            output: value.name(),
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

    pub fn floor(self) -> Self {
        self.apply("Floor")
    }

    /// The nearest whole number, with halves rounded up. ONNX's `Round` takes them to even.
    pub fn round(self) -> Self {
        (self + 0.5).floor()
    }

    /// 2 to the power of this.
    pub fn exp2(self) -> Self {
        2.0.beside(self).with("Pow", self)
    }

    pub fn clamp(self, low: impl Operand<'g>, high: impl Operand<'g>) -> Self {
        self.with("Max", low).with("Min", high)
    }

    /// `other` where `mask` is set, and this elsewhere.
    pub fn replace(self, mask: Self, other: impl Operand<'g>) -> Self {
        let inputs = vec![mask.name(), other.beside(self).name(), self.name()];
        self.graph.node("Where", inputs, vec![], self.kind)
    }

    /// A mask that is set in the columns whose flag is not 0.
    pub fn columns_where(self, flags: &[f64]) -> Self {
        self.graph.constant(Kind::Bool, &[flags.len()], flags)
    }

    pub fn where_nan(self) -> Self {
        self.configured("IsNaN", vec![], Kind::Bool)
    }

    /// The entries of `table` at these indices.
    pub fn look_up(self, table: Vec<f64>) -> Self {
        table.beside(self).with("Gather", self.cast(Kind::Int64))
    }

    /// A size of 0 stays as it is.
    pub fn reshape(self, dims: &[usize]) -> Self {
        self.with("Reshape", self.indices(dims))
    }

    pub fn transpose(self, order: &[i64]) -> Self {
        self.configured("Transpose", vec![ints("perm", order)], self.kind)
    }

    /// The axis stays, with a size of 1.
    pub fn sum(self, axis: usize) -> Self {
        self.with("ReduceSum", self.indices(&[axis]))
    }

    pub fn squeeze(self, axis: usize) -> Self {
        self.with("Squeeze", self.indices(&[axis]))
    }

    pub fn row_max(self) -> Self {
        self.configured("ReduceMax", vec![ints("axes", &[1])], self.kind)
    }

    /// The first column that holds each row's largest number.
    pub fn row_argmax(self) -> Self {
        let attributes = vec![int("axis", 1), int("keepdims", 0)];
        self.configured("ArgMax", attributes, Kind::Int64)
    }

    fn indices(self, indices: &[usize]) -> Self {
        let numbers: Vec<f64> = indices.iter().map(|&index| index as f64).collect();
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
        ints: vec![],
        r#type: proto::INT,
    }
}

fn ints(name: &str, values: &[i64]) -> Attribute {
    Attribute {
        name: name.to_owned(),
        i: None,
        ints: values.to_vec(),
        r#type: proto::INTS,
    }
}

fn table(name: &str, kind: Kind, columns: Option<usize>) -> proto::ValueInfo {
    let rows = Dimension {
        dim_value: None,
        dim_param: Some("rows".to_owned()),
    };
    let columns = columns.map(|columns| Dimension {
        dim_value: Some(columns as i64),
        dim_param: None,
    });
    let tensor_type = proto::TensorType {
        elem_type: kind as i32,
        shape: proto::Shape {
            dim: [rows].into_iter().chain(columns).collect(),
        },
    };
    proto::ValueInfo {
        name: name.to_owned(),
        r#type: proto::Type { tensor_type },
    }
}
