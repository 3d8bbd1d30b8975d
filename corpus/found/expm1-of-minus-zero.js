var $log = (s) => (this.print || console.log)("" + s);
for (var i = 0; i < 100; i++) $log(Object.is(Math.expm1(Math.min(-0, 1)), 0));
