import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

export interface IndexSetting {
  /** It may hold credentials. */
  address: string;
  /** The variable or the file that names it. */
  source: string;
}

/** pip's files on Linux, where alone CUDA is fetched. A later one overrides an earlier. */
function pipConfigFiles(): string[] {
  const { env } = process;
  const named = env.PIP_CONFIG_FILE;
  if (named === '/dev/null') return [];
  const system = [...(env.XDG_CONFIG_DIRS || '/etc/xdg').split(':').map((path) => join(path, 'pip')), '/etc'];
  const user = [join(homedir(), '.pip'), join(env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'pip')];
  const python = env.VIRTUAL_ENV || env.CONDA_PREFIX;
  const folders = [...system, ...(named && existsSync(named) ? [] : user), ...(python ? [python] : [])];
  return [...folders.map((folder) => join(folder, 'pip.conf')), ...(named ? [named] : [])].filter(existsSync);
}

/** As Python's configparser reads it: `:` may stand for `=`, a value may start on the next line, and `;` is part of it. */
function indexUrlIn(file: string, section: string): string | undefined {
  const sections = readFileSync(file, 'utf8').split(/^[ \t]*(?=\[)/m);
  const text = sections.find((part) => part.startsWith(`[${section}]`)) ?? '';
  return /^[ \t]*index[-_]url[ \t]*[=:][ \t]*(?:\r?\n[ \t]+)?(\S+)/im.exec(text)?.[1];
}

/** The package index that pip or uv is told to use in place of PyPI. */
export function configuredIndex(): IndexSetting | undefined {
  for (const source of ['PIP_INDEX_URL', 'UV_DEFAULT_INDEX', 'UV_INDEX_URL']) {
    // uv lets a name stand before the address.
    const address = process.env[source]?.trim().replace(/^[\w.-]+=/, '');
    if (address) return { address, source };
  }
  const files = pipConfigFiles().reverse();
  for (const section of ['install', 'global']) {
    for (const source of files) {
      const address = indexUrlIn(source, section);
      if (address) return { address, source };
    }
  }
  return undefined;
}
