import type { Random } from "./random.ts";

const words = (text: string): string[] => text.split(" ");

const THINGS = words(
  "order invoice refund coupon parcel customer payment cart review stock price tax address receipt return",
);
const PARTS = words("service store policy handler report import schedule audit export summary");
const VERBS = words("load apply settle merge check resolve collect update cancel reserve publish split");
const FIELDS = words("total amount quantity balance weight discount attempts margin deposit fee");

export interface SourceFile {
  readonly path: string;
  /** The names of its functions. */
  readonly names: readonly string[];
  readonly lines: string[];
}

/** The made-up source code of a web shop. It grows by a file whenever the agent turns to a new one. */
export class Project {
  readonly files: SourceFile[] = [];

  constructor(
    private readonly random: Random,
    private readonly functionsPerFile: number,
  ) {}

  addFile(): SourceFile {
    const { random, functionsPerFile } = this;
    const thing = random.pick(THINGS);
    const stem = `src/${thing}/${random.pick(PARTS)}`;
    const namesakes = this.files.filter(({ path }) => path.startsWith(stem)).length;
    const names = Array.from(
      { length: random.between(Math.ceil(functionsPerFile / 3), Math.ceil((functionsPerFile * 5) / 3)) },
      () => random.pick(VERBS) + capitalised(thing) + capitalised(random.pick(FIELDS)),
    );
    const file = {
      path: `${stem}${namesakes === 0 ? "" : `-${namesakes + 1}`}.ts`,
      names: [...new Set(names)],
      lines: ['import { ShopError, type Context } from "../context";'],
    };
    for (const name of file.names) file.lines.push("", ...this.functionLines(name, thing));
    this.files.push(file);
    return file;
  }

  statement(): string {
    const { random } = this;
    const [field, other, thing] = [random.pick(FIELDS), random.pick(FIELDS), random.pick(THINGS)];
    const [verb, limit] = [random.pick(VERBS), random.between(2, 900)];
    return random.pick([
      `  if (record.${field} > ${limit}) throw new ShopError("${thing} ${field} is above ${limit}", { id });`,
      `  record.${field} = Math.round(record.${other} * context.rates.${thing} + ${limit}) / 100;`,
      `  await context.events.emit("${thing}.${verb}", { id, ${field}: record.${other} });`,
      `  // A ${thing} keeps its ${field} for ${limit} days, so we ${verb} the ${other} first.`,
      `  record.${thing}s = record.${thing}s.filter((item) => item.${field} >= ${limit});`,
      `  context.log.info({ id, ${field}: record.${field} }, "could not ${verb} the ${thing}");`,
    ]);
  }

  /** The agent's reasoning before a step. Larger files take more of it. */
  thought(): string {
    const length = this.random.between(0, this.functionsPerFile - 1);
    return Array.from({ length }, () => this.musing()).join(" ");
  }

  private musing(): string {
    const { random } = this;
    const [field, thing, verb] = [random.pick(FIELDS), random.pick(THINGS), random.pick(VERBS)];
    return random.pick([
      `If the ${thing} is saved before we ${verb} it, a second caller would see the old ${field}.`,
      `The ${field} may be missing on an older ${thing}, so I should check that before changing anything.`,
      `Nothing else seems to ${verb} the ${thing} here, which leaves the ${field} as the likely cause.`,
    ]);
  }

  private functionLines(name: string, thing: string): string[] {
    return [
      `export async function ${name}(context: Context, id: string) {`,
      `  const record = await context.db.${thing}s.find(id);`,
      ...Array.from({ length: this.random.between(3, 12) }, () => this.statement()),
      `  return context.db.${thing}s.save(record);`,
      "}",
    ];
  }
}

function capitalised(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}
