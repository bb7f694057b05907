import { readFile, writeFile } from 'node:fs/promises';
import { format, resolveConfig } from 'prettier';
import { commands, settings } from '../extension/manifest';
import {
  dataFileEndings,
  editorViewType,
  sideBarViewId,
  type CommandDeclaration,
  type SettingDeclaration,
} from '../extension/manifest/declarations';
import { packEnding, packViewType } from '../extension/manifest/evalset';
import { walkthrough } from '../extension/manifest/walkthrough';

const commandList = Object.entries<CommandDeclaration>(commands).map(([id, command]) => ({
  ...command,
  id: `prmLens.${id}`,
}));
const settingList = Object.entries<SettingDeclaration>(settings).map(
  ([id, setting]) => [`prmLens.${id}`, setting] as const,
);

function menus(): Record<string, object[]> {
  const entries: Record<string, object[]> = { commandPalette: [] };
  for (const { id, palette, menus = [] } of commandList) {
    if (palette !== undefined) entries.commandPalette.push({ command: id, when: String(palette) });
    for (const { menu, ...placing } of menus) (entries[menu] ??= []).push({ command: id, ...placing });
  }
  return entries;
}

function contributes(): object {
  return {
    commands: commandList.map(({ id, title, icon }) => ({
      command: id,
      title,
      category: 'PRM Lens',
      icon: icon && `$(${icon})`,
    })),
    menus: menus(),
    customEditors: [
      {
        viewType: editorViewType,
        displayName: 'PRM Lens',
        selector: [{ filenamePattern: `*.{${dataFileEndings.join(',')}}` }],
        priority: 'option',
      },
      {
        viewType: packViewType,
        displayName: 'PRM Lens Pack',
        selector: [{ filenamePattern: `*.${packEnding}` }],
        priority: 'default',
      },
    ],
    viewsContainers: { activitybar: [{ id: 'prmLens', title: 'PRM Lens', icon: 'media/activity.svg' }] },
    views: { prmLens: [{ id: sideBarViewId, name: 'Data Sets', icon: 'media/activity.svg' }] },
    viewsWelcome: [
      {
        view: sideBarViewId,
        contents:
          'Open rollouts to inspect and label them. Files are read in place.\n[Open Dataset](command:prmLens.openDataset)\n[Open Sample](command:prmLens.openSample)',
      },
    ],
    configuration: { title: 'PRM Lens', properties: Object.fromEntries(settingList) },
    walkthroughs: [walkthrough],
  };
}

function reference(): string {
  const row = (...cells: string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [
    '<!-- Written by the build from extension/manifest. -->\n\n# Commands and settings\n',
    'For the command line, see `prm-lens --help` and the page of each job.\n\n## Palette commands\n',
    'Each begins with "PRM Lens:". Those marked † need a trusted workspace.\n',
    row('Command', 'What it does'),
    row('-', '-'),
    ...commandList
      .filter(({ palette }) => palette !== false)
      .map(({ title, description, needsTrust }) => row(needsTrust ? `${title} †` : title, description)),
    "\n## Settings\n\nA workspace's own settings cannot change those marked †.\n",
    row('Setting', 'Default', 'Meaning'),
    row('-', '-', '-'),
    ...settingList.map(([id, setting]) =>
      row(
        `\`${id}\`${setting.scope ? ' †' : ''}`,
        `\`${JSON.stringify(setting.default)}\``,
        setting.markdownDescription,
      ),
    ),
  ].join('\n');
}

/** Regenerates package.json's `contributes` and the reference page from the declarations that the code uses. */
export async function writeManifest(): Promise<void> {
  const manifest = JSON.parse(await readFile('package.json', 'utf8')) as object;
  await writeFile(
    'package.json',
    `${JSON.stringify({ ...manifest, contributes: contributes() }, null, 2)}\n`,
  );
  const filepath = 'docs/reference.md';
  await writeFile(filepath, await format(reference(), { ...(await resolveConfig(filepath)), filepath }));
}
