import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { externalLibraries } from './runtime';

interface Library {
  name: string;
  version: string;
  license?: string;
  repository?: string | { url: string };
}

const preface = `PRM Lens includes the libraries below, each under its own terms.

The packages in node_modules, beside this file, keep their own licence files. Among them is libvips
(LGPL-3.0-or-later, https://github.com/libvips/libvips), a shared library that you may replace; the README of
its package under node_modules/@img lists the libraries built into it. ONNX Runtime is copyright Microsoft
Corporation, and its own notices are at https://github.com/microsoft/onnxruntime/blob/main/ThirdPartyNotices.txt.
SQLite is in the public domain.`;

async function notice(folder: string): Promise<string> {
  const library = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8')) as Library;
  const source = typeof library.repository === 'string' ? library.repository : library.repository?.url;
  const files = (await readdir(folder)).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  const texts = await Promise.all(files.map((file) => readFile(join(folder, file), 'utf8')));
  return [`${library.name} ${library.version} (${library.license})\n${source ?? ''}`, ...texts]
    .join('\n\n')
    .trim();
}

/** Lists every library that went into the bundles, from the paths of the bundled files. */
export async function writeNotices(bundledFiles: string[]): Promise<void> {
  const folders = new Set([
    ...bundledFiles.flatMap((file) => /^[^:]*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []),
    ...externalLibraries.map((name) => `node_modules/${name}`),
  ]);
  const notices = await Promise.all([...folders].sort().map(notice));
  await writeFile(
    'dist/THIRD-PARTY-NOTICES.txt',
    `${[preface, ...notices].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`,
  );
}
