//! Finds which files of a package import which.
//!
//! Each file is parsed for the names that it binds and the paths that it mentions. A path is then
//! followed, through any `use`, to the file that defines what it names. So a `mod.rs` that only
//! declares and re-exports its children imports nothing, and hides nothing either.
//!
//! Every `cfg` is taken to hold, so a name may lead to several files. A method call names no path,
//! and is not seen.

mod parse;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use parse::{Module, Parsed, Segments};

/// The Rust files under a `src` folder, by their paths within it.
pub struct Package {
    pub files: BTreeMap<String, Parsed>,
}

/// What a path leads to.
#[derive(Clone)]
enum Target<'a> {
    Module(&'a Segments),
    /// Anything else, with the file that defines it.
    Item(&'a str),
}

impl Package {
    pub fn read(name: &str) -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../{name}/src"));
        let paths = walkdir::WalkDir::new(&root)
            .into_iter()
            .map(|entry| entry.unwrap().into_path())
            .filter(|path| path.extension().is_some_and(|end| end == "rs"));
        Self::of(paths.map(|path| {
            let inside = path.strip_prefix(&root).unwrap().to_str().unwrap();
            (
                inside.replace('\\', "/"),
                fs::read_to_string(&path).unwrap(),
            )
        }))
    }

    /// The package with these paths and texts.
    pub fn of(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let parse = |(path, text): (String, String)| {
            let parsed = Parsed::new(&path, text);
            (path, parsed)
        };
        Self {
            files: files.into_iter().map(parse).collect(),
        }
    }

    /// For each file, the other files whose items it uses.
    pub fn imports(&self) -> BTreeMap<&str, BTreeSet<&str>> {
        self.follow(|module| &module.mentions)
    }

    /// For each file, the other files whose items it re-exports.
    pub fn reexports(&self) -> BTreeMap<&str, BTreeSet<&str>> {
        self.follow(|module| &module.reexports)
    }

    /// Each largest set of files that all import one another, directly or not.
    pub fn cycles(&self) -> BTreeSet<Vec<&str>> {
        let imports = self.imports();
        let reached_from = |start: &str| {
            let (mut reached, mut next) = (BTreeSet::new(), Vec::from_iter(&imports[start]));
            while let Some(&file) = next.pop() {
                if reached.insert(file) {
                    next.extend(&imports[file]);
                }
            }
            reached
        };
        let reach: BTreeMap<_, _> = (imports.keys())
            .map(|&file| (file, reached_from(file)))
            .collect();
        let cycles = reach.iter().map(|(file, reached)| {
            let leads_back = |other: &&str| reach[other].contains(file);
            Vec::from_iter(reached.iter().copied().filter(leads_back))
        });
        cycles.filter(|cycle| !cycle.is_empty()).collect()
    }

    fn follow(
        &self,
        paths: impl Fn(&Module) -> &BTreeSet<Segments>,
    ) -> BTreeMap<&str, BTreeSet<&str>> {
        let mut modules = BTreeMap::new();
        for (file, parsed) in &self.files {
            // `main.rs` is a crate of its own, which no file can import.
            let own = parsed.modules.iter().filter(|_| file != "main.rs");
            modules.extend(own.map(|(path, module)| (path, (file.as_str(), module))));
        }
        let resolver = Resolver { modules };
        let mut found: BTreeMap<_, _> = (self.files.keys())
            .map(|file| (file.as_str(), BTreeSet::new()))
            .collect();
        for (&place, &(file, module)) in &resolver.modules {
            for path in paths(module) {
                for target in resolver.resolve(place, path, &mut Vec::new()) {
                    if let Target::Item(other) = target
                        && other != file
                    {
                        found.entry(file).or_default().insert(other);
                    }
                }
            }
        }
        found
    }
}

/// Follows paths as the compiler does.
struct Resolver<'a> {
    /// Each module by its path from the root, with its file.
    modules: BTreeMap<&'a Segments, (&'a str, &'a Module)>,
}

/// The modules and names that are being looked up, since `use update::update` would never end.
type Pending<'a> = Vec<(&'a Segments, String)>;

impl<'a> Resolver<'a> {
    /// What `path` leads to from the module `place`. Another crate's path leads nowhere.
    fn resolve(
        &self,
        place: &'a Segments,
        path: &[String],
        pending: &mut Pending<'a>,
    ) -> Vec<Target<'a>> {
        let mut targets = vec![Target::Module(place)];
        for (index, name) in path.iter().enumerate() {
            // Where a module and a function share a name, a longer path means the module.
            if targets.iter().any(|t| matches!(t, Target::Module(_))) {
                targets.retain(|target| matches!(target, Target::Module(_)));
            }
            let step = |target| match target {
                Target::Module(module) => {
                    let found = self.look_up(module, name, pending);
                    // A macro may have defined it.
                    let is_unseen = found.is_empty() && index > 0;
                    let guess = is_unseen.then(|| Target::Item(self.modules[module].0));
                    found.into_iter().chain(guess).collect()
                }
                item => vec![item],
            };
            targets = targets.into_iter().flat_map(step).collect();
        }
        targets
    }

    /// What one name means in the module `place`.
    fn look_up(
        &self,
        place: &'a Segments,
        name: &str,
        pending: &mut Pending<'a>,
    ) -> Vec<Target<'a>> {
        let path = match name {
            "crate" => Vec::new(),
            "self" => place.clone(),
            "super" => place[..place.len() - 1].to_vec(),
            _ => [place, &[name.to_owned()][..]].concat(),
        };
        let as_module = self.modules.get_key_value(&path);
        let mut found = Vec::from_iter(as_module.map(|(&path, _)| Target::Module(path)));
        let (file, module) = self.modules[place];
        if module.items.contains(name) {
            found.push(Target::Item(file));
        }
        let question = (place, name.to_owned());
        if pending.contains(&question) {
            return found;
        }
        pending.push(question);
        for path in module.uses.get(name).into_iter().flatten() {
            let targets = self.resolve(place, path, pending);
            found.extend(targets);
        }
        if found.is_empty() && !module.uses.contains_key(name) {
            for glob in &module.globs {
                for target in self.resolve(place, glob, pending) {
                    if let Target::Module(other) = target {
                        found.extend(self.look_up(other, name, pending));
                    }
                }
            }
        }
        pending.pop();
        found
    }
}
