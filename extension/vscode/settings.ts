import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { z } from 'zod';
import { defaultSettings, settings, type Settings } from '../manifest';

/** VS Code hands over whatever the settings file holds, so each value is checked against its declaration. */
export function readSettings(): Settings {
  const configuration = vscode.workspace.getConfiguration('prmLens');
  const entries = Object.entries(defaultSettings).map(([name, fallback]) => {
    const value = JSON.parse(JSON.stringify(configuration.get(name) ?? fallback)) as unknown;
    // Building every schema would hold up the host at the first opening.
    if (isDeepStrictEqual(value, fallback)) return [name, fallback];
    const checked = z
      .fromJSONSchema(settings[name as keyof Settings] as z.core.JSONSchema.JSONSchema)
      .safeParse(value);
    if (checked.success) return [name, value];
    void vscode.window.showWarningMessage(
      `The setting prmLens.${name} is ignored: ${checked.error.issues[0].message}.`,
    );
    return [name, fallback];
  });
  return Object.fromEntries(entries) as Settings;
}
