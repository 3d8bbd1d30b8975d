//! The operations that `CallRuntime` reaches. The runtime's `language` module implements them.

/// A runtime function that takes a list of values and gives one.
///
/// A *holder* is where a name was found: a context, `null` for the global scope, or `undefined` for nowhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
pub enum Intrinsic {
    /// `(message)`
    ThrowTypeError,
    /// `(message)`
    ThrowReferenceError,
    /// `(constructor)`
    ThrowConstructorNonCallable,
    /// `(value)`
    ThrowIteratorResultNotAnObject,
    /// `(value)`, which is `undefined` or `null`.
    ThrowNotDestructurable,

    /// `(lets, consts)`: checks a script's lexical names, then `(functions, vars, hoisted)` as for
    /// `DeclareEvalVariables`, and declares them all.
    DeclareGlobals,
    /// `(context, functions, vars, hoisted)`: lists of names, the last those of Annex B's block functions.
    DeclareEvalVariables,
    /// `(context, name, closure, is_eval)`: gives a declared global or `eval` function its value.
    InitializeFunction,
    /// `(context, name, closure)`: copies a block's function to its global or `eval` variable, if that was declared.
    StoreHoistedFunction,
    /// `(name, value)`
    InitializeGlobalLexical,
    /// `()`
    GlobalThis,
    /// `(context, name)` gives a holder.
    ResolveBinding,
    /// `(holder, name, is_strict)`
    GetBinding,
    /// `(holder, name, value, is_strict)` gives the value.
    SetBinding,
    /// `(holder, name)`
    DeleteBinding,
    /// `(holder)` gives the object of a `with`, or `undefined`.
    BindingReceiver,
    /// `(callee, first argument, context, caller, flags)` gives the compiled code of a direct `eval`, or `callee`.
    ResolvePossiblyDirectEval,
    /// `(arguments, context)` gives an object like it whose elements are tied to the parameters.
    MapArguments,

    /// `(pattern, flags)`
    CreateRegExpLiteral,
    /// `(site)`: a list of the cooked strings, the raw strings, and room for the result.
    GetTemplateObject,
    /// `(object, key)`: ToPropertyKey, unless the object is nullish, which the access that follows will report.
    ToKeyOf,
    /// `(function, key)` gives the function.
    SetFunctionName,
    /// `(object, key, function, kind, is_enumerable)`: a [`MethodKind`]. It also names the function.
    DefineMethod,
    /// `(object, value)`, for `__proto__: value`.
    SetLiteralPrototype,
    /// `(target, source, excluded keys…)` gives the target.
    CopyDataProperties,
    /// `(array, iterable)`
    AppendSpread,
    /// `(callee, receiver, array)`
    CallWithSpread,
    /// `(callee, new_target, array)`
    ConstructWithSpread,

    /// `(heritage or the hole)`
    CreateClassPrototype,
    /// `(constructor, prototype, heritage or the hole)`
    DefineClass,
    /// `(description)`
    CreatePrivateName,
    /// `(object, private name, function, kind)`: a [`MethodKind`].
    DefinePrivateMethod,
    /// `(object)`, which is no proxy.
    GetPrototype,
    /// `(base, key, receiver)`
    LoadFromSuper,
    /// `(base, key, receiver, value, is_strict)` gives the value.
    StoreToSuper,

    /// `(iterator, next)`: steps without reading the value, and says whether it is done.
    IteratorSkip,
    /// `(iterator, next)` gives an array of the remaining values.
    IteratorRest,
    /// `(iterator, is_throwing)`
    IteratorClose,
    /// `(iterator, next, resume mode, value)`: calls `next`, `return` or `throw`; the hole if there is no such method.
    IteratorDelegate,
    /// `(iterator)`: calls `return` with no argument; the hole if there is none.
    IteratorReturn,
    /// `(object)`
    GetAsyncIterator,

    /// `(function)`
    CreateGeneratorObject,
    /// `(generator)`: what it yields next is an iterator result already.
    YieldIteratorResult,
    /// `(function)` gives a generator object.
    AsyncFunctionEnter,
    /// `(generator, value)` gives the function's promise, as do the next two.
    AsyncFunctionResolve,
    /// `(generator, reason)`
    AsyncFunctionReject,
    /// `(generator, value)`: arranges for the generator to be resumed when the value settles.
    Await,

    /// `()`
    CreateDisposeStack,
    /// `(stack, value, is_async)` gives the value.
    AddDisposableResource,
    /// `(stack, error)`
    RecordDisposalError,
    /// `(stack)`: disposes until there is something to await, and gives that; the hole at the end.
    DisposeResources,
    /// `(stack)`: throws what was recorded.
    FinishDisposal,

    /// `(context, slot)`, the two slots of an import. It may give the hole.
    LoadImport,
    /// `(function)`, any of the module's.
    GetImportMeta,
    /// `(function, specifier, options)`
    DynamicImport,

    /// `(name, arguments…)`, for `%Name(arguments)`.
    CallNative,
}

/// What `DefineMethod` and `DefinePrivateMethod` define, as a Smi.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodKind {
    Method,
    Getter,
    Setter,
}

impl MethodKind {
    pub const ALL: [MethodKind; 3] = [Self::Method, Self::Getter, Self::Setter];

    /// What comes before the key in the function's name.
    pub fn prefix(self) -> &'static str {
        ["", "get ", "set "][self as usize]
    }
}
