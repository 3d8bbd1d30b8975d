//! The built-ins that the optimisers replace by code of their own.

use crate::{CallbackMethod, Key, Native, Vm};

macro_rules! known {
    ($($path:literal { $($variant:ident $name:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum KnownNative { Array, ArrayIteratorNext, ArraySpecies, Callbacks(CallbackMethod), $($($variant,)*)* }

        const KNOWN: &[(&str, &[(&str, KnownNative)])] = &[$(($path, &[$(($name, KnownNative::$variant),)*]),)*];
    };
}

known! {
    "Math" {
        Abs "abs", Ceil "ceil", Clz32 "clz32", Cos "cos", Exp "exp", Floor "floor", Fround "fround", Imul "imul", Log "log",
        Max "max", Min "min", Pow "pow", Round "round", Sign "sign", Sin "sin", Sqrt "sqrt", Trunc "trunc",
    }
    "BigInt" { AsIntN "asIntN", AsUintN "asUintN", }
    "String" { FromCharCode "fromCharCode", }
    "String.prototype" { CharAt "charAt", CharCodeAt "charCodeAt", }
    "Array.prototype" { Pop "pop", Push "push", }
    "Function.prototype" { Call "call", }
    "Uint8Array.prototype" { TypedLength "length", }
}

impl Vm {
    /// Marks them in the current realm, once its built-ins are installed.
    pub fn mark_known_natives(&self) {
        for &(path, functions) in KNOWN {
            self.mark_known(path, functions.iter().map(|&(name, known)| (self.key(name), known)));
        }
        let callbacks = CallbackMethod::ALL.map(|(name, method)| (self.key(name), KnownNative::Callbacks(method)));
        self.mark_known("Array.prototype", callbacks);
        self.mark_known("globalThis", [(self.key("Array"), KnownNative::Array)]);
        self.mark_known("Array", [(self.names.symbol_species, KnownNative::ArraySpecies)]);
    }

    fn mark_known(&self, path: &str, functions: impl IntoIterator<Item = (Key, KnownNative)>) {
        let holder = path
            .split('.')
            .try_fold(self.realm().global, |object, name| self.peek(object, self.key(name))?.as_object());
        for (key, known) in functions {
            let mut chain = std::iter::successors(holder, |link| link.prototype());
            let function = chain.find_map(|link| self.stored_property(link, key));
            function
                .and_then(|property| property.value.data::<Native>())
                .inspect(|native| native.known.set(Some(known)));
        }
    }
}
