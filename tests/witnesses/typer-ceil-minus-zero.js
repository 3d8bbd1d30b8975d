function f(a) { const whole = Math.ceil((a & 7) - 0.5); return [whole * 2][0]; }
for (var i = 0; i < 10; i++) f(3);
print(1 / f(0));
