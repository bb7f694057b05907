import { crc32 } from 'node:zlib';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { UserError } from '../../domain/errors';
import { isHidden, linesEnding } from '../data-files';
import { entryName } from '../images/zip-reading';
import { checkUnpackedSize } from './allowance';
import { headText, holdsRecords } from './packing';
import type { Chunks, Unpacking } from './unpacking';

type Member = [name: string, entry: Entry];

async function startsWithRecords(zip: ZipFile, entry: Entry): Promise<boolean> {
  let head = Buffer.alloc(0);
  for await (const chunk of (await zip.openReadStreamPromise(entry)) as Chunks) {
    head = Buffer.concat([head, chunk]);
    if (headText(head).length < head.length - 3) break;
  }
  return holdsRecords(headText(head));
}

/** As in a folder: those under `annotations/` if there are any, and JSON Lines before JSON. */
async function chooseMembers(zip: ZipFile, { path, job }: Unpacking): Promise<Member[]> {
  const all: Member[] = [];
  for await (const entry of zip.eachEntry()) {
    job.signal.throwIfAborted();
    const name = entryName(entry);
    if ((linesEnding.test(name) || /\.json$/i.test(name)) && !name.split('/').some(isHidden))
      all.push([name, entry]);
  }
  if (all.some(([, entry]) => entry.isEncrypted()))
    throw new UserError(`${path} needs a password. Unpack it first.`);
  const annotations = all.filter(([name]) => /(^|\/)annotations\//i.test(name));
  const offered = annotations.length > 0 ? annotations : all;
  const chosen = offered.filter(([name]) => linesEnding.test(name));
  for (const member of chosen.length > 0 ? [] : offered) {
    if (await startsWithRecords(zip, member[1])) chosen.push(member);
  }
  if (chosen.length > 0) return chosen;
  throw new UserError(
    `${path} holds no .jsonl or .json file of rollouts. If it holds images, open the file that names them.`,
  );
}

/** Yields the archive's data files. Their names are never used as paths. */
export async function* dataMembers(unpacking: Unpacking): AsyncGenerator<[name: string, Chunks]> {
  const { path, size, report } = unpacking;
  const zip = await yauzl.openPromise(path, { autoClose: false, decodeStrings: false });
  try {
    const members = await chooseMembers(zip, unpacking);
    // yauzl fails an entry that runs past the size that it declares.
    const total = members.reduce((sum, [, entry]) => sum + entry.uncompressedSize, 0);
    checkUnpackedSize(path, size, total);
    let done = 0;
    async function* checked([name, entry]: Member): Chunks {
      let checksum = 0;
      for await (const chunk of (await zip.openReadStreamPromise(entry)) as Chunks) {
        checksum = crc32(chunk, checksum);
        report((done += chunk.length), total);
        yield chunk;
      }
      if (checksum !== entry.crc32) throw new Error(`${name} fails its checksum`);
    }
    for (const member of members) yield [member[0], checked(member)];
  } finally {
    zip.close();
  }
}
