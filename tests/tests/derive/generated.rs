//! Random nested types, with random moves and panics, against a model of the order of their wipes.

use crate::COMPILER;
use fastrand::Rng;
use std::fmt::Write as _;

const SUPPORT: &str = r#"
#![allow(warnings)]
use secretbuf::{SecretBearing, SecretBuf, Slot, sync, testing::record_wipes};
fn key(number: usize) -> SecretBuf { let key = SecretBuf::zeroed(16); KEYS.with_borrow_mut(|keys| keys.push((key.expose_secret().as_ptr().addr(), number))); key }
thread_local!(static KEYS: std::cell::RefCell<Vec<(usize, usize)>> = Default::default());
fn fail() { std::panic::resume_unwind(Box::new(())) }
struct Bomb(bool);
impl Drop for Bomb { fn drop(&mut self) { if self.0 { fail() } } }
#[derive(SecretBearing)]
#[secret(on_drop = hook)]
struct Hooked(bool, SecretBuf, SecretBuf);
fn hook(this: &mut Hooked) { if this.0 { fail() } }
fn observe<T>(value: T, script: fn(T)) {
    let mut panicked = false;
    let wipes = record_wipes(|| panicked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| script(value))).is_err());
    let keys = KEYS.take();
    let numbers: Vec<usize> = wipes.iter().map(|wipe| keys.iter().find(|key| key.0 == wipe.address()).unwrap().1).collect();
    println!("{numbers:?} {panicked}");
}
"#;

#[derive(Clone)]
enum Type {
    Key {
        is_sync: bool,
    },
    Bomb,
    /// With a hook, so that a panic can come between two wipes.
    OptionalHooked,
    Derived(usize),
    Wrapped(&'static str, Box<Type>),
    Array(Box<Type>),
    Tuple(Box<Type>),
}

/// The fields of each variant. One variant makes a struct.
type Definition = Vec<Vec<Type>>;

/// The secrets in a value.
enum Model {
    Key(usize),
    Derived(Vec<Model>),
    /// An array, a tuple or a wrapper.
    Std(Vec<Model>),
}

impl Model {
    /// Inside a derived type, all is wiped last first. Outside one, std's types keep std's order.
    fn wipes(&self, is_inside: bool) -> Vec<usize> {
        match self {
            Self::Key(number) => vec![*number],
            Self::Std(parts) if !is_inside => {
                parts.iter().flat_map(|part| part.wipes(false)).collect()
            }
            Self::Derived(parts) | Self::Std(parts) => parts
                .iter()
                .rev()
                .flat_map(|part| part.wipes(true))
                .collect(),
        }
    }
}

struct Generator {
    random: Rng,
    definitions: Vec<Definition>,
    keys: usize,
    /// A second panic during the first would abort.
    has_panic: bool,
}

impl Type {
    fn spelling(&self) -> String {
        match self {
            Self::Key { is_sync } => format!("{}SecretBuf", if *is_sync { "sync::" } else { "" }),
            Self::Bomb => "Bomb".into(),
            Self::OptionalHooked => "Option<Hooked>".into(),
            Self::Derived(index) => format!("T{index}"),
            Self::Wrapped(wrapper, inner) => format!("{wrapper}<{}>", inner.spelling()),
            Self::Array(inner) => format!("[{}; 2]", inner.spelling()),
            Self::Tuple(inner) => format!("({}, u8, SecretBuf)", inner.spelling()),
        }
    }
}

impl Generator {
    fn secret_type(&mut self, depth: u32) -> Type {
        let inner = |this: &mut Self| Box::new(this.secret_type(depth - 1));
        match self.random.u8(..if depth == 0 { 5 } else { 11 }) {
            0 | 1 if !self.definitions.is_empty() => {
                Type::Derived(self.random.usize(..self.definitions.len()))
            }
            2 => Type::OptionalHooked,
            5..=8 => Type::Wrapped(
                ["Option", "Box", "Slot", "Slot"][self.random.usize(..4)],
                inner(self),
            ),
            9 => Type::Array(inner(self)),
            10 => Type::Tuple(inner(self)),
            _ => Type::Key {
                is_sync: self.random.bool(),
            },
        }
    }

    fn define(&mut self) -> String {
        let mut definition = vec![Vec::new(); [1, 1, 2, 3][self.random.usize(..4)]];
        for fields in &mut definition {
            for index in 0..self.random.usize(1..5) {
                fields.push(if index > 0 && self.random.u8(..5) == 0 {
                    Type::Bomb
                } else {
                    self.secret_type(2)
                });
            }
        }
        let body = |fields: &Vec<Type>| {
            let fields = fields
                .iter()
                .enumerate()
                .map(|(index, ty)| format!("f{index}: {}", ty.spelling()));
            format!("{{ {} }}", Vec::from_iter(fields).join(", "))
        };
        let name = format!("T{}", self.definitions.len());
        let item = match &definition[..] {
            [fields] => format!("struct {name} {}", body(fields)),
            variants => {
                let variants = variants
                    .iter()
                    .enumerate()
                    .map(|(index, fields)| format!("V{index} {}", body(fields)));
                format!("enum {name} {{ {} }}", Vec::from_iter(variants).join(", "))
            }
        };
        self.definitions.push(definition);
        format!("#[derive(SecretBearing)] {item}")
    }

    fn key(&mut self) -> (String, Model) {
        self.keys += 1;
        (format!("key({})", self.keys), Model::Key(self.keys))
    }

    fn panics(&mut self) -> bool {
        let panics = !self.has_panic && self.random.u8(..3) == 0;
        self.has_panic |= panics;
        panics
    }

    /// An expression, its variant's path after the type's name, and its fields' types and models.
    fn derived(&mut self, index: usize) -> (String, String, Vec<(Type, Model)>) {
        let definition = self.definitions[index].clone();
        let number = self.random.usize(..definition.len());
        let variant = if definition.len() == 1 {
            String::new()
        } else {
            format!("::V{number}")
        };
        let (mut code, mut fields) = (format!("T{index}{variant} {{"), Vec::new());
        for (position, ty) in definition[number].iter().enumerate() {
            let (value, model) = self.value(ty);
            write!(code, " f{position}: {value},").unwrap();
            fields.push((ty.clone(), model));
        }
        (code + " }", variant, fields)
    }

    fn value(&mut self, ty: &Type) -> (String, Model) {
        let empty = |code: &str| (code.to_owned(), Model::Std(Vec::new()));
        match ty {
            Type::Key { is_sync } => {
                let (code, model) = self.key();
                (code + if *is_sync { ".into_sync()" } else { "" }, model)
            }
            Type::Bomb => empty(&format!("Bomb({})", self.panics())),
            Type::OptionalHooked => {
                let (first, second) = (self.key(), self.key());
                (
                    format!("Some(Hooked({}, {}, {}))", self.panics(), first.0, second.0),
                    Model::Derived(vec![first.1, second.1]),
                )
            }
            Type::Derived(index) => {
                let (code, _, fields) = self.derived(*index);
                (
                    code,
                    Model::Derived(fields.into_iter().map(|field| field.1).collect()),
                )
            }
            Type::Wrapped("Option" | "Slot", _) if self.random.u8(..4) == 0 => {
                empty("Default::default()")
            }
            Type::Wrapped(wrapper, inner) => {
                let (code, model) = self.value(inner);
                let make = if *wrapper == "Option" {
                    "Some".into()
                } else {
                    format!("{wrapper}::new")
                };
                (format!("{make}({code})"), Model::Std(vec![model]))
            }
            Type::Array(inner) => {
                let (first, second) = (self.value(inner), self.value(inner));
                (
                    format!("[{}, {}]", first.0, second.0),
                    Model::Std(vec![first.1, second.1]),
                )
            }
            Type::Tuple(inner) => {
                let (first, second) = (self.value(inner), self.key());
                (
                    format!("({}, 0, {})", first.0, second.0),
                    Model::Std(vec![first.1, second.1]),
                )
            }
        }
    }

    /// A call of `observe`, and the line that it must print.
    fn scenario(&mut self) -> (String, String) {
        (self.keys, self.has_panic) = (0, false);
        let index = self.random.usize(..self.definitions.len());
        let (value, variant, mut fields) = self.derived(index);
        let (mut script, mut expected) = (String::new(), Vec::new());
        let bind = |position: usize| {
            format!(
                "let T{index}{variant} {{ f{position}: slot, .. }} = &mut it else {{ panic!() }};"
            )
        };
        for (position, (ty, model)) in fields.iter_mut().enumerate() {
            match (ty, self.random.u8(..3)) {
                (Type::Wrapped("Slot", _), 0) => write!(
                    script,
                    "{} if let Some(out) = slot.take() {{ slot.restore(out).unwrap(); }}",
                    bind(position)
                )
                .unwrap(),
                (Type::Wrapped("Slot", _), 1) => {
                    write!(script, "{} let kept = slot.take();", bind(position)).unwrap();
                    expected.splice(
                        ..0,
                        std::mem::replace(model, Model::Std(Vec::new())).wipes(false),
                    );
                }
                _ => {}
            }
        }
        if self.random.bool() {
            write!(script, "it = T{index}::from_parts(it.into_parts());").unwrap();
        }
        let mut first = Vec::new();
        if self.random.bool() {
            script += "drop(it);";
            first = Model::Derived(fields.into_iter().map(|field| field.1).collect()).wipes(false);
        } else {
            // The moved fields outlive the rest, and as variables they drop last first.
            let (moved, left): (Vec<usize>, Vec<usize>) =
                (0..fields.len()).partition(|_| self.random.bool());
            let names: String = moved
                .iter()
                .map(|position| format!("f{position}, "))
                .collect();
            let (parts, rest) = (
                format!("T{index}Parts{variant}"),
                "let parts = it.into_parts();",
            );
            let assign: String = moved
                .iter()
                .map(|position| format!("m{position} = f{position};"))
                .collect();
            let declare: String = moved
                .iter()
                .map(|position| format!("let m{position};"))
                .collect();
            write!(script, "{declare} {{ {rest} let {parts} {{ {names} .. }} = parts else {{ panic!() }}; {assign} }}").unwrap();
            first.extend(
                left.iter()
                    .rev()
                    .chain(moved.iter().rev())
                    .flat_map(|&position| fields[position].1.wipes(false)),
            );
        }
        first.extend(expected);
        (
            format!("observe({value}, |mut it| {{ {script} }});"),
            format!("{first:?} {}", self.has_panic),
        )
    }
}

#[test]
fn recorded_wipes_equal_the_models() {
    let (mut program, mut calls, mut scenarios) = (SUPPORT.to_owned(), String::new(), Vec::new());
    for seed in 0..24 {
        let mut generator = Generator {
            random: Rng::with_seed(seed),
            definitions: Vec::new(),
            keys: 0,
            has_panic: false,
        };
        let types: String = (0..5).map(|_| generator.define() + "\n").collect();
        let new: Vec<(String, String)> = (0..25).map(|_| generator.scenario()).collect();
        let body: String = new
            .iter()
            .map(|scenario| scenario.0.clone() + "\n")
            .collect();
        writeln!(program, "fn seed_{seed}() {{\n{types}{body}}}").unwrap();
        write!(calls, "seed_{seed}();").unwrap();
        scenarios.extend(new);
    }
    let path = COMPILER.save("nested", &format!("{program}fn main() {{ {calls} }}"));
    let output = COMPILER
        .build_and_run("nested", &path, &[])
        .unwrap_or_else(|errors| panic!("{errors}"));
    assert_eq!(output.lines().count(), scenarios.len());
    for (found, (code, expected)) in output.lines().zip(&scenarios) {
        assert_eq!(found, expected, "{code}");
    }
    let (panics, wipes) = (output.matches("true").count(), output.matches(',').count());
    assert!(
        panics > 50 && wipes > 1000,
        "{panics} panics, {wipes} wipes"
    );
}
