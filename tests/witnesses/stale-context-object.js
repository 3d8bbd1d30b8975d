(function () {
  let list = [1];
  function f() { return list[0]; }
  for (var i = 0; i < 10; i++) f();
  list = [2];
  print(f());
})();
