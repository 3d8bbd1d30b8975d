//! What a module imports and exports (ECMA-262, Source Text Module Records).

/// A string that names a module or an export.
pub type ModuleString = Box<[u16]>;

/// A module that is asked for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ModuleRequest {
    pub specifier: ModuleString,
    /// Sorted by key.
    pub attributes: Vec<(ModuleString, ModuleString)>,
}

/// An export of another module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Imported {
    /// An index into [`ModuleInterface::requests`].
    pub request: usize,
    /// `None` for the module's namespace object.
    pub name: Option<ModuleString>,
}

/// What an exported name stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Export {
    /// A variable of the module's scope.
    Local(Box<str>),
    Indirect(Imported),
}

/// All that linking needs to know about a module.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ModuleInterface {
    pub requests: indexmap::IndexSet<ModuleRequest, rustc_hash::FxBuildHasher>,
    /// By the name of the variable.
    pub imports: indexmap::IndexMap<Box<str>, Imported, rustc_hash::FxBuildHasher>,
    pub exports: indexmap::IndexMap<ModuleString, Export, rustc_hash::FxBuildHasher>,
    /// The requests of `export * from`.
    pub star_exports: Vec<usize>,
    pub has_top_level_await: bool,
}
