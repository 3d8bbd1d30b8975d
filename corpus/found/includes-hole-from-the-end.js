var $log = (s) => (this.print || console.log)("" + s);
for (var i = 0; i < 44; i++) $log([NaN, , 0].includes(undefined, -1));
