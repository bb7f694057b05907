import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { DatabaseFile } from './database-file';
import { LabelBook } from './label-book';
import { labelTables } from './label-events';
import { samplingTables } from './sampling-tables';
import { ScoreBook, scoreTables } from './score-book';

const folderName = '.prm-lens';

/** Where the nearest project upward is, or `start` where there is none. */
export function findProjectRoot(start: string): string {
  for (let folder = resolve(start); ; folder = dirname(folder)) {
    if (existsSync(join(folder, folderName))) return folder;
    if (folder === dirname(folder)) return resolve(start);
  }
}

/** What users make. Scores have a file of their own, so that a scoring job never holds up a label or swells a backup. */
export class Project {
  readonly folder: string;
  readonly labelsFile: DatabaseFile;
  readonly scoresFile: DatabaseFile;
  readonly labels: LabelBook;
  readonly scores: ScoreBook;

  /** `root` holds the `.prm-lens` folder, or is that folder. Nothing is created until something is stored. */
  constructor(root: string) {
    this.folder = basename(resolve(root)) === folderName ? resolve(root) : resolve(root, folderName);
    this.labelsFile = new DatabaseFile(join(this.folder, 'labels.db'), {
      migrations: [labelTables],
      precious: true,
    });
    this.scoresFile = new DatabaseFile(join(this.folder, 'scores.db'), {
      migrations: [scoreTables + samplingTables],
      precious: false,
    });
    this.labels = new LabelBook(this.labelsFile);
    this.scores = new ScoreBook(this.scoresFile);
  }

  close(): void {
    this.labelsFile.close();
    this.scoresFile.close();
  }
}
