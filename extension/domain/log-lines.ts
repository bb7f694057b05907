import { messageOf } from './errors';

/** An error without its message, which may quote a data set or a server. Users have seen that in the editor. */
export function failureLine(error: unknown): string {
  const { name, stack = '', code } = (error instanceof Error ? error : new Error()) as NodeJS.ErrnoException;
  const frames = stack
    .replace(messageOf(error), '')
    .split('\n')
    .filter((line) => /^\s+at /.test(line));
  return [`failed: ${name}${code ? ` (${code})` : ''}`, ...frames].join('\n');
}
