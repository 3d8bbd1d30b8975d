var $log = (s) => (this.print || console.log)("" + s);
for (var i = 0; i < 34; i++) $log(-1 in new Int32Array());
