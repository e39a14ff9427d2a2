/** Reads what the user typed after a subcommand. Each function throws a message for the user. */

export function countIn(text: string): number | undefined {
  if (text === "") return undefined;
  if (/^0*[1-9]\d*$/.test(text)) return Number(text);
  throw new Error(`The count must be a whole number from 1 up, not "${text}".`);
}

export function idsIn(text: string): readonly string[] | "all" {
  if (text.toLowerCase() === "all") return "all";
  const ids = text
    .replace(/ ?([-–]) ?/g, "$1")
    .split(/[ ,]/)
    .filter(Boolean);
  if (ids.length === 0) throw new Error("Name the results, as in 17 or 12-40. /dcp list shows their ids.");
  return ids;
}

/** Gives nothing if nothing was typed. */
export function choiceIn<const Choice extends string>(
  text: string,
  ...choices: Choice[]
): Choice | undefined {
  const choice = choices.find((each) => each === text.toLowerCase());
  if (choice || text === "") return choice;
  throw new Error(`Expected ${[...choices, "nothing"].join(" or ")}, not "${text}".`);
}
