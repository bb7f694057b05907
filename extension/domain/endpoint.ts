import { UserError } from './errors';

/** One spelling for each server, since a stored key is filed under it. No message repeats the text, which may hold a secret. */
export function normaliseEndpoint(text: string): string {
  const url =
    /^https?:\/\//i.test(text.trim()) && URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
  if (!url)
    throw new UserError(
      'The endpoint must be an http:// or https:// address, such as http://localhost:8000/v1.',
    );
  if (url.username || url.password || url.search || url.hash) {
    throw new UserError(
      'The endpoint must not hold a password, a "?" or a "#". A key is given apart from it.',
    );
  }
  const path = url.pathname.replace(/\/+$/, '');
  return url.origin + (path === '' ? '/v1' : path.replace(/\/chat\/completions$/, ''));
}
