bench("Math rounding", repeat(2000, (i) => Math.max(Math.floor(i / 3), Math.round(i / 7), Math.abs(-i))));
bench("Math transcendental", repeat(2000, (i) => Math.sin(i) + Math.log(i) + Math.pow(i, 0.3)));
bench("toFixed, toPrecision", repeat(500, (i) => (i / 7).toFixed(2) + (i / 7).toPrecision(5)));
bench("toString with radix", repeat(1000, (i) => (i * 977).toString(16)));
bench("parseInt, parseFloat", repeat(1000, (i) => parseInt(words[i], 36) + parseFloat("12.5e3px")));
bench("BigInt", repeat(500, (i) => BigInt.asUintN(64, BigInt(i) * 6364136223846793005n).toString()));
bench("Date fields", repeat(500, (i) => new Date(2020, i, 3).getDay() + new Date(i * 1e9).getUTCFullYear()));
bench("Date text", repeat(500, (i) => Date.parse(new Date(i * 1e9).toISOString())));
