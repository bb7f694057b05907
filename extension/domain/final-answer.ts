const boxOpening = /\\(?:boxed|fbox)\s*\{/g;
const answerTag = /<((?:correct_|final_)?answer)>([^<]{1,500})<\/\1>/gi;
const finalHeading = /\bfinal answer\**[ \t]*(?:[:：]|$)|最终答案[是为:：]/gim;
/** Prose uses these loosely ("the answer is plausible"), so each counts only where nothing firmer is found. */
const looserWords = [
  /\bfinal answer is\b|^####(?= *-?\d[\d,.]* *$)/gim,
  /\banswer\**[:：]|\b(?:answer|correct (?:option|choice)) is\b|答案[是为:：]/gi,
];
const bareAnswer = /^[*($]*(?:[A-J]|-?\d[\d,./]*%?|[Yy]es|[Nn]o)[*)$.]*$/;

/** A longer text is no answer, and the limit keeps the reading of a looping model's output linear. */
const longestAnswer = 500;

function lastMatch(text: string, pattern: RegExp): RegExpExecArray | undefined {
  let last;
  for (last of text.matchAll(pattern));
  return last;
}

/** What stands between the brace that ends `opening` and its partner. */
function braced(text: string, opening?: RegExpExecArray): string | undefined {
  if (!opening) return undefined;
  const start = opening.index + opening[0].length;
  for (let at = start, depth = 1; at < Math.min(text.length, start + longestAnswer); at++) {
    if (text[at] === '\\') at++;
    else if (text[at] === '{') depth++;
    else if (text[at] === '}' && --depth === 0) return text.slice(start, at);
  }
  return undefined;
}

/** The first sentence after `words`, on the first line that holds more than markup. */
function announced(text: string, words?: RegExpExecArray): string | undefined {
  if (!words) return undefined;
  const start = words.index + words[0].length;
  const rest = text.slice(start, start + longestAnswer).replace(/^(?:[\s:：*]|\\\[|\$\$)+/, '');
  return rest.split(/\n|。|(?<!\b[A-J])\.\s+(?=[A-Z])/)[0];
}

/** The firmest first. */
function* readings(solution: string): Generator<string | undefined> {
  const [box, tag, heading] = [boxOpening, answerTag, finalHeading].map((each) => lastMatch(solution, each));
  const marked = [
    { at: box?.index ?? -1, text: braced(solution, box) },
    { at: tag?.index ?? -1, text: tag?.[2] },
    { at: heading?.index ?? -1, text: announced(solution, heading) },
  ];
  yield* marked.sort((a, b) => b.at - a.at).map(({ text }) => text);
  for (const words of looserWords) yield announced(solution, lastMatch(solution, words));
  const lastLine = solution.trimEnd().slice(-longestAnswer).split('\n').at(-1)?.trim() ?? '';
  if (bareAnswer.test(lastLine)) yield lastLine;
}

/**
 * The answer that a solution ends on: its last `\boxed{}`, `<answer>` tag or "Final answer:", else "the answer is",
 * else a last line that is only a number or a letter. A number is never picked out of the reasoning.
 */
export function finalAnswer(solution: string): string | undefined {
  for (const text of readings(solution))
    if (text && /[\p{L}\p{N}]/u.test(text)) return text.replaceAll('**', '').trim().replace(/\.$/, '');
  return undefined;
}
