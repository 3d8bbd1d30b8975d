// Reads programs from stdin, each a JSON string on one line, and runs each in a fresh realm.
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

  function $evaluate(realm, run, source) {
    lines = [];
    ending = null;
    probed = false;
    realm.print = $print;
    realm.console = { log: $print };
    realm.$probed = $probed;
    try {
      run(source);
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
    // Opening the stream makes its pipe non-blocking, which would cut long answers and the engine's log short.
    host.process.stdout._handle.setBlocking(true);
    (function $next() {
      var line = "";
      while (line[line.length - 1] !== "\n") {
        var size = fs.readSync(0, chunk, 0, chunk.length, null);
        if (size === 0) return;
        line += chunk.toString("ascii", 0, size);
      }
      var realm = vm.createContext(plain || {});
      $evaluate(realm, function $run(source) { vm.runInContext(source, realm, { displayErrors: false }); }, JSON.parse(line));
      host.setImmediate(function $reply() {
        var bytes = host.Buffer.from($answer() + "\n");
        for (var done = 0; done < bytes.length; ) done += fs.writeSync(1, bytes, done, bytes.length - done);
        $next();
      });
    })();
  }

  function $serveD8() {
    var line = host.readline();
    if (!line) return;
    var id = host.Realm.createAllowCrossRealmAccess();
    $evaluate(host.Realm.global(id), function $run(source) { host.Realm.eval(id, source); }, JSON.parse(line));
    host.setTimeout(function $reply() {
      host.print($answer());
      host.Realm.dispose(id);
      $serveD8();
    }, 0);
  }

  function $serveShell(create, evaluator, drain) {
    for (var line; (line = host.readline()); ) {
      var realm = create();
      $evaluate(realm, realm[evaluator], JSON.parse(line));
      drain();
      host.print($answer());
    }
  }

  if (host.process) $serveNode();
  else if (host.Realm) $serveD8();
  else if (host.createGlobalObject) $serveShell(host.createGlobalObject, "loadString", host.drainMicrotasks);
  else $serveShell(host.newGlobal, "evaluate", host.drainJobQueue);
})(this);
