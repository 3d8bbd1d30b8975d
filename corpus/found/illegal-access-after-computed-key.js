function f() {}
function g(a) {
  new f().c = 0;
  ({ [{ toString: (() => { if (a) Object.defineProperty(f.prototype, 0, {}); }) }]: 1 });
}
for (var i = 0; i < 22; i++) g();
g(1);
