//! The internal methods (10.1), dispatched to an exotic object's own where it has them.

use crate::{Args, Descriptor, IntoKey, JsResult, Key, List, Obj, Property, Value, Vm};

/// The internal methods of a class of exotic objects. Each defaults to the ordinary one.
pub trait Exotic: Sync {
    /// Whether the methods below have anything to say about `key`. Other keys behave, and are cached, as ordinary.
    fn intercepts(&self, _vm: &Vm, _key: Key) -> bool {
        true
    }

    /// Whether the object may answer for an array index.
    fn has_elements(&self, _object: Obj) -> bool {
        true
    }

    /// For a proxy: `Some` of its target, which is `None` once revoked. IsArray and GetFunctionRealm look through it.
    fn proxy_target(&self, _object: Obj) -> Option<Option<Obj>> {
        None
    }

    /// For a bound function: its target.
    fn bound_target(&self, _object: Obj) -> Option<Obj> {
        None
    }

    fn get_prototype_of(&self, _vm: &mut Vm, object: Obj) -> JsResult<Option<Obj>> {
        Ok(object.prototype())
    }

    fn set_prototype_of(&self, vm: &mut Vm, object: Obj, prototype: Option<Obj>) -> JsResult<bool> {
        Ok(vm.ordinary_set_prototype_of(object, prototype))
    }

    fn is_extensible(&self, _vm: &mut Vm, object: Obj) -> JsResult<bool> {
        Ok(object.shape().extensible)
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Obj) -> JsResult<bool> {
        vm.ordinary_prevent_extensions(object);
        Ok(true)
    }

    fn get_own_property(&self, vm: &mut Vm, object: Obj, key: Key) -> JsResult<Option<Property>> {
        Ok(vm.stored_property(object, key))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Obj, key: Key, descriptor: Descriptor) -> JsResult<bool> {
        vm.ordinary_define_own_property(object, key, descriptor)
    }

    fn has_property(&self, vm: &mut Vm, object: Obj, key: Key) -> JsResult<bool> {
        if self.get_own_property(vm, object, key)?.is_some() {
            return Ok(true);
        }
        object.prototype().map_or(Ok(false), |parent| vm.has_property(parent, key))
    }

    fn get(&self, vm: &mut Vm, object: Obj, key: Key, receiver: Value) -> JsResult {
        match self.get_own_property(vm, object, key)? {
            Some(property) => vm.value_of_property(property, receiver),
            None => {
                object.prototype().map_or(Ok(Value::UNDEFINED), |parent| vm.get_with_receiver(parent, key, receiver))
            }
        }
    }

    fn set(&self, vm: &mut Vm, object: Obj, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        match (self.get_own_property(vm, object, key)?, object.prototype()) {
            (None, Some(parent)) => vm.set_with_receiver(parent, key, value, receiver),
            (found, _) => vm.set_through_property(found, key, value, receiver),
        }
    }

    fn delete(&self, vm: &mut Vm, object: Obj, key: Key) -> JsResult<bool> {
        let found = self.get_own_property(vm, object, key)?;
        Ok(vm.delete_found_property(object, key, found))
    }

    fn own_keys(&self, vm: &mut Vm, object: Obj) -> JsResult<List<Key>> {
        Ok(vm.ordinary_own_keys(object))
    }

    /// `[[Call]]`, or `[[Construct]]` if there is a `new.target`, for the kinds `ExoticFunction` and `Undetectable`.
    fn call(&self, vm: &mut Vm, _args: Args) -> JsResult {
        Err(vm.type_error("not a function"))
    }
}

/// Runs an exotic object's method if it has one, else the ordinary code.
macro_rules! dispatch {
    ($vm:ident, $exotic:expr, $method:ident($($argument:expr),*), $ordinary:expr) => {
        match $exotic {
            Some(exotic) => $vm.nested(|vm| exotic.$method(vm, $($argument),*)),
            None => $ordinary,
        }
    };
}

/// An exotic object, and the methods to ask in its place.
type Interceptor = (Obj, &'static dyn Exotic);

impl Vm {
    #[inline(always)]
    pub(crate) fn interceptor(&self, object: Obj, key: Key) -> Option<&'static dyn Exotic> {
        object.shape().class.exotic.filter(|exotic| !key.is_private() && exotic.intercepts(self, key))
    }

    pub fn get_prototype_of(&mut self, object: Obj) -> JsResult<Option<Obj>> {
        dispatch!(self, object.shape().class.exotic, get_prototype_of(object), Ok(object.prototype()))
    }

    pub fn set_prototype_of(&mut self, object: Obj, prototype: Option<Obj>) -> JsResult<bool> {
        let exotic = object.shape().class.exotic;
        dispatch!(
            self,
            exotic,
            set_prototype_of(object, prototype),
            Ok(self.ordinary_set_prototype_of(object, prototype))
        )
    }

    pub fn is_extensible(&mut self, object: Obj) -> JsResult<bool> {
        dispatch!(self, object.shape().class.exotic, is_extensible(object), Ok(object.shape().extensible))
    }

    pub fn prevent_extensions(&mut self, object: Obj) -> JsResult<bool> {
        dispatch!(self, object.shape().class.exotic, prevent_extensions(object), {
            self.ordinary_prevent_extensions(object);
            Ok(true)
        })
    }

    pub fn get_own_property(&mut self, object: Obj, key: Key) -> JsResult<Option<Property>> {
        dispatch!(
            self,
            self.interceptor(object, key),
            get_own_property(object, key),
            Ok(self.stored_property(object, key))
        )
    }

    pub fn define_own_property(&mut self, object: Obj, key: Key, descriptor: Descriptor) -> JsResult<bool> {
        let exotic = self.interceptor(object, key);
        dispatch!(
            self,
            exotic,
            define_own_property(object, key, descriptor),
            self.ordinary_define_own_property(object, key, descriptor)
        )
    }

    pub fn delete(&mut self, object: Obj, key: Key) -> JsResult<bool> {
        dispatch!(self, self.interceptor(object, key), delete(object, key), {
            Ok(self.delete_found_property(object, key, self.stored_property(object, key)))
        })
    }

    pub fn own_keys(&mut self, object: Obj) -> JsResult<List<Key>> {
        let keys = dispatch!(self, object.shape().class.exotic, own_keys(object), Ok(self.ordinary_own_keys(object)))?;
        self.charge(keys.len() as u64)?;
        Ok(keys)
    }

    /// Walks the prototype chain until it finds the property, or an exotic object that has to be asked.
    #[inline]
    fn search(&self, mut object: Obj, key: Key) -> Result<Option<(Obj, Property)>, Interceptor> {
        loop {
            if let Some(exotic) = self.interceptor(object, key) {
                return Err((object, exotic));
            }
            if let Some(property) = self.stored_property(object, key) {
                return Ok(Some((object, property)));
            }
            let Some(parent) = object.prototype() else { return Ok(None) };
            object = parent;
        }
    }

    #[inline]
    pub fn has_property(&mut self, object: Obj, key: impl IntoKey) -> JsResult<bool> {
        self.has_key(object, key.into_key(self))
    }

    fn has_key(&mut self, object: Obj, key: Key) -> JsResult<bool> {
        match self.search(object, key) {
            Ok(found) => Ok(found.is_some()),
            Err((holder, exotic)) => self.nested(|vm| exotic.has_property(vm, holder, key)),
        }
    }

    /// `[[Get]]`.
    pub fn get_with_receiver(&mut self, object: Obj, key: Key, receiver: Value) -> JsResult {
        match self.search(object, key) {
            Ok(Some((_, property))) => self.value_of_property(property, receiver),
            Ok(None) => Ok(Value::UNDEFINED),
            Err((holder, exotic)) => self.nested(|vm| exotic.get(vm, holder, key, receiver)),
        }
    }

    /// What `[[Get]]` would give, if finding out runs no JavaScript. For guarding fast paths.
    #[inline]
    pub fn peek(&self, object: Obj, key: Key) -> Option<Value> {
        match self.search(object, key).ok()? {
            Some((_, property)) => (!property.is_accessor()).then_some(property.value),
            None => Some(Value::UNDEFINED),
        }
    }

    /// `[[Set]]`.
    pub fn set_with_receiver(&mut self, object: Obj, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        match self.search(object, key) {
            Ok(Some((holder, property)))
                if receiver == holder.into() && property.is_writable() && key != self.names.length =>
            {
                self.store_property(holder, key, Property { value, ..property });
                Ok(true)
            }
            Ok(found) => self.set_through_property(found.map(|(_, property)| property), key, value, receiver),
            Err((holder, exotic)) => self.nested(|vm| exotic.set(vm, holder, key, value, receiver)),
        }
    }
}
