//! Reads one Rust file for the names that it binds, the paths that it mentions, and its strings.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Item, UseTree, Visibility};

/// A path, such as `["crate", "math", "Matrix"]`.
pub type Segments = Vec<String>;

#[derive(Default)]
pub struct Module {
    /// The names of what it defines.
    pub items: BTreeSet<String>,
    /// The paths that each name stands for, by `use`.
    pub uses: BTreeMap<String, Vec<Segments>>,
    /// The modules of `use module::*`.
    pub globs: Vec<Segments>,
    /// The paths of its code, and of each private `use`.
    pub mentions: BTreeSet<Segments>,
    /// The paths of each `pub use`.
    pub reexports: BTreeSet<Segments>,
    /// Its variables, which may hide the names above.
    variables: BTreeSet<String>,
}

#[derive(Default)]
pub struct Parsed {
    pub text: String,
    /// The file's module and any inline ones, by their paths from the root.
    pub modules: BTreeMap<Segments, Module>,
    /// Its string literals. Doc comments are not among them.
    pub strings: Vec<String>,
    /// The module that is being read.
    place: Segments,
}

impl Parsed {
    pub fn new(path: &str, text: String) -> Self {
        let syntax = syn::parse_file(&text).unwrap_or_else(|error| panic!("{path}: {error}"));
        let mut place = Vec::from_iter(path.trim_end_matches(".rs").split('/').map(String::from));
        place.pop_if(|name| name == "mod" || path == "lib.rs");
        let mut this = Self {
            text,
            place,
            ..Self::default()
        };
        this.module();
        this.visit_file(&syntax);
        for module in this.modules.values_mut() {
            for variable in &module.variables {
                module.mentions.remove(std::slice::from_ref(variable));
            }
        }
        this
    }

    fn module(&mut self) -> &mut Module {
        self.modules.entry(self.place.clone()).or_default()
    }

    fn add_use(&mut self, mut path: Segments, tree: &UseTree, is_public: bool) {
        let (original, name) = match tree {
            UseTree::Path(inner) => {
                path.push(inner.ident.to_string());
                return self.add_use(path, &inner.tree, is_public);
            }
            UseTree::Group(group) => {
                let each = |tree| self.add_use(path.clone(), tree, is_public);
                return group.items.iter().for_each(each);
            }
            UseTree::Glob(_) => return self.module().globs.push(path),
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
        };
        path.extend((original != "self").then(|| original.to_string()));
        let (name, module) = (name.or(path.last().cloned()).unwrap(), self.module());
        module.uses.entry(name).or_default().push(path.clone());
        if is_public {
            module.reexports.insert(path);
        } else {
            module.mentions.insert(path);
        }
    }

    /// A macro's body has no syntax yet, so any words that `::` joins are taken as a path.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let (mut path, mut colons) = (Segments::new(), 0);
        for token in tokens {
            match &token {
                TokenTree::Punct(mark) if mark.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(_) if colons == 2 => {}
                _ => self.add_macro_path(std::mem::take(&mut path)),
            }
            colons = 0;
            match token {
                TokenTree::Ident(word) => path.push(word.to_string()),
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                TokenTree::Literal(literal) => self.visit_lit(&syn::Lit::new(literal)),
                TokenTree::Punct(_) => {}
            }
        }
        self.add_macro_path(path);
    }

    /// A lone word in lower case is more often a field, a key or a variable than a function.
    fn add_macro_path(&mut self, path: Segments) {
        if path.len() > 1 || path.iter().any(|word| word.starts_with(char::is_uppercase)) {
            self.module().mentions.insert(path);
        }
    }
}

impl Visit<'_> for Parsed {
    fn visit_item(&mut self, item: &Item) {
        let name = match item {
            Item::Const(item) => Some(&item.ident),
            Item::Enum(item) => Some(&item.ident),
            Item::Fn(item) => Some(&item.sig.ident),
            Item::Macro(item) => item.ident.as_ref(),
            Item::Static(item) => Some(&item.ident),
            Item::Struct(item) => Some(&item.ident),
            Item::Trait(item) => Some(&item.ident),
            Item::Type(item) => Some(&item.ident),
            Item::Union(item) => Some(&item.ident),
            _ => None,
        };
        self.module().items.extend(name.map(ToString::to_string));
        visit::visit_item(self, item);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if item.content.is_some() {
            self.place.push(item.ident.to_string());
            self.module();
            visit::visit_item_mod(self, item);
            self.place.pop();
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let is_public = !matches!(item.vis, Visibility::Inherited);
        self.add_use(Segments::new(), &item.tree, is_public);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let segments = path.segments.iter().map(|part| part.ident.to_string());
        if path.leading_colon.is_none() {
            self.module().mentions.insert(segments.collect());
        }
        visit::visit_path(self, path);
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        let name = pattern.ident.to_string();
        if name.starts_with(char::is_lowercase) {
            self.module().variables.insert(name);
        }
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.add_tokens(call.tokens.clone());
    }

    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        if let syn::Meta::List(list) = &attribute.meta {
            self.add_tokens(list.tokens.clone());
        }
    }

    fn visit_lit_str(&mut self, literal: &syn::LitStr) {
        self.strings.push(literal.value());
    }
}
