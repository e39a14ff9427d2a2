/**
 * Gathers what modules export, and the types that this refers to, into one declaration file. Unlike the
 * compiler's own, it needs no other package and no compiler option, and shows nothing that is internal.
 */
import ts from "typescript";

/** It holds only types and imports nothing, so users' compilers read it as it is. */
const STRATEGY_API = "kernel/strategy-api";
const isApi = (file: string): boolean => file.endsWith(`${STRATEGY_API}.ts`);

export class Declarations {
  private readonly program: ts.Program;
  private readonly checker: ts.TypeChecker;

  constructor(files: readonly string[]) {
    this.program = ts.createProgram(files, { module: ts.ModuleKind.NodeNext, strict: true, types: [] });
    this.checker = this.program.getTypeChecker();
  }

  /** The names of the values that the files export, and the text of the declaration file. */
  of(files: readonly string[]): { values: string[]; types: string } {
    const exported = new Map<string, ts.Declaration>();
    for (const file of files) {
      const module = this.checker.getSymbolAtLocation(this.program.getSourceFile(file)!)!;
      for (const symbol of this.checker.getExportsOfModule(module))
        exported.set(symbol.name, this.declarationOf(symbol)!);
    }

    const needed = new Map(exported);
    const parts: string[] = [];
    // The loop also visits what it adds.
    for (const [name, node] of needed) {
      if (isApi(node.getSourceFile().fileName)) continue;
      const { text, shown } = this.restate(name, node);
      parts.push(exported.has(name) ? text : text.replace(/^export /m, ""));
      for (const [other, declaration] of shown.flatMap((each) => this.typesIn(each))) {
        if (!needed.has(other)) needed.set(other, declaration);
        else if (needed.get(other) !== declaration && !exported.has(other))
          throw new Error(`Two types are named ${other}`);
      }
    }

    const fromApi = [...needed].filter(([, node]) => isApi(node.getSourceFile().fileName));
    const source = [
      `import type { ${fromApi.map(([name]) => name).join()} } from "../${STRATEGY_API}.js";`,
      ...(files.some(isApi) ? [`export type * from "../${STRATEGY_API}.js";`] : []),
      ...parts,
    ];
    const isType = (node: ts.Node): boolean =>
      ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node);
    return {
      values: [...exported].flatMap(([name, node]) => (isType(node) ? [] : name)).sort(),
      // This drops the bodies and the unused imports.
      types: ts.transpileDeclaration(source.join("\n"), {}).outputText.replaceAll(/^(\}|\S.*;)$/gm, "$1\n"),
    };
  }

  /** Source that declares the same without the rest of its module, and the nodes whose types it shows. */
  private restate(name: string, node: ts.Declaration): { text: string; shown: readonly ts.Node[] } {
    if (ts.isExportAssignment(node) && ts.isSatisfiesExpression(node.expression)) {
      // A strategy. The type of its options has no name outside its module.
      const { typeName, typeArguments: [options] = [] } = node.expression.type as ts.TypeReferenceNode;
      const members = options ? this.membersOf(options) : [];
      const argument = options ? `<{\n${members.map(signatureOf).join("\n")}\n}>` : "";
      return { text: `export declare const ${name}: Strategy${argument};`, shown: [typeName, ...members] };
    }
    if (ts.isVariableDeclaration(node)) return { text: node.parent.parent.getFullText(), shown: [node] };

    const base = ts.isClassDeclaration(node) && node.heritageClauses?.[0]?.types[0]?.expression;
    const parent = base && this.declarationOf(this.checker.getSymbolAtLocation(base)!);
    if (ts.isClassDeclaration(node) && parent && ts.isClassDeclaration(parent)) {
      // Of an internal class that it extends, only the static members show.
      const statics = parent.members.filter(
        (each) => ts.getCombinedModifierFlags(each) & ts.ModifierFlags.Static,
      );
      const members = [...node.members, ...statics];
      const body = members.map((member) => member.getFullText()).join("");
      return {
        text: `${commentOf(node)}export class ${name} { private readonly state; ${body} }`,
        shown: members,
      };
    }

    const members =
      ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node) ? this.membersOf(node) : [];
    if (!members.some((member) => ts.isClassDeclaration(member.parent)))
      return { text: commentOf(node) + node.getText(), shown: [node] };
    // What it picks from an internal class is spelt out, so that the class stays out.
    return {
      text: `${commentOf(node)}export interface ${name} { ${members.map(signatureOf).join("\n")} }`,
      shown: members,
    };
  }

  private membersOf(node: ts.Node): ts.Declaration[] {
    return this.checker
      .getTypeAtLocation(node)
      .getProperties()
      .flatMap((member) => member.declarations?.[0] ?? []);
  }

  /** Our own named types that a declaration refers to, outside its body. */
  private typesIn(node: ts.Node): [string, ts.Declaration][] {
    if (ts.isBlock(node)) return [];
    if (!ts.isIdentifier(node))
      return node.getChildren().flatMap((child) => (ts.isJSDoc(child) ? [] : this.typesIn(child)));
    const isReference = ts.isTypeReferenceNode(node.parent) || ts.isExpressionWithTypeArguments(node.parent);
    const symbol = isReference ? this.checker.getSymbolAtLocation(node) : undefined;
    const declaration = symbol && this.declarationOf(symbol);
    if (!declaration || ts.isTypeParameterDeclaration(declaration)) return [];
    const file = declaration.getSourceFile();
    if (this.program.isSourceFileDefaultLibrary(file)) return [];
    if (file.isDeclarationFile)
      throw new Error(`${node.text} is another package's type, which users may lack`);
    return [[node.text, declaration]];
  }

  private declarationOf(symbol: ts.Symbol): ts.Declaration | undefined {
    return (symbol.flags & ts.SymbolFlags.Alias ? this.checker.getAliasedSymbol(symbol) : symbol)
      .declarations?.[0];
  }
}

function commentOf(node: ts.Node): string {
  const comment = ts.getJSDocCommentsAndTags(node).at(-1);
  return comment ? `\n${comment.getText()}\n` : "";
}

function signatureOf(member: ts.Declaration): string {
  const end = (ts.isMethodDeclaration(member) && member.body?.pos) || member.end;
  return (
    commentOf(member) +
    member
      .getSourceFile()
      .text.slice(member.getStart(), end)
      .replace(/^async /, "")
  );
}
