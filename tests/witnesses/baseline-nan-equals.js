function f(a, b) { return a == b; }
print(f(NaN, 1.5));
