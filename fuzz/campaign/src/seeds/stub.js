var $stub = new Proxy(function () {}, {
  get: (_, key) => (key === Symbol.toPrimitive ? () => 1 : typeof key === "symbol" || key === "then" ? undefined : $stub),
  construct: () => ({}),
  apply(_, self, all) {
    var last = all[all.length - 1];
    $see(all.slice(0, 2));
    if (typeof last === "function" && last !== $stub) $run(last, 1, [], [], []);
  },
});
