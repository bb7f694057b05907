import { createHash } from 'node:crypto';
import { constants, createReadStream, createWriteStream, existsSync, statSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, posix } from 'node:path';
import { unescape } from 'node:querystring';
import { pipeline } from 'node:stream/promises';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { formatBytes } from '../../domain/wording';
import { get, networkCause, type Get } from '../../platform/network';

export interface Download {
  url: string;
  path: string;
  size: number;
  sha256?: string;
  /** For a server that wants credentials. */
  get?: Get;
  /** What to tell the user when the server answers 401 or 403. */
  explainRefusal?: (status: number) => string;
}

/** Without the query, which may hold a signature. */
export function fileNameOf(url: string): string {
  return unescape(posix.basename(new URL(url).pathname));
}

function partialOf({ path }: Download): string {
  return `${path}.incomplete`;
}

/** What is still to come, after what earlier tries have left. */
export function bytesToFetch(download: Download): number {
  if (existsSync(download.path)) return 0;
  const have = statSync(partialOf(download), { throwIfNoEntry: false })?.size ?? 0;
  return have > download.size ? download.size : download.size - have;
}

/** A UserError is a refusal, which another try would meet again. */
function failureOf(
  { url, explainRefusal }: Download,
  { status, url: answeredBy }: { status: number; url: string },
): Error {
  if (![401, 403, 404].includes(status)) return new Error(`the server answered ${status}`);
  const { host } = new URL(answeredBy);
  // A 403 from the storage that the server redirects to is no matter of the user's credentials.
  const aboutCredentials = status === 401 || (status === 403 && host === new URL(url).host);
  if (aboutCredentials && explainRefusal) return new UserError(explainRefusal(status));
  return new UserError(
    `${host} ${status === 404 ? 'does not have' : 'refused'} ${fileNameOf(url)} (${status}).`,
  );
}

async function fetchRest(
  download: Download,
  signal: AbortSignal,
  onBytes: (count: number) => void,
): Promise<void> {
  const have = download.size - bytesToFetch(download);
  const headers = have > 0 ? { Range: `bytes=${have}-` } : undefined;
  const response = await (download.get ?? get)(download.url, { headers, signal });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    throw failureOf(download, response);
  }
  const start = response.status === 206 ? have : 0;
  onBytes(start - have);
  await pipeline(
    response.body as AsyncIterable<Uint8Array>,
    async function* (chunks) {
      for await (const chunk of chunks) {
        onBytes(chunk.length);
        yield chunk;
      }
    },
    // By position and not by appending, so that two jobs which fetch one file write the same bytes to the same places.
    createWriteStream(partialOf(download), {
      start,
      flags: (constants.O_WRONLY | constants.O_CREAT) as never,
    }),
  );
}

async function isIntact(download: Download, signal: AbortSignal): Promise<boolean> {
  if (statSync(partialOf(download)).size !== download.size) return false;
  if (!download.sha256) return true;
  const hash = createHash('sha256');
  await pipeline(createReadStream(partialOf(download), { highWaterMark: 1 << 22 }), hash, { signal });
  return hash.digest('hex') === download.sha256;
}

/** Fetches what is missing. A file takes its name only once it is whole, and a stopped one goes on where it was. */
export async function downloadAll(downloads: Download[], job: Job): Promise<void> {
  const total = downloads.reduce((sum, { size }) => sum + size, 0);
  let done = total - downloads.reduce((sum, download) => sum + bytesToFetch(download), 0);
  const onBytes = (count: number): void => {
    done += count;
    job.report({
      stage: 'Downloading',
      done,
      total,
      detail: `${formatBytes(done)} of ${formatBytes(total)}`,
    });
  };
  for (const download of downloads) {
    if (existsSync(download.path)) continue;
    await mkdir(dirname(download.path), { recursive: true });
    try {
      if (bytesToFetch(download) > 0 || download.size === 0) await fetchRest(download, job.signal, onBytes);
      if (!(await isIntact(download, job.signal))) {
        await rm(partialOf(download));
        throw new Error('it arrived damaged, and was deleted');
      }
      await rename(partialOf(download), download.path);
    } catch (error) {
      job.signal.throwIfAborted();
      // Another job has finished the same file.
      if (existsSync(download.path)) continue;
      if (error instanceof UserError) throw error;
      throw new UserError(
        `The download of ${fileNameOf(download.url)} stopped: ${networkCause(error)}. Try again to resume it.`,
      );
    }
  }
}
