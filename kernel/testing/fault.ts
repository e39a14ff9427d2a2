/** A strategy has broken one of the rules that every strategy must keep. */
export class StrategyFault extends Error {
  override readonly name = "StrategyFault";
}
