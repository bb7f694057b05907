import { cp, mkdir, readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import sqlitePackage from 'better-sqlite3/package.json' with { type: 'json' };
import { findConda, installedTool, installFromCondaForge, installOnce } from '../tools/install';
import { run } from '../tools/programs';
import { hostTarget, type Target } from './targets';

const source = resolve('node_modules/better-sqlite3');
const portableBuild = `better-sqlite3-${sqlitePackage.version}-glibc-2.28`;

/** Follows better-sqlite3's binding.gyp, with the C++ library linked in because RHEL 8's is too old. */
async function compile(folder: string): Promise<void> {
  const toolchain = await installFromCondaForge('gcc-glibc-2.28', [
    'gxx_impl_linux-64=16',
    'sysroot_linux-64=2.28',
    'nodejs=22.22.3',
  ]);
  const compiler = (name: string, args: string[]): Promise<void> =>
    run(join(toolchain, 'bin', `x86_64-conda-linux-gnu-${name}`), ['-O2', '-fPIC', '-pthread', ...args], {
      cwd: folder,
    });
  const options =
    (await readFile(join(source, 'deps/defines.gypi'), 'utf8')).match(/(?<=')[A-Z][^']*/g) ?? [];
  const common = [
    '-c',
    '-w',
    '-DNDEBUG',
    '-D_FILE_OFFSET_BITS=64',
    '-fvisibility=hidden',
    `-I${source}/deps/sqlite3`,
  ];
  await mkdir(folder);
  await Promise.all([
    compiler('gcc', [
      ...common,
      '-std=c99',
      ...options.map((name) => `-D${name}`),
      `${source}/deps/sqlite3/sqlite3.c`,
    ]),
    compiler('g++', [
      ...common,
      ...['-std=c++20', '-fno-exceptions', '-fno-rtti', '-DNAPI_VERSION=10', '-DNAPI_DISABLE_CPP_EXCEPTIONS'],
      ...['-DNODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS', `-I${toolchain}/include/node`],
      ...[`-I${resolve('node_modules/node-addon-api')}`, `${source}/src/better_sqlite3.cpp`],
    ]),
  ]);
  const objects = ['better_sqlite3.o', 'sqlite3.o'];
  await compiler('g++', [
    // conda's own specs would record the toolchain's folder as a place to look for libraries.
    '-specs=builtin.specs',
    ...['-shared', '-s', '-static-libstdc++', '-static-libgcc', '-Wl,-Bsymbolic', '-Wl,--exclude-libs,ALL'],
    ...[...objects, '-ldl', '-o', 'binding.node'],
  ]);
  for (const object of objects) await rm(join(folder, object));
}

/** better-sqlite3's own Linux binaries need glibc 2.34, which RHEL 8 and Ubuntu 20.04 lack. */
export async function buildPortableSqlite(): Promise<boolean> {
  if (installedTool(portableBuild)) return true;
  if (hostTarget() !== 'linux-x64' || !findConda()) {
    console.error(
      'Warning: SQLite will need glibc 2.34. For 2.28, build on linux-x64 with micromamba or conda.',
    );
    return false;
  }
  await installOnce(portableBuild, compile);
  return true;
}

export function hostNeedsPortableSqlite(): boolean {
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  return Number(header.glibcVersionRuntime?.split('.')[1]) < 34;
}

export async function placeSqlite(target: Target, dist: string): Promise<void> {
  const portable = target === 'linux-x64' && installedTool(portableBuild);
  const binary = portable ? join(portable, 'binding.node') : join(source, `prebuilds/${target}.node`);
  await cp(binary, join(dist, `native/better-sqlite3-${target}.node`));
}
