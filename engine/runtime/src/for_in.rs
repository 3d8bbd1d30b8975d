//! `for…in` (14.7.5.9).

use crate::{Attributes, Field, Gc, GcArray, JsResult, Kind, List, Obj, Payload, Shape, Value, Vm};

struct Enumerator {
    object: Option<Obj>,
    /// While the object keeps this shape, every key is still there.
    shape: Option<Gc<Shape>>,
    keys: GcArray<Value>,
    next: Field<usize>,
}

impl Payload for Enumerator {}

impl Vm {
    pub fn for_in_enumerate(&mut self, value: Value) -> JsResult {
        let object = if value.is_nullish() { None } else { Some(self.to_object(value)?) };
        let (shape, keys) = match object {
            None => (None, self.empty_list()),
            Some(object) if self.has_only_named_own_keys(object) => {
                (Some(object.shape()), self.enumerable_names(object.shape()))
            }
            Some(object) => (None, self.enumerable_keys_of_chain(object)?),
        };
        self.charge(keys.len() as u64)?;
        Ok(self.new_object_with(None, Enumerator { object, shape, keys, next: 0.into() }).into())
    }

    fn has_only_named_own_keys(&self, object: Obj) -> bool {
        let plain = |link: Obj| {
            link.kind() == Kind::Object
                && !link.shape().is_exotic()
                && link.length() == 0
                && link.shape().elements != crate::ElementKind::Sparse
        };
        let mut prototypes = std::iter::successors(object.prototype(), |link| link.prototype());
        self.config.fast_paths
            && plain(object)
            && prototypes.all(|link| plain(link) && self.enumerable_names(link.shape()).is_empty())
    }

    /// The enumerable string keys that a shape lists, array indices aside.
    pub fn enumerable_names(&self, shape: Gc<Shape>) -> GcArray<Value> {
        shape.enumerable_keys.get().unwrap_or_else(|| {
            let enumerable = shape.entries().iter().filter(|entry| entry.attributes.has(Attributes::ENUMERABLE));
            let names = self
                .new_list(&enumerable.filter_map(|entry| entry.key?.as_string().map(Value::from)).collect::<Vec<_>>());
            shape.enumerable_keys.set(Some(names));
            names
        })
    }

    fn enumerable_keys_of_chain(&mut self, object: Obj) -> JsResult<GcArray<Value>> {
        let (keys, seen_lists) = (List::new(self), List::new(self));
        let mut seen = rustc_hash::FxHashSet::default();
        let mut link = Some(object);
        while let Some(holder) = link {
            let own = self.own_keys(holder)?;
            seen_lists.push(self, own);
            for key in own.iter().filter(|key| key.as_symbol().is_none()) {
                let Some(property) = self.get_own_property(holder, key)? else { continue };
                if seen.insert(key) && property.is_enumerable() {
                    keys.push(self, key.to_value(self));
                }
            }
            self.charge(1)?;
            link = self.get_prototype_of(holder)?;
        }
        // The set compares keys by address, so they must outlive it.
        std::hint::black_box(seen_lists);
        Ok(self.new_list(keys.as_slice()))
    }

    pub fn for_in_next(&mut self, enumerator: Value) -> JsResult {
        let enumerator = enumerator.data::<Enumerator>().expect("bytecode passes what ForInEnumerate made");
        while let Some((&name, object)) = enumerator.keys.as_slice().get(enumerator.next.get()).zip(enumerator.object) {
            enumerator.next.set(enumerator.next.get() + 1);
            if Some(object.shape()) == enumerator.shape || self.has_in(name, object.into())? {
                return Ok(name);
            }
        }
        Ok(Value::UNDEFINED)
    }
}
