import { UserError } from './errors';

export type Operator = ':' | '=' | '!=' | '<' | '<=' | '>' | '>=';

export interface Clause {
  field: string;
  operator: Operator;
  value: string;
}

export type Filter =
  | { kind: 'and' | 'or'; parts: Filter[] }
  | { kind: 'not'; part: Filter }
  | { kind: 'text'; text: string }
  | ({ kind: 'clause' } & Clause);

type Token = '(' | ')' | 'OR' | 'AND' | 'NOT' | Filter;

export const maxFilterLength = 2000;
const maxDepth = 20;

const tokenPattern =
  /\s*(?:([()])|(-)(?=[a-z("])|(?:([a-z][a-z-]*)(?::(?=[<>=!])|(?=\s*[<>=!:]))\s*(<=|>=|!=|[<>=:])\s*)?(?:"((?:[^"\\]|\\.)*)"|([^\s()"]+)))/iy;

function tokenise(typed: string): Token[] {
  // Word processors and chat programs swap these characters in.
  const text = typed.replace(/[“”]/g, '"').replace(/≤/g, '<=').replace(/≥/g, '>=').trim();
  const tokens: Token[] = [];
  for (let at = 0; at < text.length; at = tokenPattern.lastIndex) {
    tokenPattern.lastIndex = at;
    const match = tokenPattern.exec(text);
    if (!match) throw new UserError('The filter has a quotation mark that is never closed.');
    const [, bracket, minus, field, operator, quoted, bare] = match as (string | undefined)[];
    const value = quoted?.replace(/\\(["\\])/g, '$1') ?? bare ?? '';
    if (bracket) tokens.push(bracket as Token);
    else if (minus) tokens.push('NOT');
    else if (field && bare === '=') throw new UserError(`"${match[0].trim()}" needs a value.`);
    else if (field)
      tokens.push({ kind: 'clause', field: field.toLowerCase(), operator: operator as Operator, value });
    else if (bare === 'OR' || bare === 'AND' || bare === 'NOT') tokens.push(bare);
    else if (bare && /^[a-z][a-z-]*[:<>=]$/i.test(bare)) throw new UserError(`"${bare}" needs a value.`);
    else tokens.push({ kind: 'text', text: value });
  }
  return tokens;
}

/** Terms side by side must all hold. `OR` binds more loosely, and `-` or `NOT` more tightly. */
export function parseFilter(text: string): Filter {
  if (text.length > maxFilterLength)
    throw new UserError(`A filter may have at most ${maxFilterLength} characters.`);
  const tokens = tokenise(text);
  if (tokens.length === 0) return { kind: 'and', parts: [] };
  let at = 0;
  const take = (token: Token): boolean => tokens[at] === token && ++at > 0;

  function single(depth: number): Filter {
    if (depth > maxDepth) throw new UserError(`A filter may nest at most ${maxDepth} deep.`);
    if (take('NOT')) return { kind: 'not', part: single(depth + 1) };
    if (take('(')) {
      const inner = alternatives(depth + 1);
      if (!take(')')) throw new UserError('The filter has a "(" that is never closed.');
      return inner;
    }
    const token = tokens.at(at++);
    if (typeof token === 'object') return token;
    throw new UserError(`The filter needs a term ${token ? `before "${token}"` : 'at its end'}.`);
  }

  function alternatives(depth: number): Filter {
    const options: Filter[] = [];
    do {
      const parts = [single(depth)];
      while (take('AND') || (at < tokens.length && tokens[at] !== 'OR' && tokens[at] !== ')'))
        parts.push(single(depth));
      options.push(parts.length === 1 ? parts[0] : { kind: 'and', parts });
    } while (take('OR'));
    return options.length === 1 ? options[0] : { kind: 'or', parts: options };
  }

  const filter = alternatives(0);
  if (at < tokens.length) throw new UserError('The filter has a ")" that was never opened.');
  return filter;
}

/** Spells a name so that a filter reads it back as one value. */
export function quoteValue(value: string): string {
  return /^[\w.+*/-]+$/.test(value) ? value : `"${value.replace(/["\\]/g, '\\$&')}"`;
}
