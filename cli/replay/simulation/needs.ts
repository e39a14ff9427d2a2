/** What a recorded step must have read somewhere: the lines that it quotes, and the names that it uses. */
import { LRUCache } from "lru-cache";
import { describe } from "../../../host-shared/index.ts";
import { stringsIn, type Call, type Facts, type Message } from "../../../kernel/index.ts";
import { shows, textsIn } from "./request.ts";

/** A shorter line, such as `});`, says nothing about where the model read it. */
const MIN_LINE_CHARACTERS = 16;
/** A line that is older than this many calls is taken to be the model's own. */
const LINE_REACH = 2000;
/**
 * A file's name, or an identifier with parts, as `parseHeader` and `max_size`. A model knows plain words and
 * options such as `no-verify` by itself, and puts `request.headers` together from its parts.
 */
const NAME = /(?<![\w-])[\w-]{3,}\.[a-z]{1,4}\b(?![.(])|\b(?=[A-Za-z_]\w{7})\w*?(?:[a-z][A-Z]|[A-Za-z]_)\w*/g;

export interface Needs {
  readonly lines: readonly string[];
  readonly names: readonly Name[];
}

export interface Name {
  readonly text: string;
  /** The id of the message that had it first, or "" while none has. */
  firstIn: string;
  /** And that of the latest. */
  lastIn: string;
  /** The latest call that has it, if a call does. */
  source: Call | undefined;
}

/** Follows a recording, and knows where its agent has read what. */
export class Readings {
  private readonly calls: Call[] = [];
  private readonly facts = new LRUCache<Call, Facts>({
    max: 200,
    memoMethod: (call) => describe(call, this.directory),
  });
  private readonly namesUsedBy = new Map<Message, readonly Name[]>();
  /** Only names that some call uses, which are few beside all that the results hold. */
  private readonly names = new Map<string, Name>();

  constructor(
    messages: readonly Message[],
    private readonly directory: string,
  ) {
    for (const message of messages) {
      const words = new Set(message.calls.flatMap(({ input }) => stringsIn(input).flatMap(namesIn)));
      const used = [...words].map((text) =>
        this.names.getOrInsert(text, { text, firstIn: "", lastIn: "", source: undefined }),
      );
      this.namesUsedBy.set(message, used);
    }
  }

  /** Shared with the kernel, since parsing a command line is slow. */
  factsOf(call: Call): Facts {
    return this.facts.memo(call);
  }

  needsOf(reply: Message): Needs {
    const quotes = reply.calls.flatMap((call) => this.factsOf(call).quotes);
    const lines = new Set(quotes.map((line) => line.trim()));
    return {
      lines: [...lines].filter(({ length }) => length >= MIN_LINE_CHARACTERS),
      names: this.namesUsedBy.get(reply) ?? [],
    };
  }

  /** The latest call that has this line. */
  sourceOf(line: string): Call | undefined {
    return this.calls.slice(-LINE_REACH).findLast((call) => shows(call, line));
  }

  add({ id, texts, reasoning, calls }: Message): void {
    const note = (text: string, source?: Call): void => {
      for (const word of namesIn(text)) {
        const name = this.names.get(word);
        if (!name) continue;
        name.firstIn ||= id;
        name.lastIn = id;
        name.source = source ?? name.source;
      }
    };
    for (const text of [...texts, ...reasoning]) note(text);
    for (const call of calls) {
      this.calls.push(call);
      for (const text of textsIn(call)) note(text, call);
    }
  }
}

function namesIn(text: string): string[] {
  return text.match(NAME) ?? [];
}
