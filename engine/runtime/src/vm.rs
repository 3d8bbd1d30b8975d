//! The state of one engine.
#![allow(unsafe_code)]

use crate::cache::MegamorphicCache;
use crate::dependencies::Dependencies;
use crate::host::QueuedJob;
use crate::intern::InternTable;
use crate::{
    Chars, Code, Entry, Frame, Gc, GcArray, Heap, JsResult, List, Names, Output, Realm, Shape, Shared, Str, Value, Weak,
};
use rustc_hash::FxHashMap;
use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Instant;
use t8_bytecode::FunctionTemplate;
use t8_config::{Config, DeoptReason, Ending, RewriteRecord, Rewrites, Tier, TierCounts};
use t8_heap::Region;

/// How the runtime reaches the tiers, which are built on top of it.
#[derive(Clone, Copy)]
pub struct Hooks {
    pub interpret: Entry,
    /// A function has just been linked.
    pub linked: fn(&mut Vm, Gc<Shared>),
    /// A function's budget ran out on entry. Later calls get any new code.
    pub hot_call: fn(&mut Vm, Frame),
    /// A function's budget ran out at this `JumpLoop`, before its tick, in code of this tier. The hook may run the
    /// rest of the function; [`Value::RESUME`] means "carry on from [`Vm::resume_at`]".
    pub hot_loop: fn(&mut Vm, Frame, u32, Tier) -> Option<JsResult>,
    pub discarded: fn(&Vm, Gc<Code>),
}

/// What the tiers count for a [`t8_config::Report`].
#[derive(Default)]
pub struct Statistics {
    pub tiers: [TierCounts; Tier::ALL.len()],
    pub deopts: [u64; DeoptReason::ALL.len()],
    pub stress_points: Vec<u64>,
    /// The number of the guard at which [`Vm::stress_countdown`] reaches zero.
    pub guards_granted: u64,
    pub last_rewrite: Option<RewriteRecord>,
    pub events: Vec<t8_config::Event>,
    pub probes: crate::Probes,
}

/// The collector scans this struct, so a value kept directly in a field is a root.
#[repr(C)]
pub struct Vm {
    /// Where the next frame goes.
    pub stack_top: Frame,
    pub stack_limit: Frame,
    pub(crate) realm: Cell<Option<Gc<Realm>>>,
    /// Guards left until deopt stress fails one.
    pub stress_countdown: i64,
    /// Compiled code sets its tier's byte when it is entered.
    pub ran: [u8; 8],
    /// The instruction and accumulator that go with [`Value::RESUME`].
    pub resume_at: (u32, Value),
    /// Where a call that preserves every register leaves its result.
    pub(crate) preserved_result: u64,
    pub heap: Heap,
    pub names: Names,
    pub(crate) single_characters: [Option<Str>; 256],
    empty_list: Option<GcArray<Value>>,
    pub(crate) orphan_shapes: Option<List<Gc<Shape>>>,
    pub(crate) realms: Option<List<Gc<Realm>>>,
    pub(crate) jobs: Option<List<QueuedJob>>,
    /// The code that is being made in the background, oldest first.
    pub compiling: Option<List<Gc<Code>>>,
    /// An object for other parts of the engine to keep values in that all realms share.
    pub registry: Option<crate::Obj>,
    pub(crate) exception: Cell<Value>,
    pub(crate) ending: RefCell<Option<Ending>>,
    /// The functions and source positions that the latest exception passed through, innermost first.
    pub trace: RefCell<Vec<(Rc<FunctionTemplate>, u32)>>,
    pub config: Config,
    pub hooks: Hooks,
    pub rewrites: Rewrites,
    pub statistics: Statistics,
    pub output: RefCell<Output>,
    pub stack_overflowed: Cell<bool>,
    /// How many collections there have been.
    pub collections: u64,
    pub(crate) inherited_elements: Cell<bool>,
    pub(crate) fuel_granted: u64,
    pub(crate) work_used: u64,
    pub(crate) next_work_poll: u64,
    pub(crate) clock_reads: u64,
    pub(crate) random_state: u64,
    pub(crate) started: Instant,
    pub(crate) stack: Region,
    pub(crate) native_stack_base: usize,
    pub(crate) interned: RefCell<InternTable>,
    pub(crate) dependencies: RefCell<Dependencies>,
    pub(crate) megamorphic: MegamorphicCache,
    pub(crate) externals: RefCell<Vec<(usize, Rc<dyn Any>)>>,
    /// Every function that has a feedback vector, held weakly.
    pub(crate) linked: RefCell<Vec<Gc<Shared>>>,
    /// Cells that keep memory outside the heap alive, with its size.
    pub(crate) attached: RefCell<Vec<(usize, usize)>>,
    /// How much of that the last collection found alive.
    pub(crate) attached_bytes: usize,
    pub(crate) weak_references: RefCell<Vec<Gc<Weak>>>,
    pub(crate) ephemerons: RefCell<Vec<crate::External<crate::Ephemerons>>>,
    /// Runs before each batch of jobs and when none is left, and may queue more.
    pub between_jobs: Option<fn(&mut Vm) -> JsResult<()>>,
    pub(crate) states: RefCell<FxHashMap<TypeId, Rc<dyn Any>>>,
}

/// A VM as it was before any JavaScript ran.
pub struct VmSnapshot {
    heap: t8_heap::Snapshot,
    interned: InternTable,
    externals: Vec<(usize, Rc<dyn Any>)>,
}

impl Vm {
    /// A VM with one empty realm.
    ///
    /// # Safety
    /// The VM stays on this thread, which has [`Vm::NATIVE_STACK_BYTES`] of stack, and every frame that will hold a
    /// value lies below `native_stack_base`.
    pub unsafe fn new(hooks: Hooks, config: &Config, native_stack_base: usize) -> Box<Vm> {
        // A register list or a frame written before its stack check has room past the limit.
        let stack = Region::reserve(8 * (Vm::STACK_SLOTS + (4 << 16)));
        let bottom = Frame::at(stack.start());
        let mut vm = Box::new(Vm {
            stack_top: bottom,
            stack_limit: bottom.offset(Vm::STACK_SLOTS),
            realm: Cell::new(None),
            stress_countdown: 0,
            ran: [0; 8],
            resume_at: (0, Value::UNDEFINED),
            preserved_result: 0,
            heap: Heap::new((4 << 30) - (1 << 20)),
            names: Names::UNSET,
            single_characters: [None; 256],
            empty_list: None,
            orphan_shapes: None,
            realms: None,
            jobs: None,
            compiling: None,
            registry: None,
            exception: Cell::new(Value::UNDEFINED),
            ending: RefCell::new(None),
            trace: RefCell::default(),
            config: config.clone(),
            hooks,
            rewrites: Rewrites::new(config),
            statistics: Statistics::default(),
            output: RefCell::new(Output::Stdout),
            stack_overflowed: Cell::new(false),
            collections: 0,
            inherited_elements: Cell::new(false),
            fuel_granted: 0,
            work_used: 0,
            next_work_poll: 0,
            clock_reads: 0,
            random_state: 0,
            started: Instant::now(),
            stack,
            native_stack_base,
            interned: RefCell::new(InternTable::new()),
            dependencies: RefCell::default(),
            megamorphic: MegamorphicCache::new(),
            externals: RefCell::default(),
            linked: RefCell::default(),
            attached: RefCell::default(),
            attached_bytes: 0,
            weak_references: RefCell::default(),
            ephemerons: RefCell::default(),
            between_jobs: None,
            states: RefCell::default(),
        });
        vm.empty_list = Some(GcArray::new(&vm.heap, 0, Value::HOLE));
        (vm.orphan_shapes, vm.realms) = (Some(List::new(&vm)), Some(List::new(&vm)));
        vm.single_characters = std::array::from_fn(|unit| Some(vm.intern_chars(Chars::Latin1(&[unit as u8]))));
        vm.names = Names::new(&vm);
        vm.registry = Some(vm.new_object(None));
        let realm = vm.new_realm();
        vm.realm.set(Some(realm));
        vm.begin_run(config);
        vm
    }

    #[inline(always)]
    pub fn empty_list(&self) -> GcArray<Value> {
        // SAFETY: it is the first thing that `new` makes.
        unsafe { self.empty_list.unwrap_unchecked() }
    }

    pub fn snapshot(&self) -> VmSnapshot {
        assert!(self.jobs.is_none() && self.weak_references.borrow().is_empty());
        VmSnapshot {
            heap: self.heap.snapshot(),
            interned: self.interned.borrow().clone(),
            externals: self.externals.borrow().clone(),
        }
    }

    /// Makes the VM fresh again.
    ///
    /// # Safety
    /// No value from before the call is used after it.
    pub unsafe fn restore(&mut self, snapshot: &VmSnapshot, config: &Config) {
        // SAFETY: by this function's contract; everything else that points into the heap is reset below.
        unsafe { self.heap.restore(&snapshot.heap) };
        self.interned.get_mut().clone_from(&snapshot.interned);
        self.externals.get_mut().clone_from(&snapshot.externals);
        self.linked.get_mut().clear();
        self.attached.get_mut().clear();
        self.attached_bytes = 0;
        self.weak_references.get_mut().clear();
        self.ephemerons.get_mut().clear();
        self.between_jobs = None;
        self.states.get_mut().clear();
        self.megamorphic.clear();
        self.dependencies.take();
        (self.jobs, self.compiling) = (None, None);
        self.inherited_elements.set(false);
        self.begin_run(config);
    }

    fn begin_run(&mut self, config: &Config) {
        self.config.clone_from(config);
        self.rewrites = Rewrites::new(config);
        self.statistics = Statistics::default();
        self.ending.take();
        self.trace.take();
        self.exception.set(Value::UNDEFINED);
        self.stack_overflowed.set(false);
        self.heap.countdown.set(0);
        self.heap.countdown_set_aside.set(0);
        (self.ran, self.stress_countdown, self.resume_at) = ([0; 8], 0, (0, Value::UNDEFINED));
        (self.fuel_granted, self.work_used, self.next_work_poll, self.clock_reads, self.collections) = (0, 0, 0, 0, 0);
        self.started = Instant::now();
        let entropy = || std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0);
        self.random_state = if config.deterministic { config.seed } else { entropy() };
    }
}
