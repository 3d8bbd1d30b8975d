//! The one table of runtime functions that every tier calls for what it has no fast path for.

mod functions;
mod generic;

pub use functions::*;
pub use generic::{CallSite, Destination, Generic, Source};

/// What a helper may do besides computing its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effects {
    /// At most allocates. Unused, it can go.
    None,
    /// May throw, but runs no JavaScript and changes nothing that JavaScript could see before.
    Throws,
    /// May do anything.
    Any,
}

macro_rules! helpers {
    ($($effects:ident { $($variant:ident $function:ident,)* })*) => {
        /// A C function that takes the VM and up to five words, and gives a value or zero for "threw".
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Helper { $($($variant,)*)* }

        impl Helper {
            pub fn address(self) -> usize {
                match self { $($(Helper::$variant => $function as *const () as usize,)*)* }
            }

            pub fn effects(self) -> Effects {
                match self { $($(Helper::$variant => Effects::$effects,)*)* }
            }
        }
    };
}

helpers! {
    None {
        CreateContext create_context,
        CloneContext clone_context,
        CreateClosure create_closure,
        CreateEmptyObject create_empty_object,
        CreateObjectLiteral create_object_literal,
        CreateArrayLiteral create_array_literal,
        CreateConstantArray create_constant_array,
        CreateArrayOfLength create_array_of_length,
        CreateArguments create_arguments,
        CreateRest create_rest,
        CreateList create_list,
        KeepArguments keep_arguments,
        ConvertReceiver convert_receiver,
        ToBoolean to_boolean,
        StrictEqual strict_equal,
        TypeOf type_of,
        TestTypeOf test_type_of,
        TestUndetectable test_undetectable,
        SwitchIndex switch_index,
    }
    Throws {
        Throw throw,
        ReThrow rethrow,
        ThrowIfHole throw_if_hole,
        Catch catch,
        Poll poll,
        ToObject to_object,
        Concat concat,
        PutElement put_element,
        ConstructResult construct_result,
    }
    Any {
        LoadGlobal load_global,
        StoreGlobal store_global,
        LoadNamed load_named,
        LoadKeyed load_keyed,
        StoreNamed store_named,
        StoreKeyed store_keyed,
        AppendToLiteral append_to_literal,
        Delete delete,
        Binary binary,
        Unary unary,
        Compare compare,
        ToString to_string,
        ToName to_name,
        InstanceOf instance_of,
        HasInPrototypeChain has_in_prototype_chain,
        In has_in,
        CallFrame call_frame,
        ConstructFrame construct_frame,
        CallForwardArguments call_forward_arguments,
        CallRuntime call_runtime,
        ForInEnumerate for_in_enumerate,
        ForInNext for_in_next,
        GetIterator get_iterator,
        ForOfNext for_of_next,
    }
}
