const boxOpening = /\\(?:boxed|fbox)\s*\{/g;
const answerTag = /<((?:correct_|final_)?answer)>([^<]{1,500})<\/\1>/gi;
const announcement =
  /\b(?:(?:final|correct) answer\**[ \t]*(?:is\b|[:：]|$)|(?:answer|correct (?:option|choice)) is\b|answer\**[:：])|答案[是为:：]|^####(?= *-?\d[\d,.]* *$)/gim;
const bareAnswer = /^[*($]*(?:[A-J]|-?\d[\d,./]*%?|[Yy]es|[Nn]o)[*)$.]*$/;

/** A longer text is no answer, and the limit keeps the reading of a looping model's output linear. */
const longestAnswer = 500;

function lastMatch(text: string, pattern: RegExp): RegExpExecArray | undefined {
  let last;
  for (last of text.matchAll(pattern));
  return last;
}

/** What stands between the brace before `start` and its partner. */
function braced(text: string, start: number): string | undefined {
  for (let at = start, depth = 1; at < Math.min(text.length, start + longestAnswer); at++) {
    if (text[at] === '\\') at++;
    else if (text[at] === '{') depth++;
    else if (text[at] === '}' && --depth === 0) return text.slice(start, at);
  }
  return undefined;
}

/** The first sentence of the first line that holds more than markup. */
function announced(text: string, start: number): string | undefined {
  const rest = text.slice(start, start + longestAnswer).replace(/^(?:[\s:：*]|\\\[|\$\$)+/, '');
  return rest.split(/\n|。|(?<!\b[A-J])\.\s+(?=[A-Z])/)[0];
}

/**
 * The answer that a solution ends on: its last `\boxed{}`, `<answer>` tag or "Final answer:", or a last line that
 * is only a number or a letter. A number is never picked out of the reasoning.
 */
export function finalAnswer(solution: string): string | undefined {
  const [box, tag, words] = [boxOpening, answerTag, announcement].map((each) => lastMatch(solution, each));
  const boxed = box && braced(solution, box.index + box[0].length);
  // Prose often repeats a box loosely ("so the answer is about three"), and only "Final answer:" overrules one.
  const overruled = words && /^final answer\**\s*[:：]/i.test(words[0]);
  const lastLine = solution.trimEnd().slice(-longestAnswer).split('\n').at(-1)?.trim() ?? '';
  const found = [
    { at: box?.index, text: boxed },
    { at: tag?.index, text: tag?.[2] },
    {
      at: words?.index,
      text: words && (!boxed || overruled) ? announced(solution, words.index + words[0].length) : '',
    },
    { at: -1, text: bareAnswer.test(lastLine) ? lastLine : '' },
  ].filter(({ text }) => text && /[\p{L}\p{N}]/u.test(text));
  return found
    .sort((a, b) => (b.at ?? 0) - (a.at ?? 0))
    .at(0)
    ?.text?.replaceAll('**', '')
    .trim()
    .replace(/\.$/, '');
}
