// Says which shell is running this.
(function (global) {
  var say = global.print || global.console.log;
  var versions = global.process && global.process.versions;
  var name = "unknown";
  if (versions && versions.v8 && !versions.bun && !versions.deno) {
    var globals = (global.require("vm").constants || {}).DONT_CONTEXTIFY ? "plain" : "intercepted";
    name = ["node", versions.node, versions.v8, globals].join(" ");
  } else if (global.Realm && global.version) name = "d8 - " + global.version().split(" ")[0] + " plain";
  else if (global.createGlobalObject) name = "jsc";
  else if (global.newGlobal) name = "spidermonkey";
  say("engine ".toUpperCase() + name);
})(this);
