//! Ties the questions to a copy of the body, in which the compiler infers each type.
//!
//! The copy follows a `loop {}`, so it is type-checked and then dropped: it is never borrow-checked,
//! adds nothing to a future and makes no instruction. The user's own statements stay as they are.

use super::answers::Answers;
use super::flow::{PathKind, is_place, outcome_key, path_kind, ungrouped};
use super::lookups::Slot;
use super::questions::{Aspect, Node, Site, Sites, Subject};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, ExprCall, ExprPath, FnArg, Item, Pat, Signature, Stmt};

/// Functions may have these names, which alone would also name a built-in attribute.
const ATTRIBUTES: [&str; 16] = [
    "allow",
    "bench",
    "cold",
    "deny",
    "deprecated",
    "derive",
    "doc",
    "expect",
    "feature",
    "forbid",
    "ignore",
    "inline",
    "link",
    "path",
    "test",
    "warn",
];

/// The copy stands in the body's own block, where it sees the original's items.
pub(super) fn drop_item(stmt: &mut Stmt) {
    if let Stmt::Item(item) = stmt {
        *item = Item::Verbatim(TokenStream::new());
    }
}

/// Statements that never finish.
pub(super) fn shadow(
    support: &TokenStream,
    sig: &Signature,
    copy: &mut Block,
    sites: &Sites,
    answers: &Answers,
) -> TokenStream {
    let mut tier = Tier {
        sites,
        answers,
        borrowed: None,
    };
    let mut inputs = TokenStream::new();
    for &slot in &answers.slots {
        let name = format_ident!("{slot}");
        inputs.extend(quote!(let #name = __own::Ty::NEW;));
        if let Slot::Type(site) = slot {
            if let Subject::Input(tie) = sites.subject(site) {
                inputs.extend(quote!({ let __slot = #name; #tie; }));
            }
        }
    }
    for input in &sig.inputs {
        if let FnArg::Typed(typed) = input {
            inputs.extend(tier.bindings(&typed.pat));
        }
    }
    tier.visit_block_mut(copy);
    let code = &answers.code;
    quote! {
        loop {};
        use #support as __own;
        #inputs
        if true { return #copy; }
        #code
    }
}

/// The tokens that call the macro which a free function publishes, or else std's table.
pub(super) fn call_published(function: &syn::Path, arguments: &TokenStream) -> TokenStream {
    let (root, names) = (
        &function.leading_colon,
        function.segments.iter().map(|it| &it.ident),
    );
    let is_attribute = function.segments.len() == 1
        && ATTRIBUTES.iter().any(|it| function.segments[0].ident == it);
    let module = is_attribute.then(|| quote!(self::));
    quote!({
        use __own::std_function as __callee;
        {
            use #root #module #(#names)::* as __callee;
            __callee!(#arguments)
        }
    })
}

struct Tier<'t> {
    sites: &'t Sites,
    answers: &'t Answers,
    /// The expression that is next visited as an operand whose expected type is only a hint.
    borrowed: Option<Node>,
}

impl Tier<'_> {
    fn slot(&self, node: Node, aspect: Aspect, slot: fn(Site) -> Slot) -> Option<Ident> {
        let slot = slot(self.sites.find(node, aspect)?);
        self.answers
            .slots
            .contains(&slot)
            .then(|| format_ident!("{slot}"))
    }

    /// Statements that tie the names which `pat` binds.
    fn bindings(&self, pat: &Pat) -> TokenStream {
        struct Names<'n>(&'n Tier<'n>, TokenStream);

        impl Visit<'_> for Names<'_> {
            fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
                if let Some(slot) = self.0.slot(Node::of(binding), Aspect::Type, Slot::Type) {
                    let name = &binding.ident;
                    self.1.extend(quote!(__own::at(#slot, &#name);));
                }
                syn::visit::visit_pat_ident(self, binding);
            }

            fn visit_expr(&mut self, _: &Expr) {}
        }

        let mut names = Names(self, TokenStream::new());
        names.visit_pat(pat);
        names.1
    }

    /// The same for the last link of a condition.
    fn bindings_of(&self, condition: &Expr) -> TokenStream {
        match condition {
            Expr::Let(binding) => self.bindings(&binding.pat),
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => self.bindings_of(&both.right),
            _ => TokenStream::new(),
        }
    }

    /// The callee, with its type and its summary tied.
    fn callee(&self, call: &ExprCall, path: &ExprPath) -> Option<TokenStream> {
        let node = Node::of(call);
        let ty = self.slot(node, Aspect::Callee, Slot::Type);
        let tied = ty
            .as_ref()
            .map_or_else(|| quote!(#path), |ty| quote!(__own::tie(#ty, #path)));
        let Some(lookup) = self.slot(node, Aspect::Callee, Slot::Lookup) else {
            return ty.is_some().then_some(tied);
        };
        let name = &path.path.segments.last()?.ident;
        let found = if path_kind(path) == PathKind::Free {
            call_published(&path.path, &quote!(__own #name #ty))
        } else {
            let mut owner = path.clone();
            let named = Ident::new("SB0928_NameTheTypeToo_AsIn_Type_as_Trait", name.span());
            *owner.path.segments.last_mut()? = named.into();
            quote!(#owner())
        };
        Some(quote!(({ let __function = #tied; __own::tie(#lookup, #found); __function })))
    }
}

impl VisitMut for Tier<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        // The nodes are known by address, so none moves before it has been visited.
        let ties: Vec<TokenStream> = (block.stmts.iter())
            .map(|stmt| match stmt {
                Stmt::Local(local) => self.bindings(&local.pat),
                _ => TokenStream::new(),
            })
            .collect();
        visit_mut::visit_block_mut(self, block);
        let stmts = block.stmts.drain(..).zip(ties);
        block.stmts = stmts
            .flat_map(|(stmt, ties)| [Some(stmt), statements(ties)])
            .flatten()
            .collect();
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        let (ties, guard_ties) = match &arm.pat {
            Pat::Guard(guarded) => (
                self.bindings(&guarded.pat),
                self.bindings_of(&guarded.guard),
            ),
            pat => (self.bindings(pat), TokenStream::new()),
        };
        visit_mut::visit_arm_mut(self, arm);
        if !ties.is_empty() || !guard_ties.is_empty() {
            let body = &arm.body;
            *arm.body = Expr::Verbatim(quote!({ #ties #guard_ties #body }));
        }
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        field.colon_token.get_or_insert_default();
        self.visit_expr_mut(&mut field.expr);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let node = Node::of(expr);
        let is_borrowed = self.borrowed.take() == Some(node);
        let slot = self.slot(node, Aspect::Type, Slot::Type);
        let is_place = is_place(expr);
        let (mut ties, mut callee) = (TokenStream::new(), None);
        match &*expr {
            Expr::Reference(it) => self.borrowed = Some(Node::of(&*it.expr)),
            Expr::Unary(it) => self.borrowed = Some(Node::of(&*it.expr)),
            Expr::If(it) => ties = self.bindings_of(&it.cond),
            Expr::While(it) => ties = self.bindings_of(&it.cond),
            Expr::Binary(it) => ties = self.bindings_of(&it.left),
            Expr::ForLoop(it) => ties = self.bindings(&it.pat),
            Expr::Closure(it) => ties = it.inputs.iter().map(|pat| self.bindings(pat)).collect(),
            Expr::Call(call) => {
                if let Expr::Path(path) = ungrouped(&call.func) {
                    callee = self.callee(call, path);
                }
            }
            Expr::Const(_) => return,
            _ => {}
        }
        let is_constructor = matches!(&*expr, Expr::Call(call) if self.sites.find(Node::of(call), Aspect::Callee).is_none());

        visit_mut::visit_expr_mut(self, expr);

        match expr {
            Expr::If(syn::ExprIf {
                then_branch: body, ..
            })
            | Expr::While(syn::ExprWhile { body, .. })
            | Expr::ForLoop(syn::ExprForLoop { body, .. }) => {
                _ = body.stmts.splice(..0, statements(ties))
            }
            Expr::Binary(syn::ExprBinary { left, .. }) if !ties.is_empty() => {
                **left = Expr::Verbatim(quote!(#left && { #ties true }));
            }
            // These have bodies of their own, which would be borrow-checked.
            Expr::Closure(syn::ExprClosure { body, .. }) => {
                **body = Expr::Verbatim(quote!({ loop {}; #ties #body }));
            }
            Expr::Async(syn::ExprAsync { block, .. }) => {
                block.stmts = Vec::from_iter(statements(quote!(loop {}; #block)));
            }
            Expr::Call(call) => match callee {
                Some(callee) => *call.func = Expr::Verbatim(callee),
                None if is_constructor && slot.is_some() => {
                    if let Some(literal) = as_literal(call) {
                        *expr = Expr::Verbatim(literal);
                    }
                }
                None => {}
            },
            _ => {}
        }
        if let Some(slot) = slot {
            *expr = Expr::Verbatim(match is_place || is_borrowed {
                true => quote!((*__own::at(#slot, &(#expr)))),
                false => quote!(__own::tie(#slot, #expr)),
            });
        }
    }
}

fn statements(tokens: TokenStream) -> Option<Stmt> {
    (!tokens.is_empty()).then_some(Stmt::Item(Item::Verbatim(tokens)))
}

/// `Name { 0: a }` for `Name(a)`. It does not compile if `Name` only looks like a constructor.
fn as_literal(call: &ExprCall) -> Option<TokenStream> {
    let Expr::Path(path) = ungrouped(&call.func) else {
        return None;
    };
    let is_own = path_kind(path) == PathKind::Constructor && outcome_key(&path.path).is_none();
    let fields = call.args.iter().enumerate().map(|(index, value)| {
        let mut number = Literal::usize_unsuffixed(index);
        number.set_span(Span::call_site());
        quote!(#number: #value)
    });
    is_own.then(|| quote!((#path { #(#fields),* })).into_token_stream())
}
