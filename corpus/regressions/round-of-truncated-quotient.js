var $log = (s) => (this.print || console.log)("" + s);
var f = (a) => Math.round(-2e9 / a) >>> 0;
for (var i = 0; i < 6; i++) f(1);
$log(f([0, 0, 0].length));

// dead-code-unused-value-d8caed: Wrong result in turbofan (dead-code/unused-value)
// tierdiff: {"mode":"turbofan","seed":0}
