function f(a, b) {
  for (var n = 0; n < 1; n++) { var t = a; a = b; b = t; }
  return [a, b];
}
for (var i = 0; i < 10; i++) f("a", "b");
print(f("a", "b"));
