//@ runDefault("--useConcurrentJIT=false", "--validateOptions=true", "--forceEagerCompilation=true")
// jsc-ftl-mismatch-eea0e4: Wrong result in FTL

var printed = "";
var print = function () { printed += Array.prototype.map.call(arguments, String).join(" ") + "\n"; };
var console = { log: print };

var $log = (s) => (this.print || console.log)("" + s);
let a;
a = false;
var f = () => (/(a|b+)/.exec(a ? "abba" : ""), RegExp.lastMatch);
for (var i = 0; i < 8; i++) f(1);
a = true;
$log(f(1));

drainMicrotasks();
if (printed !== "a\n")
    throw new Error("bad output: " + printed);
