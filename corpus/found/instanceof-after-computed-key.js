var $log = (s) => (this.print || console.log)("" + s);
{
  function f() {}
  let s = new f();
  function g(a) {
    ({ [{ toString: (() => { if (a) Object.setPrototypeOf(s, {}); }) }]: 1 });
    return s instanceof f;
  }
  for (var i = 0; i < 80; i++) g();
  $log(g(1));
}
