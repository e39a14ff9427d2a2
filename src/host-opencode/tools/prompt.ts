/** All that the model is told of us. Every request pays for each word, so there are few. */

export const SYSTEM_TEXT =
  "Lines starting [dcp in tool results come from a context pruner; never copy them into files. " +
  "[dcp #17 ...] marks result id 17.";

export const DISCARD = 'Drop tool results you are done with. ids: "17" or "12-40".';

export const EXTRACT = 'Replace tool results with your notes, one per id or range ("12-40").';

export const RECALL = 'Get a pruned result back, or only its lines ("40-80") or regex matches.';
