import { messageOf, UserError } from '../domain/errors';
import { formatBytes, formatCount } from '../domain/wording';
import { limits } from './limits';

const [quote, backslash] = [0x22, 0x5c];

/** Returns whether all brackets and quotes close. Refuses what would cost JSON.parse far more memory than its length. */
function checkBrackets(text: string): boolean {
  let depth = 0;
  let opened = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === quote) inString = !inString;
    else if (inString) at += Number(code === backslash);
    else if (code === 0x5d || code === 0x7d) depth--;
    else if (code === 0x5b || code === 0x7b) {
      if (++depth > limits.nesting)
        throw new UserError(`it is nested deeper than the limit of ${formatCount(limits.nesting)} levels`);
      if (++opened > limits.listsAndObjectsInLine) {
        throw new UserError(
          `it has more than the limit of ${formatCount(limits.listsAndObjectsInLine)} lists and objects`,
        );
      }
    }
  }
  return depth <= 0 && !inString;
}

/** Counting is many times faster than following the brackets, and clears nearly every line. */
function hasManyBrackets(text: string): boolean {
  let count = 0;
  for (const bracket of '[{') {
    for (let at = text.indexOf(bracket); at >= 0; at = text.indexOf(bracket, at + 1)) {
      if (++count > limits.nesting) return true;
    }
  }
  return false;
}

function withoutBareWords(text: string): string {
  let inString = false;
  return text.replace(/\\.|"|NaN|-?Infinity/g, (token) => {
    if (token === '"') inString = !inString;
    return inString || /^["\\]/.test(token) ? token : 'null';
  });
}

/** Python writes NaN and Infinity bare. They are read as null, which is no value. */
export function parsePythonJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (!/NaN|Infinity/.test(text)) throw error;
    return JSON.parse(withoutBareWords(text));
  }
}

/** Throws a UserError that completes "The line was skipped because …". */
export function parseJsonLine(text: string): unknown {
  if (hasManyBrackets(text)) checkBrackets(text);
  try {
    return parsePythonJson(text);
  } catch (error) {
    if (/^\{\s*'/.test(text))
      throw new UserError('it is not valid JSON, but a Python dict; write it with json.dumps');
    const cause =
      text.startsWith('{') && !checkBrackets(text)
        ? `it is cut short, or a bracket or quote in its ${formatBytes(text.length)} is never closed`
        : messageOf(error);
    throw new UserError(`it is not valid JSON (${cause})`);
  }
}
