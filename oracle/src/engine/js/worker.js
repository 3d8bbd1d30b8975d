// Reads programs from stdin, and runs each in a fresh realm. Each is a line of JSON: its helpers, and the rest.
// The answer goes to the stream on which the engine does not log.
// Every function here is named with a `$`, so that its compilation is not taken for a program's.
(function $worker(host) {
  var lines, ending, probed;

  function $print() {
    var text = arguments.length === 1 ? String(arguments[0]) : Array.prototype.map.call(arguments, String).join(" ");
    // An uncaught exception ends a run of the file alone, but here its promise jobs still run.
    if (ending === null) lines.push(text + "\n");
  }

  function $probed() {
    probed = true;
  }

  function $evaluate(realm, run, line) {
    lines = [];
    ending = null;
    probed = false;
    realm.print = $print;
    realm.console = { log: $print };
    realm.$probed = $probed;
    try {
      run.apply(null, JSON.parse(line));
    } catch (error) {
      try {
        ending = String(error);
      } catch (_) {
        ending = "an object";
      }
    }
  }

  function $answer() {
    return "\n@tierdiff " + JSON.stringify({ output: lines.join(""), threw: ending, probed: probed });
  }

  function $serveNode() {
    var fs = host.require("fs");
    var vm = host.require("vm");
    // Without this, globals go through interceptors and are compiled differently.
    var plain = vm.constants && vm.constants.DONT_CONTEXTIFY;
    var chunk = host.Buffer.alloc(1 << 16);
    function $ignore() {}
    host.process.on("unhandledRejection", $ignore).on("rejectionHandled", $ignore);
    // Opening a stream makes its pipe non-blocking, which would cut long answers and the engine's log short.
    host.process.stdout._handle.setBlocking(true);
    host.process.stderr._handle.setBlocking(true);
    var realm, helpers, compiled;
    // Most programs have the same helpers, whose bytecode belongs to no realm.
    function $run(first, rest) {
      if (first !== helpers) {
        compiled = new vm.Script(first);
        helpers = first;
      }
      compiled.runInContext(realm, { displayErrors: false });
      vm.runInContext(rest, realm, { displayErrors: false });
    }
    (function $next() {
      var line = "";
      while (line[line.length - 1] !== "\n") {
        var size = fs.readSync(0, chunk, 0, chunk.length, null);
        if (size === 0) return;
        line += chunk.toString("ascii", 0, size);
      }
      realm = vm.createContext(plain || {});
      $evaluate(realm, $run, line);
      host.setImmediate(function $reply() {
        var bytes = host.Buffer.from($answer() + "\n");
        for (var done = 0; done < bytes.length; ) done += fs.writeSync(2, bytes, done, bytes.length - done);
        $next();
      });
    })();
  }

  function $serveD8() {
    var line = host.readline();
    if (!line) return;
    var id = host.Realm.createAllowCrossRealmAccess();
    $evaluate(host.Realm.global(id), $bothWith(host.Realm.eval.bind(host.Realm, id)), line);
    host.setTimeout(function $reply() {
      host.printErr($answer());
      host.Realm.dispose(id);
      $serveD8();
    }, 0);
  }

  function $bothWith(evaluate) {
    return function $run(first, rest) {
      evaluate(first);
      evaluate(rest);
    };
  }

  function $serveShell(create, evaluator, drain) {
    for (var line; (line = host.readline()); ) {
      var realm = create();
      $evaluate(realm, $bothWith(realm[evaluator]), line);
      drain();
      host.print($answer());
    }
  }

  if (host.process) $serveNode();
  else if (host.Realm) $serveD8();
  else if (host.createGlobalObject) $serveShell(host.createGlobalObject, "loadString", host.drainMicrotasks);
  else $serveShell(host.newGlobal, "evaluate", host.drainJobQueue);
})(this);
