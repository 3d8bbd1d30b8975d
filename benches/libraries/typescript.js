/* global library, inputs */
// Type-checks a file against TypeScript's own ES5 declarations, and prints its errors and what it compiles to.
const ts = library;
const files = {
  "lib.d.ts": inputs[0],
  "main.ts": `
    enum Side { Buy = 1, Sell = Buy << 1 }
    interface Order<T extends string = string> { readonly id: T; side: Side; size?: number }
    type Keys<T> = { [K in keyof T]-?: T[K] extends number | undefined ? K : never }[keyof T];
    namespace Book {
      export abstract class Queue<T> {
        protected items: T[] = [];
        constructor(private readonly limit = 8) {}
        abstract rank(item: T): number;
        add(...items: T[]): this {
          this.items = [...this.items, ...items].sort((a, b) => this.rank(a) - this.rank(b)).slice(0, this.limit);
          return this;
        }
        get first(): T | undefined { return this.items[0]; }
      }
    }
    class Orders extends Book.Queue<Order> { rank({ size = 0, side }: Order) { return size * side; } }
    const key: Keys<Order> = "id";
    const orders = new Orders().add({ id: "a", side: Side.Sell, size: 3 }, { id: 7, side: Side.Buy });
    const label = \`\${orders.first?.id ?? "none"}: \${orders.first.size!.toFixed(key)}\`;
    for (const letter of label.split("")) letter.nothing();
  `,
};
const options = { strict: true, target: ts.ScriptTarget.ES5, declaration: true, skipLibCheck: true, types: [] };
const program = ts.createProgram(["main.ts"], options, {
  getSourceFile: (name, version) => files[name] && ts.createSourceFile(name, files[name], version),
  getDefaultLibFileName: () => "lib.d.ts",
  writeFile: (name, text) => print(`// ${name}\n${text}`),
  getCurrentDirectory: () => "",
  getCanonicalFileName: (name) => name,
  useCaseSensitiveFileNames: () => true,
  getNewLine: () => "\n",
  fileExists: (name) => name in files,
  readFile: (name) => files[name],
});
for (const { file, start, code, messageText } of ts.getPreEmitDiagnostics(program)) {
  print(`${file?.fileName}:${start} TS${code} ${ts.flattenDiagnosticMessageText(messageText, "\n")}`);
}
program.emit();
