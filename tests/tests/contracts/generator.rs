//! Writes random functions that move secrets about, and that compile.
//!
//! Each branch and each loop count reads bits of `path` that nothing else reads, so counting `path`
//! up takes a function down all its paths.

use fastrand::Rng;

const MAX_CHOICES: u32 = 7;

pub struct Function {
    pub is_async: bool,
    pub result: &'static str,
    /// Calls itself as `SELF`.
    pub body: String,
    /// How many bits of `path` it reads.
    pub choices: u32,
}

#[derive(Clone, PartialEq)]
struct Variable {
    name: String,
    /// Not inside a loop or a closure that it was declared outside of.
    can_move: bool,
}

struct Generator {
    random: Rng,
    live: Vec<Variable>,
    names: usize,
    choices: u32,
    is_async: bool,
    result: &'static str,
    in_closure: bool,
}

pub fn function(seed: u64) -> Function {
    let mut random = Rng::with_seed(seed);
    let results = [
        "SecretBuf",
        "SecretBuf",
        "Result<SecretBuf, u8>",
        "Pair",
        "(u8, [SecretBuf; 2])",
    ];
    let mut generator = Generator {
        is_async: random.u8(..4) == 0,
        result: results[random.usize(..results.len())],
        random,
        live: ["a", "b"]
            .map(|name| Variable {
                name: name.into(),
                can_move: true,
            })
            .into(),
        names: 0,
        choices: 0,
        in_closure: false,
    };
    // Without this, few functions would forward `a`.
    generator.live[0].can_move = generator.result != "SecretBuf" || generator.random.bool();
    let count = generator.random.usize(1..5);
    let mut body = generator.statements(count, 2);
    body += &generator.result(2);
    // Without this, few async functions would keep their contract.
    if generator.is_async && generator.random.bool() {
        body = format!(
            "drop({{ let (mut a, mut b) = (a, b); async {{ {body} }}.await }}); pause().await; {}",
            generator.new_result()
        );
    }
    let Generator {
        is_async,
        result,
        choices,
        ..
    } = generator;
    Function {
        is_async,
        result,
        body,
        choices,
    }
}

impl Generator {
    /// A condition that is independent of all others.
    fn test(&mut self) -> Option<String> {
        let bit = Some(self.choices).filter(|&bit| bit < MAX_CHOICES)?;
        self.choices += 1;
        Some(format!("(path & {} != 0)", 1 << bit))
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    /// Takes a variable out of `live`.
    fn take(&mut self, must_move: bool) -> Option<Variable> {
        let fitting = (0..self.live.len()).filter(|&index| self.live[index].can_move || !must_move);
        let index = self.random.choice(fitting.collect::<Vec<_>>())?;
        Some(self.live.remove(index))
    }

    /// Code that borrows a variable while `inside` runs.
    fn borrowing(
        &mut self,
        inside: impl FnOnce(&mut Self, &str) -> Option<String>,
    ) -> Option<String> {
        let variable = self.take(false)?;
        let code = inside(self, &variable.name);
        self.live.push(variable);
        code
    }

    /// Code in whose scope `bound` are variables.
    fn scope(&mut self, bound: &[&String], inside: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.live.clone();
        self.live.extend(bound.iter().map(|&name| Variable {
            name: name.clone(),
            can_move: true,
        }));
        let code = inside(self);
        self.live.retain(|variable| outer.contains(variable));
        code
    }

    /// Two alternatives. Afterwards, what either has moved is gone.
    fn either(&mut self, mut arm: impl FnMut(&mut Self, usize) -> String) -> [String; 2] {
        let before = self.live.clone();
        let first = arm(self, 0);
        let after_first = std::mem::replace(&mut self.live, before);
        let second = arm(self, 1);
        self.live.retain(|variable| after_first.contains(variable));
        [first, second]
    }

    /// Code that may run many times, and so moves no outer variable.
    fn repeated(&mut self, inside: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.live.clone();
        self.live
            .iter_mut()
            .for_each(|variable| variable.can_move = false);
        let code = inside(self);
        self.live = outer;
        code
    }

    fn closure_body(&mut self, inside: impl FnOnce(&mut Self) -> String) -> String {
        let outside = std::mem::replace(&mut self.in_closure, true);
        let code = inside(self);
        self.in_closure = outside;
        code
    }

    fn new_result(&mut self) -> String {
        self.live.clear();
        self.result(0)
    }

    fn result(&mut self, depth: u32) -> String {
        let saved = Variable {
            name: "a".into(),
            can_move: false,
        };
        if self.result == "SecretBuf" && self.live.contains(&saved) {
            return format!("({})", self.handing_on("a", depth));
        }
        let first = self.secret(depth);
        match self.result {
            "SecretBuf" => first,
            "Pair" => format!("Pair {{ left: {first}, right: {} }}", self.secret(depth)),
            "Result<SecretBuf, u8>" => format!("Ok::<SecretBuf, u8>({first})"),
            _ => format!("(7u8, [{first}, {}])", self.secret(depth)),
        }
    }

    /// An expression that is `variable` on most paths.
    fn handing_on(&mut self, variable: &str, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return variable.into();
        };
        let inner = self.handing_on(variable, depth);
        match (self.random.u8(..7), self.test()) {
            (0, Some(test)) => format!(
                "if {test} {{ {inner} }} else {{ {} }}",
                self.handing_on(variable, depth)
            ),
            (1, Some(test)) => format!("if {test} {{ {inner} }} else {{ renew({variable}) }}"),
            (2, _) => format!("{{ let (_, kept) = (1, {inner}); kept }}"),
            (3, _) => {
                format!("Pair {{ left: {inner}, right: SecretBuf::zeroed(8) }}.into_parts().left")
            }
            (4, _) => format!("{{ let kept = {inner}; (move || kept)() }}"),
            _ => format!("relay({inner}, 1)"),
        }
    }

    /// An expression of type `SecretBuf`.
    fn secret(&mut self, depth: u32) -> String {
        loop {
            let before = (self.live.clone(), self.choices);
            let attempt = match depth.checked_sub(1) {
                Some(depth) if self.random.u8(..5) > 0 => {
                    self.compound(depth).map(|code| format!("({code})"))
                }
                _ => self.leaf(),
            };
            match attempt {
                Some(code) => return code,
                None => (self.live, self.choices) = before,
            }
        }
    }

    fn leaf(&mut self) -> Option<String> {
        let from_one = [
            "_.duplicate_secret()",
            "_.with_secret(|lent| SecretBuf::from(lent))",
            "_.with_secret(|lent| digest(lent))",
            "_.with_secret(digest)",
            "backup(&_)",
        ];
        match self.random.u8(..8) {
            0 => self
                .random
                .choice(["SecretBuf::zeroed(8)", "make()"])
                .map(Into::into),
            1 => self
                .borrowing(|this, name| Some(this.random.choice(from_one)?.replacen('_', name, 1))),
            _ => self.take(true).map(|variable| variable.name),
        }
    }

    fn compound(&mut self, depth: u32) -> Option<String> {
        let (x, y) = (self.name(), self.name());
        let can_leave = !self.in_closure;
        Some(match self.random.u8(..27) {
            0..=2 => format!("renew({})", self.secret(depth)),
            3 => format!("callees::relay({}, 2)", self.secret(depth)),
            4 if self.random.bool() => format!("unknown({})", self.secret(depth)),
            5 | 6 => {
                let (test, [yes, no]) = (self.test()?, self.either(|this, _| this.secret(depth)));
                format!("if {test} {{ {yes} }} else {{ {no} }}")
            }
            7 => self.scope(&[], |this| {
                format!("{{ {} {} }}", this.statements(2, depth), this.secret(depth))
            }),
            8 => format!(
                "({}, {}).{}",
                self.secret(depth),
                self.secret(depth),
                self.random.u8(..2)
            ),
            9 => {
                let array = format!("[{}, {}]", self.secret(depth), self.secret(depth));
                format!(
                    "{{ let [mut {x}, mut {y}] = {array}; {} }}",
                    self.scope(&[&x, &y], |this| this.secret(depth))
                )
            }
            10 => {
                let pair = self.pair(depth);
                let rest = self.scope(&[&x], |this| this.secret(depth));
                format!(
                    "{{ let PairParts {{ right: mut {x}, .. }} = {pair}.into_parts(); {rest} }}"
                )
            }
            11 => format!("{}.mix()", self.pair(depth)),
            12 => {
                let option = self.option(depth)?;
                let [some, none] =
                    self.either(|this, arm| this.scope(&[&x][arm..], |this| this.secret(depth)));
                format!("match {option} {{ Some(mut {x}) => {some}, None => {none} }}")
            }
            13 => {
                let (test, [left, right]) =
                    (self.test()?, self.either(|this, _| this.secret(depth)));
                let value = format!(
                    "if {test} {{ Either::Left({left}) }} else {{ Either::Right {{ key: {right} }} }}"
                );
                let [left, right] =
                    self.either(|this, _| this.scope(&[&x], |this| this.secret(depth)));
                format!(
                    "match ({value}) {{ Either::Left(mut {x}) => {left}, Either::Right {{ key: mut {x} }} => {right} }}"
                )
            }
            14 => {
                let option = self.option(depth)?;
                let mapped = self.closure_body(|this| this.scope(&[&x], |this| this.secret(depth)));
                format!("{option}.map(|mut {x}| {mapped}).unwrap_or_else(|| SecretBuf::zeroed(8))")
            }
            15 => {
                let argument = self.secret(depth);
                let body = self.closure_body(|this| this.scope(&[&x], |this| this.secret(depth)));
                format!(
                    "{{ let {x} = {argument}; let mut {y} = |mut {x}: SecretBuf| {body}; {y}({x}) }}"
                )
            }
            16 => format!(
                "{{ let {x} = {}; let {y} = move || {x}; {y}() }}",
                self.secret(depth)
            ),
            17 => format!("*Box::new({})", self.secret(depth)),
            18 | 19 if can_leave && self.result.starts_with("Result") => {
                format!("try_renew({}, {})?", self.secret(depth), self.test()?)
            }
            20 => self.borrowing(|this, name| {
                Some(format!("mem::replace(&mut {name}, {})", this.secret(depth)))
            })?,
            21 if can_leave => "out.take().unwrap_or_else(|| SecretBuf::zeroed(8))".into(),
            22 => format!(
                "{{ let mut {x} = Slot::new({}); {x}.take().unwrap() }}",
                self.secret(depth)
            ),
            23 => format!("{}.into_sync().into_local()", self.secret(depth)),
            24 => {
                let [compiled, skipped] = self.either(|this, _| this.secret(depth));
                format!(
                    "match () {{ #[cfg(any())] () => {skipped}, #[cfg(all())] () => {compiled} }}"
                )
            }
            25 => {
                let test = self.test()?;
                let made = self.closure_body(|this| this.secret(depth));
                format!("{test}.then(|| {made}).unwrap_or_else(|| make())")
            }
            26 if can_leave && self.is_async => {
                let [first, second] = self.either(|this, _| this.secret(depth));
                let test = self.test()?;
                format!(
                    "tokio::select! {{ biased; () = pause(), if {test} => {first}, else => {second} }}"
                )
            }
            _ => return None,
        })
    }

    fn pair(&mut self, depth: u32) -> String {
        format!(
            "Pair {{ left: {}, right: {} }}",
            self.secret(depth),
            self.secret(depth)
        )
    }

    fn option(&mut self, depth: u32) -> Option<String> {
        Some(format!(
            "(if {} {{ Some({}) }} else {{ None }})",
            self.test()?,
            self.secret(depth)
        ))
    }

    fn statements(&mut self, count: usize, depth: u32) -> String {
        let mut code = Vec::new();
        while code.len() < count {
            let before = (self.live.clone(), self.choices);
            match self.statement(depth) {
                Some(statement) => code.push(statement),
                None => (self.live, self.choices) = before,
            }
        }
        code.join(" ") + " "
    }

    fn block(&mut self, depth: u32) -> String {
        let count = self.random.usize(1..4);
        self.scope(&[], |this| this.statements(count, depth))
    }

    fn statement(&mut self, depth: u32) -> Option<String> {
        let (name, can_leave) = (self.name(), !self.in_closure);
        let inner = depth.checked_sub(1);
        Some(match self.random.u8(..36) {
            0..=3 => {
                let code = format!("let mut {name} = {};", self.secret(depth));
                self.live.push(Variable {
                    name,
                    can_move: true,
                });
                code
            }
            4 => format!("drop({});", self.secret(depth)),
            5 => format!("{}.retire();", self.secret(depth)),
            6 => format!("burn({});", self.secret(depth)),
            7 if self.random.bool() => format!("mem::forget({});", self.secret(depth)),
            7 => format!("leak({});", self.secret(depth)),
            8 if can_leave => format!("let {name} = {}; *out = Some({name});", self.secret(depth)),
            9 => self.borrowing(|this, a| {
                this.borrowing(|_, b| Some(format!("mem::swap(&mut {a}, &mut {b});")))
            })?,
            10 if can_leave => {
                let (test, before) = (self.test()?, self.live.clone());
                let result = self.result(inner?);
                self.live = before;
                format!("if {test} {{ return {result}; }}")
            }
            11 => {
                let (test, inner) = (self.test()?, inner?);
                let [yes, no] = self.either(|this, _| this.block(inner));
                format!("if {test} {{ {yes} }} else {{ {no} }}")
            }
            12 | 13 => {
                let (count, inner) = (
                    format!("{} as u32 + 2 * {} as u32", self.test()?, self.test()?),
                    inner?,
                );
                format!(
                    "for _ in 0..{count} {{ {} }}",
                    self.repeated(|this| this.block(inner))
                )
            }
            14 | 15 if can_leave => self.borrowing(|this, variable| {
                let step = ["renew(_)", "relay(_, 1)"][this.random.usize(..2)];
                Some(format!("{variable} = {};", step.replace('_', variable)))
            })?,
            16 => self.borrowing(|this, variable| {
                Some(format!(
                    "{{ let {name} = &mut {variable}; mem::replace({name}, {}).retire(); }}",
                    this.secret(inner?)
                ))
            })?,
            17 => self.borrowing(|this, variable| {
                let uses = ["rekey(&mut _);", "shorten(&mut _);", "_.truncate(6);"];
                Some(uses[this.random.usize(..3)].replace('_', variable))
            })?,
            18 => self.borrowing(|this, variable| {
                let inner = inner?;
                let body = this.closure_body(|this| this.block(inner));
                Some(format!(
                    "{variable}.with_secret(|bytes| {{ {body} bytes.len() }});"
                ))
            })?,
            19 => self.borrowing(|this, variable| {
                Some(if this.random.bool() {
                    format!("peek(&{variable});")
                } else {
                    format!("saw({variable}.expose_secret());")
                })
            })?,
            20 => {
                let inner = inner?;
                let body = self.closure_body(|this| this.repeated(|this| this.block(inner)));
                format!(
                    "{{ let mut {name} = || {{ {body} }}; {name}(); if {} {{ {name}(); }} }}",
                    self.test()?
                )
            }
            21 if can_leave && !self.is_async => {
                let (test, before) = (self.test()?, self.live.clone());
                let (first, second) = (self.secret(0), self.secret(0));
                self.live = before;
                format!("if {test} {{ return SELF({first}, {second}, out, 0); }}")
            }
            22..=24 if can_leave && self.is_async => {
                let waits = ["pause().await;", "tokio::join!(pause(), pause());"];
                self.random.choice(waits)?.into()
            }
            25 => {
                // What only the skipped code moves is not used again, which does no harm.
                let (predicate, inner) = (self.random.choice(["all()", "any()"])?, inner?);
                format!("#[cfg({predicate})] {{ {} }};", self.block(inner))
            }
            26 | 27 => self.borrowing(|this, variable| {
                let uses = [
                    r#"log::debug!("length {}", @.len());"#,
                    r#"tracing::info!(length = @.len(), "step");"#,
                    r#"@.with_secret(|lent| log::debug!("{}", lent.len()));"#,
                    r#"@.with_secret(|lent| log::debug!("{lent:?}"));"#,
                    r#"log::debug!("{:?}", @.expose_secret());"#,
                    "saw(&@.with_secret(|lent| lent.to_vec()));",
                    "{ let mut copy = Vec::new(); @.with_secret(|lent| copy.extend(lent)); saw(&copy); }",
                    "{ let mut copy = (0, Vec::new()); let to = &mut copy; @.with_secret(|lent| to.1.extend(lent)); saw(&copy.1); }",
                    "{ let mut copy = [0; 2]; for to in copy.iter_mut() { @.with_secret(|lent| *to = lent[0]) } saw(&copy); }",
                ];
                Some(this.random.choice(uses)?.replace('@', variable))
            })?,
            28 => self.borrowing(|this, to| {
                this.borrowing(|_, from| Some(format!("{to}.append(&mut {from}.duplicate_secret());")))
            })?,
            29 if can_leave => format!("log::trace!(\"{{}}\", {}.len());", self.secret(depth)),
            30..=32 => self.borrowing(|this, a| {
                this.borrowing(|this, b| {
                    let (reference, value) = (this.reference(a, b)?, this.secret(inner?));
                    let writes = ["mem::replace(#, @).retire();", "mem::swap(#, &mut {@});", "rekey(#); drop(@);"];
                    let write = this.random.choice(writes)?.replace('#', &name).replace('@', &value);
                    Some(format!("{{ let {name} = {reference}; {write} }}"))
                })
            })?,
            33 if can_leave => {
                let value = self.secret(depth);
                let writes = [
                    "if let Some(old) = out.as_mut() { mem::swap(old, &mut @) }",
                    "for old in out.iter_mut() { mem::swap(old, &mut @) }",
                    "out.as_mut().map(|old| mem::replace(old, @).retire());",
                    "if let Some(old) = out { mem::swap(old, &mut @) }",
                ];
                let write = self.random.choice(writes)?.replace('@', &name);
                format!("{{ let mut {name} = {value}; {write} }}")
            }
            34 => self.borrowing(|this, a| {
                this.borrowing(|this, b| {
                    let count = format!("{} as u32 + 2 * {} as u32", this.test()?, this.test()?);
                    let value = this.secret(inner?);
                    let swaps = format!("mem::swap(&mut {a}, &mut {b}); mem::swap(&mut {b}, &mut {name});");
                    Some(format!("{{ let mut {name} = {value}; for _ in 0..{count} {{ {swaps} }} }}"))
                })
            })?,
            35 => self.borrowing(|this, variable| {
                let option = this.option(inner?)?;
                let keep = format!("|key: SecretBuf| mem::replace(&mut {variable}, key).retire()");
                Some(format!("{{ let given = {option}; let {name} = {keep}; given.map({name}); }}"))
            })?,
            _ => return None,
        })
    }

    /// A `&mut` to one of two variables, which has come some way.
    fn reference(&mut self, a: &str, b: &str) -> Option<String> {
        let test = self.test()?;
        let ways = [
            format!("if {test} {{ &mut {a} }} else {{ &mut {b} }}"),
            format!("[&mut {a}, &mut {b}].into_iter().nth({test} as usize).unwrap()"),
            format!("{test}.then_some(&mut {a}).unwrap_or(&mut {b})"),
            format!(
                "{{ let mut two = (&mut {a}, &mut {b}); if {test} {{ mem::swap(&mut two.0, &mut two.1) }} two.0 }}"
            ),
            format!(
                "{{ let mut at = &mut {a}; for next in [&mut {b}] {{ if {test} {{ at = next }} }} at }}"
            ),
            format!("choose(&mut {a}, &mut {b}, {test})"),
        ];
        self.random.choice(ways)
    }
}
