// Loaded before a user's file: pins randomness, the clock and the order of timers, so that only the tier differs.
(function $pin(global) {
  "use strict";
  var state = 0x2545f491;
  Math.random = function $random() {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 4294967296;
  };

  // Each look at the clock moves it on, so that a loop which waits for it ends.
  var elapsed = 0;
  function $tick() {
    return ++elapsed;
  }
  function $now() {
    return 1700000000000 + $tick();
  }
  var RealDate = Date;
  RealDate.now = $now;
  global.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    apply: function $apply() {
      return new RealDate($now()).toString();
    },
    construct: function $construct(target, args, newTarget) {
      return Reflect.construct(target, args.length ? args : [$now()], newTarget);
    },
  });
  if (global.performance) Object.defineProperty(global.performance, "now", { value: $tick, configurable: true, writable: true });
  if (!global.console) global.console = { log: global.print, info: global.print, warn: global.printErr, error: global.printErr };

  var process = global.process;
  if (process) {
    process.uptime = function $uptime() {
      return $tick() / 1000;
    };
    process.hrtime = function $hrtime(since) {
      var nanoseconds = $tick() * 1e6 - (since ? since[0] * 1e9 + since[1] : 0);
      return [Math.floor(nanoseconds / 1e9), nanoseconds % 1e9];
    };
    process.hrtime.bigint = function $bigint() {
      return global.BigInt($tick() * 1e6);
    };
  }

  // Timers fire in the order of the pinned clock: a slow tier must not reorder them. Only node waits for real, since
  // only there can anything else happen meanwhile.
  var wait = global.setTimeout;
  var cancel = process ? global.clearTimeout : function $nothing() {};
  var queue = [];
  var pending;
  var made = 0;
  function $plan() {
    if (process) {
      cancel(pending);
      if (!queue.length) return;
      pending = wait($fire, queue[0].due - elapsed);
      if (!queue.some(function $holds(timer) { return timer.holds; })) pending.unref();
    } else if (wait && queue.length && !pending) {
      pending = true;
      wait(function $turn() {
        pending = false;
        if (queue.length) $fire();
      }, 0);
    }
  }
  // For a shell that has no event loop.
  if (!wait) {
    Object.defineProperty(global, "$runTimers", {
      value: function $runTimers() {
        for (global.drainJobQueue(); queue.length; global.drainJobQueue()) $fire();
      },
    });
  }
  function $fire() {
    var timer = queue.shift();
    elapsed = Math.max(elapsed, timer.due);
    if (timer.repeats) timer.refresh();
    else $plan();
    timer.callback.apply(timer, timer.args);
  }
  function $clear(timer) {
    var others = queue.filter(function $other(queued) { return queued !== timer && queued.id !== timer; });
    if (others.length === queue.length) return cancel(timer instanceof $Timer ? undefined : timer);
    queue = others;
    $plan();
  }
  function $Timer(repeats, args) {
    this.callback = args[0];
    this.delay = args[1] >= 1 ? Math.floor(args[1]) : 1;
    this.args = Array.prototype.slice.call(args, 2);
    this.repeats = repeats;
    this.holds = true;
    this.due = 0;
    this.id = ++made;
  }
  Object.assign($Timer.prototype, {
    refresh: function $refresh() {
      $clear(this);
      this.due = elapsed + this.delay;
      var at = queue.length;
      while (at > 0 && queue[at - 1].due > this.due) at--;
      queue.splice(at, 0, this);
      $plan();
      return this;
    },
    ref: function $ref() { this.holds = true; $plan(); return this; },
    unref: function $unref() { this.holds = false; $plan(); return this; },
    hasRef: function $hasRef() { return this.holds; },
    valueOf: function $id() { return this.id; },
  });
  function $starter(repeats, real) {
    function $start() { return new $Timer(repeats, arguments).refresh(); }
    // This carries over what `util.promisify` looks for.
    return real ? Object.setPrototypeOf($start, real) : $start;
  }
  global.setTimeout = $starter(false, wait);
  global.setInterval = $starter(true, global.setInterval);
  global.clearTimeout = global.clearInterval = $clear;
})(Function("return this")());
