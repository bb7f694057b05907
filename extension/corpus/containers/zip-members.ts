import { crc32, createInflateRaw } from 'node:zlib';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { UserError } from '../../domain/errors';
import { isHidden, linesEnding } from '../data-files';
import { entryName } from '../images/zip-reading';
import { checkUnpackedSize } from './allowance';
import { headText, holdsRecords } from './packing';
import { readChunks, type Chunks, type Unpacking } from './unpacking';

const [stored, deflated] = [0, 8];

const isLines = (name: string): boolean => linesEnding.test(name.replace(/\.gz$/i, ''));

type Member = [name: string, entry: Entry];

/** yauzl's own streams move 16 kB at a time, which takes twice as long. */
async function* chunksOf(zip: ZipFile, path: string, [name, entry]: Member): Chunks {
  const { compressionMethod, compressedSize, uncompressedSize } = entry;
  if (entry.isEncrypted() || (compressionMethod !== stored && compressionMethod !== deflated))
    throw new UserError(`${path} needs a password, or is compressed in an unusual way. Unpack it first.`);
  if (compressedSize === 0) return;
  const { fileDataStart: start } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
  const range = { start, end: start + compressedSize - 1 };
  let [size, checksum] = [0, 0];
  for await (const [chunk] of readChunks(
    path,
    compressionMethod === deflated ? createInflateRaw : undefined,
    range,
  )) {
    if ((size += chunk.length) > uncompressedSize) throw new Error(`${name} is longer than it declares`);
    checksum = crc32(chunk, checksum);
    yield chunk;
  }
  if (checksum !== entry.crc32) throw new Error(`${name} fails its checksum`);
}

async function startsWithRecords(chunks: Chunks): Promise<boolean> {
  for await (const head of chunks) return holdsRecords(headText(head));
  return false;
}

/** As in a folder: those under `annotations/` if there are any, and JSON Lines before JSON. */
async function chooseMembers(zip: ZipFile, { path, job }: Unpacking): Promise<Member[]> {
  const all: Member[] = [];
  for await (const entry of zip.eachEntry()) {
    job.signal.throwIfAborted();
    const name = entryName(entry);
    // A .gz member is chosen too, and later refused by name, so that it is never passed over in silence.
    if ((isLines(name) || /\.json$/i.test(name)) && !name.split('/').some(isHidden)) all.push([name, entry]);
  }
  const annotations = all.filter(([name]) => /(^|\/)annotations\//i.test(name));
  const offered = annotations.length > 0 ? annotations : all;
  const chosen = offered.filter(([name]) => isLines(name));
  for (const member of chosen.length > 0 ? [] : offered) {
    if (await startsWithRecords(chunksOf(zip, path, member))) chosen.push(member);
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
    const total = members.reduce((sum, [, entry]) => sum + entry.uncompressedSize, 0);
    checkUnpackedSize(path, size, total);
    let done = 0;
    async function* counted(member: Member): Chunks {
      for await (const chunk of chunksOf(zip, path, member)) {
        report((done += chunk.length), total);
        yield chunk;
      }
    }
    for (const member of members) yield [member[0], counted(member)];
  } finally {
    zip.close();
  }
}
