var $log = (s) => (this.print || console.log)("" + s);
for (var i = 0; i < 80; i++) $log([((a) => ({ [a]: () => 1 })[a].name)()]);
